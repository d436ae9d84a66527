//! `<clinch/group.h>`, as a user's kernel includes it.

use clinch::types::Float2;
use clinch::{Buffer, Launch, Local, Result};
use clinch_syntax::Options;

use crate::cases::*;
use crate::scan::prefixes;

clinch::kernels!(mod calls = "tests/algo/group.cl");

#[test]
fn group_calls_work_at_any_size_and_shape() -> Result<()> {
    // SAFETY: the contracts cover every access.
    let kernels = unsafe { calls::load(device()) }?;
    let fits = |shape: &[usize; 3]| {
        let is_too_large = shape.iter().product::<usize>() > device().info().max_group_size();
        !skips(is_too_large, &format!("the device has no groups of {shape:?}"))
    };
    for [x, y, z] in [[1, 1, 1], [7, 1, 1], [30, 1, 1], [65, 1, 1], [5, 3, 2], [403, 1, 1]]
        .into_iter()
        .filter(fits)
    {
        let size = x * y * z;
        let sparse = |byte: i8| if byte % 4 == 0 { byte.into() } else { 0 };
        let values: Vec<i32> = random(2 * size, size as u64).into_iter().map(sparse).collect();
        let mut results = Buffer::<i32>::zeroed(device(), 16 * size)?;
        let mut real_sums =
            upload(&values.iter().map(|&value| Float2::new(value as f32, 0.5)).collect::<Vec<_>>());
        let launch = Launch::new([2 * x, y, z]).local([x, y, z]);
        kernels.all_calls(
            launch,
            &upload(&values),
            &mut results,
            &mut real_sums,
            Local::per_item(),
            Local::per_item(),
        )?;

        let (results, real_sums) = (results.to_vec()?, real_sums.to_vec()?);
        for (group, own) in values.chunks(size).enumerate() {
            let sums = prefixes(own, 0, |a, b| a + b);
            let latest = prefixes(own, 0, |a, b| if b != 0 { b } else { a });
            let (&least, &most) = (own.iter().min().unwrap(), own.iter().max().unwrap());
            for i in 0..size {
                let wanted = [
                    sums[size],
                    least,
                    most,
                    sums[i + 1],
                    sums[i],
                    latest[size],
                    latest[i + 1],
                    latest[i],
                ];
                assert_eq!(
                    results[8 * (group * size + i)..][..8],
                    wanted,
                    "item {i} of {x}x{y}x{z}"
                );
                assert_eq!(
                    real_sums[group * size + i].to_array(),
                    [sums[size] as f32, size as f32 / 2.0]
                );
            }
        }
    }
    Ok(())
}

#[test]
fn the_header_is_built_in_and_adds_nothing_to_the_bindings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("only.cl");
    std::fs::write(&path, "#include <clinch/group.h>\n#include \"clinch/group.h\"\n").unwrap();
    let unit = clinch_syntax::parse(
        &path,
        &Options::default(),
        &clinch_syntax::DiskFiles { root: folder.path().into() },
    );
    assert!(unit.diagnostics.is_empty(), "{:?}", unit.diagnostics);
    assert_eq!(unit.paths(), [path]);
    assert!(unit.interface.constants.is_empty() && unit.interface.kernels.is_empty());
}
