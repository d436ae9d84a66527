//! What each launch of a kernel is checked against, worked out once.

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;

use clinch_syntax::{Check, Checklist, ImageAccess, Interface, Kernel, Slot, SlotKind, Space};

use crate::element::TypeInfo;
use crate::error::error;
use crate::text::Bytes;
use crate::{DeviceInfo, Error};

pub(crate) struct Rules {
    pub name: Arc<str>,
    pub too_many_parameters: Option<Error>,
    pub(super) slots: Vec<SlotRule>,
    pub(super) checklist: Checklist,
    /// Whether a check cannot be decided without a local size.
    pub(super) checks_need_local_size: bool,
    pub(super) constant_count: usize,
    /// Whether the device limits any argument's size: a `constant` or a `local` one.
    pub(super) has_size_limits: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    Value,
    Global,
    Constant,
    Local,
    Image,
    Sampler,
}

pub(super) struct SlotRule {
    pub takes: Takes,
    pub writes: bool,
    /// Whether it is a value that a contract or an inferred length reads.
    pub is_checked: bool,
    /// Of the value or of one element; 1 for `void`.
    pub size: usize,
    /// What a view's offset must be a multiple of.
    pub align: usize,
    /// Where the form of the kernel that takes offsets has this buffer's.
    pub offset_parameter: usize,
    /// The host type that last matched, so that a repeated launch compares only addresses.
    pub accepted: AtomicPtr<TypeInfo>,
}

impl SlotRule {
    fn new(slot: &Slot, interface: &Interface) -> Self {
        let (takes, writes, ty) = match &slot.kind {
            SlotKind::Value(ty) => (Takes::Value, false, Some(ty)),
            SlotKind::Buffer(pointer) if pointer.space == Space::Constant => {
                (Takes::Constant, false, Some(&pointer.pointee))
            }
            SlotKind::Buffer(pointer) => (Takes::Global, !pointer.is_const, Some(&pointer.pointee)),
            SlotKind::Local(pointer) => (Takes::Local, false, Some(&pointer.pointee)),
            SlotKind::Image(_, access) => (Takes::Image, *access != ImageAccess::ReadOnly, None),
            SlotKind::Sampler => (Takes::Sampler, false, None),
        };
        let or_one = |bytes: Option<u64>| {
            bytes.map_or(1, |bytes| usize::try_from(bytes).unwrap_or(usize::MAX).max(1))
        };
        Self {
            takes,
            writes,
            is_checked: false,
            size: or_one(ty.and_then(|ty| interface.size_of(ty))),
            align: or_one(ty.and_then(|ty| interface.align_of(ty))),
            offset_parameter: 0,
            accepted: AtomicPtr::new(null_mut()),
        }
    }

    #[inline]
    pub fn is_buffer(&self) -> bool {
        matches!(self.takes, Takes::Global | Takes::Constant)
    }

    /// The whole elements in `bytes`. A shift is several times faster than a division.
    #[inline]
    pub fn elements(&self, bytes: usize) -> usize {
        if self.size.is_power_of_two() {
            bytes >> self.size.trailing_zeros()
        } else {
            bytes / self.size
        }
    }
}

impl Rules {
    pub fn new(kernel: &Kernel, interface: &Interface, info: &DeviceInfo) -> Self {
        let mut slots: Vec<SlotRule> =
            kernel.slots.iter().map(|slot| SlotRule::new(slot, interface)).collect();
        let buffers = slots.iter_mut().filter(|slot| slot.is_buffer());
        for (parameter, slot) in (kernel.slots.len()..).zip(buffers) {
            slot.offset_parameter = parameter;
        }
        for cast in &kernel.facts.wide_casts {
            slots[cast.slot].align = slots[cast.slot].align.max(cast.align as usize);
        }
        let pointer_bytes = u128::from(info.address_bits / 8);
        let bytes: u128 = slots
            .iter()
            .map(|slot| if slot.takes == Takes::Value { slot.size as u128 } else { pointer_bytes })
            .sum();
        let limit = info.max_parameter_size() as u128;
        let too_many_parameters = (bytes > limit).then(|| {
            error!(
                Launch,
                "its parameters take {}, but {} allows {}. Put large values in a buffer and pass a `constant` pointer to it, \
                 or join many arrays into one with offsets, as `Ragged` does",
                Bytes(bytes),
                info.name(),
                Bytes(limit)
            )
        });
        for (slot, rule) in slots.iter_mut().enumerate() {
            rule.is_checked = kernel.facts.checks.iter().any(|check| check.reads_value(slot));
        }
        Self {
            checklist: Checklist::new(&kernel.facts.checks),
            has_size_limits: slots
                .iter()
                .any(|slot| matches!(slot.takes, Takes::Constant | Takes::Local)),
            name: kernel.name.as_str().into(),
            too_many_parameters,
            checks_need_local_size: kernel.facts.checks.iter().any(Check::needs_local_size),
            constant_count: slots.iter().filter(|slot| slot.takes == Takes::Constant).count(),
            slots,
        }
    }
}
