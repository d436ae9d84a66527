//! Each mistake gets an error that names it, and leaves the data alone.

use std::fmt::Debug;

use clinch::algo::{self, Algorithms, Path};
use clinch::{Buffer, DeviceOptions, ErrorKind, Queue, Result, View, ViewMut};

use crate::cases::*;

#[track_caller]
fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.kind(), kind, "{error}");
}

#[test]
fn lengths_must_match() -> Result<()> {
    let (mut three, mut two) = (upload(&[3u32, 2, 1]), upload(&[9u32, 8]));
    let short = "`algo::exclusive_sum`: the output has 2 elements, but the input has 3";
    assert_fails(algo::exclusive_sum(&three, &mut two), ErrorKind::Range, short);
    assert_fails(
        algo::dot(&three, &two),
        ErrorKind::Range,
        "input `b` has 2 elements, but input `a` has 3",
    );
    assert_fails(algo::sum_into(&three, &mut two), ErrorKind::Range, "the result has 2 elements");
    assert_fails(
        algo::sort_by_key(&mut three, &mut two),
        ErrorKind::Range,
        "`values` has 2 elements, but `keys` has 3",
    );
    assert_fails(algo::gather(&three, &three, &mut two), ErrorKind::Range, "but `indices` has 3");
    assert_eq!((three.to_vec()?, two.to_vec()?), (vec![3, 2, 1], vec![9, 8]));
    Ok(())
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "they are the mistakes")]
fn ranges_must_make_sense() {
    let (mut keys, floats, mut counts) = (upload(&[1u32]), upload(&[1.0f32]), upload(&[0]));
    assert_fails(
        algo::sort_bits(&mut keys, 0..33),
        ErrorKind::Range,
        "0..33 are not a range within the key's 0..32",
    );
    assert_fails(algo::sort_bits(&mut keys, 9..8), ErrorKind::Range, "9..8");
    assert_fails(
        algo::histogram(&keys, 5..5, &mut counts),
        ErrorKind::Range,
        "5..5 cannot be divided",
    );
    assert_fails(
        algo::histogram(&keys, 5..=3, &mut counts),
        ErrorKind::Range,
        "5..=3 cannot be divided",
    );
    assert_fails(algo::histogram(&floats, 0.0.., &mut counts), ErrorKind::Range, "0.0..=inf");
    assert_fails(algo::histogram(&floats, 0.0..f32::NAN, &mut counts), ErrorKind::Range, "NaN");
    assert_fails(
        algo::histogram(&floats, f32::MIN..f32::MAX, &mut counts),
        ErrorKind::Range,
        "`f32` must hold its width",
    );
    assert_fails(
        algo::histogram(&keys, .., &mut upload(&[])),
        ErrorKind::Range,
        "`counts` is empty",
    );
}

#[test]
fn data_and_queue_must_share_a_device() -> Result<()> {
    let other = device().with_options(&DeviceOptions::new());
    let (here, mut there) = (upload(&[1u32]), Buffer::from_slice(&other, &[1u32])?);
    assert_fails(
        algo::inclusive_sum(&here, &mut there),
        ErrorKind::Argument,
        "the output is on another context",
    );
    assert_fails(algo::dot(&here, &there), ErrorKind::Argument, "input `b` is on another context");
    let elsewhere = Algorithms::new().on(&Queue::new(&other)?);
    assert_fails(elsewhere.sum(&here), ErrorKind::Argument, "the queue is on another context");
    Ok(())
}

#[test]
fn the_nvidia_path_is_refused_on_other_devices() {
    let sum = Algorithms::new().path(Path::Nvidia).sum(&upload(&[1u32, 2]));
    if paths().contains(&Path::Nvidia) {
        assert_eq!(sum.unwrap(), 3);
    } else {
        assert_fails(sum, ErrorKind::Unsupported, "needs NVIDIA's driver");
    }
}

#[test]
fn doubles_need_a_device_that_has_them() {
    let sum = algo::sum(&upload(&[1.0f64, 2.0]));
    if device().info().has_fp64() {
        assert_eq!(sum.unwrap(), 3.0);
    } else {
        assert_fails(sum, ErrorKind::Unsupported, "`double`");
    }
}

#[test]
fn an_index_out_of_range_is_named_and_skipped() -> Result<()> {
    let (source, mut output) = (upload(&[10u8, 11]), upload(&[0u8; 3]));
    let past_the_end = algo::gather(&source, &upload(&[1, 2, 0]), &mut output);
    assert_fails(
        past_the_end,
        ErrorKind::Range,
        "`indices[1]` is 2, but the source has 2 elements",
    );
    assert_eq!(output.to_vec()?, [11, 0, 10]);
    assert_fails(
        algo::gather(&source, &upload(&[0, 0, -1]), &mut output),
        ErrorKind::Range,
        "`indices[2]` is -1",
    );
    assert_fails(
        algo::gather(&View::null(), &upload(&[0; 3]), &mut output),
        ErrorKind::Range,
        "has 0 elements",
    );
    algo::gather(&source, &upload(&[1, 1, 1]), &mut output)?;
    assert_eq!(output.to_vec()?, [11; 3]);
    Ok(())
}

#[test]
fn a_selection_that_does_not_fit_says_how_much_room_it_needs() -> Result<()> {
    let (values, mut output) = (upload(&[0.1f32, 0.9, 0.2, 0.3]), upload(&[7.0f32; 3]));
    // SAFETY: the predicate only compares.
    let count = unsafe { algo::select((&values, 0.5f32), &mut output.slice_mut(..2)?, "a < b") };
    assert_fails(count, ErrorKind::Range, "holds for 3 elements, but the output has room for 2");
    assert_eq!(output.to_vec()?, [0.1, 0.2, 7.0]);
    Ok(())
}

#[test]
fn inputs_and_expressions_are_checked() {
    let (floats, mut output) = (upload(&[1.0f32]), upload(&[0u32]));
    // SAFETY: nothing here runs.
    unsafe {
        assert_fails(
            algo::map(1u32, &mut output, "a"),
            ErrorKind::Argument,
            "pass an array among them",
        );
        assert_fails(
            algo::map(&upload(&[[1u32; 2]]), &mut output, "a[0]"),
            ErrorKind::Argument,
            "array `uint[2]`",
        );
        assert_fails(
            algo::select(&floats, &mut output, "a > 0"),
            ErrorKind::Argument,
            "array of `float`, but the output holds `uint`",
        );
        assert_fails(algo::map(&floats, &mut output, "a + misspelt"), ErrorKind::Build, "misspelt");
    }
}

#[test]
fn null_views_are_empty() -> Result<()> {
    assert_eq!(algo::sum(&View::<u32>::null())?, 0);
    assert_eq!(algo::argmax(&View::<u32>::null())?, None);
    algo::exclusive_sum(&View::<u32>::null(), &mut ViewMut::null())?;
    algo::sort(&mut ViewMut::<u32>::null())
}

#[test]
fn an_output_may_be_an_input_only_element_for_element() -> Result<()> {
    let (mut data, indices) = (upload(&[1u32, 2, 3]), upload(&[2u32, 1, 0]));
    let (input, mut output) = data.aliased();
    let refusals = [
        algo::exclusive_sum(&input.slice(..2)?, &mut output.slice_mut(1..)?),
        algo::gather(&input, &indices, &mut output),
        algo::histogram(&input, 0..3, &mut output),
    ];
    for refusal in refusals {
        assert_fails(refusal, ErrorKind::Argument, "the output overlaps an input");
    }
    algo::inclusive_sum(&input, &mut output)?;
    assert_eq!(data.to_vec()?, [1, 3, 6]);
    Ok(())
}
