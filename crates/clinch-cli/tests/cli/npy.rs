//! Reading and writing NumPy's files.

use clinch::bytemuck::cast_slice;

use crate::support::{Folder, npy, npy_with};

const ADD: &str = "run k.cl add --global 2 step=[0,0,10] x=@x.npy";
const ADDED: &str = r#"{"x":[1.0,2.0,13.0,4.0,5.0,16.0]}"#;
const SIX: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

#[test]
fn every_order_shape_and_version_gives_the_same_elements() {
    let folder = Folder::new();
    let fortran = "{'descr': '<f4', 'fortran_order': True, 'shape': (2L, 1L, 3L)}";
    let header = b"{\"shape\":(6,),\"fortran_order\":False,\"descr\":\"<f4\"}\n";
    let later = |version| {
        [b"\x93NUMPY", &[version, 0, header.len() as u8, 0, 0, 0][..], header, cast_slice(&SIX)]
            .concat()
    };
    let pyopencl =
        "[(('x', 's0'), '<f4'), (('y', 's1'), '<f4'), (('z', 's2'), '<f4'), ('padding0', '<f4')]";
    for file in [
        npy("'<f4'", "(2, 3)", &SIX),
        npy("'>f4'", "(6,)", &SIX.map(f32::to_be_bytes)),
        npy_with(fortran, cast_slice(&[1f32, 4.0, 2.0, 5.0, 3.0, 6.0])),
        npy(pyopencl, "(2,)", &[1f32, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]),
        later(2),
        later(3),
    ] {
        folder.write("x.npy", file);
        assert_eq!(folder.json(ADD), ADDED);
    }
}

#[test]
fn rows_that_would_run_across_elements_are_refused() {
    let folder = Folder::new();
    for (shape, len) in [("(3, 4)", 12), ("(3, 6)", 18), ("(7,)", 7), ("()", 1)] {
        folder.write("x.npy", npy("'<f4'", shape, &vec![0f32; len]));
        assert_eq!(
            folder.reason(ADD),
            format!(
                "`x.npy` has the shape {shape}, and an element takes 3 numbers; give it the shape (N, 3)"
            )
        );
    }
}

#[test]
fn a_transposed_element_and_a_wider_complex_number_are_refused() {
    let folder = Folder::with("kernel void k(global float3 (*x)[2]) {}");
    let line = "run k.cl k --global 1 x=@x.npy";
    for shape in ["(1, 2, 3)", "(1, 6)", "(6,)"] {
        folder.write("x.npy", npy("'<f4'", shape, &SIX));
        assert_eq!(folder.json(line), r#"{"x":[1.0,2.0,3.0,4.0,5.0,6.0]}"#);
    }
    folder.write("x.npy", npy("'<f4'", "(1, 3, 2)", &SIX));
    assert_eq!(
        folder.reason(line),
        "`x.npy` has the shape (1, 3, 2); give each element the shape (2, 3)"
    );
    folder.write("x.npy", npy("'<c16'", "(3,)", &[0f64; 6]));
    assert_eq!(
        folder.reason(line),
        "`x.npy` holds complex128, not complex64; convert it with `.astype('complex64')`"
    );
}

#[test]
fn a_saved_buffer_keeps_its_inputs_shape_and_may_replace_it() {
    let folder = Folder::new();
    folder.write("x.npy", npy("'>f4'", "(1, 2, 3)", &SIX.map(f32::to_be_bytes)));
    let shown = folder.out(&format!("{ADD} --save x=x.npy"));
    assert!(shown.starts_with("x: 2 × float3, saved to x.npy\n"), "{shown}");
    assert_eq!(folder.read("x.npy"), npy("'<f4'", "(1, 2, 3)", &[1f32, 2.0, 13.0, 4.0, 5.0, 16.0]));
    assert_eq!(folder.names(), ["k.cl", "x.npy"]);

    folder.out("run k.cl add --global 1 step=[1,2,3] x=zeros:1 --save x=x.npy");
    assert_eq!(folder.read("x.npy"), npy("'<f4'", "(1, 3)", &SIX[..3]));
}

#[test]
fn a_value_may_come_from_a_file_of_one_element() {
    let folder = Folder::new();
    folder.write("x.npy", npy("'<f4'", "(2, 3)", &SIX));
    folder.write("step.npy", npy("'<f4'", "(3,)", &[0f32, 0.0, 10.0]));
    assert_eq!(folder.json("run k.cl add --global 2 step=@step.npy x=@x.npy"), ADDED);
    assert_eq!(
        folder.reason("run k.cl add --global 2 step=@x.npy x=@x.npy"),
        "`x.npy` holds 2 of them; give one"
    );
}

#[test]
fn a_void_pointer_takes_bytes_or_the_files_type() {
    let folder = Folder::new();
    assert_eq!(folder.json("run k.cl bytes --global 1 raw=[1,255]"), r#"{"raw":[1,255]}"#);
    folder.write("x.npy", npy("'>c8'", "(3,)", &SIX.map(f32::to_be_bytes)));
    assert_eq!(
        folder.json("run k.cl bytes --global 1 raw=@x.npy --save raw=y.npy"),
        r#"{"raw":[1.0,2.0,3.0,4.0,5.0,6.0]}"#
    );
    assert_eq!(folder.read("y.npy"), npy("'<c8'", "(3,)", &SIX));
}

const NESTS: &str = "run k.cl nests --global 1 nest=@n.npy";
/// Its fields are in another order than the kernel's, with other padding, and one is big-endian.
const SHUFFLED: &str = "[('state', '<u4'), ('on', '|b1'), ('', '|V2'), ('tag', '|u1'), ('grid', '>i2', (2, 2)), \
                        ('points', [('position', '<f4', (4,)), ('id', '<i4')], (2,))]";

fn shuffled(descr: &str) -> Vec<u8> {
    let parts: [&[u8]; 6] = [
        &[0, 0, 0, 0, 1, 99, 99, 7],
        &[0, 10, 0, 20, 0, 30, 0, 40],
        cast_slice(&[2f32, 3.0, 4.0, 99.0]),
        &[1, 0, 0, 0],
        cast_slice(&[6f32, 7.0, 8.0, 99.0]),
        &[5, 0, 0, 0],
    ];
    npy(descr, "(1,)", &parts.concat())
}

#[test]
fn struct_fields_are_matched_by_name_and_saved_in_the_kernels_order() {
    let folder = Folder::new();
    folder.write("n.npy", shuffled(SHUFFLED));
    assert_eq!(
        folder.json(&format!("{NESTS} --save nest=n.npy")),
        r#"{"nest":[7,1,2.0,3.0,4.0,5,6.0,7.0,45.0,10,20,30,40,1,5]}"#
    );
    let descr = "[('tag', '|u1'), ('points', [('id', '<i4'), ('position', '<f4', (3,))], (2,)), \
                 ('grid', '<i2', (2, 2)), ('on', '|b1'), ('state', '<u4')]";
    let parts: [&[u8]; 6] = [
        &[7, 1, 0, 0, 0],
        cast_slice(&[2f32, 3.0, 4.0]),
        &[5, 0, 0, 0],
        cast_slice(&[6f32, 7.0, 45.0]),
        cast_slice(&[10i16, 20, 30, 40]),
        &[1, 5, 0, 0, 0],
    ];
    assert_eq!(folder.read("n.npy"), npy(descr, "(1,)", &parts.concat()));
}

#[test]
fn a_field_that_differs_is_named() {
    let folder = Folder::new();
    for (from, to, reason) in [
        ("'id', '<i4'", "'id', '<f4'", "holds float32 in its field `points.id`, not int32"),
        (
            "(2, 2)",
            "(4,)",
            "holds int16 of shape (4,) in its field `grid`, not int16 of shape (2, 2)",
        ),
        ("'id'", "'ID'", "has no field `points.id`; it has `points.position`, `points.ID`"),
        (
            "'', '|V2'",
            "'paddle', '<f2'",
            "has a field `paddle` that the kernel's type lacks; remove it, or start its name with `_` if it is padding",
        ),
    ] {
        folder.write("n.npy", shuffled(&SHUFFLED.replace(from, to)));
        assert_eq!(folder.reason(NESTS), format!("`n.npy` {reason}"));
    }
    folder.write("n.npy", npy("'<f4'", "(6,)", &SIX));
    let reason = folder.reason(NESTS);
    assert!(
        reason.starts_with("`n.npy` holds float32; save it with the dtype [('tag', '|u1'), "),
        "{reason}"
    );
}

#[test]
fn damaged_files_are_explained() {
    let folder = Folder::new();
    let good = npy("'<f4'", "(2, 3)", &SIX);
    let deep = format!("{}'<f4'{}", "[('a', ".repeat(5000), ")]".repeat(5000));
    for (file, reason) in [
        (Vec::new(), "it is empty"),
        (b"1,2,3\n".to_vec(), "it is not a `.npy` file; write one with `numpy.save`"),
        (
            b"PK\x03\x04...".to_vec(),
            "it is an archive such as `.npz`; write one array with `numpy.save`",
        ),
        (good[..40].to_vec(), "it is cut short within its header"),
        (
            good[..good.len() - 1].to_vec(),
            "it is cut short: the shape (2, 3) needs 24 bytes of data, and it has 23",
        ),
        (good.repeat(2), "more follows its array of shape (2, 3); save one array to a file"),
        (b"\x93NUMPY\x04\x00".to_vec(), "its format is version 4.0, and only 1.0 to 3.0 are known"),
        (
            b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(),
            "its header claims 4294967295 bytes, and at most 1048576 are read",
        ),
        (
            npy("'<f4'", "(3000000000000,)", &SIX),
            "it is cut short: the shape (3000000000000,) needs 12000000000000 bytes of data, and it has 24",
        ),
        (
            npy("'<f4'", "(4294967296, 4294967296)", &SIX),
            "its header claims more bytes than there can be, in the shape (4294967296, 4294967296)",
        ),
        (npy("'<f4'", "(-6,)", &SIX), "its header is malformed"),
        (npy(&deep, "(6,)", &SIX), "its header is malformed"),
        (npy("'|O'", "(3,)", &SIX), "it has the dtype `|O`, which no kernel can take"),
        (
            npy("[('name', '<U3')]", "(2,)", &SIX),
            "it has the dtype `<U3`, which no kernel can take, in its field `name`",
        ),
        (npy("[]", "(3,)", &SIX), "its dtype holds no numbers"),
        (npy_with("{'descr': '<f4'}", &[]), "its header has no `shape`"),
    ] {
        folder.write("x.npy", file);
        assert_eq!(folder.reason(ADD), format!("`x.npy` cannot be read: {reason}"));
    }
}
