//! The paths that are read and written.

use crate::support::{Folder, SUBTRACT};

const VALUES: &str = "src=[1,2] value=1 result=zeros:2";

#[test]
fn a_file_that_cannot_be_saved_stops_the_launch() {
    let folder = Folder::with(
        r#"kernel void k(global int* a, global int* b, constant int* c) { printf("ran\n"); }"#,
    );
    folder.write("sub/old.npy", "old");
    for (saves, fault) in [
        ("b=none/b.npy", "cannot write `none/b.npy`: its folder does not exist"),
        ("b=sub", "cannot write `sub`: it is a folder"),
        ("b=", "cannot write ``: it names no file"),
        ("b=k.cl", "cannot write `k.cl`: it is the kernel's source"),
        (
            "b=./sub/old.npy",
            "cannot save both `a` and `b` to `./sub/old.npy`; give each its own file",
        ),
        ("c=c.npy", "cannot save `c`: it is not a buffer that `k` may write; those are `a`, `b`"),
    ] {
        let line =
            format!("run k.cl k --global 1 a=[1] b=[1] c=[1] --save a=sub/old.npy --save {saves}");
        assert_eq!(folder.fault(&line), fault);
        assert_eq!(folder.read("sub/old.npy"), b"old");
        assert_eq!(folder.names(), ["k.cl", "sub"]);
    }
}

#[test]
fn a_tilde_that_the_shell_left_is_explained() {
    let reason = Folder::new().reason(&format!("{SUBTRACT} src=@~/x.npy value=1 result=zeros:2"));
    assert!(reason.ends_with("; shells do not expand `~` after `@`, so write `$HOME`"), "{reason}");
}

#[test]
#[cfg(unix)]
fn saving_keeps_links_and_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    folder.write("real.npy", "old");
    fs::set_permissions(folder.path("real.npy"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.npy", folder.path("link.npy")).unwrap();
    symlink("new.npy", folder.path("early.npy")).unwrap();
    folder.out(&format!("{SUBTRACT} {VALUES} --save result=link.npy --save result=early.npy"));
    assert!(folder.path("link.npy").is_symlink() && folder.path("early.npy").is_symlink());
    assert_eq!(folder.read("real.npy"), folder.read("new.npy"));
    assert_eq!((mode("real.npy"), mode("new.npy")), (0o640, mode("k.cl")));
}

#[test]
#[cfg(target_os = "linux")]
fn paths_need_not_be_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use crate::support::{Outcome, npy};

    let name = OsStr::from_bytes;
    let folder = Folder::with("");
    folder.write(
        name(b"caf\xe9 1/\xff.cl"),
        "#include \"h.h\"\nkernel void k(global int* x) { x[0] += N; }",
    );
    folder.write(name(b"\xe9/h.h"), "#define N 2");
    folder.write(name(b"a=\xe9.npy"), npy("'<i4'", "(1,)", &[5]));
    let words: [&[u8]; 7] =
        [b"caf\xe9 1/\xff.cl", b"k", b"-I", b"\xe9", b"x=@a=\xe9.npy", b"--save", b"x=\xfe.npy"];
    let outcome = Outcome::of(folder.command("run --global 1").args(words.map(name)));
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    assert_eq!(folder.read(name(b"\xfe.npy")), npy("'<i4'", "(1,)", &[7]));
}
