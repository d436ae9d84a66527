//! The portable and CPU paths under Oclgrind's checks for races, uninitialised values and bounds.

use std::process::Command;

use crate::cases::{is_simulated, skips};

/// Between them they run every kernel outside the NVIDIA path.
const TESTS: [&str; 11] = [
    "elementwise::a_float_histogram",
    "elementwise::gather_copies",
    "elementwise::map_reads",
    "elementwise::select_keeps",
    "group::group_calls",
    "random::bits_continue",
    "reduce::integer_sums_wrap",
    "scan::running_sums_wrap",
    "segments::runs_of_keys",
    "segments::segments_between",
    "sort::equal_keys_keep",
];

#[test]
fn oclgrind_finds_nothing() {
    if skips(is_simulated(), "Oclgrind does not run inside itself") {
        return;
    }
    // One process each: `--uninitialized` crashes Oclgrind 21.10 when they share one.
    for test in TESTS {
        let output = Command::new("oclgrind")
            .args(["--data-races", "--uniform-writes", "--uninitialized", "--check-api"])
            .arg(std::env::current_exe().unwrap())
            .arg(test)
            .env_remove("CLINCH_DEVICE")
            .output()
            .expect("this test needs `oclgrind` on the PATH");
        let findings = String::from_utf8_lossy(&output.stderr);
        assert!(findings.is_empty(), "{test}: {findings}");
        let results = String::from_utf8_lossy(&output.stdout);
        assert!(results.contains("ok. 1 passed"), "{}: {results}", output.status);
    }
}
