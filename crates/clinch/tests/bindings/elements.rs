//! Host types against kernel types, for source that is known only at run time.

use clinch::bytemuck::{Pod, Zeroable};
use clinch::types::{Float3, Float4};
use clinch::{Buffer, Device, Element, Program, Result};

use crate::device;
use crate::support::assert_refused;

clinch::kernels!(mod generated = "tests/bindings/kernels/records.cl");

const SOURCE: &str = "
    typedef float real;
    typedef struct { int id; float4 position; } Point;
    typedef struct { float low, high; } Range;
    typedef struct { Range range; } Outer;
    typedef union { uint bits; float real; } Word;
    typedef enum { OFF, ON } Switch;
    kernel void scalar(float factor) {}
    kernel void choice(Switch state) {}
    kernel void reals(global real* data) {}
    kernel void triples(global float3* data) {}
    kernel void rows(global float (*data)[3]) {}
    kernel void untyped(global void* data) {}
    kernel void points(global Point* data) {}
    kernel void ranges(global Range* data) {}
    kernel void outers(global Outer* data) {}
    kernel void words(global Word* data) {}
    kernel void last_lane(global const Point* points, global float* out) {
        out[0] = points[1].id + points[1].position.w;
    }";

macro_rules! structs {
    ($($name:ident { $($field:ident: $ty:ty),+ })+) => {$(
        #[derive(Clone, Copy, Pod, Zeroable, Element)]
        #[bytemuck(crate = "clinch::bytemuck")]
        #[repr(C)]
        struct $name { $($field: $ty),+ }
    )+};
}

structs! {
    Point { id: i32, padding: [u8; 12], position: Float4 }
    Tight { id: i32, position: [f32; 4] }
    Early { id: i32, position: [f32; 4], padding: [u8; 12] }
    Bounds { min: f32, max: f32 }
    Swapped { high: f32, low: f32 }
    Whole { low: f32, high: i32 }
    Holder { range: Swapped }
}

#[derive(Clone, Copy, Pod, Zeroable, Element)]
#[bytemuck(crate = "clinch::bytemuck")]
#[repr(transparent)]
struct Metres<T>(T);

struct Fixture(Device, Program);

impl Fixture {
    fn new() -> Result<Self> {
        let device = device();
        // SAFETY: only `last_lane` touches memory, and it is given what it indexes.
        let program = unsafe { Program::build(&device, SOURCE) }?;
        Ok(Self(device, program))
    }

    /// Passes a buffer of `T`. An empty launch is checked like any other, and compiles nothing.
    fn buffer<T: Element>(&self, kernel: &str) -> Result<()> {
        self.1.kernel(kernel)?.launch(0, (&mut Buffer::<T>::zeroed(&self.0, 4)?,))
    }

    fn value(&self, kernel: &str, value: impl Element) -> Result<()> {
        self.1.kernel(kernel)?.launch(0, (value,))
    }
}

#[test]
fn numbers_must_have_the_kernels_type() -> Result<()> {
    let f = Fixture::new()?;
    assert_refused(f.value("scalar", 1i32), &["scalar", "factor", "`int` is not `float`"]);
    assert_refused(f.value("scalar", 1f64), &["`double` (8 bytes) is not `float` (4 bytes)"]);
    assert_refused(f.buffer::<i32>("reals"), &["reals", "data", "`int` is not `float`"]);
    assert_refused(f.buffer::<f64>("reals"), &["`double` (8 bytes) is not `float`"]);
    f.value("scalar", 1f32)?;
    f.buffer::<f32>("reals")?;
    f.buffer::<Metres<f32>>("reals")?;
    f.buffer::<Point>("untyped")
}

#[test]
fn an_array_is_a_vector_only_at_the_vectors_size() -> Result<()> {
    let f = Fixture::new()?;
    assert_refused(
        f.buffer::<[f32; 3]>("triples"),
        &["`float[3]` (12 bytes) is not `float3` (16 bytes)"],
    );
    assert_refused(f.buffer::<Float4>("triples"), &["`float4` is not `float3`"]);
    assert_refused(f.buffer::<[i32; 4]>("triples"), &["`int[4]` is not `float3`"]);
    assert_refused(f.buffer::<Float3>("rows"), &["`float3` (16 bytes) is not `float[3]`"]);
    f.buffer::<Float3>("triples")?;
    f.buffer::<[f32; 4]>("triples")?;
    f.buffer::<[f32; 3]>("rows")
}

#[test]
fn structs_are_compared_by_structure() -> Result<()> {
    let f = Fixture::new()?;
    assert_refused(f.buffer::<Tight>("points"), &["`Tight` is 20 bytes", "`Point` is 32"]);
    assert_refused(f.buffer::<Early>("points"), &["`position` is at byte 4", "at byte 16"]);
    assert_refused(f.buffer::<Swapped>("ranges"), &["`low` is at byte 4", "at byte 0"]);
    assert_refused(f.buffer::<Whole>("ranges"), &["`high`", "`int` is not `float`"]);
    assert_refused(f.buffer::<Holder>("outers"), &["`range`", "`low` is at byte 4"]);
    assert_refused(f.buffer::<i32>("points"), &["`int` (4 bytes) is not `Point`"]);
    f.buffer::<Bounds>("ranges")?;
    f.buffer::<generated::Point>("points")?;

    let point = Point { id: 1, padding: [0xff; 12], position: Float4::splat(20.0) };
    let (points, mut out) = (Buffer::filled(&f.0, 2, point)?, Buffer::<f32>::zeroed(&f.0, 1)?);
    f.1.kernel("last_lane")?.launch(1, (&points, &mut out))?;
    assert_eq!(out.to_vec()?, [21.0]);
    Ok(())
}

#[test]
fn an_enum_takes_its_integer_and_a_union_any_member() -> Result<()> {
    let f = Fixture::new()?;
    assert_refused(f.value("choice", 1f32), &["`float` is not `Switch`"]);
    assert_refused(f.value("choice", 1u8), &["`uchar` (1 byte) is not `Switch`"]);
    assert_refused(f.buffer::<i16>("words"), &["is not `Word`"]);
    f.value("choice", 1i32)?;
    f.value("choice", 1u32)?;
    f.value("choice", generated::State::IDLE)?;
    f.buffer::<f32>("words")?;
    f.buffer::<u32>("words")
}

/// The layouts are written out here, so a fault that the generator and the matcher share shows.
#[test]
fn generated_types_have_the_layouts_of_c_and_reach_a_kernel_known_at_run_time() -> Result<()> {
    use generated::{Header, Loose, Shape, Tagged, Wide, Word, sign};
    use std::mem::offset_of;

    let offsets = [
        offset_of!(Shape, corners),
        offset_of!(Shape, grid),
        offset_of!(Shape, visible),
        offset_of!(Shape, state),
        offset_of!(Shape, range),
        offset_of!(Tagged, second),
        offset_of!(Wide, b),
    ];
    assert_eq!(offsets, [16, 80, 92, 96, 104, 16, 32]);
    let sizes = [size_of::<Shape>(), size_of::<Word>(), size_of::<Tagged>(), size_of::<Loose>()];
    assert_eq!(sizes, [128, 8, 24, 10]);

    fn pair<T: Element>(first: T) -> Result<Buffer<T>> {
        Buffer::from_slice(&device(), &[first, T::zeroed()])
    }
    // SAFETY: each buffer has the two elements that the kernels index.
    let program = unsafe { Program::build(&device(), include_str!("kernels/records.cl")) }?;
    let mut shapes = pair(Shape { grid: [[0; 3], [0, 0, 6]], ..Default::default() })?;
    program.kernel("reshape")?.launch(1, (sign::MINUS, &mut shapes))?;
    assert_eq!(shapes.get(1)?.corners[1].id, -6);

    let overlap = program.kernel("overlap")?;
    let mut words = pair(Word::from_real(1.5))?;
    let mut headers = pair(Header::new(1, 2, [0, 0].into()))?;
    let mut tagged = pair(Tagged::new(0, 0, 3, 4))?;
    let (mut wide, mut loose) = (pair(Wide::new(5, 6))?, pair(Loose::new(7, 8))?);
    let swapped = overlap.launch(1, (&mut words, &mut headers, &mut tagged, &mut loose, &mut wide));
    assert_refused(swapped, &["`Loose`", "`Wide`"]);
    overlap.launch(1, (&mut words, &mut headers, &mut tagged, &mut wide, &mut loose))?;
    assert_eq!((words.get(1)?.real(), headers.get(1)?.length()), (3.0, 3));
    assert_eq!((tagged.get(1)?.second, wide.get(1)?.b, loose.get(1)?.b()), (7, 11, 15));
    Ok(())
}
