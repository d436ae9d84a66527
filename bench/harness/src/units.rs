//! Quantities as people read them.

/// A time, to three digits.
pub fn seconds(value: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
        .into_iter()
        .find(|&(scale, _)| value >= scale)
        .unwrap_or((1e-9, "ns"));
    format!("{} {unit}", three_digits(value / scale))
}

/// The rate of moving `bytes` in `seconds`.
pub fn bandwidth(bytes: usize, seconds: f64) -> String {
    format!("{} GB/s", three_digits(bytes as f64 / seconds / 1e9))
}

/// A size, in the largest binary unit that divides it.
pub fn bytes(count: usize) -> String {
    let (shift, unit) = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|&(shift, _)| count != 0 && count.trailing_zeros() >= shift)
        .unwrap_or((0, "B"));
    format!("{} {unit}", count >> shift)
}

fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}
