//! Reading and writing part of an image.

use clinch::pixel::Rgba;
use clinch::{Image1d, Image1dArray, Image2d, Image2dArray, Image3d, Result};

use crate::device;

/// The positions of a region's pixels among the whole image's, in order.
fn positions<const N: usize>(
    whole: [usize; N],
    origin: [usize; N],
    size: [usize; N],
) -> Vec<usize> {
    let is_inside = |&position: &usize| {
        (0..N).all(|d| {
            let coordinate = position / whole[..d].iter().product::<usize>() % whole[d];
            (origin[d]..origin[d] + size[d]).contains(&coordinate)
        })
    };
    (0..whole.iter().product()).filter(is_inside).collect()
}

macro_rules! region {
    ($test:ident, $image:ident, $whole:expr, $origin:expr, $size:expr) => {
        #[test]
        fn $test() -> Result<()> {
            let mut image = $image::<Rgba<u8>>::zeroed(&device(), $whole)?;
            let positions = positions($whole, $origin, $size);
            let patch: Vec<_> = (1..=positions.len() as u8).map(|n| Rgba([n, 1, 2, 3])).collect();
            image.write_region($origin, $size, &patch)?;

            let mut expected = vec![Rgba([0; 4]); $whole.iter().product()];
            for (&position, &pixel) in positions.iter().zip(&patch) {
                expected[position] = pixel;
            }
            assert_eq!(image.to_vec()?, expected);
            let mut read = vec![Rgba([9; 4]); patch.len()];
            image.read_region($origin, $size, &mut read)?;
            assert_eq!(read, patch);
            Ok(())
        }
    };
}

region!(of_a_line, Image1d, [7], [2], [3]);
region!(of_lines, Image1dArray, [7, 5], [2, 1], [3, 4]);
region!(of_a_plane, Image2d, [7, 5], [2, 1], [3, 4]);
region!(of_planes, Image2dArray, [7, 5, 4], [2, 1, 2], [3, 4, 2]);
region!(of_a_volume, Image3d, [7, 5, 4], [2, 1, 2], [3, 4, 2]);
region!(of_one_layer, Image2dArray, [7, 5, 1], [0, 4, 0], [7, 1, 1]);
region!(of_a_flat_volume, Image3d, [7, 5, 1], [6, 0, 0], [1, 5, 1]);
region!(of_nothing, Image2d, [7, 5], [7, 1], [0, 4]);
