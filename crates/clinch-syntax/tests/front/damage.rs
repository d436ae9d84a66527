//! The fuzzer's seeds with random words moved about: a short run of its job in every test run.

use std::panic::catch_unwind;

use clinch_syntax::{Options, Variant};

use crate::read_files;

const SEEDS: [&str; 5] = [
    include_str!("../../../../fuzz/seeds/bodies.cl"),
    include_str!("../../../../fuzz/seeds/bundles.cl"),
    include_str!("../../../../fuzz/seeds/lengths.cl"),
    include_str!("../../../../fuzz/seeds/macros.cl"),
    include_str!("../../../../fuzz/seeds/types.cl"),
];

/// Words and single marks, with the spaces that follow them.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let chunks = text.as_bytes().chunk_by(|&a, &b| is_word(a) && is_word(b) || b == b' ');
    chunks.map(|chunk| str::from_utf8(chunk).unwrap()).collect()
}

/// Returns whether the text has errors. A form feed starts the next file.
fn process(text: &str) -> bool {
    let files: Vec<_> = ["k.cl", "a.h", "b.h"].into_iter().zip(text.split('\x0c')).collect();
    let unit = read_files(&files, &Options::default());
    for diagnostic in unit.diagnostics.iter().take(2) {
        assert!(unit.render(diagnostic, false).contains("-->"));
    }
    if !unit.has_errors() {
        assert_eq!(unit.print().is_ok(), unit.print_with_type_assertions(0).is_ok());
        for variant in [Variant::Plain, Variant::Views] {
            assert_eq!(unit.driver_source(variant).entries.len(), unit.interface.kernels.len());
        }
    }
    unit.has_errors()
}

#[test]
fn damaged_files_get_located_faults_and_no_panic() {
    let seeds = SEEDS.map(pieces);
    let vocabulary = seeds.concat();
    let mut random = fastrand::Rng::with_seed(1);
    let mut outcomes = [0; 2];
    for round in 0..2000 {
        let mut text = seeds[round % seeds.len()].clone();
        for _ in 0..random.usize(1..4) {
            let (at, from) = (random.usize(..text.len()), random.usize(..vocabulary.len() - 4));
            let removed = at..text.len().min(at + random.usize(..3));
            text.splice(removed, vocabulary[from..from + random.usize(..4)].iter().copied());
        }
        let text = text.concat();
        let has_errors = catch_unwind(|| process(&text)).unwrap_or_else(|_| panic!("{text:?}"));
        outcomes[usize::from(has_errors)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
