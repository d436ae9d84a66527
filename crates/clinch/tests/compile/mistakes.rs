//! Mistakes that must not compile, each beside a twin that runs.
//!
//! A program in `cases/` makes its mistakes under `cfg(mistake)`, and its `.errors` file holds the
//! messages. rustc's notes and suggestions change between versions and are left out.
//! `CLINCH_TEST_BLESS=1` rewrites those files.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::toolchain::Scratch;

fn check(case: &str) {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/compile/cases/{case}.rs"));
    let text = fs::read_to_string(&source).unwrap();
    let scratch = Scratch::new();
    let mut rustc = scratch.command("rustc", &source);
    rustc.args(["--cfg=mistake", "--emit=metadata", "--error-format=json"]);
    let stderr = String::from_utf8(rustc.output().unwrap().stderr).unwrap();
    let diagnostics = stderr.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut errors: Vec<(usize, String)> = diagnostics.filter_map(|d| summary(&d)).collect();
    errors.sort_by_key(|&(line, _)| line);
    let quote = |(line, message): (usize, String)| {
        format!("> {}\n{message}\n", text.lines().nth(line - 1).unwrap().trim())
    };
    let actual = errors.into_iter().map(quote).collect::<Vec<_>>().join("\n");

    let expected = source.with_extension("errors");
    if std::env::var_os("CLINCH_TEST_BLESS").is_some() {
        fs::write(&expected, &actual).unwrap();
    }
    let expected = fs::read_to_string(expected).unwrap().replace("\r\n", "\n");
    assert!(actual == expected, "{case} gave:\n{actual}\nand not:\n{expected}");
    scratch.build_and_run(&source);
}

fn is_oldest_rustc() -> bool {
    let version = std::process::Command::new("rustc").arg("--version").output().unwrap().stdout;
    version.starts_with(concat!("rustc ", env!("CARGO_PKG_RUST_VERSION"), ".").as_bytes())
}

/// An error's line, and its message with the label under the caret.
fn summary(diagnostic: &Value) -> Option<(usize, String)> {
    let span = diagnostic["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    let mut calls = std::iter::successors(Some(span), |span| span["expansion"].get("span"));
    let own =
        calls.find(|span| span["file_name"].as_str().is_some_and(|file| file.contains("cases")))?;
    let (line, mut message) =
        (own["line_start"].as_u64()?, diagnostic["message"].as_str()?.to_owned());
    let label = span["label"].as_str().unwrap_or_default();
    match diagnostic["code"]["code"].as_str() {
        Some("E0308") => message += &format!(": {label}"),
        // Where rustc puts the text of a failed assertion depends on its version.
        Some("E0080") if !message.contains("must") => message = label.to_owned(),
        // The oldest rustc goes on to miss what a failed macro did not generate.
        Some("E0425") if message.contains("`load`") && is_oldest_rustc() => return None,
        _ => {}
    }
    (diagnostic["level"] == "error").then_some((line as usize, message))
}

#[test]
fn arguments_of_the_wrong_type() {
    check("arguments");
}

#[test]
fn memory_that_is_not_ready() {
    check("memory");
}

#[test]
fn faults_in_the_source() {
    check("sources");
}

#[test]
fn options_that_make_no_sense() {
    check("options");
}

#[test]
fn shared_types_that_differ() {
    check("shared");
}

#[test]
fn generic_modules_that_make_no_sense() {
    check("generic");
}
