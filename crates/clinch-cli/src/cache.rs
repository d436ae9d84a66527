//! `clinch cache`.

use bytesize::ByteSize;

use crate::failure::Result;
use crate::output::{self, counted};

pub fn show() -> Result {
    let usage = clinch::cache::usage()?;
    let state = usage.disabled.map_or("on".to_owned(), |reason| format!("off: {reason}"));
    Ok(output::print(format_args!(
        "Folder    {}\nState     {state}\nPrograms  {}\nSize      {} of {}\n",
        usage.folder.display(),
        usage.entries,
        ByteSize(usage.bytes),
        ByteSize(usage.limit)
    ))?)
}

pub fn clear() -> Result {
    let usage = clinch::cache::usage()?;
    clinch::cache::clear()?;
    Ok(output::print(format_args!(
        "Removed {} ({}) from {}\n",
        counted(usage.entries, "program"),
        ByteSize(usage.bytes),
        usage.folder.display()
    ))?)
}
