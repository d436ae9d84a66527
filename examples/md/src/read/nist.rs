//! NIST's format: the box's three sides, the atom count, then `id x y z` for each atom.

use anyhow::{Context, Result, ensure};

use super::{Configuration, Line};
use crate::system::DEFAULT_KIND;

pub fn read<'a>(box_line: Line, rest: impl Iterator<Item = Line<'a>>) -> Result<Configuration> {
    let mut configuration = Configuration::new(box_line, box_line.vector(&box_line.fields())?)?;
    let kind = configuration.system.kind(DEFAULT_KIND);

    let mut lines = rest.filter(Line::has_data);
    let count_line = lines
        .next()
        .with_context(|| format!("{box_line}: the file ends here, before the atom count"))?;
    let count = count_line.count()?;
    for line in lines {
        let fields = line.fields();
        ensure!(
            fields.len() == 4,
            "{line}: expected the 4 fields `id x y z`, but found {}: `{}`",
            fields.len(),
            line.excerpt()
        );
        line.number(fields[0])?;
        configuration.system.add(kind, line.vector(&fields[1..])?);
        configuration.atom_lines.push(line.number);
    }
    let lines = &configuration.atom_lines;
    ensure!(
        lines.len() == count,
        "{count_line}: the atom count is {count}, but {} atoms follow, up to line {}",
        lines.len(),
        lines.last().unwrap_or(&count_line.number),
    );
    Ok(configuration)
}
