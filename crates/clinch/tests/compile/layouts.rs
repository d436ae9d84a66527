//! The Rust types generated for random structs, against the layouts that a device reports.

use std::fmt::Write;

use clinch::{Device, Result};

use crate::random::Records;
use crate::toolchain::Scratch;

const PROGRAM: &str = r#"
use clinch::bytemuck::{Pod, bytes_of, bytes_of_mut};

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

/// Calls of `check` for each record. `arguments` follow the name of one that has a type parameter.
fn checks(records: &Records, arguments: impl Fn(usize) -> String) -> Result<String> {
    let layouts = records.layouts_on(&Device::best()?)?;
    let mut checks = String::new();
    for (index, ((is_union, members), layout)) in records.records.iter().zip(layouts).enumerate() {
        let mut check = |call: String, places: &[(u64, u64)]| {
            let (size, align) = (layout.size, layout.align);
            let name = format!("R{index}{}", arguments(index));
            writeln!(checks, "check({name}::{call}, {size}, {align}, &{places:?});").unwrap();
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
    Ok(checks)
}

fn run(source: &str, options: &str, checks: &str) {
    let scratch = Scratch::new();
    scratch.write("random.cl", source);
    let module = format!("clinch::kernels!(mod random = \"random.cl\", {options});");
    scratch.build_and_run(
        &scratch.write("main.rs", &format!("{module}{PROGRAM}fn main() {{\n{checks}}}")),
    );
}

#[test]
fn generated_types_put_each_member_where_the_device_does() -> Result<()> {
    let records = Records::generate(2024, 120);
    run(&records.source, "", &checks(&records, |_| String::new())?);
    Ok(())
}

#[test]
fn generic_types_do_so_for_each_choice() -> Result<()> {
    let mut records = Records::generate(19, 60);
    // Half of the members' types become `N` or its vectors.
    let mut source = "#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)\n".to_owned();
    source += &[" uint", " ushort", " ulong", " uchar"]
        .iter()
        .fold(records.source.clone(), |text, scalar| text.replace(scalar, " VARIED"));
    for lanes in ["", "2", "3", "4", "8", "16"] {
        source.insert_str(0, &format!("#define VARIED{lanes} JOIN(N, {lanes})\n"));
    }
    let mut is_generic = Vec::<bool>::new();
    for line in source.lines().filter(|line| line.contains("{ ") && !line.contains("enum")) {
        let holds =
            |(at, &is_generic): (usize, &bool)| is_generic && line.contains(&format!(" R{at} "));
        is_generic.push(line.contains("VARIED") || is_generic.iter().enumerate().any(holds));
    }
    assert!(is_generic.iter().filter(|&&it| it).count() > 30);
    let mut all = String::new();
    for (choice, rust) in [("ushort", "::<u16>"), ("ulong", "::<u64>")] {
        records.source = format!("#define N {choice}\n{source}");
        all += &checks(&records, |index| if is_generic[index] { rust } else { "" }.to_owned())?;
    }
    run(&source, r#"generic("N" = ["ushort", "ulong"])"#, &all);
    Ok(())
}
