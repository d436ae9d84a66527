//! The places in the host program that a finding names.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use clinch_layer::Frame;

/// The files whose frames say nothing about the program.
const RUNTIMES: [&str; 4] = ["libc.so", "libpthread.so", "libpython", "python3"];

/// One line for each function, from the call itself out to `main`.
pub fn describe(frames: &[Frame]) -> Vec<String> {
    let mut lines = Vec::new();
    for frame in frames {
        match frame {
            Frame::Script(file, line) => lines.push(format!("{file}:{line}")),
            Frame::Native { module, address, symbol } => {
                let name = Path::new(module).file_name().unwrap_or_default().to_string_lossy();
                if RUNTIMES.iter().any(|start| name.starts_with(start)) {
                    break;
                }
                let mut places = look_up(module, *address);
                if places.is_empty() {
                    places.push((symbol.clone(), None));
                } else if let [(function, None)] = &mut places[..] {
                    // In a stripped file, `addr2line` names whichever export comes before.
                    function.take_if(|_| symbol.is_none() && !has_symbol_table(module));
                }
                for (function, place) in places {
                    let place = place.unwrap_or_else(|| format!("{name}+{address:#x}"));
                    lines.push(function.map_or(place.clone(), |name| format!("{name} ({place})")));
                }
            }
        }
    }
    lines
}

fn has_symbol_table(module: &OsStr) -> bool {
    let sections = Command::new("readelf").arg("--sections").arg(module).output();
    sections.is_ok_and(|sections| String::from_utf8_lossy(&sections.stdout).contains(".symtab"))
}

/// The function and the source line at an address, after those that were inlined there.
fn look_up(module: &OsStr, address: u64) -> Vec<(Option<String>, Option<String>)> {
    let mut command = Command::new("addr2line");
    command.args(["--functions", "--demangle", "--inlines", "--exe"]).arg(module);
    let Ok(output) = command.arg(format!("{address:#x}")).output() else { return Vec::new() };
    let text = String::from_utf8_lossy(&output.stdout);
    let lines: Vec<&str> = text.lines().collect();
    let place = |pair: &[&str]| {
        let function = (pair[0] != "??").then(|| crate::output::excerpt(pair[0]));
        let place = pair[1].split(" (discriminator").next().unwrap_or_default();
        let has_line = !place.ends_with(":?") && !place.ends_with(":0");
        (function, has_line.then(|| place.to_owned()))
    };
    lines.chunks_exact(2).map(place).collect()
}
