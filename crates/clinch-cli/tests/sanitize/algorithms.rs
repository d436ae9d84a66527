//! clinch's own algorithms, under every check.

use clinch::algo::{Algorithms, Path, Random};
use clinch::{Buffer, Result};

use crate::support::{DEVICE, Folder};

/// Each kernel of a path, with several groups and a ragged last tile, and a sort in one launch.
fn use_every_kernel(path: Path, len: usize) -> Result<()> {
    let with = Algorithms::new().path(path);
    let zeros = |len| Buffer::<u32>::zeroed(&DEVICE, len);
    let (mut keys, mut values, mut first, mut second) =
        (zeros(len)?, zeros(len)?, zeros(len)?, zeros(len)?);
    Random::new(1).path(path).bits(&mut keys)?;
    let mut host = keys.to_vec()?;

    assert_eq!(with.sum(&keys)?, host.iter().copied().fold(0, u32::wrapping_add));
    with.exclusive_sum(&keys, &mut values)?;
    with.sort_by_key(&mut keys.slice_mut(..9)?, &mut values.slice_mut(..9)?)?;
    with.sort_by_key(&mut keys, &mut values)?;
    host.sort_unstable();
    assert!(keys.to_vec()? == host);

    // SAFETY: the expressions only shift and compare.
    let kept = unsafe {
        with.map(&keys, &mut first, "a >> 26")?;
        with.select(&keys, &mut second, "a & 1")?
    };
    assert_eq!(kept, host.iter().filter(|&key| key & 1 == 1).count());
    with.gather(&keys, &first, &mut second)?;
    assert_eq!(with.sum_by_key(&first, &values, &mut second, &mut keys)?, 64);
    let mut starts = zeros(65)?;
    with.histogram(&first, 0..65, &mut starts)?;
    with.exclusive_sum_in_place(&mut starts)?;
    let mut sums = zeros(64)?;
    with.segmented_sum(&values, &starts, &mut sums)?;
    assert_eq!(sums.to_vec()?, keys.slice(..64)?.to_vec()?);
    Ok(())
}

/// The test runs itself again under the tool.
fn runs_clean(name: &str, path: Path, len: usize) {
    if std::env::var_os("UNDER_THE_TOOL").is_some() {
        return use_every_kernel(path, len).unwrap();
    }
    let folder = Folder::new();
    let mut command = folder.sanitizer("--checks all --strict --");
    command
        .arg(std::env::current_exe().unwrap())
        .args([name, "--ignored"])
        .env("UNDER_THE_TOOL", "1");
    // To be stored, PoCL would compile each kernel a second time.
    command.env("CLINCH_CACHE", "0");
    let run = folder.finish(command.output().unwrap());
    run.is_clean();
    assert!(run.report["checked"].as_u64() > Some(25));
}

#[test]
#[ignore = "slow to build"]
fn the_portable_path_runs_clean() {
    runs_clean("the_portable_path_runs_clean", Path::Portable, 9001);
}

#[test]
#[ignore = "slow to build"]
fn the_cpu_path_runs_clean() {
    runs_clean("the_cpu_path_runs_clean", Path::Cpu, 70_001);
}
