//! Comparing two arrays of one type, with a tolerance for floats and no regard for padding.

use half::f16;

use crate::dynamic::{Scalar, Shape, Type};

/// The numbers of an element that measure one thing: a field, with all its lanes and entries.
struct Quantity {
    /// Such as `.position`.
    field: String,
    scalar: Scalar,
    offsets: Vec<usize>,
}

fn quantities(ty: &Type, field: String, offsets: Vec<usize>) -> Vec<Quantity> {
    let repeated = |count: usize, size: usize| -> Vec<usize> {
        offsets.iter().flat_map(|offset| (0..count).map(move |i| offset + i * size)).collect()
    };
    let of_field = |member: &crate::dynamic::Field| {
        let dot = if member.name.is_empty() { "" } else { "." };
        let offsets = offsets.iter().map(|offset| offset + member.offset).collect();
        quantities(member.ty, format!("{field}{dot}{}", member.name), offsets)
    };
    match ty.shape {
        Shape::Scalar(scalar) => vec![Quantity { field, scalar, offsets }],
        Shape::Vector(scalar, lanes) => {
            vec![Quantity {
                offsets: repeated(lanes.into(), scalar.size() as usize),
                field,
                scalar,
            }]
        }
        Shape::Array(element, len) => quantities(element, field, repeated(len, element.size)),
        Shape::Enum(integer, _) => quantities(integer, field, offsets),
        Shape::Struct(members) => members.iter().flat_map(of_field).collect(),
        // Any member may be the one in use, so no rounding is allowed for.
        _ => vec![Quantity { offsets: repeated(ty.size, 1), field, scalar: Scalar::Uchar }],
    }
}

impl Quantity {
    /// Each number's bytes, with the index of its element.
    fn numbers<'a>(&self, array: &'a [u8], size: usize) -> impl Iterator<Item = (usize, &'a [u8])> {
        let width = self.scalar.size() as usize;
        array.chunks_exact(size).enumerate().flat_map(move |(index, element)| {
            self.offsets.iter().map(move |&offset| (index, &element[offset..offset + width]))
        })
    }

    fn float(&self, bytes: &[u8]) -> Option<f64> {
        match self.scalar {
            Scalar::Half => Some(bytemuck::pod_read_unaligned::<f16>(bytes).into()),
            Scalar::Float => Some(bytemuck::pod_read_unaligned::<f32>(bytes).into()),
            Scalar::Double => Some(bytemuck::pod_read_unaligned(bytes)),
            _ => None,
        }
    }

    fn show(&self, bytes: &[u8]) -> String {
        macro_rules! as_one_of {
            ($($scalar:ident: $number:ty),*) => {
                match self.scalar {
                    $(Scalar::$scalar => format!("{:?}", bytemuck::pod_read_unaligned::<$number>(bytes)),)*
                }
            };
        }
        as_one_of!(
            Bool: u8, Char: i8, Uchar: u8, Short: i16, Ushort: u16, Int: i32, Uint: u32, Long: i64,
            Ulong: u64, Half: f16, Float: f32, Double: f64
        )
    }

    fn usual_tolerance(&self) -> f64 {
        match self.scalar {
            Scalar::Half => 1e-2,
            Scalar::Float => 1e-4,
            _ => 1e-10,
        }
    }

    /// The median size of the numbers that have one. A sum that nearly cancels is only as exact as
    /// its terms, for which this stands in. A mean would let one huge number excuse any error.
    fn usual_size(&self, array: &[u8], size: usize) -> f64 {
        let step = (array.len() / size * self.offsets.len() / 10_000) | 1;
        let numbers = self.numbers(array, size).filter_map(|(_, bytes)| self.float(bytes));
        let sizes = numbers.filter(|number| number.is_normal()).step_by(step).map(f64::abs);
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by(f64::total_cmp);
        sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
    }
}

/// A number that differs.
pub(super) struct Difference {
    /// Such as `[7].position`.
    pub place: String,
    pub got: String,
    pub wanted: String,
}

/// The arrays are equally long.
pub(super) fn first_difference(
    element: &Type,
    [got, wanted]: [&[u8]; 2],
    tolerance: Option<f64>,
) -> Option<Difference> {
    let size = element.size;
    if got == wanted || got.len() < size {
        return None;
    }
    quantities(element, String::new(), vec![0]).iter().find_map(|quantity| {
        let tolerance = tolerance.unwrap_or(quantity.usual_tolerance());
        let usual_size = std::cell::LazyCell::new(|| quantity.usual_size(wanted, size));
        let is_close = |got: f64, wanted: f64| match wanted.is_finite() {
            true => (got - wanted).abs() <= tolerance * wanted.abs().max(*usual_size),
            false => got.is_nan() && wanted.is_nan(),
        };
        let mut pairs = quantity.numbers(got, size).zip(quantity.numbers(wanted, size));
        let ((index, got), (_, wanted)) = pairs.find(|&((_, got), (_, wanted))| {
            let floats = || quantity.float(got).zip(quantity.float(wanted));
            got != wanted && !floats().is_some_and(|(got, wanted)| is_close(got, wanted))
        })?;
        let place = format!("[{index}]{}", quantity.field);
        Some(Difference { place, got: quantity.show(got), wanted: quantity.show(wanted) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_their_own_sizes_and_padding_is_ignored() {
        let [float, int] = [Scalar::Float, Scalar::Int].map(Type::scalar);
        let fields = [("big", 0, float), ("small", 4, float), ("id", 12, int)];
        let element = Type::structure("Mixed", 16, fields);
        let wanted = [[1e9, 1e-9, 0.0, 0.0], [0.0, 2e-9, 0.0, 0.0], [f32::NAN, 1e-9, 0.0, 0.0]];
        let place = |index: usize, lane: usize, value: f32, tolerance| {
            let mut got = wanted;
            got[index][lane] = value;
            let arrays = [&got, &wanted].map(|array| bytemuck::cast_slice(array));
            first_difference(element, arrays, tolerance).map(|difference| difference.place)
        };
        assert_eq!(place(1, 0, 1.0, None), None);
        assert_eq!(place(1, 0, 1.0, Some(0.0)).unwrap(), "[1].big");
        assert_eq!(place(1, 1, 3e-9, None).unwrap(), "[1].small");
        assert_eq!(place(1, 2, 7.0, None), None);
        assert_eq!(place(1, 3, f32::from_bits(1), None).unwrap(), "[1].id");
        assert_eq!(place(2, 0, -f32::NAN, None), None);
        assert_eq!(place(2, 0, 1.0, None).unwrap(), "[2].big");
        assert_eq!(place(0, 0, f32::NAN, None).unwrap(), "[0].big");
    }
}
