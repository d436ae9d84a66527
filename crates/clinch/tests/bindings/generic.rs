//! One source and one Rust function for several types.

use std::mem::{align_of, offset_of};

use clinch::half::f16;
use clinch::types::{Double2, Float2};
use clinch::{Buffer, BuildOptions, ErrorKind, Launch, Local, algo};

use self::waves::{Aligned, Edge, Job, Packed, Params, Point, Probe, Real, Wide, Word};
use crate::device;
use crate::support::{assert_mentions, buffer};

clinch::kernels!(mod waves = "tests/bindings/kernels/waves.cl", generic("REAL" = ["float", "double"]));
clinch::kernels!(
    mod twin = "tests/bindings/kernels/waves.cl",
    generic(REAL = [double, float]),
    use(Params = waves::Params, Point = waves::Point, Edge = waves::Edge, Job = waves::Job),
);
clinch::kernels!(mod scalars = "tests/bindings/kernels/any.cl", generic("T" = ["uchar", "long", "half"]));
clinch::kernels!(mod pairs = "tests/bindings/kernels/any.cl", generic("T" = ["float2", "double2"]));

fn has_double() -> bool {
    !test_support::skips(!device().info().has_fp64(), "the device has no `double`")
}

/// Runs a generic test for each precision that the device has.
macro_rules! in_both {
    ($test:ident) => {
        $test::<f32>();
        if has_double() {
            $test::<f64>();
        }
    };
}

#[test]
fn one_function_computes_in_each_precision() {
    fn third<T: Real>() -> f64 {
        let k: waves::Kernels<T> = waves::load_checked(&device()).unwrap();
        let x = buffer(&[T::nearest_to(1.0) / T::nearest_to(3.0); 4]);
        let mut y = Buffer::zeroed(&device(), 4).unwrap();
        let params = Params {
            steps: 2,
            speed: T::nearest_to(0.125),
            edge: Edge::OPEN,
            ..Default::default()
        };
        k.scale(4, &x, &mut y, params, -T::default()).unwrap();
        algo::sum(&y).unwrap().into()
    }
    assert_eq!(third::<f32>(), f64::from(1.0_f32 / 3.0));
    if has_double() {
        assert_eq!(third::<f64>(), 1.0 / 3.0);
    }
}

#[test]
fn structs_are_laid_out_for_each_type() {
    fn sizes<T: Real>() {
        let mut sizes = buffer(&[0_u64; 7]);
        waves::load_checked::<T>(&device()).unwrap().layouts(1, &mut sizes).unwrap();
        let expected = [
            size_of::<Params<T>>(),
            size_of::<Point<T>>(),
            size_of::<Probe<T>>(),
            size_of::<Word<T>>(),
            size_of::<Wide<T>>(),
            size_of::<Packed<T>>(),
            size_of::<Aligned<T>>(),
        ];
        assert_eq!(sizes.to_vec().unwrap(), expected.map(|size| size as u64));
        assert_eq!(offset_of!(Params<T>, speed), size_of::<T>());
        assert_eq!(align_of::<Word<T>>(), size_of::<T>());
        assert_eq!(align_of::<Aligned<T>>(), 4 * size_of::<T>());
        assert_eq!(align_of::<Packed<T>>(), 1);
    }
    in_both!(sizes);
    assert_eq!((size_of::<Params<f32>>(), size_of::<Params<f64>>()), (12, 24));
}

#[test]
fn members_of_every_kind_reach_the_kernel() {
    fn probe<T: Real>() {
        let [one, two, four, eight] = [1.0, 2.0, 4.0, 8.0].map(T::nearest_to);
        let mut probe = Probe::<T> { tag: 5, ..Default::default() };
        probe.params[1] = Params::new(0, one, Edge::OPEN);
        *probe.line.as_mut().last_mut().unwrap() = two;
        let (word, mut probes) = (Word::from_value(one), buffer(&[Probe::default(), probe]));
        let packed = buffer(&[Packed::default(), Packed::new(9, four)]);
        let (wide, aligned) = (buffer(&[Wide::from_value(eight)]), buffer(&[Aligned::new(10); 2]));
        let k = waves::load_checked::<T>(&device()).unwrap();
        k.probe(1, &mut probes, &buffer(&[word]), &packed, &wide, &aligned).unwrap();

        probe.at[2] = T::nearest_to(15.0);
        (probe.mask, probe.size) = (word.raw(), waves::Size { width: 0, height: 16 });
        assert_eq!(probes.to_vec().unwrap(), [Probe::default(), probe]);
        assert_ne!(word, Word::from_value(two));
    }
    in_both!(probe);
    let raw: waves::bits<f64> = Word::from_value(1.0_f64).raw();
    assert_eq!(raw, 1.0_f64.to_bits());
}

#[test]
fn bundles_and_vectors_are_shared_between_modules() {
    fn spread<T: twin::Real>() {
        let from = buffer(&[1.0, 2.0].map(T::nearest_to));
        let mut to = Buffer::<waves::real3<T>>::zeroed(&device(), 2).unwrap();
        let shift = Point { x: T::nearest_to(10.0), y: T::nearest_to(0.5) };
        let mut job =
            Job { from: from.view(), to: to.view_mut(), scratch: Local::per_item(), shift };
        let k: twin::Kernels<T> = twin::load_checked(&device()).unwrap();
        k.spread(Launch::new(2).local(2), &mut job).unwrap();
        let sum: twin::real3<T> = algo::sum(&to).unwrap();
        assert_eq!(sum.into(), [23.0, 1.0, 0.0].map(T::nearest_to));
    }
    in_both!(spread);
}

#[test]
fn a_constant_that_depends_on_the_type_belongs_to_the_trait() {
    fn both<T: Real>() -> (T, i32) {
        (T::TOLERANCE, T::PER_LINE)
    }
    assert_eq!((both::<f32>(), both::<f64>(), waves::ORDER), ((1e-6, 4), (1e-15, 2), 2));
}

#[test]
fn integers_and_vectors_can_be_the_types() {
    fn twice<T: scalars::T>(x: T, more: T) -> T {
        let mut x = buffer(&[x]);
        let k = scalars::load_checked(&device()).unwrap();
        k.twice(1, &mut x, scalars::T_ { value: more }).unwrap();
        x.to_vec().unwrap()[0]
    }
    assert_eq!((twice(200_u8, 1), twice(1_i64 << 40, -1)), (145, (1 << 41) - 1));

    fn second<T: pairs::T>(pair: T) -> f64 {
        let mut x = buffer(&[pair]);
        pairs::load_checked(&device()).unwrap().twice(1, &mut x, pairs::T_::new(pair)).unwrap();
        x.to_vec().unwrap()[0][1].into()
    }
    assert_eq!(second(Float2::new(1.0, 2.0)), 6.0);
    if has_double() {
        assert_eq!(second(Double2::new(1.0, 1e300)), 3e300);
    }
}

#[test]
fn a_type_that_the_device_lacks_is_an_error_at_load() {
    match waves::load_checked::<f64>(&device()) {
        Ok(_) => assert!(device().info().has_fp64()),
        Err(error) => {
            assert_eq!((error.kind(), device().info().has_fp64()), (ErrorKind::Unsupported, false));
            assert_mentions(&error, &["with `double` for `REAL`", "has no double precision"]);
        }
    }
    if let Err(error) = scalars::load_checked::<f16>(&device()) {
        assert_eq!((error.kind(), device().info().has_fp16()), (ErrorKind::Unsupported, false));
        assert_mentions(&error, &["with `half` for `T`", "has no half precision"]);
    }
}

#[test]
fn build_options_cannot_change_the_type() {
    let options = BuildOptions::new().define("T", "long");
    let error = scalars::load_checked_with::<u8>(&device(), &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
}
