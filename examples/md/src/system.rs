//! Atoms in a box, on the host.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

/// The name of atoms that were given none.
pub const DEFAULT_KIND: &str = "Ar";

/// One atom. It is plain data so that it can travel between ranks.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Atom {
    /// Anywhere; the box repeats.
    pub position: [f64; 3],
    /// Length per time.
    pub velocity: [f64; 3],
    /// Above zero.
    pub mass: f64,
    /// An index into [`System::kinds`].
    pub kind: u32,
    /// Its place in [`System::atoms`], which it keeps however the device sorts it.
    pub id: u32,
}

/// Atoms in a periodic rectangular box with a corner at the origin.
#[derive(Clone, Debug, PartialEq)]
pub struct System {
    /// The box's lengths.
    pub sides: [f64; 3],
    /// The name of each kind of atom.
    pub kinds: Vec<String>,
    /// In the order of their ids.
    pub atoms: Vec<Atom>,
}

impl System {
    /// The most atoms that the kernels' 32-bit indices allow.
    pub const MAX_ATOMS: usize = i32::MAX as usize;

    /// The index of the kind with this name, which is added if it is new.
    pub fn kind(&mut self, name: &str) -> u32 {
        let known = self.kinds.iter().position(|kind| kind == name);
        known.unwrap_or_else(|| {
            self.kinds.push(name.to_owned());
            self.kinds.len() - 1
        }) as u32
    }

    /// An empty box.
    pub fn new(sides: [f64; 3]) -> Self {
        Self { sides, kinds: Vec::new(), atoms: Vec::new() }
    }

    /// Adds an atom of mass 1 at rest.
    pub fn add(&mut self, kind: u32, position: [f64; 3]) -> &mut Atom {
        let id = self.atoms.len();
        self.atoms.push(Atom { position, velocity: [0.0; 3], mass: 1.0, kind, id: id as u32 });
        &mut self.atoms[id]
    }

    /// The box's volume.
    pub fn volume(&self) -> f64 {
        self.sides.iter().product()
    }

    /// The temperature at this kinetic energy, with 3N - 3 degrees of freedom and Boltzmann's constant 1.
    pub fn temperature(&self, kinetic: f64) -> f64 {
        match self.atoms.len() {
            0 | 1 => 0.0,
            n => 2.0 * kinetic / (3 * (n - 1)) as f64,
        }
    }

    /// Draws uniform random velocities with no net momentum, scaled to exactly this temperature.
    pub fn heat(&mut self, temperature: f64, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for atom in &mut self.atoms {
            atom.velocity = from_fn(|_| (random.f64() - 0.5) / atom.mass.sqrt());
        }
        let mass = self.sum(|atom| atom.mass);
        let wind: [f64; 3] =
            from_fn(|axis| self.sum(|atom| atom.mass * atom.velocity[axis]) / mass);
        for atom in &mut self.atoms {
            atom.velocity = from_fn(|axis| atom.velocity[axis] - wind[axis]);
        }
        let drawn = self.temperature(self.sum(|atom| atom.mass * squared(atom.velocity) / 2.0));
        let scale = if drawn > 0.0 { (temperature / drawn).sqrt() } else { 0.0 };
        for atom in &mut self.atoms {
            atom.velocity = atom.velocity.map(|speed| speed * scale);
        }
    }

    fn sum(&self, term: impl Fn(&Atom) -> f64) -> f64 {
        self.atoms.iter().map(term).sum()
    }
}

/// The image of `position` inside a box with these sides.
pub fn wrapped(position: [f64; 3], sides: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| position[axis].rem_euclid(sides[axis]))
}

/// The shortest of the distances that stand for `distance` along a periodic side, with its sign.
pub fn nearest_image(distance: f64, side: f64) -> f64 {
    distance - side * (distance / side).round()
}

/// The square of a vector's length.
pub fn squared(vector: [f64; 3]) -> f64 {
    vector.iter().map(|lane| lane * lane).sum()
}
