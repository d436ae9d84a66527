//! Extended XYZ: frames of an atom count, a header of `key=value` pairs, and a line for each atom.

use anyhow::{Context, Result, ensure};

use super::header::Header;
use super::{Configuration, Line, Motion, choose_frame};
use crate::system::DEFAULT_KIND;

/// More than any device holds. The table of pairs grows with its square.
const MAX_KINDS: u32 = 1000;

pub fn read<'a>(
    mut lines: impl Iterator<Item = Line<'a>> + Clone,
    frame: Option<usize>,
) -> Result<Configuration> {
    // Only the chosen frame's numbers are parsed, but the counts of those before it are checked too.
    let mut frames = Vec::new();
    let mut next = lines.find(Line::has_data);
    while let Some(count_line) = next
        && frame.is_none_or(|frame| frames.len() <= frame)
    {
        // A run that was stopped may have left half a frame.
        let fix = match frames.len() {
            0 => String::new(),
            whole => format!("; --frame {} reads the frame before", whole - 1),
        };
        let count = count_line.count()?;
        let header = lines.next().with_context(|| {
            format!("{count_line}: the file ends here, before the Lattice line{fix}")
        })?;
        frames.push((header, lines.clone().filter(Line::has_data).take(count)));

        let (mut found, mut last) = (0, header);
        loop {
            next = lines.find(Line::has_data);
            match next {
                Some(line) if !line.is_one_field() => (found, last) = (found + 1, line),
                _ => break,
            }
        }
        ensure!(
            found == count,
            "{count_line}: the atom count is {count}, but {found} atoms follow, up to {last}{fix}"
        );
    }
    let count = frames.len();
    let (header, atoms) = frames.swap_remove(choose_frame(frame, count)?);
    Ok(Configuration { frames: count, ..read_frame(header, atoms)? })
}

fn read_frame<'a>(
    header_line: Line,
    lines: impl Iterator<Item = Line<'a>>,
) -> Result<Configuration> {
    let header = Header::parse(header_line);
    let mut configuration = Configuration::new(header_line, header.sides()?)?;
    let columns = header.columns()?;
    let position = columns.find(&["pos", "positions", "position"], 3);
    let position =
        position.with_context(|| format!("{header_line}: Properties has no `pos:R:3`"))?;
    let kind = columns.find(&["kind_name", "species", "element", "z", "type"], 1);
    let mass = columns.find(&["masses", "mass"], 1);
    let velocity = columns.find(&["velo", "vel", "velocities", "velocity"], 3);
    let momentum = columns.find(&["momenta"], 3);
    configuration.motion = match (velocity, momentum, mass) {
        (None, None, _) => Motion::None,
        (None, Some(_), None) => Motion::Momenta,
        _ => Motion::Velocities,
    };

    for line in lines {
        let fields = line.fields();
        ensure!(
            columns.allow(fields.len()),
            "{line}: expected the {} fields of `{}`, but found {}: `{}`",
            columns.width,
            columns.properties,
            fields.len(),
            line.excerpt(),
        );
        let name = kind.map_or(DEFAULT_KIND, |column| fields[column]);
        let kind = configuration.system.kind(name);
        ensure!(
            kind < MAX_KINDS,
            "{line}: `{name}` makes more than {MAX_KINDS} kinds of atom; give atoms that are alike one name"
        );
        let atom = configuration.system.add(kind, line.vector(&fields[position..])?);
        if let Some(column) = mass {
            atom.mass = line.number(fields[column])?;
            ensure!(atom.mass > 0.0, "{line}: the mass is {}, but it must be above 0", atom.mass);
        }
        if let Some(column) = velocity {
            atom.velocity = line.vector(&fields[column..])?;
        } else if let Some(column) = momentum {
            atom.velocity = line.vector(&fields[column..])?.map(|momentum| momentum / atom.mass);
        }
        configuration.atom_lines.push(line.number);
    }
    if configuration.system.kinds.is_empty() {
        configuration.system.kind(DEFAULT_KIND);
    }
    Ok(configuration)
}
