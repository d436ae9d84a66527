//! `Random` and `<clinch/random.h>`, against the published answers and a generator on the host.

use std::f64::consts::TAU;

use clinch::algo::{Float, Random};
use clinch::types::{Float4, Uint4};
use clinch::{Buffer, Launch, Result};

use crate::cases::*;

clinch::kernels!(mod own = "tests/algo/random.cl");

const SEED: u64 = 0x0123_4567_89ab_cdef;

fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let [p, q] = [(counter[0], 0xD251_1F53), (counter[2], 0xCD9E_8D57)]
            .map(|(word, factor): (u32, u64)| u64::from(word) * factor);
        counter = [
            (q >> 32) as u32 ^ counter[1] ^ key[0],
            q as u32,
            (p >> 32) as u32 ^ counter[3] ^ key[1],
            p as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter
}

fn words(seed: u64, stream: u64, len: usize) -> Vec<u32> {
    let block = |i: u32| {
        philox([i, 0, stream as u32, (stream >> 32) as u32], [seed as u32, (seed >> 32) as u32])
    };
    (0..).flat_map(block).take(len).collect()
}

fn drawn<T: bytemuck::Pod>(len: usize, fill: impl FnOnce(&mut Buffer<T>) -> Result<()>) -> Vec<T> {
    let mut buffer = Buffer::zeroed(device(), len).unwrap();
    fill(&mut buffer).unwrap();
    buffer.to_vec().unwrap()
}

fn in_a_kernel(seed: u64, stream: u64, first: u64, shape: Launch, blocks: usize) -> [Vec<u32>; 3] {
    // SAFETY: it indexes only by its global id.
    let kernels = unsafe { own::load(device()) }.unwrap();
    let mut bits = Buffer::<Uint4>::zeroed(device(), blocks).unwrap();
    let [mut uniform, mut normal] =
        [(); 2].map(|()| Buffer::<Float4>::zeroed(device(), blocks).unwrap());
    kernels.draw(shape, &mut bits, &mut uniform, &mut normal, seed, stream, first).unwrap();
    [bits.cast(), uniform.cast(), normal.cast()].map(|words| words.unwrap().to_vec().unwrap())
}

#[test]
fn the_published_answers_come_out() {
    let of_zeros = [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8];
    assert_eq!(drawn(4, |words| Random::new(0).bits(words)), of_zeros);
    let block =
        |seed, stream, block| in_a_kernel(seed, stream, block, Launch::new(1), 1)[0].clone();
    assert_eq!(block(!0, !0, !0), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    assert_eq!(
        block(0x299f_31d0_a409_3822, 0x0370_7344_1319_8a2e, 0x85a3_08d3_243f_6a88),
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]
    );
}

#[test]
fn bits_continue_the_stream_however_the_calls_divide_it() -> Result<()> {
    let lens = [5, 0, 1, 2, 4099, 1, if is_simulated() { 8 } else { 70_001 }, 6];
    let stream = 1 << 40 | 3;
    let wanted = words(SEED, stream, lens.iter().sum());
    for path in paths() {
        let mut random = Random::new(SEED).path(path).stream(stream);
        let mut rest = &wanted[..];
        for (offset, len) in lens.into_iter().enumerate() {
            let mut buffer = upload(&vec![7; offset + len + 5]);
            random.bits(&mut buffer.slice_mut(offset..offset + len)?)?;
            let own = rest.split_off(..len).unwrap();
            assert_same(&buffer.to_vec()?, &[&vec![7; offset], own, &[7; 5]].concat());
        }
    }
    Ok(())
}

fn as_doubles(words: &[u32]) -> Vec<f64> {
    let whole = |pair: &[u32]| (u64::from(pair[1]) << 32 | u64::from(pair[0])) >> 11;
    words.chunks(2).map(|pair| whole(pair) as f64 / 2f64.powi(53)).collect()
}

#[test]
fn uniform_values_are_the_top_bits() {
    let words = words(SEED, 0, 2002);
    let floats: Vec<f32> = words.iter().map(|word| (word >> 8) as f32 / 16_777_216.0).collect();
    assert_same(&drawn(2002, |x| Random::new(SEED).uniform(x)), &floats);
    if has_doubles() {
        assert_same(&drawn(1001, |x| Random::new(SEED).uniform(x)), &as_doubles(&words));
    }
}

/// Compares with Box and Muller's method on `uniform`, and then with the normal distribution.
fn assert_normal<T: Float + Into<f64>>(uniform: &[f64], tolerance: f64) {
    let mut random = Random::new(SEED);
    let parts = [3, uniform.len() - 3].map(|len| drawn::<T>(len, |x| random.normal(x)));
    let values: Vec<f64> = parts.concat().into_iter().map(T::into).collect();
    for (got, u) in values.chunks(2).zip(uniform.chunks(2)) {
        let (radius, (sin, cos)) = ((-2.0 * u[0].ln()).sqrt(), (TAU * u[1]).sin_cos());
        let error = (got[0] - radius * cos).hypot(got[1] - radius * sin);
        assert!(error <= tolerance * (radius + 1.0 / radius), "{got:?} from {u:?}");
    }
    let count = values.len() as f64;
    for (power, moment, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)]
    {
        let mean = values.iter().map(|x| x.powi(power)).sum::<f64>() / count;
        assert!((mean - moment).abs() < 4.0 * (variance / count).sqrt(), "{power}: {mean}");
    }
}

#[test]
fn normal_values_have_the_normal_distribution() {
    let words = words(SEED, 0, if is_simulated() { 2000 } else { 400_000 });
    let uniform = words.iter().map(|&word| (f64::from(word) + 0.5) / 2f64.powi(32));
    assert_normal::<f32>(&Vec::from_iter(uniform), 2e-6);
    if has_doubles() {
        assert_normal::<f64>(&as_doubles(&words), 1e-10);
    }
}

#[test]
fn another_kind_of_value_starts_a_new_block() {
    let mut random = Random::new(SEED);
    drawn::<f32>(1, |x| random.normal(x));
    assert_eq!(drawn(4, |x| random.bits(x)), words(SEED, 0, 8)[4..]);
}

#[test]
fn a_kernel_gets_the_same_numbers_in_groups_of_any_size() {
    let start = || Random::new(SEED).stream(9);
    let as_bits = |values: Vec<f32>| bytemuck::cast_vec::<f32, u32>(values);
    let wanted = [
        words(SEED, 9, 420),
        as_bits(drawn(420, |x| start().uniform(x))),
        as_bits(drawn(420, |x| start().normal(x))),
    ];
    for group in [3, 35] {
        assert_eq!(in_a_kernel(SEED, 9, 0, Launch::new(105).local(group), 105), wanted);
    }
}
