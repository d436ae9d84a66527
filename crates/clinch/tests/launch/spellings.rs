//! Calls that must go on compiling exactly as they are spelled here. A new `impl` can break type
//! inference, so add no annotation or suffix to fix one.

use std::hash::Hash;

use clinch::{
    Arg, Buffer, BuildOptions, Device, ErrorKind, Launch, Local, Memory, Program, Queue, Result,
    Slice,
};

use crate::support::device;

clinch::kernels!(mod shift = "examples/kernels/shift.cl");
clinch::kernels!(mod lists = "tests/launch/first/lists.cl");
clinch::kernels!(mod sums = "tests/launch/first/sums.cl");
clinch::kernels!(pub mod atoms = "tests/launch/first/atoms.cl");
clinch::kernels!(pub mod md = "tests/launch/first/md.cl", define("REAL" = "double"), include("tests/launch/first/common"), use(Atom = crate::Atom));

/// Runs the block once with `$array` as `Buffer`, and once as `Memory`.
macro_rules! with_each_owner {
    ($array:ident => $body:block) => {{
        use Buffer as $array;
        $body
    }
    {
        use Memory as $array;
        $body
    }};
}

#[test]
fn generated_methods_take_literals_owners_and_views() -> Result<()> {
    let device = Device::best()?;
    // SAFETY: both lengths are checked.
    let shift = unsafe { shift::load(&device) }?;
    with_each_owner!(Array => {
        let src = Array::from_slice(&device, &[1, 2, 3, 4])?;
        let mut result = Array::<f32>::zeroed(&device, 8)?;
        shift.subtract(4, &src, 100, &mut result)?;
        shift.subtract(3, &src.slice(1..4)?, 100, &mut result.slice_mut(5..8)?)?;
        let tail = result.slice(2..)?.to_vec()?;
        assert_eq!(tail, [-97.0, -96.0, 0.0, -98.0, -97.0, -96.0]);

        let mut inferred = Array::zeroed(&device, 4)?;
        shift.subtract([4, 1], &src.view(), 1, &mut inferred.view_mut())?;
        shift.subtract([1, 1, 1], &src, -1, &mut inferred)?;
        assert_eq!(inferred.to_vec()?, [2.0, 1.0, 2.0, 3.0]);
    });

    let n = 1024;
    let mut src = Memory::<i32>::zeroed(&device, n)?;
    let mut result = Memory::<f32>::zeroed(&device, n)?;
    src.host_mut()?[5] = 3;
    shift.subtract(n, &src, 100, &mut result)?;
    let x = result.host()?[5];
    assert_eq!(x, -97.0);

    let exact = Launch::new(1024).local(64);
    src.write_to_device()?;
    shift.subtract(exact, &src, 1, &mut result)?;
    result.read_from_device()?;
    assert_eq!(result.host()?[5], 2.0);
    assert_eq!(exact, Launch::groups(16, 64));

    let twice = |src: &Slice<i32>, result: &mut Slice<f32>| {
        shift.subtract(exact, src, 1, result)?;
        shift.subtract(exact, src, 2, result)
    };
    twice(&src, &mut result)?;
    assert_eq!(result.host()?[5], 1.0);
    Ok(())
}

#[test]
fn aliases_and_bundles() -> Result<()> {
    let device = device();
    // SAFETY: the ids are below the number of values, and the other lengths are checked.
    let kernels = unsafe { lists::load(&device) }?;
    with_each_owner!(Array => {
        let mut buffer = Array::from_slice(&device, &[1, 2])?;
        let (input, mut output) = buffer.aliased();
        kernels.twice(2, &input, &mut output)?;
        kernels.as_ref().kernel("twice")?.launch(2, (&input, &mut output))?;
        let refused = kernels.apart(2, &input, &mut output).unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::Argument);
        assert_eq!(buffer.to_vec()?, [4, 8]);

        let ids = Array::from_slice(&device, &[2, 0])?;
        let mut values = Array::from_slice(&device, &[1.0, 2.0, 3.0])?;
        let n = 2;
        let mut lists = lists::Lists { ids: ids.view(), values: values.view_mut(), n };
        kernels.scale(n as usize, &mut lists, 2.0)?;
        assert_eq!(values.to_vec()?, [2.0, 2.0, 6.0]);
    });
    Ok(())
}

#[test]
fn options_and_a_shared_type() -> Result<()> {
    let device = device();
    if test_support::skips(!device.info().has_fp64(), "the device has no `double`") {
        return Ok(());
    }
    // SAFETY: the contract covers the one buffer.
    let md = unsafe { md::load_with(&device, &BuildOptions::new().define("TILE", 32)) }?;
    let atom = crate::Atom::new(7, [1.0, 2.0, 3.0].into());
    let mut tile = Buffer::zeroed(&device, 32)?;
    let refused = md.spread(1, atom, 0.5, &mut tile.slice_mut(..16)?);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Contract);
    md.spread(1, atom, 0.5, &mut tile)?;
    assert_eq!(tile.to_vec()?, [1.5; 32]);
    Ok(())
}

#[test]
fn local_memory_and_queues() -> Result<()> {
    let device = device();
    // SAFETY: the contract covers every index.
    let sums = unsafe { sums::load(&device) }?;
    let queue = Queue::new(&device)?;
    with_each_owner!(Array => {
        let n = 100;
        let x = Array::from_slice(&device, &vec![0.5; n])?;
        let launch = Launch::covering(n, 64);
        let mut partial = Array::<f32>::zeroed(&device, launch.num_groups().unwrap())?;
        sums.partial_sums(launch, &x, &mut partial, Local::per_item(), n as u32)?;
        let total: f32 = clinch::algo::sum(&partial)?;
        assert_eq!(total, 50.0);

        sums.on(&queue).partial_sums(launch, &x, &mut partial, Local::new(64), 70)?;
        queue.mark()?.wait()?;
        assert_eq!(clinch::algo::sum(&partial.slice(1..)?)?, 3.0);
    });
    Ok(())
}

#[test]
fn source_known_at_run_time() -> Result<()> {
    let device = device();
    let source = include_str!("../../examples/kernels/shift.cl");
    // SAFETY: both lengths are checked.
    let program = unsafe { Program::build(&device, source) }?;
    // SAFETY: as above.
    let other = unsafe { Program::build_with(&device, source, &BuildOptions::new()) }?;
    with_each_owner!(Array => {
        let src = Array::from_slice(&device, &[1, 2, 3, 4])?;
        let mut result = Array::<f32>::zeroed(&device, 4)?;
        program.kernel("subtract")?.launch(4, (&src, 100i32, &mut result))?;
        let kernel = other.kernel("subtract")?;
        kernel.launch(3, (&src.slice(1..4)?, 10, &mut result.slice_mut(..3)?))?;
        kernel.launch_with(2, &mut [Arg::from(&src), Arg::from(1), Arg::from(&mut result)])?;
        let mut args: Vec<Arg> = vec![(&src).into(), 2.into(), (&mut result).into()];
        kernel.launch_with(1, &mut args)?;
        assert_eq!(result.to_vec()?, [-1.0, 1.0, -6.0, -96.0]);
    });
    Ok(())
}

#[test]
fn algorithms() -> Result<()> {
    let device = device();
    with_each_owner!(Array => {
        let counts = Array::from_slice(&device, &[3, 1, 2])?;
        let mut offsets = Array::zeroed(&device, 3)?;
        clinch::algo::exclusive_sum(&counts, &mut offsets)?;
        clinch::algo::exclusive_sum(&counts.slice(1..)?, &mut offsets.slice_mut(..2)?)?;
        assert_eq!(offsets.to_vec()?, [0, 1, 4]);

        let mut keys = Array::from_slice(&device, &[4, 3, 2, 1])?;
        clinch::algo::sort(&mut keys.slice_mut(2..)?)?;
        assert_eq!(keys.to_vec()?, [4, 3, 1, 2]);
        clinch::algo::sort(&mut keys)?;
        assert_eq!(keys.to_vec()?, [1, 2, 3, 4]);
    });
    Ok(())
}

/// Traits that a private field could take away.
const _: () = {
    const fn shared<T: Send + Sync + Unpin + std::fmt::Debug>() {}
    shared::<(Device, Queue, clinch::Mark, clinch::Error, BuildOptions)>();
    shared::<clinch::ErrorWith<Buffer<u8>>>();
    shared::<(Program, clinch::Kernel, shift::Kernels, Arg<'_>)>();
    shared::<(Buffer<u8>, Memory<u8>, clinch::Ragged<u8>, clinch::Transfer<u8>)>();
    shared::<(clinch::View<'_, u8>, clinch::ViewMut<'_, u8>)>();
    shared::<(clinch::Sampler, clinch::Image2d<clinch::pixel::R<u8>>)>();

    const fn key<T: Clone + Eq + Hash>() {}
    key::<(Launch, ErrorKind, Device, clinch::types::Bool)>();

    const fn slice<T: AsRef<Slice<u8>> + AsMut<Slice<u8>>>() {}
    slice::<Buffer<u8>>();
    slice::<Memory<u8>>();
    slice::<clinch::ViewMut<'_, u8>>();
    slice::<&mut Slice<u8>>();
};
