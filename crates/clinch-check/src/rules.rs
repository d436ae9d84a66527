//! What each launch of a kernel is checked against, worked out once.

use clinch_syntax::{Interface, Kernel, SlotKind};

use crate::bounds::{Bounds, Scratch};
use crate::grids::GroupLimits;
use crate::{LimitRefusal, Parameter, ParameterKind, Refusal, Types};

/// What a device allows.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The bytes of local memory for a group.
    pub local_memory: u64,
    /// The bytes of one `constant` buffer.
    pub constant_size: u64,
    /// The number of `constant` parameters.
    pub constant_count: usize,
    /// The bytes of all parameters together.
    pub parameter_size: usize,
    /// The largest global offset that the driver does not cut short.
    pub offset: usize,
    /// The most work-items in one dimension.
    pub launch: u64,
    /// The most that an offset and a size may add up to.
    pub launch_end: u64,
    /// The width of a pointer and of an id.
    pub address_bits: u32,
    /// The device's name, for refusals.
    pub device: String,
}

/// What the driver allows one built kernel.
#[derive(Clone, Copy, Debug)]
pub struct KernelLimits {
    /// Its groups.
    pub groups: GroupLimits,
    /// The bytes of its own `local` variables.
    pub local_bytes: u64,
}

impl KernelLimits {
    /// What both allow, or `None` if `other` allows all that this does.
    pub fn narrowed_to(self, other: Self) -> Option<Self> {
        let safe = self.groups.safe.min(other.groups.safe);
        let largest = self.groups.largest.min(other.groups.largest);
        let local_bytes = self.local_bytes.max(other.local_bytes);
        ((safe, largest, local_bytes) != (self.groups.safe, self.groups.largest, self.local_bytes))
            .then_some(Self { groups: GroupLimits { safe, largest, ..self.groups }, local_bytes })
    }
}

/// One kernel's rules on one device.
#[derive(Debug)]
pub struct Rules {
    pub(crate) limits: Limits,
    pub(crate) required_group: Option<[usize; 3]>,
    /// The slots of `local` pointers.
    pub(crate) locals: Box<[usize]>,
    pub(crate) bounds: Bounds,
    pub(crate) parameters: Box<[Parameter]>,
    pub(crate) constant_count: usize,
    /// For explaining a refusal.
    pub(crate) declared: Box<Kernel>,
}

/// What the rules read of a launch's arguments. Keep one from launch to launch.
#[derive(Debug)]
pub struct Sizes {
    /// For each slot, the bytes of its buffer or local memory, or the bits of a value of up to eight
    /// bytes. After them, the [extra inputs](Bounds::extra_inputs).
    pub words: Box<[u64]>,
    /// For each slot, the bytes of local memory that each work-item adds, in place of its word.
    pub per_item: Box<[u64]>,
    pub(crate) scratch: Scratch,
}

impl Rules {
    /// `bounds` are those of `kernel`, and `types` those of its source.
    pub fn new<'a>(
        kernel: &'a Kernel,
        types: &mut Types<'a>,
        bounds: Bounds,
        limits: Limits,
    ) -> Self {
        let slots = 0..kernel.slots.len();
        let parameters: Box<[_]> =
            slots.clone().map(|slot| Parameter::new(kernel, slot, types)).collect();
        let of_kind = |kind| slots.clone().filter(|&slot| parameters[slot].kind == kind).collect();
        let [locals, constants]: [Box<[usize]>; 2] =
            [ParameterKind::Local, ParameterKind::Constant].map(of_kind);
        Self {
            limits,
            required_group: kernel.required_group.map(|sides| sides.map(|n| n.max(1) as usize)),
            locals,
            bounds,
            constant_count: constants.len(),
            parameters,
            declared: Box::new(kernel.clone()),
        }
    }

    /// One for each slot.
    #[inline]
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The kernel's contracts, lengths and proofs.
    #[inline]
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// Room for the sizes of one launch, all zero.
    pub fn sizes(&self) -> Sizes {
        let slots = self.parameters.len();
        Sizes {
            words: vec![0; slots + self.bounds.extra_inputs().len()].into(),
            per_item: vec![0; slots].into(),
            scratch: self.bounds.scratch(),
        }
    }
}

impl Limits {
    /// Fails if the device has no room for a kernel's parameters and `added` more of 64 bits.
    pub fn check_parameters(
        &self,
        kernel: &Kernel,
        interface: &Interface,
        added: usize,
    ) -> Result<(), Box<Refusal>> {
        let sizes = kernel.slots.iter().map(|slot| match &slot.kind {
            SlotKind::Value(ty) => u128::from(interface.size_of(ty).unwrap_or(1)),
            _ => u128::from(self.address_bits / 8),
        });
        let (bytes, limit) = (sizes.sum::<u128>() + 8 * added as u128, self.parameter_size);
        if bytes <= limit as u128 {
            return Ok(());
        }
        Err(LimitRefusal::Parameters { bytes, limit }.on(&self.device))
    }
}
