//! Where the numbers of a kernel's type, or of a file's dtype, lie in memory.

use std::rc::Rc;

use clinch_syntax::{Interface, Record, Scalar, Type};

use super::Fault;

/// Structs that hold two of one another double at each level. Real ones stay far below this.
const MOST_FIELDS: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Form {
    /// Its bytes when laid out, padding included.
    pub size: usize,
    /// Its bytes when packed.
    pub packed_size: usize,
    /// How many numbers it takes in a flat list.
    pub numbers: usize,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Number(Number),
    /// An array or a vector. Padding may follow its elements.
    Array(Box<Form>, usize),
    Record(Vec<Field>),
}

#[derive(Clone, Debug)]
pub struct Number {
    pub scalar: Scalar,
    /// Whether it is laid out in the other byte order than the host's.
    pub swapped: bool,
    /// An enum's constants.
    pub names: Rc<[(String, i128)]>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub form: Form,
}

impl Number {
    pub fn size(&self) -> usize {
        self.scalar.size() as usize
    }
}

impl Form {
    pub fn scalar(scalar: Scalar) -> Self {
        Self::number(scalar, false, &[])
    }

    pub fn number(scalar: Scalar, swapped: bool, names: &[(String, i128)]) -> Self {
        let number = Number { scalar, swapped, names: names.into() };
        Self {
            size: number.size(),
            packed_size: number.size(),
            numbers: 1,
            kind: Kind::Number(number),
        }
    }

    /// A size that overflows becomes the largest there is, which no memory or file matches.
    pub fn array(element: Self, len: usize) -> Self {
        Self {
            size: element.size.saturating_mul(len),
            packed_size: element.packed_size.saturating_mul(len),
            numbers: element.numbers.saturating_mul(len),
            kind: Kind::Array(Box::new(element), len),
        }
    }

    pub fn record(fields: Vec<Field>, size: usize) -> Self {
        let total = |part: fn(&Form) -> usize| {
            let parts = fields.iter().map(|field| part(&field.form));
            parts.fold(0, usize::saturating_add)
        };
        Self {
            size,
            packed_size: total(|form| form.packed_size),
            numbers: total(|form| form.numbers),
            kind: Kind::Record(fields),
        }
    }

    /// The form of a kernel's type. `void` counts as bytes.
    pub fn of(ty: &Type, interface: &Interface) -> Result<Self, Fault> {
        Reader { interface, fields: 0 }.form(ty)
    }

    /// The same layout in the host's byte order.
    pub fn native(&self) -> Self {
        let kind = match &self.kind {
            Kind::Number(number) => Kind::Number(Number { swapped: false, ..number.clone() }),
            Kind::Array(element, len) => Kind::Array(Box::new(element.native()), *len),
            Kind::Record(fields) => {
                let native = |field: &Field| Field {
                    name: field.name.clone(),
                    offset: field.offset,
                    form: field.form.native(),
                };
                Kind::Record(fields.iter().map(native).collect())
            }
        };
        Self { kind, ..*self }
    }

    /// The lengths of its array levels, and what is inside them.
    pub fn sides(&self) -> (Vec<usize>, &Self) {
        let (mut sides, mut inner) = (Vec::new(), self);
        while let Kind::Array(element, len) = &inner.kind {
            sides.push(*len);
            inner = element;
        }
        (sides, inner)
    }

    /// The type of its numbers, if they all have the same.
    pub fn uniform(&self) -> Option<Scalar> {
        match &self.kind {
            Kind::Number(number) => Some(number.scalar),
            Kind::Array(element, _) => element.uniform(),
            Kind::Record(fields) => {
                let mut scalars = fields.iter().map(|field| field.form.uniform());
                let first = scalars.next()??;
                scalars.all(|scalar| scalar == Some(first)).then_some(first)
            }
        }
    }

    /// Visits the numbers of one element in the order of a flat list.
    pub fn each_number(&self, visit: &mut impl FnMut(&Number)) {
        self.each_run(0, &mut |_, number, count| (0..count).for_each(|_| visit(number)));
    }

    /// Visits each run of adjacent numbers of one type, with its offset and its count.
    fn each_run(&self, at: usize, visit: &mut impl FnMut(usize, &Number, usize)) {
        match &self.kind {
            _ if self.numbers == 0 => {}
            Kind::Number(number) => visit(at, number, 1),
            Kind::Array(element, len) => match &element.kind {
                Kind::Number(number) => visit(at, number, *len),
                _ => (0..*len).for_each(|i| element.each_run(at + i * element.size, visit)),
            },
            Kind::Record(fields) => {
                for field in fields {
                    field.form.each_run(at + field.offset, visit);
                }
            }
        }
    }

    /// Whether packed and laid out are the same bytes.
    fn is_dense(&self) -> bool {
        self.size == self.packed_size
            && match &self.kind {
                Kind::Number(number) => !number.swapped,
                Kind::Array(element, _) => element.is_dense(),
                Kind::Record(fields) => {
                    fields.is_sorted_by_key(|field| field.offset)
                        && fields.iter().all(|field| field.form.is_dense())
                }
            }
    }

    /// Packs whole elements.
    pub fn pack(&self, laid_out: Vec<u8>) -> Vec<u8> {
        if self.is_dense() {
            return laid_out;
        }
        let mut packed = Vec::with_capacity(laid_out.len());
        for element in laid_out.chunks_exact(self.size) {
            self.each_run(0, &mut |at, number, count| {
                let start = packed.len();
                packed.extend_from_slice(&element[at..at + count * number.size()]);
                if number.swapped {
                    let numbers = packed[start..].chunks_exact_mut(number.size());
                    numbers.for_each(<[u8]>::reverse);
                }
            });
        }
        packed
    }

    /// Lays out whole elements in the host's byte order, with zeros for padding.
    pub fn lay_out(&self, packed: Vec<u8>) -> Result<Vec<u8>, Fault> {
        if self.is_dense() || packed.is_empty() {
            return Ok(packed);
        }
        let bytes = (packed.len() / self.packed_size).saturating_mul(self.size);
        let mut laid_out = Vec::new();
        laid_out
            .try_reserve_exact(bytes)
            .map_err(|_| format!("there is no memory for its {bytes} bytes"))?;
        laid_out.resize(bytes, 0);
        let mut rest = packed.as_slice();
        for element in laid_out.chunks_exact_mut(self.size) {
            self.each_run(0, &mut |at, number, count| {
                let run;
                (run, rest) = rest.split_at(count * number.size());
                element[at..at + run.len()].copy_from_slice(run);
            });
        }
        Ok(laid_out)
    }
}

struct Reader<'a> {
    interface: &'a Interface,
    fields: usize,
}

impl Reader<'_> {
    fn form(&mut self, ty: &Type) -> Result<Form, Fault> {
        let interface = self.interface;
        let size = interface.size_of(ty).and_then(|size| size.try_into().ok());
        Ok(match (ty, size) {
            (Type::Void, _) => Form::scalar(Scalar::Uchar),
            (Type::Scalar(scalar), _) => Form::scalar(*scalar),
            (Type::Enum(id), _) => {
                let item = &interface.enums[id.0];
                Form::number(item.repr, false, &item.variants)
            }
            (Type::Vector(scalar, lanes), Some(size)) => {
                Form { size, ..Form::array(Form::scalar(*scalar), (*lanes).into()) }
            }
            (Type::Array(element, len), Some(_)) => Form::array(self.form(element)?, *len as usize),
            (Type::Record(id), Some(size)) => {
                Form::record(self.fields(&interface.records[id.0])?, size)
            }
            _ => {
                return Err(format!("the layout of `{}` is not known", interface.type_name(ty)));
            }
        })
    }

    /// A union stands for the first of its members that holds the most bytes.
    fn fields(&mut self, record: &Record) -> Result<Vec<Field>, Fault> {
        let mut members: Vec<Vec<Field>> = Vec::new();
        for field in &record.fields {
            self.fields += 1;
            if self.fields > MOST_FIELDS {
                return Err(format!("its type has more than {MOST_FIELDS} fields"));
            }
            let (form, offset) = (self.form(&field.ty)?, field.offset as usize);
            members.push(match (field.name.clone(), form) {
                (Some(name), form) => vec![Field { name, offset, form }],
                (None, Form { kind: Kind::Record(mut inner), .. }) => {
                    inner.iter_mut().for_each(|field| field.offset += offset);
                    inner
                }
                (None, _) => Vec::new(),
            });
        }
        if !record.is_union {
            return Ok(members.into_iter().flatten().collect());
        }
        let bytes = |member: &Vec<Field>| -> usize {
            member.iter().map(|field| field.form.packed_size).sum()
        };
        Ok(members.into_iter().rev().max_by_key(bytes).unwrap_or_default())
    }
}
