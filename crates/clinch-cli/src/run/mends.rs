//! The library's errors name their mends in Rust. Here they get the command line's.
//!
//! This goes by the library's text, so a test of the command pins each rewording.

use crate::data::Fault;
use crate::failure::Failure;

const REWORDINGS: [(&str, &str); 7] = [
    ("load with `BuildOptions::allow_large_constants()`", "pass `--allow-large-constants`"),
    (" and pass the buffer by `&mut`", ""),
    ("`f32`, `f16` or `Unorm8` channels", "float32 or float16 channels"),
    ("`i8`, `i16` or `i32` channels", "int8, int16 or int32 channels"),
    ("`u8`, `u16` or `u32` channels", "uint8, uint16 or uint32 channels"),
    ("`Launch::local` or `Launch::covering`", "`--local`"),
    ("Drop buffers that are no longer needed, or work", "Work"),
];

fn reworded(error: &clinch::Error) -> String {
    let replace = |message: String, (rust, command)| message.replace::<&str>(rust, command);
    REWORDINGS.into_iter().fold(error.to_string(), replace)
}

/// The device's refusal to hold a value.
pub fn in_value(error: clinch::Error) -> Fault {
    format!("cannot be made: {}", reworded(&error))
}

pub fn reword(error: &clinch::Error) -> Failure {
    let mut message = reworded(error);
    if let Some((before, rest)) = message.split_once("`Launch::covering(")
        && let Some((sizes, after)) = rest.split_once(")`")
    {
        // The group may be the kernel's `reqd_work_group_size`, which only the message has.
        let numbers: Vec<u128> = sizes
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|side| side.parse().ok())
            .collect();
        let (global, group) = numbers.split_at(numbers.len() / 2);
        let rounded = global
            .iter()
            .zip(group)
            .map(|(global, &side)| global.next_multiple_of(side.max(1)).to_string());
        message = format!("{before}`--global {}`{after}", rounded.collect::<Vec<_>>().join(","));
    }
    Failure::new(message)
}
