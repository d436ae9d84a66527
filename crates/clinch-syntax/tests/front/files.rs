use std::fs;
use std::path::{Path, PathBuf};

use clinch_syntax::{DiskFiles, Options, Unit, Variant, parse};

use crate::{Memory, clean, messages, read_files, signatures};

const TEXT: &str = "/// Café — 5 €\n#define ARGS global int* p, \\\n  int n\nkernel void k(ARGS) {}\nkernel void j(bool b) {}\n";

fn read_bytes(bytes: &[u8]) -> Unit {
    parse(Path::new("k.cl"), &Options::default(), &Memory(&[("k.cl", bytes)]))
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let marked = format!("\u{feff}{TEXT}");
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let windows_1252 = |c| match c {
        '—' => 0x97,
        '€' => 0x80,
        c => c as u8,
    };
    let saved: [Vec<u8>; 11] = [
        marked.clone().into(),
        TEXT.replace('\n', "\r\n").into(),
        TEXT.replace('\n', "\r").into(),
        TEXT.trim_end().into(),
        format!("{TEXT}\x1a").into(),
        TEXT.replace("\\\n", "\\ \t\n").into(),
        TEXT.chars().map(windows_1252).collect(),
        utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(TEXT, u16::to_le_bytes),
        marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
    ];
    let summary = |unit: Unit| (signatures(&unit), crate::rendered(&unit));
    let expected = summary(read_bytes(TEXT.as_bytes()));
    assert!(expected.1.contains("k.cl:5:20"), "{}", expected.1);
    for bytes in saved {
        assert_eq!(summary(read_bytes(&bytes)), expected, "{bytes:?}");
    }
}

#[test]
fn comments_keep_their_letters() {
    let unit = read_bytes(b"// Caf\xe9 \x97 caf\xc3\xa9\nkernel void k() {}");
    assert_eq!(unit.interface.kernels[0].doc, "Café — café");
}

#[test]
fn binary_data_is_named_as_such() {
    let unit = read_bytes(b"\x7fELF\x02\x01\0\0\0\x03");
    assert_eq!(messages(&unit), ["cannot read `k.cl`: it is not a text file"]);
}

#[test]
fn includes_are_searched_for_in_order() {
    let options =
        Options { include_dirs: vec!["first".into(), "second".into()], ..Options::default() };
    let files = [
        (
            "src/k.cl",
            "#include \"a.h\"\n#include <b.h>\n#include \"sub\\c.h\"\nkernel void k(A a, B b, C c, D d) {}",
        ),
        ("src/a.h", "typedef int A;"),
        ("first/a.h", "#error"),
        ("src/b.h", "#error"),
        ("first/b.h", "#include_next <b.h>"),
        ("second/b.h", "typedef float B;"),
        ("src/sub/c.h", "#define S(x) #x\n#include S(d.h)\ntypedef long C;"),
        ("src/sub/d.h", "typedef char D;"),
    ];
    let unit = clean(read_files(&files, &options));
    assert_eq!(signatures(&unit), ["k(int a, float b, long c, char d)"]);
}

#[test]
fn untaken_includes_are_read_and_missing_ones_are_no_fault() {
    let files = [
        ("k.cl", "#if 0\n#include \"a.h\"\n#include <cuda.h>\n#endif"),
        ("a.h", "#include \"b.h\""),
        ("b.h", "#include \"a.h\""),
    ];
    let unit = clean(read_files(&files, &Options::default()));
    assert_eq!(unit.paths(), ["k.cl", "a.h", "b.h"].map(PathBuf::from));
}

#[test]
fn a_missing_include_is_one_error() {
    let unit = crate::read("#include \"types.h\"\nkernel void k(global Atom* atoms) {}");
    assert_eq!(messages(&unit), ["k.cl:1: cannot find `types.h`"]);
}

#[test]
fn the_driver_is_told_what_has_include_found() {
    let text = "#if __has_include(\"a.h\") && !__has_include(<b.h>)\n#endif";
    let unit = clean(read_files(&[("k.cl", text), ("a.h", "")], &Options::default()));
    let text = unit.driver_source(Variant::Plain).text;
    assert!(text.replace(' ', "").contains("#if1&&!0"), "{text}");
}

fn read_disk(root: &Path, main: &str) -> Unit {
    parse(Path::new(main), &Options::default(), &DiskFiles { root: root.into() })
}

#[test]
fn pragma_once_knows_a_file_by_any_path() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("mes noyaux é");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("a.h"), "#pragma once\nstruct S { int a; };").unwrap();
    let main = "#include \"a.h\"\n#include \"./a.h\"\n#include \"../mes noyaux é/a.h\"";
    fs::write(folder.join("k.cl"), main).unwrap();
    let unit = clean(read_disk(root.path(), "mes noyaux é/k.cl"));
    assert_eq!(unit.interface.records.len(), 1);
}

#[test]
fn what_is_not_a_file_is_refused() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("folder")).unwrap();
    fs::write(root.path().join("k.cl"), "#include \"folder\"").unwrap();
    let refusal = |main| messages(&read_disk(root.path(), main));
    assert_eq!(refusal("k.cl"), ["k.cl:1: cannot read `folder`: it is a folder"]);
    assert_eq!(refusal("none.cl"), ["cannot read `none.cl`: there is no such file"]);
    if cfg!(unix) {
        let made = std::process::Command::new("mkfifo").arg(root.path().join("pipe")).status();
        assert!(made.unwrap().success());
        assert_eq!(refusal("pipe"), ["cannot read `pipe`: it is not a regular file"]);
    }
}
