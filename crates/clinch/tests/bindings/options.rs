//! The options of `kernels!` and of `load_with`.

use clinch::bytemuck::{Pod, Zeroable};
use clinch::{Buffer, BuildOptions, Result};

use crate::device;
use crate::support::assert_refused;

clinch::kernels!(
    /// The file with nothing changed.
    pub(crate) mod plain = "tests/bindings/kernels/options.cl",
    include("tests/bindings/kernels/include"),
);
clinch::kernels!(
    mod tuned = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bindings/kernels/options.cl"),
    define("COUNT" = "ulong", TILE = 3),
    include("nowhere", "tests/bindings/kernels/include"),
    define("FLAG", "OFFSET" = -2, "RATE" = 0.5),
    define("MASK" = 0xffff_ffff, "STEP" = concat!(2, " * ", 1.5, "f")),
    contract(weigh = "len(out) > slot"),
    use(Atom = plain::Atom, Kind = self::plain::Kind, Atoms = super::options::plain::Atoms),
);
clinch::kernels!(
    mod own = "tests/bindings/kernels/options.cl",
    include("tests/bindings/kernels/include"),
    use(Atom = OwnAtom),
);
clinch::kernels!(
    mod modern = "tests/bindings/kernels/options.cl",
    include("tests/bindings/kernels/include"),
    standard("CL2.0"),
);

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, clinch::Element)]
#[bytemuck(crate = "clinch::bytemuck")]
#[repr(C)]
struct OwnAtom {
    weight: f32,
    gap: [u32; 3],
    position: [f32; 3],
    spare: f32,
    kind: u32,
    tail: [u32; 3],
}

#[test]
fn defines_change_types_and_constants() -> Result<()> {
    assert_eq!((plain::TILE, tuned::TILE,), (2, 3));
    assert_eq!((size_of::<plain::Era>(), size_of::<modern::Era>()), (1, 8));
    assert_eq!((tuned::FLAG, tuned::OFFSET, tuned::RATE), (1, -2, 0.5));
    assert_eq!((tuned::MASK, tuned::STEP), (u32::MAX, 3.0_f32));
    let device = device();
    // SAFETY: the contract covers `fill`.
    let kernels = unsafe { tuned::load(&device) }?;
    let mut out = Buffer::<u64>::zeroed(&device, 4)?;
    kernels.fill(1, &mut out)?;
    assert_eq!(out.to_vec()?, [3, 3, 3, 0]);
    Ok(())
}

#[test]
fn shared_types_and_outside_contracts_work() -> Result<()> {
    let device = device();
    // SAFETY: `all.atoms` has an element, and the contract covers `out`.
    let kernels = unsafe { tuned::load(&device) }?;
    let atom = plain::Atom::new(10.0, [0.0, 0.0, 200.0].into(), plain::Kind::HEAVY);
    let atoms = Buffer::from_slice(&device, &[atom])?;
    let mut all = plain::Atoms { atoms: atoms.view(), n: 1 };
    let (bond, mut out) = (tuned::Bond::new([atom; 2]), Buffer::zeroed(&device, 2)?);
    kernels.weigh(1, bond, &mut all, &mut out, 1)?;
    assert_eq!(out.to_vec()?, [0.0, 211.0]);
    assert_refused(kernels.weigh(1, bond, &mut all, &mut out, 2), &["weigh", "len(out) > slot"]);
    Ok(())
}

#[test]
fn a_struct_of_ones_own_can_be_used() -> Result<()> {
    let device = device();
    // SAFETY: `all.atoms` and `out` have the one element that is used.
    let kernels = unsafe { own::load(&device) }?;
    let atom = OwnAtom { weight: 1.0, position: [0.0, 0.0, 20.0], ..Zeroable::zeroed() };
    let atoms = Buffer::from_slice(&device, &[atom])?;
    let mut all = own::Atoms { atoms: atoms.view(), n: 1 };
    let mut out = Buffer::zeroed(&device, 1)?;
    kernels.weigh(1, own::Bond::new([atom; 2]), &mut all, &mut out, 0)?;
    assert_eq!(out.to_vec()?, [21.0]);
    Ok(())
}

#[test]
fn contracts_follow_the_values_given_at_load() -> Result<()> {
    let device = device();
    // SAFETY: the contract covers `fill`.
    let kernels = unsafe { plain::load_with(&device, &BuildOptions::new().define("TILE", 4)) }?;
    let mut out = Buffer::zeroed(&device, 4)?;
    assert_refused(kernels.fill(1, &mut out.slice_mut(..3)?), &["fill", "out", "4"]);
    kernels.fill(1, &mut out)?;
    assert_eq!(out.to_vec()?, [4; 4]);
    Ok(())
}

#[test]
fn a_later_define_replaces_an_earlier_one_without_a_warning() -> Result<()> {
    let options = BuildOptions::new().define("TILE", 5).define("TILE", 4);
    // SAFETY: nothing is launched.
    let kernels = unsafe { plain::load_with(&device(), &options) }?;
    let log = kernels.as_ref().build_log();
    assert!(!log.contains("redefined"), "{log}");
    Ok(())
}

#[test]
fn a_changed_signature_or_layout_is_refused_at_load() {
    let device = device();
    // SAFETY: nothing is launched.
    let load = |name, value| unsafe {
        plain::load_with(&device, &BuildOptions::new().define(name, value))
    };
    assert_refused(load("COUNT", "uint"), &["fill", "uint"]);
    assert_refused(load("MASS", "int"), &["Atom", "mass"]);
    assert_refused(load("MASS", "float8"), &["Atom"]);
}
