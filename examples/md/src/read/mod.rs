//! Reads configurations: NIST's reference format, and extended XYZ.

mod header;
mod line;
mod nist;
mod overlap;
mod xyz;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use self::line::Line;
use crate::potential::Potential;
use crate::system::System;

/// Atoms nearer than this many sigmas are taken for one atom written twice.
const OVERLAP: f64 = 1e-3;

/// What a file says of the atoms' motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// Nothing; the atoms are at rest.
    None,
    /// Velocities, or momenta and masses.
    Velocities,
    /// Momenta but no masses. Each atom's `velocity` is its momentum until the masses are known.
    Momenta,
}

/// A system, and where in its file each part stands.
#[derive(Clone, Debug)]
pub struct Configuration {
    /// What was read.
    pub system: System,
    /// Where the velocities come from.
    pub motion: Motion,
    /// How many frames the file has, up to and with this one.
    pub frames: usize,
    box_line: usize,
    atom_lines: Vec<usize>,
}

/// Reads one frame of a file, counted from 0; the last if `frame` is `None`.
pub fn file(path: &Path, frame: Option<usize>) -> Result<Configuration> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (contents, ..) = encoding_rs::UTF_8.decode(&bytes);
    text(&contents, frame).with_context(|| path.display().to_string())
}

/// Reads one frame of a file's text. The first line tells the formats apart.
pub fn text(text: &str, frame: Option<usize>) -> Result<Configuration> {
    let lines = line::split(text);
    let first = lines.clone().find(Line::has_data).context("the file is empty")?;
    match first.fields().len() {
        1 => xyz::read(lines, frame),
        3 => {
            choose_frame(frame, 1)?;
            nist::read(first, lines.skip(first.number))
        }
        _ => bail!(
            "{first}: expected an atom count (extended XYZ) or the box's three sides (NIST), but found `{}`",
            first.excerpt()
        ),
    }
}

fn choose_frame(frame: Option<usize>, frames: usize) -> Result<usize> {
    let last = frames - 1;
    let frame = frame.unwrap_or(last);
    ensure!(frame <= last, "there is no frame {frame}; they count from 0, and the last is {last}");
    Ok(frame)
}

impl Configuration {
    fn new(box_line: Line, sides: [f64; 3]) -> Result<Self> {
        let [x, y, z] = sides;
        ensure!(
            x.min(y).min(z) > 0.0,
            "{box_line}: the box is {x} x {y} x {z}, but its sides must be above 0"
        );
        Ok(Self {
            system: System::new(sides),
            motion: Motion::None,
            frames: 1,
            box_line: box_line.number,
            atom_lines: Vec::new(),
        })
    }

    /// Checks that the potential fits the box and that no atoms overlap.
    pub fn check(&self, potential: &Potential) -> Result<()> {
        potential
            .check_fits(self.system.sides)
            .with_context(|| format!("line {}", self.box_line))?;
        if let Some((a, b, distance)) =
            overlap::find(&self.system, OVERLAP * potential.smallest_sigma())
        {
            bail!(
                "line {}: this atom overlaps the one on line {}: in the periodic box they are {distance:.1e} apart. \
                 Remove or move one of them",
                self.atom_lines[b],
                self.atom_lines[a],
            );
        }
        Ok(())
    }
}
