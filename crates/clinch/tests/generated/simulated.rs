//! Both forms of each kernel under Oclgrind: as it is written, and as each launch has it rewritten.
//!
//! Building is what takes time, so many kernels share a program, and the hidden parameters are
//! passed from here.

use std::ops::Range;

use clinch::{Arg, Buffer, Program};
use clinch_check::{Fault, Unproved, Violation};
use clinch_syntax::checked::{CheckedOptions, CheckedSource, Checks, Hidden, record};

use crate::case::{Case, Run};
use crate::oclgrind::{Simulator, between, tell};
use crate::scope::{DEFINITIONS, as_defined};
use crate::verdict::{Kind, Outcome, Verdict, WRAPPED, describe, may_wrap};

/// Oclgrind takes longer over each report in a larger program.
const KERNELS_PER_PROGRAM: usize = 20;

/// Tells of each launch: `verdict SEED RUN …`, and `kind …` or `failure …`.
pub fn compare(seeds: Range<u64>) {
    let mut simulator = Simulator::new();
    for seeds in Vec::from_iter(seeds).chunks(KERNELS_PER_PROGRAM) {
        let cases = Vec::from_iter(seeds.iter().copied().map(Case::new));
        let sources: String = cases.iter().map(|case| as_defined(&case.source)).collect();
        let written = simulator.build(&format!("{DEFINITIONS}{sources}"));
        let variants = Vec::from_iter(cases.iter().map(variants));
        let texts = variants.iter().flatten().map(|variant| &*variant.1.text);
        let rewritten = simulator.build(&texts.collect::<String>());
        let mut lines_before = 1;
        for (case, variants) in cases.iter().zip(&variants) {
            let kernel = written.kernel(&format!("k{}", case.seed)).unwrap();
            for (at, run) in case.runs.iter().enumerate() {
                let results = run.launch((&simulator.device, &kernel), 0, []).unwrap();
                let reports = simulator.reports();
                let verdict = Verdict::new(results, &reports, lines_before);
                tell(format_args!("verdict {} {at} {verdict}", case.seed));

                let unproved = case.verdict(run);
                let chosen = *unproved.as_ref().unwrap_or(&Unproved::ALL);
                let (_, source) = variants.iter().find(|variant| variant.0 == chosen).unwrap();
                let outcome = launch(&simulator, &rewritten, source, case, run);
                let kind = match (simulator.reports().first(), verdict.compare(&outcome), unproved)
                {
                    (Some(report), ..) => Err(format!("in the rewritten kernel: {report}")),
                    (_, None, _) => Err(format!("{outcome:?}, but {verdict:?}")),
                    (_, _, Err(refusal)) if is_confirmed(&refusal, &reports) => Ok("refused"),
                    (_, _, Err(refusal)) if refusal.index.is_some_and(may_wrap) => Ok(WRAPPED),
                    (_, _, Err(refusal)) => Err(format!("Oclgrind did not see that {refusal}")),
                    (_, Some("clean"), _) if !source.hidden.contains(&Hidden::Record) => {
                        Ok("proved")
                    }
                    (_, Some(kind), _) => Ok(kind),
                };
                match kind {
                    Ok(kind) => tell(format_args!("kind {kind}")),
                    Err(problem) => {
                        tell(format_args!("failure {}", describe(&case.source, run, &problem)))
                    }
                }
            }
            lines_before += case.source.lines().count();
        }
    }
}

/// The rewritten kernels that the launches need. One that is refused is tried with every check.
fn variants(case: &Case) -> Vec<(Unproved, CheckedSource)> {
    let is_cpu = case.seed.is_multiple_of(2);
    let options = CheckedOptions { checks: Checks::SAFETY, is_cpu, ..Default::default() };
    let mut variants: Vec<(Unproved, CheckedSource)> = Vec::new();
    for unproved in case.runs.iter().map(|run| case.verdict(run).unwrap_or(Unproved::ALL)) {
        if variants.iter().all(|variant| variant.0 != unproved) {
            let source = case.unit.checked_source(0, &options, &case.bounds.proved(unproved));
            let mut source = source.unwrap_or_else(|why| panic!("seed {}: {why:?}", case.seed));
            let rename = |text: &str| renamed(text, case.seed, variants.len());
            (source.text, source.entry) = (rename(&source.text), rename(&source.entry));
            variants.push((unproved, source));
        }
    }
    variants
}

/// The text with names at file scope that no other variant has.
fn renamed(text: &str, seed: u64, variant: usize) -> String {
    let names = ["Item", "Pair", "STEPS", "peek", "step", "wait", "helper"].into_iter();
    let text = text.replace("clinch_", &format!("c{seed}_{variant}_"));
    let text = names.fold(text, |text, name| text.replace(name, &format!("{name}{variant}_")));
    text.replace(&format!("k{seed}"), &format!("k{seed}_{variant}"))
}

fn launch(
    simulator: &Simulator,
    program: &Program,
    source: &CheckedSource,
    case: &Case,
    run: &Run,
) -> Outcome {
    let (device, words) = (&simulator.device, case.words(run));
    let mut record = Buffer::from_slice(device, &[0_u32; 2 * record::WORDS]).unwrap();
    let mut unused = Some(&mut record);
    let hidden = source.hidden.iter().map(|hidden| match *hidden {
        Hidden::Size(slot) => Arg::from(words[slot]),
        Hidden::Record => Arg::from(unused.take().unwrap()),
        other => panic!("seed {} takes {other:?}", case.seed),
    });
    let results = run.launch((device, &program.kernel(&source.entry).unwrap()), 0, hidden);
    let results = results
        .unwrap_or_else(|error| panic!("{}", describe(&case.source, run, &error.to_string())));
    match Fault::read(
        &source.legend,
        &record.to_vec().unwrap()[record::WORDS..].try_into().unwrap(),
    ) {
        None => Outcome::Results(results),
        Some(fault) => Outcome::Fault {
            kind: Kind::found_by(&fault.check().to_string()),
            line: case.line_at(fault.location),
            index: fault.index_and_length().map(|(index, _)| index),
        },
    }
}

/// Whether there is a report of the work-item and the element that a refusal names.
fn is_confirmed(refusal: &Violation, reports: &[String]) -> bool {
    // The high bits of Oclgrind's addresses number the buffers.
    const OFFSETS: i128 = 1 << 40;
    let item: String = refusal.work_item.iter().map(|id| format!("{id},")).collect();
    let is_record =
        refusal.array.as_deref().is_some_and(|array| array == "items" || array == "own");
    let is_element = |report: &str| {
        let address = i128::from_str_radix(between(report, "address 0x", "\n")?, 16).ok()?;
        let bytes: i128 = between(report, "of size ", " ")?.parse().ok()?;
        Some((4 * refusal.index? + 3 - address).rem_euclid(OFFSETS) < bytes + 3)
    };
    reports.iter().any(|report| {
        report.starts_with("Work-group divergence")
            || report.contains(&format!("Global({item}"))
                && (is_record || is_element(report) == Some(true))
    })
}
