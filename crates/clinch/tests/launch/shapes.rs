//! Exactly the work-items asked for run, in any shape.

use std::thread;

use clinch::types::Uint2;
use clinch::{Buffer, ErrorKind, Launch, Local};

use crate::support::{assert_refused, buffer, device, kernel};

clinch::kernels!(pub mod kernels = "tests/launch/kernels.cl");

pub fn load() -> kernels::Kernels {
    // SAFETY: the tests give `visit` a grid that holds its launch; the other lengths are checked.
    unsafe { kernels::load(&device()) }.unwrap()
}

#[test]
fn each_work_item_runs_once_whatever_the_size_and_offset() {
    let kernels = load();
    let cases: [(Launch, [usize; 3], [usize; 3], i32); 6] = [
        (Launch::new(1), [0; 3], [1, 1, 1], 1),
        (Launch::new(1031), [0; 3], [1031, 1, 1], 1),
        (Launch::new(1031).offset(5), [5, 0, 0], [1031, 1, 1], 1),
        (Launch::new([67, 19]).offset([2, 1]), [2, 1, 0], [67, 19, 1], 2),
        (Launch::new([37, 11, 3]).offset([0, 0, 1]), [0, 0, 1], [37, 11, 3], 3),
        (Launch::new([8, 6]).local([4, 3]).offset([1, 1]), [1, 1, 0], [8, 6, 1], 2),
    ];
    for (launch, offset, size, dimensions) in cases {
        let [width, height, depth] = [0, 1, 2].map(|d| offset[d] + size[d] + 1);
        let mut visits = Buffer::<i32>::zeroed(&device(), width * height * depth).unwrap();
        kernels.visit(launch, &mut visits, width as u32, height as u32).unwrap();
        for (cell, visits) in visits.to_vec().unwrap().into_iter().enumerate() {
            let position = [cell % width, cell / width % height, cell / width / height];
            let inside = (0..3).all(|d| (offset[d]..offset[d] + size[d]).contains(&position[d]));
            assert_eq!(visits, if inside { dimensions } else { 0 }, "{launch:?} at {position:?}");
        }
    }
}

#[test]
fn a_kernel_that_could_tell_is_not_split() {
    let mut seen = Buffer::<Uint2>::zeroed(&device(), 1031).unwrap();
    load().sizes(1031, &mut seen).unwrap();
    assert_eq!(seen.to_vec().unwrap(), [Uint2::from([1031, 0]); 1031]);
}

#[test]
fn a_local_size_is_chosen_to_suit_the_contract_and_the_scratch() {
    let (kernels, x) = (load(), buffer(&[1; 1024]));
    let sums = |slots: usize, scratch: Local<i32>| {
        let mut partial = Buffer::<i32>::zeroed(&device(), slots)?;
        kernels.partial_sums(1024, &x, &mut partial, scratch, 1024)?;
        partial.to_vec()
    };
    assert_eq!(sums(4, Local::per_item()).unwrap(), [256; 4]);
    assert_eq!(sums(16, Local::new(64)).unwrap(), [64; 16]);
    assert_eq!(sums(4, Local::new(64)).unwrap_err().kind(), ErrorKind::Contract);
}

#[test]
fn a_local_size_is_reshaped_to_suit_the_contract() {
    let chosen = |contract: &str, global: [usize; 3]| {
        let source = format!(
            "/// @clinch {contract}\nkernel void k(global int* sides) {{\
             if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)\
                 for (int d = 0; d < 3; d++) sides[d] = get_local_size(d); }}"
        );
        let mut sides = buffer(&[0; 3]);
        kernel(&source).launch(global, &mut sides).and_then(|()| sides.to_vec())
    };
    let square = "local_size(0) == 8, local_size(1) == 8";
    assert_eq!(chosen(square, [64, 24, 1]).unwrap(), [8, 8, 1]);
    assert_eq!(chosen(square, [64, 20, 1]).unwrap_err().kind(), ErrorKind::Contract);
    assert_eq!(
        chosen("local_size == 64, local_size(0) == 4, local_size(2) == 4", [32; 3]).unwrap(),
        [4; 3]
    );
}

#[test]
fn covering_rounds_up_on_request() {
    let launch = Launch::covering(100, 64);
    let mut partial = Buffer::<i32>::zeroed(&device(), launch.num_groups().unwrap()).unwrap();
    load().partial_sums(launch, &buffer(&[2; 100]), &mut partial, Local::per_item(), 100).unwrap();
    assert_eq!(partial.to_vec().unwrap(), [128, 72]);
    assert_eq!(Launch::groups([2, 3], [4, 5]), Launch::new([8, 15]).local([4, 5]));
}

#[test]
fn a_malformed_shape_is_an_error() {
    let (kernels, mut x) = (load(), buffer(&[0; 8]));
    let flawed = [
        (Launch::new(8).local(0), "at least one work-item"),
        (Launch::covering(8, 0), "at least one work-item"),
        (Launch::new([4, 2]).local(2), "the local size is 1-dimensional"),
        (Launch::new(8).offset([0, 1]), "the offset is 2-dimensional"),
        (Launch::covering(usize::MAX, 64), "64 bits can count"),
        (Launch::groups(usize::MAX, 2), "64 bits can count"),
        (Launch::new([1 << 40, 1 << 40]), "64 bits can count"),
        (Launch::new(8).offset(usize::MAX), "64 bits can count"),
    ];
    for (launch, cause) in flawed {
        assert_refused(kernels.add(launch, &mut x, 1), &["cannot launch `add`", cause]);
    }
    assert_eq!(Launch::covering(8, 0).num_groups(), None);
    assert_eq!(x.to_vec().unwrap(), [0; 8]);
}

#[test]
fn threads_share_one_kernel() {
    let kernels = load();
    thread::scope(|scope| {
        for amount in 1..=4 {
            let kernels = &kernels;
            scope.spawn(move || {
                let mut x = buffer(&[0; 16]);
                (0..200).for_each(|_| kernels.add(16, &mut x, amount).unwrap());
                assert_eq!(x.to_vec().unwrap(), [200 * amount; 16]);
            });
        }
    });
}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(
        clinch::Device,
        clinch::Queue,
        clinch::Mark,
        clinch::Program,
        clinch::Kernel,
        kernels::Kernels,
    )>();
    shareable::<(
        Buffer<u8>,
        clinch::Memory<u8>,
        clinch::View<'_, u8>,
        clinch::ViewMut<'_, u8>,
        clinch::Transfer<u8>,
    )>();
    shareable::<(clinch::Image2d<clinch::pixel::R<f32>>, clinch::Sampler, clinch::Error)>();
};

#[test]
fn a_program_tells_its_largest_group() {
    let kernels = load();
    let largest = kernels.as_ref().max_group_size();
    let mut seen = Buffer::<Uint2>::zeroed(&device(), largest + 1).unwrap();
    kernels.sizes(Launch::groups(1, largest), &mut seen).unwrap();
    assert_eq!(seen.get(largest - 1).unwrap()[0] as usize, largest);
    let refused = kernels.sizes(Launch::groups(1, largest + 1), &mut seen).unwrap_err();
    assert_eq!(refused.kind(), clinch::ErrorKind::Launch);
}

#[test]
fn an_offset_past_32_bits_gives_the_right_id_or_is_refused() {
    const FAR: usize = (1 << 32) + 5;
    let kernel = kernel("kernel void k(global ulong* id) { id[0] = get_global_id(0); }");
    let mut id = buffer(&[0u64]);
    let launched = kernel.launch(Launch::new(1).offset(FAR), (&mut id,));
    match launched {
        Ok(()) => assert_eq!(id.get(0).unwrap(), FAR as u64),
        refused => assert_refused(refused, &["offsets up to"]),
    }
}

#[test]
fn a_refusal_says_when_clinch_chose_the_local_size() {
    let tiled = crate::support::kernel("/// @clinch local_size == 8\nkernel void k(int unused) {}");
    let refusal = |shape: Launch| crate::support::message(tiled.launch(shape, 0));
    assert!(refusal(Launch::new(30)).contains("No local size was given, so clinch tried 30"));
    assert!(!refusal(Launch::new(30).local(10)).contains("No local size"));
    tiled.launch(Launch::covering(30, 8), 0).unwrap();
}
