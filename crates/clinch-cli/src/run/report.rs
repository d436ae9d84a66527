//! What `clinch run` prints.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use clinch::Device;

use super::input::Memory;
use crate::data;
use crate::output::{STRONG, counted};
use crate::usage::Named;

/// A buffer or an image after the launch.
pub struct Output<'a> {
    pub name: &'a str,
    pub memory: &'a Memory,
    pub packed: Vec<u8>,
}

pub fn json(out: impl Write, outputs: &[Output]) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    write!(out, "{{")?;
    for (index, output) in outputs.iter().enumerate() {
        let separator = if index == 0 { "" } else { "," };
        write!(out, "{separator}{}:", serde_json::Value::from(output.name))?;
        data::write_flat(&mut out, &output.packed, output.memory.element)?;
    }
    writeln!(out, "}}")?;
    out.flush()
}

pub fn for_people(kernel: &str, outputs: &[Output], saves: &[Named]) -> String {
    if outputs.is_empty() {
        return format!("`{kernel}` ran, and has no buffer that it may write\n");
    }
    let mut text = String::new();
    for Output { name, memory, packed } in outputs {
        text += &format!("{STRONG}{name}{STRONG:#}: {}", memory.summary);
        let saves = saves.iter().filter(|save| save.name == *name);
        text.extend(saves.map(|save| format!(", saved to {}", save.value.display())));
        text += &format!("\n{}", data::for_people(packed, memory.element));
    }
    text
}

/// `times` is not empty.
pub fn timing(kernel: &str, device: &Device, mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let count = times.len();
    let median = (times[(count - 1) / 2] + times[count / 2]) / 2;
    format!(
        "{kernel}: median {STRONG}{median:.2?}{STRONG:#} over {} ({:.2?} to {:.2?}) on {device}\n",
        counted(count, "run"),
        times[0],
        times[count - 1]
    )
}
