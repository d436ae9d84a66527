//! Types, arrays and errors as a tool or another language sees them.

use clinch::dynamic::{self, Array, Fix, Format, Image, ImageKind, ParameterKind, Scalar, Type};
use clinch::{BuildOptions, ErrorKind, Launch};

use crate::support::{assert_mentions, build, build_on, device, is_simulated, kernel};

const SOURCE: &str = "
    typedef struct { int id; union { float weight; uint bits; }; float3 at; } Atom;
    /// Adds the ids.
    kernel void k(global const Atom* restrict atoms, global int* sums, local int* spare, int n) {
        sums[get_global_id(0)] = atoms[get_global_id(0)].id + n;
    }";

fn ints(values: &[i32]) -> Array {
    Array::from_bytes(&device(), dynamic::type_of::<i32>(), bytemuck::cast_slice(values)).unwrap()
}

fn values(array: &Array) -> Vec<i32> {
    array.view().cast().unwrap().to_vec().unwrap()
}

#[test]
fn a_program_describes_its_kernels_and_types() {
    let program = build(SOURCE).unwrap();
    let k = program.kernel("k").unwrap();
    let described =
        k.parameters().iter().map(|p| (p.name(), p.declaration(), p.kind(), p.is_writable()));
    assert_eq!(
        Vec::from_iter(described),
        [
            ("atoms", "global const Atom*", ParameterKind::Global, false),
            ("sums", "global int*", ParameterKind::Global, true),
            ("spare", "local int*", ParameterKind::Local, false),
            ("n", "int", ParameterKind::Value, false),
        ]
    );
    assert_eq!(k.doc(), "Adds the ids.");
    let [("Atom", atom)] = program.types()[..] else { panic!("{:?}", program.types()) };
    let fields = atom.fields().into_iter().map(|field| (field.name, field.offset, field.ty.name));
    assert_eq!(
        (atom.size, Vec::from_iter(fields)),
        (
            32,
            vec![
                ("id", 0, "int"),
                ("weight", 4, "float"),
                ("bits", 4, "uint"),
                ("at", 16, "float3")
            ]
        )
    );
    assert!(std::ptr::eq(atom, kernel(SOURCE).parameters()[0].ty()), "it is stored once");
}

#[test]
fn a_type_made_at_run_time_is_matched_by_its_layout() {
    let (k, [int, float]) = (kernel(SOURCE), [Scalar::Int, Scalar::Float].map(Type::scalar));
    let sums = ints(&[0]);
    let launch = |at: usize| {
        let fields = [("id", 0, int), ("weight", 4, float), ("at", at, Type::array(float, 3))];
        let atoms = ints(&[40, 0, 0, 0, 0, 0, 0, 0]).cast(Type::structure("Mine", 32, fields))?;
        let two = 2i32.to_ne_bytes();
        let (spare, n) = (dynamic::local(int, None), dynamic::value(int, &two));
        k.launch_with(1, &mut [atoms.arg(), sums.arg(), spare, n])
    };
    launch(16).unwrap();
    assert_eq!(values(&sums), [42]);
    let error = launch(8).unwrap_err();
    assert_mentions(&error, &["`at` is at byte 8 of the host's `Mine`, and at byte 16"]);
    assert_eq!(error.details().parameter.as_deref(), Some("atoms"));
    assert!(matches!(error.fix(), Some(Fix::UseElements(ty)) if ty.name == "Atom"));
}

#[test]
fn slices_share_their_memory_and_only_restrict_forbids_an_overlap() {
    let source = "kernel void copy(global const int* from, global int* to) { to[0] = from[1]; }
        kernel void apart(global const int* restrict from, global int* to) { to[0] = from[1]; }";
    // Oclgrind cannot run a function with a `restrict` parameter once it is inlined.
    let program = match is_simulated() {
        true => {
            build_on(&device(), source, &BuildOptions::new().compiler_option("-cl-opt-disable"))
        }
        false => build(source),
    };
    let [copy, apart] =
        ["copy", "apart"].map(|name| program.as_ref().unwrap().kernel(name).unwrap());
    let whole = ints(&[1, 2, 3, 4]);
    let [front, middle, back] = [0..2, 1..3, 2..4].map(|range| whole.slice(range).unwrap());
    copy.launch(1, (middle.arg(), front.arg())).unwrap();
    apart.launch(1, (front.arg(), back.arg())).unwrap();
    assert_eq!(values(&whole), [3, 2, 2, 4]);
    assert_eq!(
        apart.launch(1, (front.arg(), middle.arg())).unwrap_err().kind(),
        ErrorKind::Argument
    );

    drop(whole);
    back.slice(1..).unwrap().zero().unwrap();
    assert_eq!(
        (values(&back), back.overlaps(&middle), back.overlaps(&front)),
        (vec![2, 0], true, false)
    );
    assert_eq!(back.slice(..3).unwrap_err().kind(), ErrorKind::Range);
    assert_eq!(back.cast(dynamic::type_of::<[i32; 3]>()).unwrap_err().kind(), ErrorKind::Range);
}

#[test]
fn an_image_takes_its_format_at_run_time() {
    let k = kernel(
        "kernel void k(read_only image1d_t from, global int* to) { *to = read_imagef(from, 1).w * 100; }",
    );
    let (format, pixels, to) =
        (Format::new(Scalar::Uchar, 4), [0, 0, 0, 0, 0, 0, 0, 255], ints(&[0]));
    let image = |format| Image::new(&device(), ImageKind::Image1d, format, &[2], Some(&pixels));
    k.launch(1, (image(format.normalized()).unwrap().arg(), to.arg())).unwrap();
    assert_eq!(values(&to), [100]);
    let error = k.launch(1, (image(format).unwrap().arg(), to.arg())).unwrap_err();
    assert!(
        matches!(error.fix(), Some(Fix::MatchPixels { accessor, .. }) if accessor == "read_imageui")
    );
    assert_eq!(image(Format::new(Scalar::Float, 4)).unwrap_err().kind(), ErrorKind::Range);
    assert_eq!(image(Format::new(Scalar::Uchar, 3)).unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn each_host_words_the_fix_itself() {
    let k = kernel("kernel void k(global int* x) {}");
    let error = k.launch(Launch::new(10).local(4), ints(&[0]).arg()).unwrap_err();
    assert!(error.to_string().ends_with("round up with `Launch::covering(10, 4)`"), "{error}");
    assert!(error.message_with(|_| None).ends_with("round the global size up to 12"));
    let own = error.message_with(|fix| match fix {
        Fix::RoundUp { global, local, .. } => Some(format!("pad {global:?} to {local:?}")),
        _ => None,
    });
    assert!(own.starts_with("cannot launch `k`: ") && own.ends_with("; pad [10] to [4]"), "{own}");
    assert_eq!(error.details().kernel.as_deref(), Some("k"));
}

#[test]
fn names_are_matched_as_a_launch_matches_them() {
    let k = kernel(SOURCE);
    let matched = |names: &[Option<&str>]| {
        let each = k.match_names(names.iter().copied());
        Vec::from_iter(each.map(|place| place.map_err(|error| error.details().parameter.clone())))
    };
    assert_eq!(matched(&[Some("n"), None, None, Some("sums")]), [Ok(1), Ok(3), Ok(2), Ok(0)]);
    let refused = |name: &str| Err(Some(name.to_owned()));
    assert_eq!(
        matched(&[None, None, None, Some("m")]),
        [refused("m"), Ok(0), Ok(1), Ok(2), refused("n")]
    );
}
