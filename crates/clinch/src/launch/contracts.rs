//! Giving contracts and inferred lengths the values of one launch.

use std::borrow::Borrow;

use clinch_syntax::{LaunchValues, Scalar, Term};

use super::arg::Payload;
use super::{Arg, Call};
use crate::Result;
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

impl<'a, A: Borrow<Arg<'a>>> Values<'_, '_, A> {
    #[inline(never)]
    fn unusual_count(&self, term: &Term) -> Option<u64> {
        self.get(*term)?.try_into().ok()
    }
}

impl<'a, A: Borrow<Arg<'a>>> LaunchValues for Values<'_, '_, A> {
    #[inline(always)]
    fn has_elements(&self, slot: usize, count: usize) -> bool {
        let needed = count.checked_mul(self.call.rules.slots[slot].size);
        self.call.arg(slot).region().zip(needed).is_some_and(|(view, needed)| needed <= view.bytes)
    }

    // One copy of this, since cold code costs more than a call.
    #[inline(never)]
    fn count(&self, term: &Term) -> Option<u64> {
        let (call, global) = (self.call, &self.call.shape.global);
        match *term {
            Term::Len(slot) => {
                if let Some(view) = call.args.get(slot)?.borrow().region() {
                    return Some(call.rules.slots.get(slot)?.elements(view.bytes) as u64);
                }
            }
            Term::Value { slot, offset: 0, scalar: Scalar::Int | Scalar::Uint } => {
                if let Payload::Word { bits, .. } = call.args.get(slot)?.borrow().payload
                    && let [a, b, c, d, ..] = bits.to_ne_bytes()
                    && let Ok(count) = u64::try_from(i32::from_ne_bytes([a, b, c, d]))
                {
                    return Some(count);
                }
            }
            Term::GlobalSize(None) => return Some((global[0] * global[1] * global[2]) as u64),
            Term::GlobalSize(Some(d @ 0..3)) => return Some(global[usize::from(d)] as u64),
            Term::GlobalOffset(d @ 0..3) => return Some(call.shape.offset[usize::from(d)] as u64),
            _ => {}
        }
        self.unusual_count(term)
    }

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

    /// Fails with the first check that does not.
    #[cold]
    pub(super) fn refuse_broken_check(&self, local: Option<[usize; 3]>) -> Result<()> {
        let values = Values { call: self, local };
        let Some(check) = self.kernel.facts.checks.iter().find(|check| !check.allows(&values))
        else {
            return Ok(());
        };
        let mut explanation = check.explain(self.kernel, &values);
        let is_open = self.shape.local.is_none() && self.kernel.required_group.is_none();
        if let Some(local) = local.filter(|_| is_open && check.needs_local_size()) {
            explanation += &format!(
                ". No local size was given, so clinch tried {} and other divisors; name one with `Launch::local` or `Launch::covering`",
                self.shape.show(local)
            );
        }
        Err(error!(Contract, "{explanation}{}", self.built.excerpt(check.location)))
    }
}
