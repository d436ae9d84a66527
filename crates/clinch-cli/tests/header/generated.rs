//! The header's length checks on random kernels, beside those of Rust and beside the truth.
//!
//! A body is also valid C, so the host runs every work-item to see whether one leaves its array.
//! `CLINCH_TEST_SEEDS=0..50` tries more than the default.

use std::fmt::Write;
use std::path::Path;

use clinch_check::{Bounds, BoundsOptions, Grid};
use clinch_syntax::{DiskFiles, Options};
use fastrand::Rng;

use crate::support::Folder;
use crate::{GCC, program};

const KERNELS: usize = 100;
const LAUNCHES: usize = 40;

struct Generator {
    rng: Rng,
    variables: Vec<&'static str>,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn uniform(&mut self) -> &'static str {
        self.pick(&[
            "n",
            "n",
            "m",
            "m",
            "1",
            "3",
            "(n - 1)",
            "(n / 2)",
            "(n * m)",
            "(int)get_local_size(0)",
        ])
    }

    fn variable(&mut self) -> &'static str {
        self.variables[self.rng.usize(..self.variables.len())]
    }

    fn index(&mut self) -> String {
        let (a, b, uniform) = (self.variable(), self.variable(), self.uniform());
        match self.rng.u8(..12) {
            0 => format!("{a} + {uniform}"),
            1 => format!("{a} - {uniform}"),
            2 => format!("{uniform} - {a}"),
            3 | 4 => format!("{a} * {uniform} + {b}"),
            5 => format!("{a} {} {b}", self.pick(&["+", "-"])),
            6 => format!("{a} {} 2", self.pick(&["*", "/", "%", ">>"])),
            7 => format!("2 * {a} + 1"),
            _ => a.to_owned(),
        }
    }

    fn comparison(&mut self) -> String {
        let left = if self.rng.u8(..4) == 0 { self.index() } else { self.variable().to_owned() };
        format!(
            "{left} {} {}",
            self.pick(&["<", "<", "<", "<=", ">", ">=", "==", "!="]),
            self.uniform()
        )
    }

    fn body(&mut self) -> String {
        let ty = self.pick(&["int", "int", "unsigned", "size_t"]);
        let other = self.pick(&[
            "get_global_id(1)",
            "get_global_id(1)",
            "get_local_id(0)",
            "get_group_id(0)",
        ]);
        let mut text = format!("{{ {ty} x = get_global_id(0), y = {other}; ");
        self.variables = vec!["x", "x", "y"];
        let mut counters = vec!["k", "j"];
        for _ in 0..self.rng.u8(..4) {
            let (test, end) = (self.comparison(), self.uniform());
            let Some(j) = counters.pop_if(|_| self.rng.u8(..3) == 0) else {
                text += &format!("if ({test}) ");
                continue;
            };
            text += &match self.rng.u8(..5) {
                0 => format!("for (int {j} = {end}; {j} >= 0; {j}--) "),
                1 => format!("for (int {j} = x; {j} < {end}; {j} += get_global_size(0)) "),
                2 => format!("for (int {j} = -1; {j} <= {end}; {j} += 2) "),
                _ => format!("for (int {j} = 0; {j} < {end}; {j}++) "),
            };
            self.variables.extend([j, j]);
        }
        text + &format!("TOUCH({}); }}", self.index())
    }
}

/// For each launch: its kernel and values, and whether Rust refuses it, the header does, and it overruns.
fn verdicts(seed: u64) -> Vec<(String, [bool; 3])> {
    let mut generator = Generator { rng: Rng::with_seed(seed), variables: Vec::new() };
    let bodies = Vec::from_iter((0..KERNELS).map(|_| generator.body()));
    let (mut source, mut cases) = ("#define TOUCH(i) p[i] = 0\n".to_owned(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        writeln!(source, "kernel void k{index}(global char* p, int n, int m) {body}").unwrap();
        writeln!(cases, "static void body{index}(int n, int m) {body}").unwrap();
    }
    let folder = Folder::with(&source);
    folder.header(&folder.path("k.cl"));
    let files = DiskFiles { root: folder.path("") };
    let unit = clinch_syntax::parse(Path::new("k.cl"), &Options::default(), &files);

    let (mut rng, mut launches) = (generator.rng, Vec::new());
    cases += "static const Case cases[] = {\n";
    for (index, body) in bodies.iter().enumerate() {
        let bounds = Bounds::new(&unit, index, BoundsOptions::default());
        for _ in 0..LAUNCHES {
            let local = [rng.usize(1..6), rng.usize(1..3), 1];
            let global = [local[0] * rng.usize(1..5), local[1] * rng.usize(1..4), 1];
            let offset = [rng.choice([0, 0, 0, 3]).unwrap(), 0, 0];
            let (len, n, m) = (rng.u64(..48), rng.i32(-1..20), rng.i32(0..8));
            let grid = Grid { dimensions: 2, offset, global, local: Some(local) };
            let words = [len, (n as u32).into(), (m as u32).into()];
            let is_refused = bounds.evaluate(&grid, &words, &mut bounds.scratch()).is_err();
            let values = format!("{len}, {n}, {m}, [{global:?}, {local:?}, {offset:?}]");
            let values = values.replace('[', "{").replace(']', "}");
            writeln!(cases, "{{{index}, body{index}, {values}}},").unwrap();
            launches.push((format!("{body} with len, n, m, shape = {values}"), is_refused));
        }
    }
    folder.write("cases.h", cases + "};\n");
    let printed = folder.build_and_run(&format!("{GCC} -w"), &program("generated.c"));
    assert_eq!(printed.lines().count(), launches.len());
    let verdict = |((launch, by_rust), line): (_, &str)| {
        (launch, [by_rust, line.starts_with('1'), line.ends_with('1')])
    };
    launches.into_iter().zip(printed.lines()).map(verdict).collect()
}

#[test]
fn every_refusal_is_an_overrun_and_nearly_all_of_rusts_are_made() {
    let seeds = std::env::var("CLINCH_TEST_SEEDS").unwrap_or("0..2".to_owned());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..50");
    let all = Vec::from_iter((first.parse().unwrap()..end.parse().unwrap()).flat_map(verdicts));
    for (launch, [by_rust, by_header, overruns]) in &all {
        assert!(*overruns || !by_header, "refused in vain: {launch}");
        if *by_rust && !by_header {
            println!("missed: {launch}");
        }
    }
    let count = |test: fn([bool; 3]) -> bool| all.iter().filter(|(_, it)| test(*it)).count();
    let [by_rust, by_header, overruns] = [count(|it| it[0]), count(|it| it[1]), count(|it| it[2])];
    let missed = count(|[by_rust, by_header, _]| by_rust && !by_header);
    println!(
        "of {overruns} overruns Rust refuses {by_rust}, and the header {by_header}, missing {missed} of Rust's"
    );
    assert!(by_rust > all.len() / 10 && missed <= by_rust / 50);
}
