//! `clinch header`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clinch_codegen::header::{Prefix, header as generate};

use crate::failure::{Failure, Result};
use crate::front_end;
use crate::output;
use crate::target::Target;
use crate::usage::Header;

pub fn header(request: &Header) -> Result {
    let source = &request.source;
    let unit = front_end::read(source)?;
    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
    let prefix = request.prefix.clone().unwrap_or_else(|| Prefix::for_file(&stem));
    let header = generate(&unit, &source.path, &front_end::options(source), &prefix);
    header.left_out.iter().for_each(output::warn);
    let Some(path) = &request.output else {
        return Ok(output::print(header.text)?);
    };
    let sources = unit.paths();
    let target = Target::new(path, &sources)?;
    let draft = target.draft(|file| file.write_all(header.text.as_bytes()))?;
    if let Some(depfile) = &request.depfile {
        let (depfile, rules) = (Target::new(depfile, &sources)?, rules(path, &sources)?);
        if depfile.path == target.path {
            return Err(Failure::new("the header and the depfile are one file; give each its own"));
        }
        depfile.draft(|file| file.write_all(&rules))?.commit()?;
    }
    draft.commit()
}

/// What the header depends on, as Make, Ninja and CMake read it.
fn rules(header: &Path, sources: &[PathBuf]) -> Result<Vec<u8>> {
    let sources = sources.iter().map(|path| escaped(path)).collect::<Result<Vec<_>>>()?;
    let mut rules = [escaped(header)?, b": ".into(), sources.join(&b' '), b"\n".into()].concat();
    // With a rule of its own, an include may be removed without stopping Make.
    for include in sources.iter().skip(1) {
        rules.extend([include, &b":\n"[..]].concat());
    }
    Ok(rules)
}

fn escaped(path: &Path) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\n' | b'\r' | b'\t' | b';' => {
                let byte = char::from(byte);
                return Err(Failure::new(format_args!(
                    "a depfile cannot name {path:?}, which has {byte:?} in it; rename it"
                )));
            }
            b'$' => text.extend(b"$$"),
            b' ' | b'#' => text.extend([b'\\', byte]),
            b':' if !cfg!(windows) => text.extend(b"\\:"),
            _ => text.push(byte),
        }
    }
    Ok(text)
}
