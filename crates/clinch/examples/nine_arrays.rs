//! Nine arrays and their nine sizes in one struct, passed to a kernel as one argument.

use std::array;

use clinch::{Buffer, Device};

clinch::kernels!(mod nine = "examples/kernels/nine_arrays.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let kernels = nine::load_checked(&device)?;

    let host: [Vec<i32>; 9] = array::from_fn(|t| (0..10 + 7 * t as i32).collect());
    let buffers = host.iter().map(|table| Buffer::from_slice(&device, table));
    let buffers = buffers.collect::<clinch::Result<Vec<_>>>()?;
    let mut tables = nine::Tables {
        values: array::from_fn(|t| buffers[t].view()),
        sizes: array::from_fn(|t| buffers[t].len() as u32),
    };

    let mut sums = Buffer::<i32>::zeroed(&device, 1000)?;
    kernels.combine(sums.len(), &mut tables, &mut sums)?;

    let sums = sums.to_vec()?;
    for (i, &sum) in sums.iter().enumerate() {
        let used = if i % 100 == 0 { &host[..] } else { &host[..2] };
        assert_eq!(sum, used.iter().map(|table| table[i % table.len()]).sum());
    }
    println!("item 99 adds two tables: {}; item 100 adds nine: {}", sums[99], sums[100]);
    Ok(())
}
