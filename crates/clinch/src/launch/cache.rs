//! What a kernel keeps from its latest launch, so that the next checks and sets only what changes.

use clinch_check::grids::Split;
use clinch_check::{Grid, Input, KernelLimits, Need, ParameterKind, Rules, Sizes};

use super::arg::{Payload, Signature};
use super::variant::Variants;
use super::{Arg, Call, Launch};
use crate::Result;
use crate::queue::QueueRef;

/// The work that a change calls for, as bits.
type Work = u8;
/// Check each argument's place and size again.
const CHECK: Work = 1;
/// Plan the launch again.
const PLAN: Work = 2;
/// Set the hidden parameters.
const SET_HIDDEN: Work = 4;
/// Look at what the main loop leaves out: each `Memory`, and what is neither a buffer nor a word.
const REST: Work = 8;

// In this order a launch touches the fewest cache lines.
#[repr(C)]
pub(super) struct Cache {
    /// Whether the current variant holds the arguments of a launch that passed, which the rest
    /// describes.
    is_valid: bool,
    /// What each launch with arguments of these kinds takes, whatever their values.
    always: Work,
    slots: Box<[Slot]>,
    pub sizes: Sizes,
    shape: Launch,
    /// The shape with its local size, unless any would do.
    pub grid: Grid,
    /// What the arguments and the shape need of a variant.
    pub need: Need,
    pub variants: Variants,
    /// What the current variant allows.
    pub limits: KernelLimits,
    /// Set if the grid runs as a body and tails.
    pub split: Option<Split>,
    /// What the checks for races and unset memory had no room for.
    pub left_out: Vec<String>,
}

/// What a slot was given. Its length or its bits are in [`Sizes::words`].
#[derive(Clone, Copy, Default)]
struct Slot {
    signature: Signature,
    /// Which memory object a buffer is.
    serial: u64,
    offset: usize,
    /// What a change of its word calls for.
    on_change: Work,
}

impl Cache {
    pub fn new(rules: &Rules, limits: KernelLimits) -> Self {
        let slots = rules.parameters().iter().enumerate().map(|(slot, parameter)| {
            let plan = if rules.bounds().reads(slot) { PLAN } else { 0 };
            let on_change = match parameter.kind() {
                ParameterKind::Global => plan | SET_HIDDEN,
                ParameterKind::Constant => plan | SET_HIDDEN | CHECK,
                ParameterKind::Local => PLAN,
                _ => plan,
            };
            Slot { on_change, ..Slot::default() }
        });
        let shape = Launch::new(0);
        Self {
            is_valid: false,
            always: 0,
            slots: slots.collect(),
            sizes: rules.sizes(),
            shape,
            grid: shape.grid,
            need: Need::default(),
            variants: Variants::default(),
            limits,
            split: None,
            left_out: Vec::new(),
        }
    }

    /// Checks a launch, and gives its arguments to the variant that is to run it. False if there
    /// are no work-items to run.
    #[inline(always)]
    pub fn update(&mut self, call: &Call, queue: QueueRef) -> Result<bool> {
        let work = if std::mem::take(&mut self.is_valid) { self.exchange(call.args) } else { None };
        let Some(mut work) = work else { return self.replace(call, queue) };
        if self.shape != *call.shape {
            (self.shape, work) = (*call.shape, work | PLAN);
        }
        if work & (CHECK | REST) != 0 {
            let Some(more) = self.check_the_rest(call, work)? else {
                return self.replace(call, queue);
            };
            work |= more;
        }
        if work & PLAN != 0 && !self.plan_for_current_variant(call) {
            return self.replace(call, queue);
        }
        if work & (SET_HIDDEN | REST) != 0 {
            self.set_the_rest(call, queue, work)?;
        }
        self.is_valid = true;
        Ok(true)
    }

    /// As `update`, taking nothing as known.
    #[cold]
    fn replace(&mut self, call: &Call, queue: QueueRef) -> Result<bool> {
        if self.judge(call)? {
            self.set_all(call, queue)?;
            (self.shape, self.is_valid) = (*call.shape, true);
        }
        Ok(self.is_valid)
    }

    /// Takes these arguments in place of the latest, and sets the buffers and words that changed.
    ///
    /// `None` if any is of another kind or type, or the driver refuses it.
    #[inline(always)]
    fn exchange(&mut self, args: &[Arg]) -> Option<Work> {
        let (kernel, mut work) = (self.variants.current_kernel()?, self.always);
        if args.len() != self.slots.len() {
            return None;
        }
        let known = self.slots.iter_mut().zip(&mut self.sizes.words);
        for (index, (arg, (slot, word))) in args.iter().zip(known).enumerate() {
            match arg.payload {
                Payload::Buffer { ref region, mutable } => {
                    let digest = region.digest();
                    if arg.buffer_signature(digest.traits, region.aliased, mutable)
                        != slot.signature
                    {
                        return None;
                    }
                    if region.bytes as u64 != *word {
                        // An empty view may start anywhere.
                        work |= slot.on_change | if region.offset == 0 { 0 } else { CHECK };
                        *word = region.bytes as u64;
                    }
                    if region.offset != slot.offset {
                        (slot.offset, work) = (region.offset, work | CHECK | SET_HIDDEN);
                    }
                    if digest.serial != slot.serial {
                        slot.serial = digest.serial;
                        // SAFETY: the parameter took a buffer of this device before, and this one is alive.
                        unsafe { kernel.set_memory(index, digest.mem) }.ok()?;
                    }
                }
                Payload::Word { len, bits } => {
                    if arg.word_signature(len) != slot.signature {
                        return None;
                    }
                    if bits != *word {
                        (*word, work) = (bits, work | slot.on_change);
                        let bytes = bytemuck::bytes_of(word).get(..len.into())?;
                        // SAFETY: the parameter took a value of this size before.
                        unsafe { kernel.set_value(index, bytes) }.ok()?;
                    }
                }
                _ if arg.signature() != slot.signature => return None,
                _ => {}
            }
        }
        Some(work)
    }

    /// Gives what more is called for, or `None` if another variant may be.
    #[inline(never)]
    fn check_the_rest(&mut self, call: &Call, work: Work) -> Result<Option<Work>> {
        let has_changed = self.note_other_words(call);
        if work & CHECK != 0 {
            call.check_arguments(false)?;
            if call.needs_offsets() != self.need.offsets {
                return Ok(None);
            }
        }
        Ok(Some(if has_changed { PLAN } else { 0 }))
    }

    /// Notes the words of `local` arguments, and the extra inputs. False if none has changed.
    fn note_other_words(&mut self, call: &Call) -> bool {
        let Sizes { words, per_item, .. } = &mut self.sizes;
        let mut has_changed = false;
        let mut note = |word: &mut u64, new| has_changed |= std::mem::replace(word, new) != new;
        for (slot, arg) in call.args.iter().enumerate() {
            if let Payload::Local { len, element_size } = arg.payload {
                per_item[slot] = if len.is_none() { element_size as u64 } else { 0 };
                // A word that grows with the group is the plan's to fill.
                if len.is_some() || element_size == 0 {
                    let bytes = (len.unwrap_or(0) as u64).saturating_mul(element_size as u64);
                    note(&mut words[slot], bytes);
                }
            }
        }
        let inputs = call.launcher.rules.bounds().extra_inputs();
        for (word, input) in words[call.args.len()..].iter_mut().zip(inputs) {
            note(word, read_input(call.args, *input).unwrap_or(0));
        }
        has_changed
    }

    /// Notes arguments that have passed their checks.
    pub fn note(&mut self, call: &Call) {
        let rules = &call.launcher.rules;
        self.always = if rules.bounds().extra_inputs().is_empty() { 0 } else { REST };
        let known = self.slots.iter_mut().zip(&mut self.sizes.words);
        for (arg, (slot, word)) in call.args.iter().zip(known) {
            slot.signature = arg.signature();
            match arg.payload {
                Payload::Word { bits, .. } => *word = bits,
                Payload::Buffer { region, .. } => {
                    (slot.serial, slot.offset) = (region.digest().serial, region.offset);
                    *word = region.bytes as u64;
                    // Whether aliases overlap depends on which memory they are.
                    self.always |= if region.aliased && rules.has_restrict() { CHECK } else { 0 };
                    let has_host_side = region.allocation.is_some_and(|all| all.has_host_side());
                    self.always |= if has_host_side { REST } else { 0 };
                }
                _ => self.always |= REST,
            }
        }
        self.note_other_words(call);
    }

    #[inline(never)]
    fn set_the_rest(&mut self, call: &Call, queue: QueueRef, work: Work) -> Result<()> {
        if work & REST == 0 {
            return self.set_hidden(call, queue);
        }
        self.set(call, queue, |arg| {
            !matches!(arg.payload, Payload::Word { .. } | Payload::Buffer { .. })
        })
    }
}

fn read_input(args: &[Arg], input: Input) -> Option<u64> {
    match input {
        Input::ByteOffset(slot) => Some(args.get(slot)?.region()?.offset as u64),
        Input::Field { slot, offset, size } => {
            let (field, mut word) = (args.get(slot)?.payload.bytes()?.get(offset..)?, [0; 8]);
            word.get_mut(..size)?.copy_from_slice(field.get(..size)?);
            Some(u64::from_ne_bytes(word))
        }
    }
}
