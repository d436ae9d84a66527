//! Random inputs for each of the twelve kernels.

use clinch::types::Float4;
use clinch::{Arg, Buffer, Device, Launch, Local, Result};

/// An argument. Buffers are kept as words, and seen as their type at the launch.
pub enum Value {
    Floats(Buffer<u32>),
    Vectors(Buffer<u32>),
    Ints(Buffer<u32>),
    Uints(Buffer<u32>),
    Int(usize),
    Float(f32),
    Tile(usize),
}

impl Value {
    pub fn arg(&mut self) -> Result<Arg<'_>> {
        Ok(match self {
            Self::Floats(words) => words.cast_mut::<f32>()?.into(),
            Self::Vectors(words) => words.cast_mut::<Float4>()?.into(),
            Self::Ints(words) => words.cast_mut::<i32>()?.into(),
            Self::Uints(words) => words.into(),
            Self::Int(value) => (*value as i32).into(),
            Self::Float(value) => (*value).into(),
            Self::Tile(len) => Local::<Float4>::new(*len).into(),
        })
    }

    pub fn words(&mut self) -> Option<&mut Buffer<u32>> {
        match self {
            Self::Floats(words) | Self::Vectors(words) | Self::Ints(words) | Self::Uints(words) => {
                Some(words)
            }
            _ => None,
        }
    }
}

pub struct Job {
    pub shape: Launch,
    pub values: Vec<Value>,
    /// Which of them is the result. It starts as zeros.
    pub output: usize,
}

pub const NAMES: [&str; 12] = [
    "saxpy",
    "stencil",
    "blur",
    "product_naive",
    "product_tiled",
    "product_blocked",
    "n_body",
    "gather",
    "sparse",
    "histogram",
    "lennard_jones",
    "search",
];

/// The sizes of the work: elements of an array, and the side of a matrix.
#[derive(Clone, Copy)]
pub struct Scale {
    pub elements: usize,
    pub side: usize,
}

pub fn job(device: &Device, name: &str, Scale { elements: n, side }: Scale) -> Result<Job> {
    use Value::{Float, Floats, Int, Ints, Tile, Uints, Vectors};
    let buffer = |len, each: &dyn Fn(usize) -> u32| {
        Buffer::from_slice(device, &Vec::from_iter((0..len).map(each)))
    };
    let floats = |len| buffer(len, &|_| fastrand::f32().to_bits());
    let below = |len, end: usize| buffer(len, &|_| fastrand::u32(..end as u32));
    // Indices near their own place, as in a mesh or a sorted list of atoms.
    let near =
        |place: usize, len: usize| ((place + len + fastrand::usize(..1024) - 512) % len) as u32;
    let zeros = |len| Buffer::zeroed(device, len);
    let line = |items: usize| Launch::new(items).local(256.min(items));
    let square = |side: usize| Launch::new([side, side]).local([16, 16]);
    let (shape, values, output) = match name {
        "saxpy" => (line(n), vec![Floats(floats(n)?), Floats(zeros(n)?), Float(1.5), Int(n)], 1),
        "stencil" | "blur" => {
            let (width, len) = (n.isqrt(), n.isqrt().pow(2));
            (
                square(width),
                vec![Floats(floats(len)?), Floats(zeros(len)?), Int(width), Int(width)],
                1,
            )
        }
        "product_naive" | "product_tiled" | "product_blocked" => {
            let (len, items) =
                (side * side, if name == "product_blocked" { side / 4 } else { side });
            (
                square(items),
                vec![Floats(floats(len)?), Floats(floats(len)?), Floats(zeros(len)?), Int(side)],
                2,
            )
        }
        "n_body" => {
            let n = (side * side / 64).max(side * 8);
            (line(n), vec![Vectors(floats(4 * n)?), Vectors(zeros(4 * n)?), Tile(256), Int(n)], 1)
        }
        "gather" => (
            line(n),
            vec![Floats(floats(n / 16)?), Ints(below(n, n / 16)?), Floats(zeros(n)?), Int(n)],
            2,
        ),
        "sparse" => {
            let rows = n / 16;
            let starts = buffer(rows + 1, &|row| {
                (16 * row + if row % rows == 0 { 0 } else { fastrand::usize(..16) }) as u32
            })?;
            let columns = buffer(n, &|k| near(k / 16, rows))?;
            let values = vec![
                Ints(starts),
                Ints(columns),
                Floats(floats(n)?),
                Floats(floats(rows)?),
                Floats(zeros(rows)?),
                Int(rows),
            ];
            (line(rows), values, 4)
        }
        "histogram" => (line(n / 64), vec![Uints(below(n, 256)?), Uints(zeros(256)?), Int(n)], 1),
        "lennard_jones" => {
            let atoms = n / 64;
            let (counts, neighbours) = (
                buffer(atoms, &|_| fastrand::u32(48..=64))?,
                buffer(n, &|k| near(k % atoms, atoms))?,
            );
            let values = vec![
                Vectors(floats(4 * atoms)?),
                Ints(counts),
                Ints(neighbours),
                Vectors(zeros(4 * atoms)?),
                Int(atoms),
            ];
            (line(atoms), values, 3)
        }
        _ => {
            let (length, keys) = (n / 16, n / 4);
            let sorted = buffer(length, &|i| 8 * i as u32 + fastrand::u32(..8))?;
            (
                line(keys),
                vec![
                    Uints(sorted),
                    Uints(below(keys, 8 * length)?),
                    Ints(zeros(keys)?),
                    Int(length),
                    Int(keys),
                ],
                2,
            )
        }
    };
    Ok(Job { shape, values, output })
}
