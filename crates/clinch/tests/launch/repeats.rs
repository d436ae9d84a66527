//! A kernel remembers its latest launch, which must never stand in for a different one.

use clinch::types::{Float4, Uint4};
use clinch::{Arg, Buffer, BufferOptions, DeviceOptions, ErrorKind, Launch, Local, Memory, Slice};

use crate::support::{buffer, build_on, device, kernel};

#[test]
fn whatever_a_check_reads_is_checked_again_when_it_changes() {
    let kernel = kernel(
        "/// @clinch len(x) >= n, len(scratch) >= 2, global_size <= 4, aligned(x, 8)
         kernel void k(global int* x, local int* scratch, uint n) {}",
    );
    let mut x = buffer(&[0; 8]);
    let mut launch = |items: usize, range, scratch, n: u32| {
        let args = (x.slice_mut(range)?, Local::<i32>::new(scratch), n);
        kernel.launch(Launch::new(items).local(1), args)
    };
    for (items, range, scratch, n) in
        [(5, 2..6, 2, 4), (4, 2..5, 2, 4), (4, 3..7, 2, 4), (4, 2..6, 1, 4), (4, 2..6, 2, 5)]
    {
        launch(4, 2..6, 2, 4).unwrap();
        // The second attempt finds whatever the first left behind.
        for _ in 0..2 {
            let error = launch(items, range.clone(), scratch, n).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Contract, "{error}");
        }
    }
}

#[test]
fn each_launch_gets_its_own_arguments() {
    // With no pool, the driver soon gives a new buffer a freed one's address.
    let device = device().with_options(&DeviceOptions::new().pool_limit(0));
    let source = "kernel void k(global ulong* x, uchar a, uint b, ulong c) { x[0] = a + b + c; }";
    let program = build_on(&device, source, &Default::default()).unwrap();
    let kernel = program.kernel("k").unwrap();
    for round in 0..16u8 {
        let (a, b, c) = (round & 1, u32::from(round & 6), u64::from(round & 8) << 40);
        let mut x = Buffer::<u64>::zeroed(&device, 1).unwrap();
        kernel.launch(1, (&mut x, a, b, c)).unwrap();
        assert_eq!(x.get(0).unwrap(), u64::from(a) + u64::from(b) + c);
    }
}

#[test]
fn a_value_wider_than_a_word_is_checked_and_set_again() {
    let kernel = kernel(
        "/// @clinch len(x) > sizes.w
         kernel void k(global uint* x, uint4 sizes, float4 value) { x[sizes.w] = value.w; }",
    );
    let mut x = buffer(&[0u32; 2]);
    let mut launch = |at, value| {
        kernel.launch(1, (&mut x, Uint4::new(0, 0, 0, at), Float4::new(0.0, 0.0, 0.0, value)))
    };
    for (at, value) in [(0, 1.0), (0, 2.0), (1, 3.0)] {
        launch(at, value).unwrap();
    }
    assert_eq!(launch(2, 3.0).unwrap_err().kind(), ErrorKind::Contract);
    assert_eq!(x.to_vec().unwrap(), [2, 3]);
}

#[test]
fn a_change_in_any_of_many_arguments_arrives() {
    let parameters: String = (0..70).map(|index| format!(", int a{index}")).collect();
    let sum: String = (0..70).map(|index| format!(" + a{index}")).collect();
    let kernel =
        kernel(&format!("kernel void k(global int* out{parameters}) {{ out[0] = 0{sum}; }}"));
    let (mut values, mut out) = ([0; 70], buffer(&[0]));
    for index in 0..70 {
        values[index] = 1;
        let mut args: Vec<Arg<'_>> =
            [Arg::from(&mut out)].into_iter().chain(values.map(Arg::from)).collect();
        kernel.launch_with(1, &mut args).unwrap();
        drop(args);
        assert_eq!(out.get(0).unwrap(), index as i32 + 1);
    }
}

#[test]
fn a_buffer_of_the_same_length_is_not_taken_for_the_last_one() {
    let kernel = kernel(
        "kernel void k(global const int* restrict from, global int* to) { to[0] = from[0]; }",
    );
    let (device, from, mut to) = (device(), buffer(&[1]), buffer(&[0]));
    let mut read_only =
        Buffer::<i32>::zeroed_with(&device, 1, &BufferOptions::new().read_only()).unwrap();
    let mut foreign =
        Buffer::<i32>::zeroed(&device.with_options(&DeviceOptions::new()), 1).unwrap();
    let (mut floats, shared) = (buffer(&[0.0f32]), buffer(&[0]));
    for wrong in [
        Arg::from(&mut read_only),
        Arg::from(&mut foreign),
        Arg::from(&mut floats),
        Arg::from(&shared),
    ] {
        kernel.launch(1, (&from, &mut to)).unwrap();
        assert_eq!(kernel.launch(1, (&from, wrong)).unwrap_err().kind(), ErrorKind::Argument);
    }

    let mut other = buffer(&[0]);
    let ((input, output), (_, elsewhere)) = (to.aliased(), other.aliased());
    kernel.launch(1, (input, elsewhere)).unwrap();
    assert_eq!(kernel.launch(1, (input, output)).unwrap_err().kind(), ErrorKind::Argument);

    kernel.launch(1, (&from, &mut to)).unwrap();
    let mut memory = Memory::from_buffer(from).unwrap();
    memory.host_mut().unwrap()[0] = 5;
    kernel.launch(1, (&memory, &mut to)).unwrap();
    assert_eq!(to.to_vec().unwrap(), [5]);
}

#[test]
fn a_table_that_grows_past_the_limit_is_refused() {
    let kernel =
        kernel("kernel void k(global uchar* out, constant uchar* table) { out[0] = table[0]; }");
    let limit = device().info().max_constant_size() as usize;
    let (mut out, table) = (buffer(&[0u8]), Buffer::<u8>::zeroed(&device(), limit + 1).unwrap());
    kernel.launch(1, (&mut out, &buffer(&[0u8; 4]))).unwrap();
    assert_eq!(kernel.launch(1, (&mut out, &table)).unwrap_err().kind(), ErrorKind::Launch);
}

#[test]
fn a_checked_value_among_many_arguments_is_checked_again() {
    let parameters: String = (1..70).map(|index| format!(", int a{index}")).collect();
    let kernel = kernel(&format!(
        "/// @clinch a1 < 5, a62 < 5, a63 < 5, a64 < 5, a69 < 5
         kernel void k(global int* out{parameters}) {{}}"
    ));
    let mut out = buffer(&[0]);
    let mut launch = |raised| {
        let values = (1..70).map(|index| Arg::from(if index == raised { 5 } else { 0 }));
        kernel.launch_with(1, &mut Vec::from_iter([Arg::from(&mut out)].into_iter().chain(values)))
    };
    for raised in [1, 62, 63, 64, 69] {
        launch(65).unwrap();
        assert_eq!(launch(raised).unwrap_err().kind(), ErrorKind::Contract, "a{raised}");
    }
}

#[test]
fn another_buffer_after_many_arguments_arrives() {
    let parameters: String = (0..63).map(|index| format!("int a{index}, ")).collect();
    let kernel = kernel(&format!(
        "kernel void k({parameters}global const int* one, global int* out) {{ *out += *one; }}"
    ));
    let (one, mut outs) = (buffer(&[1]), [buffer(&[0]), buffer(&[0])]);
    for out in &mut outs {
        let args = [0; 63].map(Arg::from).into_iter().chain([Arg::from(&one), Arg::from(out)]);
        kernel.launch_with(1, &mut Vec::from_iter(args)).unwrap();
    }
    assert_eq!(outs.map(|out| out.get(0).unwrap()), [1, 1]);
}

#[test]
fn a_view_that_moves_off_a_casts_alignment_is_refused() {
    let kernel = kernel("kernel void k(global uint* x) { *(global uint4*)x = 1; }");
    let mut x = buffer(&[0u32; 12]);
    kernel.launch(1, x.slice_mut(4..8).unwrap()).unwrap();
    assert_eq!(kernel.launch(1, x.slice_mut(5..9).unwrap()).unwrap_err().kind(), ErrorKind::Range);
}

#[test]
fn a_local_for_each_item_grows_with_the_group() {
    let kernel = kernel(
        "kernel void k(global uint* out, local volatile uint4* a, local volatile uint4* b) {
             uint i = get_local_id(0);
             a[i] = 1;
             b[i] = 20;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[i] = a[i].x + b[i].x;
         }",
    );
    let mut out = buffer(&[0u32; 64]);
    for group in [2, 64] {
        let (a, b) = (Local::<Uint4>::per_item(), Local::<Uint4>::per_item());
        kernel.launch(Launch::groups(1, group), (&mut out, a, b)).unwrap();
    }
    assert_eq!(out.to_vec().unwrap(), [21; 64]);
}

/// Each step changes one thing or nothing, and a direct calculation says what must come of it.
#[test]
fn random_changes_are_each_judged_and_run_as_a_first_launch_would_be() {
    let kernel = kernel(
        "/// @clinch len(spare) >= 2, tag.w != 3, n <= len(from)
         kernel void k(global uint* to, global const uint* from, local uint* spare, uint n,
                       ushort bias, uint4 tag) {
             size_t i = get_global_id(0);
             if (i < n) to[i] = from[i] + bias + tag.w;
         }",
    );
    let device = device();
    let hosts: [Vec<u32>; 3] = [100, 200, 300].map(|first| (first..first + 12).collect());
    let (plain, other) = (buffer(&hosts[0]), buffer(&hosts[1]));
    let mirrored = Memory::from_slice(&device, &hosts[2]).unwrap();
    let sources: [&Slice<u32>; 3] = [&plain, &other, &mirrored];
    let mut to = buffer(&[0u32; 12]);
    let too_long = device.info().local_memory() as usize;
    let choices: [&[usize]; 10] = [
        &[8, 4, 12, 0, 6],
        &[4, 2],
        &[0, 0, 1, 2],
        &[8, 10, 4],
        &[0, 1, 2],
        &[0, 0, 1, 5],
        &[2, 3, 1, too_long],
        &[4, 7, 8, 12],
        &[0, 1, 60_000],
        &[0, 1, 3],
    ];
    let first = choices.map(|choices| choices[0]);
    let (mut random, mut passed) = (fastrand::Rng::with_seed(11), first);
    let (mut state, mut outcomes) = (first, [0; 2]);
    for step in 0..1500 {
        let changed = random.usize(..choices.len());
        state[changed] = *random.choice(choices[changed]).unwrap();
        let [items, group, start, len, source, skipped, spare, n, bias, tag] = state;
        to.fill(0).unwrap();
        let args = (
            to.slice_mut(start..start + len).unwrap(),
            sources[source].slice(skipped..).unwrap(),
            Local::<u32>::new(spare),
            n as u32,
            bias as u16,
            Uint4::new(0, 0, 0, tag as u32),
        );
        let result = kernel.launch(Launch::new(items).local(group), args);

        let fits = items % group == 0 && items.min(n) <= len && n <= 12 - skipped;
        let passes = items == 0 || fits && (2..too_long).contains(&spare) && tag != 3;
        assert_eq!(result.is_ok(), passes, "step {step}, {state:?}: {result:?}");
        let mut expected = [0; 12];
        for i in 0..if passes { items.min(n) } else { 0 } {
            expected[start + i] = hosts[source][skipped + i] + (bias + tag) as u32;
        }
        assert_eq!(to.to_vec().unwrap(), expected, "step {step}, {state:?}");
        outcomes[usize::from(passes)] += 1;
        if passes && items > 0 {
            passed = state;
        } else if random.u8(..4) > 0 {
            state = passed;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}
