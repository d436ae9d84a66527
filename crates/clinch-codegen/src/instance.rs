//! One reading of the file. A generic module has one for each of its types.

use std::cell::OnceCell;

use clinch_syntax::{Interface, Record, Scalar, Type, Unit};

/// A unit, and what Rust makes of its layouts.
pub struct Instance<'a> {
    pub unit: &'a Unit,
    pub interface: &'a Interface,
    /// By record, the answer of `is_dense`. A record may be reached along a number of paths that
    /// doubles with each level of nesting.
    dense: Vec<OnceCell<bool>>,
}

impl<'a> Instance<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let interface = &unit.interface;
        Self { unit, interface, dense: vec![OnceCell::new(); interface.records.len()] }
    }

    pub fn record(&self, ty: &Type) -> Option<&'a Record> {
        let Type::Record(id) = ty else { return None };
        Some(&self.interface.records[id.0])
    }

    /// The size of plain data.
    pub fn size(&self, ty: &Type) -> u64 {
        self.interface.size_of(ty).unwrap_or(0)
    }

    /// The alignment of `ty`'s Rust type. Rust's divides the size; a C typedef's need not.
    pub fn rust_align(&self, ty: &Type) -> u64 {
        let ty = ty.without_arrays();
        let align = self.interface.align_of(ty).unwrap_or(1);
        1 << (align | self.size(ty)).trailing_zeros()
    }

    /// Whether two equal values of `ty` could not differ in padding, or in how they spell `true`.
    pub fn is_dense(&self, ty: &Type) -> bool {
        match ty.without_arrays() {
            Type::Scalar(Scalar::Bool) | Type::Vector(_, 3) => false,
            whole @ Type::Record(id) => *self.dense[id.0].get_or_init(|| {
                let Record { fields, is_union, .. } = &self.interface.records[id.0];
                let sizes = fields.iter().map(|field| self.size(&field.ty));
                let filled = if *is_union { sizes.max() } else { Some(sizes.sum()) };
                filled == Some(self.size(whole)) && fields.iter().all(|f| self.is_dense(&f.ty))
            }),
            _ => true,
        }
    }
}
