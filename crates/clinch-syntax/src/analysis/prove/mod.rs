//! Turns a goal about any work-item into conditions on the launch alone.

mod atoms;
mod eliminate;
mod intrinsic;
mod invariants;
mod lower;
mod polynomial;
mod small;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use self::atoms::{Atoms, Launches};
use self::invariants::Invariant;
use self::lower::Fact;
use self::polynomial::Polynomial;
pub use self::small::{SMALL, for_small_launches};
use super::trace::{Definition, Path, Paths};
use crate::contract::Formula;

/// Nothing is proved of a launch whose global ids reach this in any dimension,
pub const MAX_ID_END: u64 = i32::MAX as u64;
/// or whose groups have a longer side.
pub const MAX_GROUP_SIDE: u64 = 1 << 16;

/// The atoms that may be eliminated for one goal, and for one kernel.
const GOAL_FUEL: usize = 1_500;
const KERNEL_FUEL: usize = 150_000;

/// What a result rests on.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Need {
    /// A launch finds that this is not negative.
    Holds(Polynomial),
    /// All that this invariant needs.
    Invariant(usize),
}

/// Indices into the table of needs.
type Needs = BTreeSet<usize>;

pub(super) struct Prover<'t> {
    paths: Paths,
    definitions: &'t HashMap<u32, Definition>,
    /// Whether goals need hold only where every part of them and of their guards is defined.
    is_for_witness: bool,
    atoms: Atoms,
    needs: Vec<Need>,
    need_ids: HashMap<Need, usize>,
    invariants: Vec<Invariant>,
    invariants_of: HashMap<u32, Vec<usize>>,
    lowered: HashMap<(Formula, Path), (Polynomial, Needs)>,
    facts: HashMap<Path, Rc<[Fact]>>,
    extended: HashMap<(Path, Formula), Path>,
    fuel: usize,
    spare_fuel: usize,
    depth: usize,
}

impl<'t> Prover<'t> {
    pub fn new(
        paths: Paths,
        definitions: &'t HashMap<u32, Definition>,
        required_group: Option<[u64; 3]>,
        is_for_witness: bool,
    ) -> Self {
        let mut atoms = Atoms::default();
        atoms.required_group = required_group;
        Self {
            paths,
            definitions,
            is_for_witness,
            atoms,
            needs: Vec::new(),
            need_ids: HashMap::new(),
            invariants: Vec::new(),
            invariants_of: HashMap::new(),
            lowered: HashMap::new(),
            facts: HashMap::new(),
            extended: HashMap::new(),
            fuel: 0,
            spare_fuel: KERNEL_FUEL,
            depth: 0,
        }
    }

    /// Conditions of the form `a >= b` on which `goal` is true at `path`.
    pub fn conditions(&mut self, goal: &Formula, path: Path) -> Option<Vec<Formula>> {
        let mut needs = Needs::new();
        self.with_fuel(|prover| prover.prove(goal, path, Launches::Likely, &mut needs))
            .then_some(())?;
        let mut pending: Vec<_> = needs.iter().copied().collect();
        while let Some(need) = pending.pop() {
            if let Need::Invariant(index) = self.needs[need] {
                let more = self.invariants[index].needs.as_ref()?;
                pending.extend(more.iter().copied().filter(|&need| needs.insert(need)));
            }
        }
        let mut conditions = Vec::new();
        for need in needs.clone() {
            if let Need::Holds(polynomial) = &self.needs[need] {
                // Each may be dropped for what the others that remain say.
                needs.remove(&need);
                if self.range_given(polynomial, &needs).low < 0 {
                    needs.insert(need);
                    conditions.push(self.atoms.condition(polynomial));
                }
            }
        }
        Some(conditions)
    }

    /// The guards of `path` that a launch can work out. If one is false, it does not get there.
    pub fn launch_guards(&mut self, path: Path) -> Vec<Formula> {
        let guards = self.paths.since(Path::default(), path);
        guards.iter().filter_map(|guard| self.launch_value(guard)).collect()
    }

    pub fn extended(&mut self, path: Path, guard: &Formula) -> Path {
        *self
            .extended
            .entry((path, guard.clone()))
            .or_insert_with(|| self.paths.extend(path, guard))
    }

    fn with_fuel<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.fuel = self.spare_fuel.min(GOAL_FUEL);
        self.spare_fuel -= self.fuel;
        let result = work(self);
        self.spare_fuel += std::mem::take(&mut self.fuel);
        result
    }

    fn intern(&mut self, need: Need) -> usize {
        *self.need_ids.entry(need).or_insert_with_key(|need| {
            self.needs.push(need.clone());
            self.needs.len() - 1
        })
    }

    /// Adds that a launch must find `polynomial >= 0`. False if none of those named does.
    fn need(&mut self, polynomial: &Polynomial, over: Launches, needs: &mut Needs) -> bool {
        // A launch works in 64 bits, so a larger constant is lowered, which only asks for more.
        const ROOM: i128 = 1 << 62;
        if self.range_given(polynomial, needs).low >= 0 {
            return true;
        }
        let polynomial = polynomial.reduced();
        let polynomial =
            polynomial.shifted((ROOM - polynomial.offset()).min(0)).filter(|polynomial| {
                self.atoms.is_known(polynomial)
                    && self.atoms.range(polynomial, over).high >= 0
                    && polynomial.terms().iter().all(|term| term.1.abs() <= ROOM)
            });
        polynomial.map(|polynomial| needs.insert(self.intern(Need::Holds(polynomial)))).is_some()
    }
}
