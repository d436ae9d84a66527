//! The command, as a user runs it.

use std::fs;
use std::process::Command;

use clinch_md::read;
use tempfile::{TempDir, tempdir};

use crate::support::{assert_near, assert_same_atoms, column, finest, json, program, stdout};

const SMALL: &str = "run --lattice 2,2,3 --cutoff 1.6";
const BOX: &str = r#"Lattice="8 0 0 0 8 0 0 0 8""#;

fn command(folder: &TempDir, arguments: &str) -> Command {
    let precision = format!("{:?}", finest().0.precision).to_lowercase();
    let mut command = test_support::command(program());
    command.current_dir(folder).args(arguments.split(' ')).args(["--precision", &precision]);
    command
}

fn folder_with(text: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("in"), text).unwrap();
    folder
}

#[track_caller]
fn assert_fails(folder: &TempDir, arguments: &str, status: i32, message: &str) {
    let output = command(folder, arguments).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && stderr.contains(message),
        "{}: {stderr}",
        output.status
    );
}

#[test]
fn energy_prints_text_or_json() {
    let folder = folder_with("8 8 8\n2\n1 0.5 0 0\n2 -1.5 8 0\n");
    let answer = json(&mut command(&folder, "energy in --cutoff 4"));
    assert_near(answer["energy"].as_f64().unwrap(), -0.0615234375, finest().1);
    assert_near(answer["virial"].as_f64().unwrap(), -0.36328125, finest().1);
    let text = stdout(&mut command(&folder, "energy in --cutoff 4"));
    assert_eq!(text, format!("energy {}\nvirial {}\n", answer["energy"], answer["virial"]));
}

#[test]
fn options_set_the_parameters() {
    let folder = folder_with(&format!("3\n{BOX}\nA 0 0 0\nB 2 0 0\nC 4 4 4\n"));
    let energy = |options| {
        json(&mut command(&folder, &format!("energy in --cutoff 3 {options}")))["energy"]
            .as_f64()
            .unwrap()
    };
    assert_near(energy("--kind A=4,1"), -2.0 * 0.0615234375, finest().1);
    assert_near(energy("--pair B,A=3,1"), -3.0 * 0.0615234375, finest().1);
    assert_eq!(energy("--pair A,B=3,1,1.5"), 0.0);
    assert_fails(
        &folder,
        "energy in --cutoff 3 --kind D=1,1",
        1,
        "no atom is of the kind `D`; the kinds are A, B, C",
    );
}

#[test]
fn no_check_finds_a_fault_or_changes_the_result() {
    let folder = tempdir().unwrap();
    let run = format!("{SMALL} --mix A=1,B=1 --thermostat 1 --steps 12 --rebuild-every 5");
    let checked = json(command(&folder, &run).env("CLINCH_CHECK", "all"));
    let plain = json(command(&folder, &run).env_remove("CLINCH_CHECK"));
    assert_eq!(checked["list_builds"], 3);
    for (checked, plain) in column(&checked, "total").into_iter().zip(column(&plain, "total")) {
        assert_near(checked, plain, finest().1);
    }
}

#[test]
fn a_run_writes_its_table_trajectory_and_plot() {
    let folder = tempdir().unwrap();
    let options = "--steps 7 --report-every 3 --trajectory t.xyz --frame-every 5 --plot p.svg";
    let table = stdout(&mut command(&folder, &format!("{SMALL} {options}")));
    let steps = Vec::from_iter(table.lines().map(|line| line.split_whitespace().next().unwrap()));
    assert_eq!(steps, ["step", "0", "3", "6", "7"]);

    let trajectory = read::file(&folder.path().join("t.xyz"), None).unwrap();
    assert_eq!((trajectory.frames, trajectory.system.atoms.len()), (3, 48));
    let plot = fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(
        plot.starts_with("<svg") && plot.contains("Total energy per atom") && !plot.contains("NaN")
    );
}

#[test]
fn a_plot_in_joules_has_short_labels() {
    let folder = tempdir().unwrap();
    let options = "--kind Ar=1e-21,1,1e-21 --temperature 1e-21 --steps 2 --plot p.svg";
    stdout(&mut command(&folder, &format!("{SMALL} {options}")));
    let plot = fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(plot.contains("e-21\n") && !plot.contains("0.000000"), "{plot}");
}

#[test]
fn a_run_goes_on_from_a_saved_frame() {
    let folder = tempdir().unwrap();
    stdout(&mut command(&folder, &format!("{SMALL} --kind Ar=1,1,2.5 --steps 10 --save whole")));
    stdout(&mut command(&folder, &format!("{SMALL} --kind Ar=1,1,2.5 --steps 4 --save part")));
    stdout(&mut command(&folder, "run part --cutoff 1.6 --steps 6 --save rest"));
    let [whole, rest] =
        ["whole", "rest"].map(|name| read::file(&folder.path().join(name), None).unwrap().system);
    assert_same_atoms(&rest.atoms, &whole, finest().1);
}

#[test]
fn momenta_need_masses() {
    let folder = folder_with(&format!(
        "1\n{BOX} Properties=species:S:1:pos:R:3:momenta:R:3\nAr 0 0 0 4 0 0\n"
    ));
    assert_fails(
        &folder,
        "run in",
        1,
        "the file has momenta but no masses; give --kind Ar=EPSILON,SIGMA,MASS",
    );
    let run = json(&mut command(&folder, "run in --kind Ar=1,1,2 --steps 1"));
    assert_eq!(column(&run, "kinetic"), [4.0, 4.0]);
}

#[test]
fn a_run_that_blows_up_says_so_and_keeps_what_it_had() {
    let folder = folder_with("kept");
    let options = "--timestep 0.1 --report-every 1 --plot p.svg --save in";
    assert_fails(&folder, &format!("{SMALL} {options}"), 1, "error: the system blew up at step");
    assert!(fs::read_to_string(folder.path().join("p.svg")).unwrap().contains("<polyline"));
    assert_eq!(fs::read_to_string(folder.path().join("in")).unwrap(), "kept");
}

#[test]
fn closed_pipes_are_a_quiet_success_that_still_saves() {
    let folder = folder_with("8 8 8\n1\n1 0 0 0\n");
    for arguments in [
        "energy in --cutoff 3",
        "run in --steps 999999999 --report-every 1",
        "run in --steps 2 --save s",
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = command(&folder, arguments);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(0), "{arguments}");
    }
    assert!(fs::read_to_string(folder.path().join("s")).unwrap().contains(" step=2 "));
}

#[test]
#[cfg(unix)]
fn files_are_replaced_and_never_written_into() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    const INPUT: &str = "8 8 8\n1\n1 0 0 0\n";
    let folder = folder_with(INPUT);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("in"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::hard_link(path("in"), path("s")).unwrap();
    fs::hard_link(path("in"), path("t")).unwrap();
    symlink("p.svg", path("link")).unwrap();
    assert_fails(&folder, "run in --save link --plot p.svg", 1, "--plot would write over --save");
    stdout(&mut command(&folder, "run in --steps 1 --save s --trajectory t --plot link"));
    assert_eq!(fs::read_to_string(path("in")).unwrap(), INPUT);
    assert_eq!(["s", "t"].map(|name| read::file(&path(name), None).unwrap().frames), [1, 2]);
    assert_eq!(fs::metadata(path("s")).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(path("link").is_symlink() && path("p.svg").is_file());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 5);

    let piped = stdout(&mut command(&folder, "run in --steps 0 --save /dev/stdout"));
    assert!(piped.contains("\n1\nLattice="), "{piped}");
}

#[test]
fn faults_are_named() {
    let folder = folder_with("8 8 8\n1\n1 0 0 0\n");
    assert_fails(
        &folder,
        "energy in --cutoff 4.01",
        1,
        "error: in: line 1: the cutoff 4.01 is over half the box",
    );
    assert_fails(&folder, "energy missing --cutoff 3", 1, "error: cannot read missing: ");
    assert_fails(
        &folder,
        "run in --trajectory ./in",
        1,
        "--trajectory would write over the input, ./in",
    );
    assert_fails(&folder, "run in --plot no/p.svg", 1, "error: cannot write no/p.svg: ");
    assert_fails(&folder, "run --lattice 2", 1, "the cutoff 2.5 is over half the box");
    assert_fails(&folder, "run --lattice 9999999", 1, "4.000e21 atoms need over");
    assert_fails(&folder, "energy in --cutoff -1", 2, "-1 is negative");
    assert_fails(&folder, "run --lattice 3 --frame 1", 2, "cannot be used with");
    assert_fails(&folder, "run in --density 1", 2, "cannot be used with");
    assert_fails(&folder, "run --timestep nan", 2, "`nan` is not a finite number");
}
