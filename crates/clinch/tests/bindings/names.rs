//! The rules for generated names, which users' code depends on.

use clinch::{Buffer, Program, Result};

use crate::device;

clinch::kernels!(mod awkward = "tests/bindings/kernels/names.cl");

#[test]
fn awkward_names_reach_the_right_kernel_and_parameter() -> Result<()> {
    let device = device();
    // SAFETY: each kernel writes only `out[0]`.
    let kernels = unsafe { awkward::load(&device) }?;
    let out = &mut Buffer::zeroed(&device, 1)?;

    kernels.on__(1, out, 1, 2, 3, 4, 5, 6)?;
    assert_eq!(out.get(0)?, 654_321);
    kernels.on(&device.queue()).on_(1, out)?;
    assert_eq!(out.get(0)?, 1);
    Clone::clone(&kernels).clone(1, out)?;
    assert_eq!(out.get(0)?, 2);
    kernels.into_(1, out)?;
    assert_eq!(out.get(0)?, 3);
    kernels.load(1, out, awkward::mode::crate_, 10)?;
    assert_eq!(out.get(0)?, 11);
    kernels.self_(1, out, awkward::twin_ { tag: 1 }, awkward::twin { name: 20 })?;
    assert_eq!(out.get(0)?, 21);

    let fields = awkward::Kernels_ { r#type: 1, self__: 2, self_: 4, _pad0: 8, r#fn: 16 };
    assert_eq!(fields, awkward::Kernels_::new(1, 2, 4, 8, 16));
    let (result, option) = (awkward::Result { Ok: 32 }, awkward::Option { Some: 64 });
    let (this, small): (_, awkward::u32_) = (awkward::Self_ { f32: -1 }, 256i16);
    kernels.r#loop(1, out, fields, result, option, this, awkward::Clash::from_x_(128), small)?;
    assert_eq!(out.get(0)?, 510);
    Ok(())
}

#[test]
fn members_keep_their_names_before_generated_methods_do() {
    let mut clash = awkward::Clash::default();
    clash.set_x_(5);
    let values = [clash.new_(), clash.x(), clash.set_x(), clash.from_x(), clash.into_()];
    assert_eq!(values, [5; 5]);
}

#[test]
fn typedefs_become_aliases() {
    let (real, boxed): (awkward::real, awkward::Box) = (1.5f32, awkward::Default::new(2));
    assert_eq!((real, boxed.a), (1.5, 2));
}

#[test]
fn macros_become_constants_of_their_c_type() {
    assert_eq!((awkward::LATER, awkward::load_with_, awkward::device), (7i32, 8, 9));
    assert_eq!((awkward::BIG, awkward::SMALLEST, awkward::MASK), (u64::MAX, i32::MIN, 1u32 << 31));
    assert_eq!((awkward::PI_ISH, awkward::TINY), (std::f32::consts::PI, -1e-300f64));
    assert_eq!(awkward::ENDLESS, f32::INFINITY);
}

#[test]
fn bindings_work_inside_a_function_and_across_threads() -> Result<()> {
    clinch::kernels!(mod shift = "examples/kernels/shift.cl");
    fn shareable<T: Clone + std::fmt::Debug + Send + Sync + AsRef<Program>>(kernels: &T) -> T {
        kernels.clone()
    }

    let device = device();
    // SAFETY: `subtract` indexes only by its global id, which is checked.
    let kernels = shareable(&unsafe { shift::load(&device) }?);
    let src = Buffer::from_slice(&device, &[5])?;
    let mut result = Buffer::zeroed(&device, 1)?;
    std::thread::scope(|s| s.spawn(|| kernels.subtract(1, &src, 2, &mut result)).join())
        .unwrap()?;
    assert_eq!(result.to_vec()?, [3.0]);
    kernels.as_ref().kernel("subtract")?.launch(1, (&src, 1, &mut result))?;
    assert_eq!(result.to_vec()?, [4.0]);
    Ok(())
}
