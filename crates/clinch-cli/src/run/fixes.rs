//! The library's errors, with each fix in the command line's terms.

use clinch::dynamic::Fix;

use crate::data::Fault;
use crate::failure::Failure;

/// `None` where the fix's own words will do.
pub fn word(fix: &Fix) -> Option<String> {
    Some(match fix {
        Fix::AvoidConstant { .. } => {
            format!("{fix}, or pass `--allow-large-constants` if this driver copes")
        }
        Fix::NameLocalSize => "name one with `--local`".to_owned(),
        Fix::RunUnchecked => "Or run it as written, with `--checks none`".to_owned(),
        Fix::FreeMemory => "Work in smaller pieces".to_owned(),
        Fix::RoundUp { global, local, is_required, .. } => {
            let rounded = global.iter().zip(local).map(|(&global, &side)| {
                (global as u128).next_multiple_of(side.max(1) as u128).to_string()
            });
            format!(
                "{}, if the kernel skips the work-items past its data, round up with `--global {}`",
                if *is_required { "launch a multiple of it, or" } else { "Or" },
                Vec::from_iter(rounded).join(",")
            )
        }
        _ => return None,
    })
}

/// The device's refusal to hold a value.
pub fn in_value(error: clinch::Error) -> Fault {
    format!("cannot be made: {}", error.message_with(word))
}

pub fn failure(error: clinch::Error) -> Failure {
    Failure::new(error.message_with(word))
}
