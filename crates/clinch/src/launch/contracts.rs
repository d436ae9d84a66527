//! Giving contracts and inferred lengths the values of one launch.

use std::borrow::Borrow;

use clinch_syntax::{Check, LaunchValues, Scalar, Term};

use super::arg::Payload;
use super::{Arg, Call};
use crate::Error;
use crate::error::error;

struct Values<'v, 'c, A> {
    call: &'v Call<'c, A>,
    local: Option<[usize; 3]>,
}

/// One side of `size`, or the product of all. The launch has checked that it fits.
#[inline]
fn side(size: [usize; 3], dimension: Option<u8>) -> usize {
    match dimension {
        Some(dimension) => size.get(usize::from(dimension)).copied().unwrap_or(1),
        None => size[0] * size[1] * size[2],
    }
}

#[inline]
fn integer(bytes: &[u8], scalar: Scalar) -> Option<i128> {
    Some(match scalar {
        Scalar::Bool | Scalar::Uchar => u8::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Char => i8::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Ushort => u16::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Short => i16::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Uint => u32::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Int => i32::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Ulong => u64::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Long => i64::from_ne_bytes(*bytes.first_chunk()?).into(),
        Scalar::Half | Scalar::Float | Scalar::Double => return None,
    })
}

impl<'a, A: Borrow<Arg<'a>>> LaunchValues for Values<'_, '_, A> {
    #[inline(always)]
    fn has_elements(&self, slot: usize, count: usize) -> bool {
        let (arg, rule) = (self.call.arg(slot), &self.call.rules.slots[slot]);
        rule.is_buffer()
            && count.checked_mul(rule.size).is_some_and(|bytes| bytes <= arg.stamp.size)
    }

    // One copy of this, since cold code costs more than a call.
    #[inline(never)]
    fn get(&self, term: Term) -> Option<i128> {
        let (call, shape) = (self.call, self.call.shape);
        let value = match term {
            Term::Len(slot) => call.rules.slots[slot].elements(match call.arg(slot).payload {
                Payload::Buffer { region, .. } => region.bytes,
                Payload::Local { len, element_size } => {
                    len.or_else(|| Some(side(self.local?, None)))?.checked_mul(element_size)?
                }
                _ => return None,
            }),
            Term::ByteOffset(slot) => call.arg(slot).region()?.offset,
            Term::Value { slot, offset, scalar } => {
                return integer(call.arg(slot).payload.bytes()?.get(offset..)?, scalar);
            }
            Term::GlobalSize(dimension) => side(shape.global, dimension),
            Term::LocalSize(dimension) => side(self.local?, dimension),
            Term::NumGroups(dimension) => {
                side(shape.global, dimension) / side(self.local?, dimension)
            }
            Term::GlobalOffset(dimension) => {
                shape.offset.get(usize::from(dimension)).copied().unwrap_or(0)
            }
        };
        Some(value as i128)
    }
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// Whether the checks allow the launch with this local size, which divides the global size.
    #[inline]
    pub(super) fn passes_checks(&self, local: Option<[usize; 3]>) -> bool {
        self.rules.checklist.allows(&Values { call: self, local })
    }

    /// The first check that does not.
    #[cold]
    pub(super) fn broken_check(&self, local: Option<[usize; 3]>) -> Option<&Check> {
        let values = Values { call: self, local };
        self.kernel.facts.checks.iter().find(|check| !check.allows(&values))
    }

    #[cold]
    pub(super) fn explain_check(&self, check: &Check, local: Option<[usize; 3]>) -> Error {
        let mut explanation = check.explain(self.kernel, &Values { call: self, local });
        let is_open = self.shape.local.is_none() && self.kernel.required_group.is_none();
        if let Some(local) = local.filter(|_| is_open && check.needs_local_size()) {
            explanation += &format!(
                ". No local size was given, so clinch tried {} and other divisors; name one with `Launch::local` or `Launch::covering`",
                self.shape.show(local)
            );
        }
        error!(Contract, "{explanation}{}", self.built.excerpt(check.location))
    }
}
