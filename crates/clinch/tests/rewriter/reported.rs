//! Twenty kinds of bug that public projects have reported, each beside its fixed twin.
//!
//! The lines and arrays in `faults/cases.json` are model-labelled.

use clinch::{Arg, Buffer, BuildOptions, ErrorKind, Launch, Local, Program};
use serde_json::Value;

use crate::races::lacks_wide_atomics;
use crate::support::{build_on, device};

fn sizes(value: &Value) -> Option<Vec<usize>> {
    serde_json::from_value(value.clone()).unwrap()
}

fn bytes(dtype: &Value, numbers: impl Iterator<Item = f64>) -> Vec<u8> {
    let each = |number: f64| match dtype.as_str().unwrap() {
        "float32" => (number as f32).to_ne_bytes().to_vec(),
        "uint8" => vec![number as u8],
        _ => (number as i32).to_ne_bytes().to_vec(),
    };
    numbers.flat_map(each).collect()
}

/// The bytes of every buffer after the launch.
fn run(program: &Program, name: &str, case: &Value) -> clinch::Result<Vec<Vec<u8>>> {
    let args = case["args"].as_array().unwrap();
    let contents = |arg: &Value| {
        let numbers = (0..arg["len"].as_u64().unwrap_or(0) as usize).map(|i| match &arg["fill"] {
            Value::Array(numbers) => numbers[i].as_f64().unwrap(),
            fill => f64::from(fill == "iota") * i as f64,
        });
        Buffer::from_slice(&device(), &bytes(&arg["dtype"], numbers))
    };
    let mut buffers: Vec<Buffer<u8>> = args.iter().map(contents).collect::<Result<_, _>>()?;
    let mut list = Vec::new();
    for (arg, buffer) in args.iter().zip(&mut buffers) {
        let value = arg["value"].as_i64().unwrap_or(0);
        list.push(match (arg["kind"].as_str().unwrap(), arg["dtype"].as_str().unwrap()) {
            ("local", _) => Local::<i32>::new(arg["len"].as_u64().unwrap() as usize).into(),
            ("scalar", "int32") => (value as i32).into(),
            ("scalar", _) => (value as u32).into(),
            (_, "int32") => buffer.cast_mut::<i32>()?.into(),
            (_, "uint32") => buffer.cast_mut::<u32>()?.into(),
            (_, "float32") => buffer.cast_mut::<f32>()?.into(),
            _ => Arg::from(buffer),
        });
    }
    let shape = match (&sizes(&case["global"]).unwrap()[..], sizes(&case["local"]).as_deref()) {
        (&[x], None) => Launch::new(x),
        (&[x], Some(&[across])) => Launch::new(x).local(across),
        (&[x, y], None) => Launch::new([x, y]),
        (&[x, y], Some(&[across, down])) => Launch::new([x, y]).local([across, down]),
        other => panic!("{other:?} is no shape"),
    };
    program.kernel(name)?.launch_with(shape, &mut list)?;
    drop(list);
    buffers.iter().map(|buffer| buffer.to_vec()).collect()
}

fn assert_reported(checks: &str, kinds: &[&str], count: usize) {
    let cases: Vec<Value> = serde_json::from_str(include_str!("faults/cases.json")).unwrap();
    let cases: Vec<_> =
        cases.iter().filter(|case| kinds.iter().any(|&kind| case["kind"] == kind)).collect();
    assert_eq!(cases.len(), count);
    for case in cases {
        let name = case["name"].as_str().unwrap();
        let source = std::fs::read_to_string(format!("tests/rewriter/faults/{name}.cl")).unwrap();
        let options = BuildOptions::new().checks(checks);
        let program = Program::build_checked_with(&device(), &source, &options).unwrap();
        let error =
            run(&program, "faulty", case).err().unwrap_or_else(|| panic!("{name} ran clean"));
        assert!(matches!(error.kind(), ErrorKind::Fault | ErrorKind::Contract), "{name}: {error}");
        let (text, line) = (error.to_string(), format!("<source>:{}", case["line"]));
        assert!(text.contains(&line), "{name} is not reported at {line}: {text}");
        // The first of two faults on the line is reported.
        let array = match name {
            "transpose_tail" => Some("by_point"),
            "no_start" => None,
            _ => case["array"].as_str().filter(|_| case["kind"] != "divergent-barrier"),
        };
        assert!(array.is_none_or(|array| text.contains(&format!("`{array}"))), "{name}: {text}");
        let fixed = run(&program, "fixed", case).unwrap_or_else(|error| panic!("{name}: {error}"));
        let as_written = build_on(&device(), &source, &BuildOptions::new()).unwrap();
        assert_eq!(fixed, run(&as_written, "fixed", case).unwrap(), "{name}");
    }
}

const MEMORY: [&str; 4] = ["oob-read", "oob-write", "misaligned", "divergent-barrier"];

#[test]
fn memory_and_barriers() {
    assert_reported("bounds,barriers", &MEMORY, 14);
}

#[test]
fn unset_memory_and_division() {
    assert_reported("uninitialized,division", &["uninitialised", "other"], 4);
}

#[test]
fn all_of_them_under_every_check() {
    if !lacks_wide_atomics() {
        assert_reported("all", &[&MEMORY[..], &["race", "uninitialised", "other"]].concat(), 20);
    }
}
