//! A type as a flat list of numbers, which is how the command reads and writes data.

use clinch::dynamic::{Field, Scalar, Shape, Type};

use super::Fault;

/// Structs that hold two of one another double at each level. Real ones stay far below this.
const MOST_FIELDS: usize = 100_000;

/// A number in a flat list.
#[derive(Clone, Copy)]
pub struct Number {
    pub scalar: Scalar,
    /// An enum's constants.
    pub names: &'static [(&'static str, i128)],
}

impl Number {
    pub fn size(&self) -> usize {
        self.scalar.size() as usize
    }
}

/// A type by what it holds.
#[derive(Clone, Copy)]
pub enum Parts {
    Number(Number),
    /// An array or a vector. Padding may follow its elements.
    Array(&'static Type, usize),
    Record(&'static [Field]),
}

/// A kernel's type with no union, anonymous field or `void` left in it, so that it has one flat list.
///
/// A union stands for the first of its fields that holds the most bytes, and `void` for bytes.
pub fn flatten(ty: &'static Type) -> Result<&'static Type, Fault> {
    flatten_counting(ty, &mut 0)
}

fn flatten_counting(ty: &'static Type, count: &mut usize) -> Result<&'static Type, Fault> {
    let fields = match ty.shape {
        Shape::Void => return Ok(Type::scalar(Scalar::Uchar)),
        Shape::Scalar(_) | Shape::Vector(..) | Shape::Enum(..) => return Ok(ty),
        Shape::Array(element, len) => {
            return Ok(Type::array(flatten_counting(element, count)?, len));
        }
        Shape::Struct(fields) | Shape::Union(fields) => fields,
        _ => return Err(format!("the layout of `{ty}` is not known")),
    };
    *count += fields.len();
    if *count > MOST_FIELDS {
        return Err(format!("its type has more than {MOST_FIELDS} fields"));
    }
    let flat = |field: &Field| Ok((field.name, field.offset, flatten_counting(field.ty, count)?));
    let mut fields = fields.iter().map(flat).collect::<Result<Vec<_>, Fault>>()?;
    if let Shape::Union(_) = ty.shape {
        fields = Vec::from_iter(fields.into_iter().rev().max_by_key(|field| field.2.packed_size()));
    }
    let named = Type::structure(ty.name, ty.size, fields).fields();
    Ok(Type::structure(ty.name, ty.size, named.iter().map(|f| (f.name, f.offset, f.ty))))
}

/// For a type that is [flattened](flatten), or is a file's.
pub trait Flat {
    fn parts(&self) -> Parts;

    /// How many numbers it takes in a flat list.
    fn numbers(&self) -> usize;

    /// Its bytes when packed.
    fn packed_size(&self) -> usize;

    /// The lengths of its array levels, and what is inside them.
    fn sides(&'static self) -> (Vec<usize>, &'static Type);

    /// The type of its numbers, if they all have the same.
    fn uniform(&self) -> Option<Scalar>;

    /// Visits the numbers of one element in the order of a flat list.
    fn each_number(&self, visit: &mut impl FnMut(&Number));

    /// Packs whole elements.
    fn pack(&self, laid_out: Vec<u8>) -> Vec<u8>;

    /// Lays out whole elements, with zeros for padding.
    fn lay_out(&self, packed: Vec<u8>) -> Result<Vec<u8>, Fault>;

    /// Reverses the bytes of each number in whole elements that are laid out.
    fn swap_bytes(&self, laid_out: &mut [u8]);
}

impl Flat for Type {
    fn parts(&self) -> Parts {
        match self.shape {
            Shape::Scalar(scalar) => Parts::Number(Number { scalar, names: &[] }),
            Shape::Enum(&Type { shape: Shape::Scalar(scalar), .. }, names) => {
                Parts::Number(Number { scalar, names })
            }
            Shape::Vector(lane, lanes) => Parts::Array(Type::scalar(lane), lanes.into()),
            Shape::Array(element, len) => Parts::Array(element, len),
            Shape::Struct(fields) => Parts::Record(fields),
            _ => Parts::Record(&[]),
        }
    }

    fn numbers(&self) -> usize {
        total(self, |_| 1)
    }

    fn packed_size(&self) -> usize {
        total(self, Number::size)
    }

    fn sides(&'static self) -> (Vec<usize>, &'static Type) {
        let (mut sides, mut inner) = (Vec::new(), self);
        while let Parts::Array(element, len) = inner.parts() {
            sides.push(len);
            inner = element;
        }
        (sides, inner)
    }

    fn uniform(&self) -> Option<Scalar> {
        match self.parts() {
            Parts::Number(number) => Some(number.scalar),
            Parts::Array(element, _) => element.uniform(),
            Parts::Record(fields) => {
                let mut scalars = fields.iter().map(|field| field.ty.uniform());
                let first = scalars.next()??;
                scalars.all(|scalar| scalar == Some(first)).then_some(first)
            }
        }
    }

    fn each_number(&self, visit: &mut impl FnMut(&Number)) {
        each_run(self, 0, &mut |_, number, count| (0..count).for_each(|_| visit(number)));
    }

    fn pack(&self, laid_out: Vec<u8>) -> Vec<u8> {
        if is_dense(self) {
            return laid_out;
        }
        let mut packed = Vec::with_capacity(laid_out.len());
        for element in laid_out.chunks_exact(self.size) {
            each_run(self, 0, &mut |at, number, count| {
                packed.extend_from_slice(&element[at..at + count * number.size()]);
            });
        }
        packed
    }

    fn lay_out(&self, packed: Vec<u8>) -> Result<Vec<u8>, Fault> {
        if is_dense(self) || packed.is_empty() {
            return Ok(packed);
        }
        let bytes = (packed.len() / self.packed_size()).saturating_mul(self.size);
        let mut laid_out = Vec::new();
        laid_out
            .try_reserve_exact(bytes)
            .map_err(|_| format!("there is no memory for its {bytes} bytes"))?;
        laid_out.resize(bytes, 0);
        let mut rest = packed.as_slice();
        for element in laid_out.chunks_exact_mut(self.size) {
            each_run(self, 0, &mut |at, number, count| {
                let run;
                (run, rest) = rest.split_at(count * number.size());
                element[at..at + run.len()].copy_from_slice(run);
            });
        }
        Ok(laid_out)
    }

    fn swap_bytes(&self, laid_out: &mut [u8]) {
        if self.numbers() == 0 {
            return;
        }
        for element in laid_out.chunks_exact_mut(self.size) {
            each_run(self, 0, &mut |at, number, count| {
                let run = &mut element[at..at + count * number.size()];
                run.chunks_exact_mut(number.size()).for_each(<[u8]>::reverse);
            });
        }
    }
}

/// A sum that overflows becomes the largest there is, which no memory or file matches.
fn total(ty: &Type, weight: fn(&Number) -> usize) -> usize {
    match ty.parts() {
        Parts::Number(number) => weight(&number),
        Parts::Array(element, len) => total(element, weight).saturating_mul(len),
        Parts::Record(fields) => {
            fields.iter().map(|field| total(field.ty, weight)).fold(0, usize::saturating_add)
        }
    }
}

/// Visits each run of adjacent numbers of one type, with its offset and its count.
fn each_run(ty: &Type, at: usize, visit: &mut impl FnMut(usize, &Number, usize)) {
    match ty.parts() {
        Parts::Array(element, _) if element.size == 0 => {}
        Parts::Number(number) => visit(at, &number, 1),
        Parts::Array(element, len) => match element.parts() {
            Parts::Number(number) => visit(at, &number, len),
            _ => (0..len).for_each(|index| each_run(element, at + index * element.size, visit)),
        },
        Parts::Record(fields) => {
            fields.iter().for_each(|field| each_run(field.ty, at + field.offset, visit));
        }
    }
}

/// Whether packed and laid out are the same bytes.
fn is_dense(ty: &Type) -> bool {
    ty.size == ty.packed_size()
        && match ty.parts() {
            Parts::Number(_) => true,
            Parts::Array(element, _) => is_dense(element),
            Parts::Record(fields) => {
                fields.is_sorted_by_key(|field| field.offset)
                    && fields.iter().all(|field| is_dense(field.ty))
            }
        }
}
