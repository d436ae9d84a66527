//! Every scalar and vector type, by value and in buffers.

use clinch::half::f16;
use clinch::types::*;
use clinch::{Buffer, Result, bytemuck};

use crate::device;
use crate::support::assert_refused;

clinch::kernels!(mod vectors = "tests/bindings/kernels/vectors.cl");
clinch::kernels!(mod doubles = "tests/bindings/kernels/doubles.cl");
clinch::kernels!(mod halves = "tests/bindings/kernels/halves.cl");

/// Distinct lanes that use every byte of the type. No byte is large enough to make a NaN.
fn lanes<T: bytemuck::Pod, const N: usize>() -> [T; N] {
    let bytes: Vec<u8> = (0..N * size_of::<T>()).map(|i| 1 + (i % 101) as u8).collect();
    bytemuck::pod_read_unaligned(&bytes)
}

fn reversed<T, const N: usize>(mut lanes: [T; N]) -> [T; N] {
    lanes.reverse();
    lanes
}

macro_rules! round_trip {
    ($device:ident, $kernels:ident.$kernel:ident, $lane:ty, $($buffer:ident: $vector:ty),+) => {{
        let [scalar]: [$lane; 1] = lanes();
        let mut scalars = Buffer::zeroed(&$device, 2)?;
        $(let mut $buffer = Buffer::zeroed(&$device, 2)?;)+
        $kernels.$kernel(1, scalar, $(<$vector>::from(lanes()),)+ &mut scalars, $(&mut $buffer),+)?;
        assert_eq!(scalars.to_vec()?, [<$lane>::default(), scalar]);
        $(
            assert_eq!(align_of::<$vector>(), size_of::<$vector>());
            assert_eq!($buffer.to_vec()?, [<$vector>::default(), <$vector>::from(reversed(lanes()))]);
        )+
    }};
}

#[test]
fn integers_and_floats_round_trip() -> Result<()> {
    let device = device();
    // SAFETY: each buffer has the two elements that the kernels need.
    let k = unsafe { vectors::load(&device) }?;
    round_trip!(device, k.copy_char, i8, a: Char2, b: Char3, c: Char4, d: Char8, e: Char16);
    round_trip!(device, k.copy_uchar, u8, a: Uchar2, b: Uchar3, c: Uchar4, d: Uchar8, e: Uchar16);
    round_trip!(device, k.copy_short, i16, a: Short2, b: Short3, c: Short4, d: Short8, e: Short16);
    round_trip!(device, k.copy_ushort, u16, a: Ushort2, b: Ushort3, c: Ushort4, d: Ushort8, e: Ushort16);
    round_trip!(device, k.copy_int, i32, a: Int2, b: Int3, c: Int4, d: Int8, e: Int16);
    round_trip!(device, k.copy_uint, u32, a: Uint2, b: Uint3, c: Uint4, d: Uint8, e: Uint16);
    round_trip!(device, k.copy_long, i64, a: Long2, b: Long3, c: Long4, d: Long8, e: Long16);
    round_trip!(device, k.copy_ulong, u64, a: Ulong2, b: Ulong3, c: Ulong4, d: Ulong8, e: Ulong16);
    round_trip!(device, k.copy_float, f32, a: Float2, b: Float3, c: Float4, d: Float8, e: Float16);

    let input = Buffer::from_slice(&device, &[1.5, -0.25].map(f16::from_f32))?;
    let mut output = Buffer::zeroed(&device, 2)?;
    k.double_halves(2, &input, &mut output)?;
    assert_eq!(output.to_vec()?, [3.0, -0.5].map(f16::from_f32));
    Ok(())
}

#[test]
fn doubles_round_trip_or_the_device_is_named() -> Result<()> {
    let device = device();
    // SAFETY: each buffer has the two elements that the kernel needs.
    let loaded = unsafe { doubles::load(&device) };
    if !device.info().has_fp64() {
        assert_refused(loaded, &["double", device.info().name()]);
        return Ok(());
    }
    let k = loaded?;
    round_trip!(device, k.copy_double, f64, a: Double2, b: Double3, c: Double4, d: Double8, e: Double16);
    Ok(())
}

#[test]
fn halves_round_trip_where_they_build() -> Result<()> {
    let device = device();
    // SAFETY: each buffer has the two elements that the kernel needs.
    let k = match unsafe { halves::load(&device) } {
        Err(error) if !device.info().has_extension("cl_khr_fp16") => {
            assert!(error.to_string().contains("half"), "{error}");
            return Ok(());
        }
        loaded => loaded?,
    };
    round_trip!(device, k.copy_half, f16, a: Half2, b: Half3, c: Half4, d: Half8, e: Half16);
    Ok(())
}

#[test]
fn the_fourth_lane_of_three_is_zeroed_and_ignored() {
    let clean = Int3::new(1, 2, 3);
    assert_eq!(bytemuck::cast::<_, [i32; 4]>(clean), [1, 2, 3, 0]);
    assert_eq!(bytemuck::cast::<_, [i32; 4]>(Int3::splat(5)), [5, 5, 5, 0]);
    let mut dirty: Int3 = bytemuck::cast([1, 2, 3, 99]);
    assert_eq!(dirty, clean);
    assert_eq!(format!("{dirty:?}"), "Int3(1, 2, 3)");
    dirty[2] = 4;
    assert_ne!(dirty, clean);
    assert_eq!((dirty[0], <[i32; 3]>::from(dirty)), (1, [1, 2, 4]));
}

#[cfg(feature = "mint")]
#[test]
fn vectors_convert_to_and_from_mint() {
    let point: mint::Point3<f32> = Float3::new(1.0, 2.0, 3.0).into();
    assert_eq!((point.x, point.y, point.z), (1.0, 2.0, 3.0));
    assert_eq!(Int2::from(mint::Vector2 { x: 1, y: 2 }).to_array(), [1, 2]);
}
