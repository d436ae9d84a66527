//! Runs statements whose index comes from memory, so that only the device can find the fault.

use clinch::{Buffer, BuildOptions, ErrorKind, Kernel, Launch, Local, Program};

use crate::support::{assert_mentions, build_on, device};

/// Statements that are right if `at` is the first number. With the second they fail in these words.
pub type Case<'a> = (&'a str, i32, i32, &'a str);

const CANARY: i32 = 0x5a5a_5a5a;

/// `out` and `in` have 16 elements, and `scratch` 8. A group has 4 work-items, and `me` is the id.
pub fn source(prelude: &str, body: &str) -> String {
    format!(
        "{prelude}
kernel void k(global int* out, global const int* in, local int* scratch, global const int* control) {{
    int which = control[0], at = control[1], me = get_global_id(0);
{body}
}}"
    )
}

pub fn checked(source: &str, options: &BuildOptions) -> Kernel {
    Program::build_checked_with(&device(), source, options).unwrap().kernel("k").unwrap()
}

/// What `out` holds afterwards. Nothing around it may change, whatever happens.
#[track_caller]
pub fn run(kernel: &Kernel, items: usize, which: usize, at: i32) -> clinch::Result<Vec<i32>> {
    let device = device();
    let start: Vec<i32> = (0..48).map(|i| if i / 16 == 1 { 100 + i } else { CANARY }).collect();
    let mut whole = Buffer::from_slice(&device, &start)?;
    let input = Buffer::from_slice(&device, &Vec::from_iter(0..16))?;
    let control = Buffer::from_slice(&device, &[which as i32, at])?;
    let arguments = (&mut whole.slice_mut(16..32)?, &input, Local::<i32>::new(8), &control);
    let outcome =
        kernel.launch(Launch::new(items).local(4), arguments).and_then(|()| device.finish());
    let after = whole.to_vec().unwrap();
    assert_eq!([&after[..16], &after[32..]], [[CANARY; 16]; 2], "case {which} left its view");
    assert_eq!(input.to_vec().unwrap(), Vec::from_iter(0..16), "case {which} wrote to `in`");
    outcome.map(|()| after[16..32].to_vec())
}

#[track_caller]
pub fn assert_fault(outcome: clinch::Result<Vec<i32>>, what: &str, words: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("no fault was found in: {what}"));
    assert_eq!(error.kind(), ErrorKind::Fault, "{what}: {error}");
    assert_mentions(&error, &Vec::from_iter(words.split('…')));
}

/// The right numbers must give what the kernel gives as written.
#[track_caller]
pub fn assert_cases(prelude: &str, options: &BuildOptions, items: usize, cases: &[Case]) {
    let source = source_of(prelude, cases);
    let as_written = build_on(&device(), &source, options).unwrap().kernel("k").unwrap();
    compare(&checked(&source, options), &as_written, items, cases);
}

/// The right numbers must give what the checked kernel gives without this further `check`.
#[track_caller]
pub fn assert_found_by(
    check: &str,
    prelude: &str,
    options: &BuildOptions,
    items: usize,
    cases: &[Case],
) {
    let source = source_of(prelude, cases);
    let kernel = checked(&source, &options.clone().checks(check));
    compare(&kernel, &checked(&source, options), items, cases);
}

/// One kernel holds all the cases, since building is what takes time.
fn source_of(prelude: &str, cases: &[Case]) -> String {
    let body = match cases {
        [only] => only.0.to_owned(),
        _ => (cases.iter().enumerate())
            .map(|(which, case)| format!("    if (which == {which} && me == 0) {{ {} }}\n", case.0))
            .collect(),
    };
    source(prelude, &body)
}

#[track_caller]
fn compare(kernel: &Kernel, reference: &Kernel, items: usize, cases: &[Case]) {
    for (which, &(text, good, bad, words)) in cases.iter().enumerate() {
        assert_fault(run(kernel, items, which, bad), text, words);
        let result =
            run(kernel, items, which, good).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(result, run(reference, items, which, good).unwrap(), "{text}");
    }
}
