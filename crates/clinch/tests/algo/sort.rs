use std::fmt::Debug;

use bytemuck::Pod;
use clinch::Result;
use clinch::algo::Key;

use crate::cases::*;

pub fn sorts<K: Key + Sample>(case: &Case) -> Result<()> {
    let mut wanted = case.values::<K>();
    let mut keys = case.place(&wanted);
    case.with.sort(&mut keys.view_mut())?;
    wanted.sort_unstable_by(K::order);
    assert_same(&keys.to_vec(), &wanted);
    Ok(())
}

pub fn sorts_stably<K: Key + Sample, V: Pod + Debug>(case: &Case) -> Result<()> {
    let (keys, values) = (case.values::<K>(), random::<V>(case.len, !case.seed));
    let mut pairs: Vec<(K, V)> = keys.iter().copied().zip(values.iter().copied()).collect();
    let (mut keys, mut values) = (case.place(&keys), case.place(&values));
    case.with.sort_by_key(&mut keys.view_mut(), &mut values.view_mut())?;
    pairs.sort_by(|a, b| a.0.order(&b.0));
    let (wanted_keys, wanted_values): (Vec<K>, Vec<V>) = pairs.into_iter().unzip();
    assert_same(&keys.to_vec(), &wanted_keys);
    assert_same(&values.to_vec(), &wanted_values);
    Ok(())
}

#[test]
fn keys_of_32_bits() {
    for_all_views(sorts::<u32>);
    for_all(sorts::<i32>);
    for_all(sorts::<f32>);
}

#[test]
fn keys_of_64_bits() {
    for_all(sorts::<u64>);
    for_all(sorts::<i64>);
    for_all(sorts::<f64>);
}

#[test]
fn equal_keys_keep_the_order_of_their_values() {
    for_all(sorts_stably::<f32, u32>);
}

#[test]
fn values_may_be_of_any_size() {
    for_all(sorts_stably::<i64, [u16; 3]>);
}

#[test]
fn only_the_chosen_bits_are_compared() {
    for_all(|case| {
        let mut rng = fastrand::Rng::with_seed(case.seed);
        let start = rng.u32(..=32);
        let bits = start..rng.u32(start..=32);
        let host = case.values::<i32>();
        let compared =
            |key: i32| (u64::from(key as u32 ^ (1 << 31)) % (1 << bits.end)) >> bits.start;
        let mut order: Vec<u32> = (0..case.len as u32).collect();
        let (mut keys, mut alone, mut values) =
            (case.place(&host), case.place(&host), case.place(&order));
        case.with.sort_by_key_bits(&mut keys.view_mut(), &mut values.view_mut(), bits.clone())?;
        case.with.sort_bits(&mut alone.view_mut(), bits.clone())?;

        order.sort_by_key(|&i| compared(host[i as usize]));
        let wanted: Vec<i32> = order.iter().map(|&i| host[i as usize]).collect();
        assert_same(&values.to_vec(), &order);
        assert_same(&keys.to_vec(), &wanted);
        assert_same(&alone.to_vec(), &wanted);
        Ok(())
    });
}

#[test]
fn the_chosen_bits_may_straddle_the_halves_of_a_long_key() -> Result<()> {
    let mut wanted = random::<u64>(3000, 3);
    let host = wanted.clone();
    wanted.sort_by_key(|key| key << 27 >> 53);
    for with in each_path() {
        let mut keys = upload(&host);
        with.sort_bits(&mut keys, 26..37)?;
        assert_same(&keys.to_vec()?, &wanted);
    }
    Ok(())
}
