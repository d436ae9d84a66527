//! Published results and long runs, in double precision. The README says how to run them.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{assert_near, column, json, program, stdout};

fn clinch_md(arguments: &str) -> Command {
    let mut command = test_support::command(program());
    command.args(arguments.split(' '));
    command
}

#[test]
#[ignore = "needs NIST's configurations, in the folder that CLINCH_NIST_DIR names"]
fn nist_energies_and_virials() {
    let folder =
        PathBuf::from(std::env::var_os("CLINCH_NIST_DIR").expect("CLINCH_NIST_DIR is not set"));
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split('\t'))));
    assert_eq!(rows.len(), 1 + 8);
    for row in &rows[1..] {
        let field = |name: &str| row[rows[0].iter().position(|heading| *heading == name).unwrap()];
        let answer =
            json(clinch_md("energy --cutoff").arg(field("cutoff")).arg(folder.join(field("file"))));
        for name in ["energy", "virial"] {
            let expected: f64 = field(&format!("recomputed_{name}")).parse().unwrap();
            let error = answer[name].as_f64().unwrap() - expected;
            println!("{} at {}: the {name} is off by {error:.1e}", field("file"), field("cutoff"));
            assert!(error.abs() < 1e-9);
        }
    }
}

/// The expected values are from the logs of LAMMPS's `bench/in.lj`, which the defaults reproduce.
#[test]
#[ignore = "32,000 atoms"]
fn the_lammps_melt() {
    let table = stdout(&mut clinch_md("run --rebuild-every 20 --report-every 100"));
    println!("{table}");
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    assert_eq!(rows[1], ["0", "1.4400000", "2.1599325", "-6.7733681", "-4.6134356", "-5.0197073"]);
    let last = Vec::from_iter(rows[2].iter().map(|field| field.parse::<f64>().unwrap()));
    assert!(last[0] == 100.0 && (0.75..0.765).contains(&last[1]));
    assert_near(last[4] + 4.6223613, 0.0, 3e-4);
}

#[test]
#[ignore = "32,000 atoms for 2,000 steps"]
fn the_melt_keeps_its_energy() {
    let totals =
        column(&json(&mut clinch_md("run --shift --steps 2000 --report-every 100")), "total");
    let drift = totals.iter().map(|total| (total / totals[0] - 1.0).abs()).fold(0.0, f64::max);
    println!("the total energy strays by at most {drift:.1e}");
    assert!(totals.len() == 21 && drift < 1e-4);
}

#[cfg(feature = "mpi")]
fn on_ranks(ranks: usize) -> Command {
    let mut mpirun = test_support::command("mpirun");
    mpirun
        .args(["--allow-run-as-root", "--oversubscribe", "-n", &ranks.to_string()])
        .arg(program());
    mpirun
}

#[cfg(feature = "mpi")]
#[test]
#[ignore = "needs mpirun"]
fn ranks_share_an_energy_and_print_it_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("melt.xyz");
    json(clinch_md("run --lattice 5 --steps 20 --save").arg(&file));
    let [one, three] =
        [1, 3].map(|ranks| json(on_ranks(ranks).args(["energy", "--cutoff", "2.5"]).arg(&file)));
    for name in ["energy", "virial"] {
        assert_near(three[name].as_f64().unwrap(), one[name].as_f64().unwrap(), 1e-11);
    }
}

#[cfg(feature = "mpi")]
#[test]
#[ignore = "needs mpirun"]
fn two_and_three_ranks_agree_with_one() {
    let folder = tempfile::tempdir().unwrap();
    let run = |ranks: usize| {
        let saved = folder.path().join("last.xyz");
        let run = json(on_ranks(ranks).args(["run", "--save"]).arg(&saved));
        assert_eq!(run["ranks"], ranks);
        (run, clinch_md::read::file(&saved, None).unwrap().system)
    };
    let (one, system) = run(1);
    for ranks in [2, 3] {
        let (many, last) = run(ranks);
        for name in ["temperature", "potential", "total", "pressure"] {
            for (found, expected) in column(&many, name).into_iter().zip(column(&one, name)) {
                assert_near(found - expected, 0.0, 1e-8);
            }
        }
        crate::support::assert_same_atoms(&last.atoms, &system, 1e-9);
    }
}
