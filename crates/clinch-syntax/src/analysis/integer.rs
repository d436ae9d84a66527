//! C's integer arithmetic on formulas. A result is either exactly what the device computes, or
//! not known.

use crate::contract::{Formula, Id, IdKind, Op};
use crate::{Interface, Scalar, Term, Type};

/// Formulas with more nodes are given up, which bounds the time to analyse and to check them.
const MAX_SIZE: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IntegerType {
    Fixed(Scalar),
    /// `size_t`, which has 32 or 64 bits.
    Size,
    /// The common type of `size_t` and `long`, which is `long` or `ulong`.
    SizeOrLong,
    /// `ptrdiff_t`, which is `int` or `long`.
    Difference,
}

use IntegerType::{Difference, Fixed, Size, SizeOrLong};

impl IntegerType {
    pub const INT: Self = Fixed(Scalar::Int);

    pub fn of(ty: &Type, interface: &Interface) -> Option<Self> {
        match ty {
            Type::Scalar(scalar) if !scalar.is_float() => Some(Fixed(*scalar)),
            Type::Enum(id) => Some(Fixed(interface.enums.get(id.0)?.repr)),
            Type::Opaque(name) if matches!(&**name, "size_t" | "uintptr_t") => Some(Size),
            Type::Opaque(name) if matches!(&**name, "ptrdiff_t" | "intptr_t") => Some(Difference),
            _ => None,
        }
    }

    /// The values that it holds on every device.
    fn range(self) -> (i64, u64) {
        match self {
            Fixed(Scalar::Bool) => (0, 1),
            Fixed(scalar) => {
                let unused = 64 - 8 * scalar.size();
                match scalar.is_signed() {
                    true => (i64::MIN >> unused, u64::MAX >> (unused + 1)),
                    false => (0, u64::MAX >> unused),
                }
            }
            Size => (0, u32::MAX.into()),
            SizeOrLong => (0, u64::MAX >> 1),
            // Beside a `uint`, a negative one is negative only on some devices.
            Difference => (0, i32::MAX as u64),
        }
    }

    /// A cast in a contract. Nothing is narrowed: a value that does not fit is not known.
    pub fn cast(self, formula: Formula) -> Formula {
        match self {
            Fixed(Scalar::Bool) => formula.negated().negated(),
            Size | SizeOrLong => Fixed(Scalar::Ulong).cast(formula),
            Difference => Fixed(Scalar::Long).cast(formula),
            Fixed(_) => {
                let (min, max) = self.range();
                formula.within(min, max, min == 0)
            }
        }
    }

    /// The type that C's usual arithmetic conversions give.
    fn common(self, other: Self) -> Self {
        const RANKS: [IntegerType; 6] = [
            Fixed(Scalar::Ulong),
            SizeOrLong,
            Fixed(Scalar::Long),
            Size,
            Difference,
            Fixed(Scalar::Uint),
        ];
        let either = |ty: &Self| *ty == self || *ty == other;
        if either(&Size) && either(&Fixed(Scalar::Long)) {
            return SizeOrLong;
        }
        RANKS.into_iter().find(either).unwrap_or(Self::INT)
    }
}

/// An integer that a kernel computes from its ids and arguments.
#[derive(Clone, Debug)]
pub(super) struct Integer {
    pub formula: Formula,
    pub ty: IntegerType,
    /// The least and the greatest value that it can have.
    range: (i128, i128),
    size: usize,
}

impl Integer {
    fn new(formula: Formula, ty: IntegerType, range: (i128, i128), size: usize) -> Option<Self> {
        let (range, size) = match formula {
            Formula::Constant(value) => ((value, value), 1),
            _ => (range, size),
        };
        (size <= MAX_SIZE).then_some(Self { formula, ty, range, size })
    }

    pub fn constant(value: i128, ty: IntegerType) -> Option<Self> {
        Self::new(Formula::Constant(value), ty, (value, value), 1)
    }

    /// An argument of the kernel.
    pub fn argument(formula: Formula, scalar: Scalar) -> Option<Self> {
        let (min, max) = Fixed(scalar).range();
        Self::new(formula, Fixed(scalar), (min.into(), max.into()), 1)
    }

    /// The result of a work-item function.
    pub fn query(formula: Formula) -> Option<Self> {
        Self::new(formula, Size, (0, u64::MAX.into()), 1)
    }

    pub fn as_constant(&self) -> Option<i128> {
        match self.formula {
            Formula::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// How many of its lowest bits are zero, if those bits are to be the same for all work-items.
    pub fn shared_trailing_zeros(&self) -> u32 {
        fn is_row(id: &Formula, pitch: &Formula) -> bool {
            matches!((id.bare(), pitch.bare()), (Formula::Id(_), Formula::Term(..)))
        }
        fn of(formula: &Formula) -> u32 {
            match formula.bare() {
                Formula::Constant(value) => value.trailing_zeros(),
                Formula::Binary(op, operands) => match (op, &**operands) {
                    (Op::Add | Op::Sub, [a, b]) => of(a).min(of(b)),
                    // Rows that are all aligned alike are a whole number of alignments apart.
                    (Op::Mul, [a, b]) if is_row(a, b) || is_row(b, a) => u64::BITS,
                    (Op::Mul, [a, b]) => of(a) + of(b),
                    (Op::Shl, [a, Formula::Constant(bits)]) => of(a) + *bits as u32,
                    _ => 0,
                },
                _ => 0,
            }
        }
        of(&self.formula)
    }

    /// The same value, known only while it lies between `min` and `max`.
    pub fn within(self, (min, max): (i64, u64)) -> Option<Self> {
        self.bounded(min, max, false)
    }

    fn bounded(self, min: i64, max: u64, wraps: bool) -> Option<Self> {
        let range = (i128::from(min), i128::from(max));
        if range.0 <= self.range.0 && self.range.1 <= range.1 {
            return Some(self);
        }
        let wraps = wraps && self.range.0 < 0;
        let was_constant = self.as_constant().is_some();
        let formula = self.formula.within(min, max, wraps);
        if was_constant && !matches!(formula, Formula::Constant(_)) {
            return None;
        }
        let range =
            if wraps { range } else { (range.0.max(self.range.0), range.1.min(self.range.1)) };
        Self::new(formula, self.ty, range, self.size + 1)
    }

    /// The value after an assignment or a cast.
    pub fn convert(self, ty: IntegerType) -> Option<Self> {
        let (min, max) = ty.range();
        let converted = match ty {
            _ if ty == self.ty => self,
            Fixed(Scalar::Bool) if !self.is_truth() => self.not()?.not()?,
            _ => self.bounded(min, max, matches!(ty, Fixed(_)) && min == 0)?,
        };
        Some(Self { ty, ..converted })
    }

    pub fn not(self) -> Option<Self> {
        Self::new(self.formula.negated(), IntegerType::INT, (0, 1), self.size + 1)
    }

    /// `self op other` in exact integers, as for an offset from a pointer.
    pub fn exact(self, op: Op, other: Self) -> Option<Self> {
        let size = self.size + other.size + 1;
        let formula = Formula::binary(op, self.formula, other.formula);
        Self::new(formula, self.ty, (i128::MIN, i128::MAX), size)
    }

    /// `self op other` as the device computes it.
    pub fn binary(self, op: Op, other: Self) -> Option<Self> {
        let mut ty = self.ty.common(other.ty);
        let result = match op {
            Op::And | Op::Or => return self.exact(op, other)?.into_truth(),
            Op::BitAnd | Op::BitOr
                if ty == IntegerType::INT && self.is_truth() && other.is_truth() =>
            {
                return self.binary(if op == Op::BitAnd { Op::And } else { Op::Or }, other);
            }
            Op::Lt | Op::Gt | Op::Le | Op::Ge | Op::Eq | Op::Ne => {
                // A negative number beside a `size_t` exceeds every id at either width.
                let convert = |side: Self| match ty {
                    Size if side.ty != Size => side.convert(Fixed(Scalar::Ulong)),
                    _ => side.convert(ty),
                };
                return convert(self)?.exact(op, convert(other)?)?.into_truth();
            }
            // An exact result that fits the type is the same as the one modulo its width.
            Op::Add | Op::Sub | Op::Mul => self.exact(op, other)?.flattened(),
            Op::Shl | Op::Shr => {
                ty = self.ty.common(IntegerType::INT);
                self.exact(op, other.within((0, 31))?)?
            }
            _ => self.convert(ty)?.exact(op, other.convert(ty)?)?,
        };
        Self { ty, ..result }.within(ty.range())
    }

    fn is_truth(&self) -> bool {
        self.range.0 >= 0 && self.range.1 <= 1
    }

    fn into_truth(self) -> Option<Self> {
        Self::new(self.formula, IntegerType::INT, (0, 1), self.size)
    }

    /// `self ? yes : no`.
    pub fn select(self, yes: Self, no: Self) -> Option<Self> {
        let ty = yes.ty.common(no.ty);
        let (yes, no) = (yes.convert(ty)?, no.convert(ty)?);
        if let Some(condition) = self.as_constant() {
            return Some(if condition != 0 { yes } else { no });
        }
        let range = (yes.range.0.min(no.range.0), yes.range.1.max(no.range.1));
        let size = self.size + yes.size + no.size + 1;
        let formula = Formula::Select(Box::new([self.formula, yes.formula, no.formula]));
        Self::new(formula, ty, range, size)
    }

    /// Makes one id of `group id * local size + local id`, so that a guard can limit it.
    fn flattened(self) -> Self {
        let Some(dimension) = flat_dimension(&self.formula) else {
            return self;
        };
        // While the sum fits the narrowest type on the way, so does each part that counts.
        let mut max = u64::MAX;
        self.formula.visit(&mut |part| {
            if let Formula::Within { max: limit, .. } = part {
                max = max.min(*limit);
            }
        });
        let kind = IdKind::Flat;
        let flat = Self::query(Formula::Id(Id { kind, dimension }));
        flat.and_then(|flat| flat.within((0, max))).unwrap_or(self)
    }
}

fn flat_dimension(sum: &Formula) -> Option<u8> {
    fn both_orders(formula: &Formula, wanted: Op) -> Vec<(&Formula, &Formula)> {
        match formula.bare() {
            Formula::Binary(op, operands) if *op == wanted => {
                let [a, b] = operands.each_ref().map(Formula::bare);
                vec![(a, b), (b, a)]
            }
            _ => Vec::new(),
        }
    }
    both_orders(sum, Op::Add).into_iter().find_map(|(product, local)| {
        let &Formula::Id(Id { kind: IdKind::Local, dimension }) = local else {
            return None;
        };
        let group = Formula::Id(Id { kind: IdKind::Group, dimension });
        let size = Formula::launch_term(Term::LocalSize(Some(dimension)));
        both_orders(product, Op::Mul).contains(&(&group, &size)).then_some(dimension)
    })
}
