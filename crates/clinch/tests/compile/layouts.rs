//! The Rust types generated for random structs, against the layouts that a device reports.

use std::fmt::Write;

use clinch::{Device, Result};

use crate::random::Records;
use crate::toolchain::Scratch;

const PROGRAM: &str = r#"
use clinch::bytemuck::{Pod, bytes_of, bytes_of_mut};

clinch::kernels!(mod random = "random.cl");
use random::*;

/// A member whose every byte is `mark`.
fn all<T: Pod>(mark: u8) -> T {
    let mut member = T::zeroed();
    bytes_of_mut(&mut member).fill(mark);
    member
}

/// Checks that the nth member's bytes are n, and that all others are zero.
#[track_caller]
fn check<T: Pod>(value: T, size: usize, align: usize, members: &[(usize, usize)]) {
    let mut expected = vec![0; size];
    for (mark, &(offset, len)) in (1..).zip(members) {
        expected[offset..offset + len].fill(mark);
    }
    let found = (bytes_of(&value), align_of::<T>());
    assert_eq!(found, (&expected[..], align), "{}", std::any::type_name::<T>());
}
"#;

#[test]
fn generated_types_put_each_member_where_the_device_does() -> Result<()> {
    let records = Records::generate(2024, 120);
    let layouts = records.layouts_on(&Device::best()?)?;
    let mut checks = String::new();
    for (index, ((is_union, members), layout)) in records.records.iter().zip(layouts).enumerate() {
        let mut check = |call: String, places: &[(u64, u64)]| {
            let (size, align) = (layout.size, layout.align);
            writeln!(checks, "check(R{index}::{call}, {size}, {align}, &{places:?});").unwrap();
        };
        let members = members.iter().zip(layout.members.iter().copied());
        if *is_union {
            members.for_each(|(member, place)| {
                check(format!("from_{}(all(1))", member.name), &[place])
            });
        } else {
            let places: Vec<_> = members.filter(|m| m.0.initialized).map(|m| m.1).collect();
            let arguments: Vec<String> = (1..=places.len()).map(|n| format!("all({n})")).collect();
            check(format!("new({})", arguments.join(", ")), &places);
        }
    }
    let scratch = Scratch::new();
    scratch.write("random.cl", &records.source);
    scratch.build_and_run(&scratch.write("main.rs", &format!("{PROGRAM}fn main() {{\n{checks}}}")));
    Ok(())
}
