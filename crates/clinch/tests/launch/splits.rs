//! The groups that clinch chooses give the same results as one launch of named, full groups.

use std::fmt::Write;

use clinch::{Buffer, Kernel, Launch, Local};

use crate::support::{build, device};

const HELPERS: &str = "
    void add_to(uint* cells, uint at, uint amount) { cells[at % 4] += amount; }
    uint mix(uint x) { return x * 2654435761u ^ x >> 7; }
    typedef struct { uint cells[3]; uint count; } Bag;";

/// Statements that leave their result in `v`. PoCL 3.1 gets the first two wrong in small groups.
const PIECES: [&str; 6] = [
    "uint a[4] = {0}; for (int k = 0; k < n; k++) a[k] += k + v; v = a[0] + a[1] + a[2] + a[3];",
    "uint a[4] = {1, 2}; for (int k = 0; k < n; k++) add_to(a, k, mix(v)); v ^= a[1] + a[3];",
    "for (uint k = 0; k < id % 5; k++) v = mix(v + k);",
    "Bag b = {{0}, 0}; while (b.count < id % 4) b.cells[b.count++] = v; v += b.cells[1] + 1;",
    "uint a[8]; for (int k = 0; k < 8; k++) a[k] = v + k; v = a[(id + n) % 8] * 3;",
    "if (id % 3 == 0) v = mix(v); else for (int k = 0; k < n; k++) v = 3 * v + k;",
];

/// `extra` is a further parameter. A `local` one keeps the launch from being split.
fn random_kernel(random: &mut fastrand::Rng, first: usize, extra: &str) -> Kernel {
    let mut source = format!(
        "{HELPERS}
        kernel void k(global uint* out, int n, uint width, uint height{extra}) {{
            if (get_global_id(0) >= width || get_global_id(1) >= height) return;
            const uint id = get_global_id(1) * width + get_global_id(0);
            uint v = id;"
    );
    for piece in [first, random.usize(..PIECES.len()), random.usize(..PIECES.len())] {
        write!(source, "{{ {} }}", PIECES[piece]).unwrap();
    }
    build(&(source + "out[id] += v; }")).unwrap().kernel("k").unwrap()
}

fn assert_same(
    [width, height]: [usize; 2],
    launch: impl Fn(Launch, &mut Buffer<u32>, u32, u32) -> clinch::Result<()>,
) {
    let chosen = if height == 1 { Launch::new(width) } else { Launch::new([width, height]) };
    let [chosen, named] = [chosen, Launch::covering([width, height], [8, 1])].map(|shape| {
        let mut out = Buffer::zeroed(&device(), width * height).unwrap();
        launch(shape, &mut out, width as u32, height as u32).unwrap();
        out.to_vec().unwrap()
    });
    let wrong = chosen.iter().zip(&named).filter(|(a, b)| a != b).count();
    assert_eq!(wrong, 0, "wrong elements of {width} x {height}");
}

#[test]
fn a_split_launch_gives_what_a_whole_one_does() {
    let mut random = fastrand::Rng::with_seed(13);
    let shapes = [[4097, 1], [4099, 1], [67, 1], [2053, 1], [257, 2], [1, 521], [131, 3], [2, 257]];
    for first in 0..3 {
        let kernel = random_kernel(&mut random, first, "");
        let awkward = [random.usize(65..5000), 1];
        for shape in shapes.into_iter().skip(first).step_by(3).chain([awkward]) {
            assert_same(shape, |shape, out, w, h| kernel.launch(shape, (out, 4, w, h)));
        }
    }
}

#[test]
fn a_group_that_divides_an_awkward_size_gives_what_a_full_one_does() {
    let kernel = random_kernel(&mut fastrand::Rng::with_seed(14), 0, ", local uint* unused");
    for shape in [[257, 1], [2 * 263, 1]] {
        assert_same(shape, |shape, out, w, h| {
            kernel.launch(shape, (out, 4, w, h, Local::<u32>::per_item()))
        });
    }
}

#[test]
fn a_private_array_is_right_in_a_launchs_tail() {
    let source = "kernel void k(global int* out, int n) {
        int sums[4] = {0};
        for (int k = 0; k < n; k++) sums[k] += k;
        out[get_global_id(0)] = sums[0] + sums[1] + sums[2] + sums[3];
    }";
    let kernel = build(source).unwrap().kernel("k").unwrap();
    for len in [4097, 9999] {
        let mut out = Buffer::<i32>::zeroed(&device(), len).unwrap();
        kernel.launch(len, (&mut out, 4)).unwrap();
        assert_eq!(out.to_vec().unwrap().iter().filter(|&&sum| sum != 6).count(), 0);
    }
}
