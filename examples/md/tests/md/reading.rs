//! The file readers. They need no device.

use clinch_md::read::{self, Configuration, Motion};
use clinch_md::write::xyz;

use crate::direct::Model;
use crate::support::{assert_same_atoms, gas};

const BOX: &str = r#"Lattice="8 0 0 0 9 0 0 0 10""#;
const ATOMS: &str = "Ar 1 2 3\nAr -4.5 5 60\n";

#[track_caller]
fn assert_is_the_sample(Configuration { system, .. }: Configuration) {
    assert_eq!(system.sides, [8.0, 9.0, 10.0]);
    assert_eq!(
        Vec::from_iter(system.atoms.iter().map(|atom| atom.position)),
        [[1.0, 2.0, 3.0], [-4.5, 5.0, 60.0]]
    );
}

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let outcome =
        read::text(text, None).and_then(|read| read.check(&Model::plain(3.0).potential()));
    assert_eq!(format!("{:#}", outcome.unwrap_err()), message);
}

#[test]
fn nist_as_people_save_it() {
    for text in [
        "8 9 10\n2\n1 1 2 3\n2 -4.5 5 60\n",
        "8 9 10\r2\r1 1 2 3\r2 -4.5 5 60\r",
        "  8.0E+00\t9.0E+00\t1.0E+01 \r\n 2\r\n1 +1. 2 3\r\n2 -.45e1 5 60",
        "# by Fortran\n\n8D0 9d0 1.0D+01\n2 # atoms\n\n0 1 2 3\n\n7 -4.5 5 6.0D1\n\n\n",
    ] {
        assert_is_the_sample(read::text(text, None).unwrap());
    }
}

#[test]
fn headers_as_programs_write_them() {
    for header in [
        BOX,
        r#"Lattice="8.0 0.0 0.0 5.5e-16 9.0 0.0 6e-16 6e-16 10.0" Properties=species:S:1:pos:R:3 pbc="T T T""#,
        r#"note="Lattice=\"1 1 1\" is wrong" it's fine lattice = '8 0 0 0 9 0 0 0 10' Origin="-4 -4 -4""#,
        r#"Lattice=[[8, 0, 0], [0, 9, 0], [0, 0, 10]] pbc=[True, True, True] Properties="species:S:1:pos:R:3""#,
        "Time=0 Lattice={8 9 10} converged",
        &format!("empty= {BOX}"),
    ] {
        assert_is_the_sample(read::text(&format!("2\n{header}\n{ATOMS}"), None).unwrap());
    }
}

#[test]
fn any_encoding_with_a_byte_order_mark() {
    let text = format!("\u{feff}2\r\n{BOX} unit=Å\r\n{ATOMS}");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sample");
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_is_the_sample(read::file(&path, None).unwrap());
    }
}

#[test]
fn columns_in_any_order() {
    let properties = "Properties=id:I:1:forces:R:3:momenta:R:3:type:I:1:pos:R:3:masses:R:1";
    let text =
        format!("2\n{properties} {BOX}\n1 9 9 9 2 4 6 7 1 2 3 2\n2 9 9 9 0 0 0 5 -4.5 5 60 4\n");
    let read = read::text(&text, None).unwrap();
    assert_eq!(read.system.kinds, ["7", "5"]);
    assert_eq!((read.motion, read.system.atoms[0].velocity), (Motion::Velocities, [1.0, 2.0, 3.0]));
    assert_is_the_sample(read);
}

#[test]
fn the_last_frame_unless_another_is_asked_for() {
    let text = format!("1\n{BOX}\nAr 0 0 0\n\n2\n{BOX}\n{ATOMS}");
    assert_is_the_sample(read::text(&text, None).unwrap());
    assert_eq!(read::text(&text, Some(0)).unwrap().system.atoms.len(), 1);
    let error = read::text(&text, Some(2)).unwrap_err();
    assert_eq!(error.to_string(), "there is no frame 2; they count from 0, and the last is 1");
}

#[test]
fn the_whole_frames_of_a_trajectory_that_was_cut_short() {
    let text = format!("2\n{BOX}\n{ATOMS}2\n{BOX}\nAr 1 2");
    assert_is_the_sample(read::text(&text, Some(0)).unwrap());
    assert_refused(
        &text,
        "line 5: the atom count is 2, but 1 atoms follow, up to line 7; --frame 0 reads the frame before",
    );
}

#[test]
fn a_name_for_each_atom_is_too_many_kinds() {
    let atoms = String::from_iter((0..2000).map(|id| format!("C{id} {id} 0 0\n")));
    assert_refused(
        &format!("2000\n{BOX}\n{atoms}"),
        "line 1003: `C1000` makes more than 1000 kinds of atom; give atoms that are alike one name",
    );
}

#[test]
fn a_written_frame_reads_back() {
    let system = gas([5.0, 6.0, 7.0], 20, 1, 1.0);
    let mut bytes = Vec::new();
    xyz::frame(&mut bytes, &system, &system.atoms, 0, 0.0).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    assert!(text.lines().skip(2).all(|line| line.starts_with("X ") && line.ends_with(" K0")));
    let read = read::text(&text, None).unwrap().system;
    assert_eq!((&read.kinds, read.sides), (&system.kinds, system.sides));
    assert_same_atoms(&read.atoms, &system, 0.0);
}

#[test]
fn wrong_counts() {
    assert_refused(
        "8 8 8\n3\n1 0 0 0\n2 1 1 1\n",
        "line 2: the atom count is 3, but 2 atoms follow, up to line 4",
    );
    assert_refused(
        "8 8 8\n1\n1 0 0 0\n2 1 1 1\n",
        "line 2: the atom count is 1, but 2 atoms follow, up to line 4",
    );
    assert_refused(
        "8 8 8\n-2\n",
        "line 2: expected the atom count, a whole number, but found `-2`",
    );
    assert_refused("8 8 8\n", "line 1: the file ends here, before the atom count");
    assert_refused(
        &format!("1\n{BOX}\n{ATOMS}"),
        "line 1: the atom count is 1, but 2 atoms follow, up to line 4",
    );
    assert_refused(
        &format!("3\n{BOX}\n{ATOMS}2\n{BOX}\n{ATOMS}"),
        "line 1: the atom count is 3, but 2 atoms follow, up to line 4",
    );
    assert_refused(
        "99999999999\n",
        "line 1: the atom count 99999999999 is over the limit of 2147483647",
    );
    assert_refused("\n \n", "the file is empty");
}

#[test]
fn bad_numbers() {
    for number in ["1.2.3", "nan", "inf", "1e999", "****"] {
        assert_refused(
            &format!("8 8 8\n1\n1 0 {number} 0\n"),
            &format!("line 3: `{number}` is not a finite number"),
        );
    }
    assert_refused(
        &format!("1\n{BOX}\nAr 1,5 0 0\n"),
        "line 3: `1,5` is not a finite number; write decimals with a point, and put spaces between numbers",
    );
    assert_refused(
        "8 8 8\n1\n1 0 0\n",
        "line 3: expected the 4 fields `id x y z`, but found 3: `1 0 0`",
    );
    assert_refused(
        &format!("1\n{BOX}\nAr 0 0\n"),
        "line 3: expected the 4 fields of `species:S:1:pos:R:3`, but found 3: `Ar 0 0`",
    );
    assert_refused(
        &format!("1\n{BOX} Properties=pos:R:3:mass:R:1\n0 0 0 0\n"),
        "line 3: the mass is 0, but it must be above 0",
    );
}

#[test]
fn unusable_boxes() {
    assert_refused("8 0 8\n0\n", "line 1: the box is 8 x 0 x 8, but its sides must be above 0");
    assert_refused(
        "8 5.9 8\n0\n",
        "line 1: the cutoff 3 is over half the box, which is 8 x 5.9 x 8; use at most 2.95, or a larger box",
    );
    assert_refused(
        "0\nargon\n",
        r#"line 2: there is no box; give its sides here, as in Lattice="10 0 0 0 10 0 0 0 10""#,
    );
    assert_refused(
        "0\nLattice=\"8 0 0 1 8 0 0 0 8\"\n",
        "line 2: the Lattice is tilted, and only a rectangular box along x, y and z is supported",
    );
    assert_refused(
        &format!("0\n{BOX} pbc=\"T T F\"\n"),
        r#"line 2: pbc is `T T F`, and only a periodic box is supported; write pbc="T T T" if it is one"#,
    );
}

#[test]
fn overlaps_also_across_the_box() {
    for (twin, distance) in [
        ("0 0 4", "0.0e0"),
        ("16 -8 4", "0.0e0"),
        ("7.9999 0 4", "1.0e-4"),
        ("0 0 3.9999", "1.0e-4"),
    ] {
        assert_refused(
            &format!("8 8 8\n3\n1 0 0 4\n2 0.01 0 4\n3 {twin}\n"),
            &format!(
                "line 5: this atom overlaps the one on line 3: in the periodic box they are {distance} apart. \
                 Remove or move one of them"
            ),
        );
    }
}
