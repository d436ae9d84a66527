//! Checking each argument against its parameter.

use std::borrow::Borrow;
use std::sync::atomic::Ordering;

use clinch_syntax::{PixelClass, Scalar, SlotKind, Type};

use super::arg::Payload;
use super::rules::{SlotRule, Takes};
use super::{Arg, Call};
use crate::element::TypeInfo;
use crate::error::error;
use crate::image::{self, Storage};
use crate::memory::{KernelAccess, Region};
use crate::text::{Bytes, counted, quoted};
use crate::{Device, Error, ErrorKind, Result};

/// What the later stages need to know about the arguments as a whole.
#[derive(Default)]
pub(super) struct Summary {
    /// Whether any is a `Memory`, or a view of one.
    pub has_host_sides: bool,
    pub has_aliases: bool,
    /// The bytes of `Local` arguments, for each group and for each work-item.
    pub local_bytes: u128,
    pub local_bytes_per_item: u128,
}

/// The Rust type to use for `ty`.
fn host_type(ty: &Type) -> String {
    match *ty {
        Type::Scalar(Scalar::Half) => "`half::f16`".to_owned(),
        Type::Scalar(scalar) if scalar.is_float() => format!("`f{}`", scalar.size() * 8),
        Type::Scalar(scalar) => {
            format!("`{}{}`", if scalar.is_signed() { 'i' } else { 'u' }, scalar.size() * 8)
        }
        Type::Vector(scalar, lanes) => {
            let (initial, rest) = scalar.name().split_at(1);
            format!("`clinch::types::{}{rest}{lanes}`", initial.to_uppercase())
        }
        _ => "the type that `kernels!` generates, or one of the same layout".to_owned(),
    }
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    #[inline(never)]
    pub(super) fn check_arguments(&self) -> Result<Summary> {
        if self.args.len() != self.rules.slots.len() {
            return Err(self.wrong_count());
        }
        let mut summary = Summary::default();
        for (slot, (arg, rule)) in self.each_arg().enumerate() {
            if let Some(ty) =
                arg.ty.filter(|&ty| !std::ptr::eq(ty, rule.accepted.load(Ordering::Relaxed)))
            {
                self.check_type(slot, ty)?;
            }
            match (&arg.payload, rule.takes) {
                (&Payload::Buffer { region, mutable }, Takes::Global | Takes::Constant) => {
                    self.check_buffer(slot, rule, region, mutable, &mut summary)?
                }
                (payload, Takes::Value)
                    if payload.bytes().is_some_and(|bytes| bytes.len() == rule.size) => {}
                (&Payload::Local { len: Some(len), element_size }, Takes::Local) => {
                    summary.local_bytes =
                        summary.local_bytes.saturating_add(len as u128 * element_size as u128);
                }
                (&Payload::Local { len: None, element_size }, Takes::Local) => {
                    summary.local_bytes_per_item += element_size as u128
                }
                (&Payload::Image { storage, mutable }, Takes::Image) => {
                    self.check_image(slot, storage, mutable)?
                }
                (Payload::Sampler(sampler), Takes::Sampler) => {
                    self.check_device(slot, sampler.device())?
                }
                _ => return Err(self.wrong_kind(slot)),
            }
        }
        if summary.has_aliases {
            self.check_restrict()?;
        }
        Ok(summary)
    }

    fn name(&self, slot: usize) -> &str {
        &self.kernel.slots[slot].name
    }

    /// The parameter's type as its declaration gives it, with typedefs resolved.
    fn declared(&self, slot: usize) -> String {
        let interface = &self.built.unit.interface;
        match &self.kernel.slots[slot].kind {
            SlotKind::Value(ty) => interface.type_name(ty),
            SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => {
                let space = match self.rules.slots[slot].takes {
                    Takes::Constant => "constant",
                    Takes::Local => "local",
                    _ if pointer.is_const => "global const",
                    _ => "global",
                };
                format!("{space} {}*", interface.type_name(&pointer.pointee))
            }
            SlotKind::Image(kind, access) => interface.type_name(&Type::Image(*kind, *access)),
            SlotKind::Sampler => "sampler_t".to_owned(),
        }
    }

    #[cold]
    fn wrong_count(&self) -> Error {
        let names =
            |from: usize| quoted(self.kernel.slots.iter().skip(from).map(|slot| &slot.name));
        let (given, needed) = (self.args.len(), self.kernel.slots.len());
        let mend = if given < needed {
            format!("nothing is left for {}", names(given))
        } else {
            format!("remove {}", given - needed)
        };
        error!(
            Argument,
            "it takes {} ({}), but was given {given}; {mend}",
            counted(needed, "argument"),
            names(0)
        )
    }

    #[cold]
    fn wrong_kind(&self, slot: usize) -> Error {
        let (rule, payload) = (&self.rules.slots[slot], &self.arg(slot).payload);
        let (name, declared) = (self.name(slot), self.declared(slot));
        if let Some(bytes) = payload.bytes().filter(|_| rule.takes == Takes::Value) {
            return error!(
                Argument,
                "`{name}` is `{declared}`, of {}, but was given {}",
                counted(rule.size, "byte"),
                bytes.len()
            );
        }
        let mend = match rule.takes {
            Takes::Value => "a value of that type",
            Takes::Global if rule.writes => "`&mut buffer`",
            Takes::Global | Takes::Constant => "`&buffer`",
            Takes::Local => "`Local::new(len)` or `Local::per_item()`",
            Takes::Image => "a reference to an image",
            Takes::Sampler => "`&sampler`",
        };
        error!(
            Argument,
            "`{name}` is `{declared}`, but was given {}; pass {mend}",
            payload.describe()
        )
    }

    #[inline(never)]
    fn check_type(&self, slot: usize, given: &'static TypeInfo) -> Result<()> {
        let payload = &self.arg(slot).payload;
        let needed = match (&self.kernel.slots[slot].kind, payload) {
            (
                SlotKind::Value(ty),
                Payload::Word { .. } | Payload::Borrowed(_) | Payload::Owned(_),
            ) => ty,
            (SlotKind::Buffer(pointer), Payload::Buffer { .. }) => &pointer.pointee,
            (SlotKind::Local(pointer), Payload::Local { .. }) => &pointer.pointee,
            _ => return Err(self.wrong_kind(slot)),
        };
        if let Some(difference) = given.mismatch(needed, &self.built.unit.interface) {
            let (name, declared) = (self.name(slot), self.declared(slot));
            let verb = if payload.bytes().is_some() { "Pass" } else { "Use elements of" };
            return Err(error!(
                Argument,
                "`{name}` is `{declared}`, but was given {} of another type: {difference}. {verb} {}",
                payload.describe(),
                host_type(needed)
            ));
        }
        self.rules.slots[slot]
            .accepted
            .store(std::ptr::from_ref(given).cast_mut(), Ordering::Relaxed);
        Ok(())
    }

    #[inline]
    fn check_device(&self, slot: usize, owner: &Device) -> Result<()> {
        if *owner == self.built.device { Ok(()) } else { Err(self.wrong_device(slot, owner)) }
    }

    #[cold]
    fn wrong_device(&self, slot: usize, owner: &Device) -> Error {
        let device = &self.built.device;
        let (name, other) = (self.name(slot), device.contrast(owner));
        error!(
            Argument,
            "`{name}` is on {other}, but the kernel was built for {device}; make it there, or bring the data over with `copy_from`"
        )
    }

    #[cold]
    fn not_mutable(&self, slot: usize) -> Error {
        let mend =
            if self.rules.slots[slot].takes == Takes::Image { "`read_only`" } else { "`const`" };
        let (name, declared) = (self.name(slot), self.declared(slot));
        error!(
            Argument,
            "`{name}` is `{declared}`, which the kernel may write, but was given by `&`; pass it by `&mut`, or declare it {mend}"
        )
    }

    #[inline]
    fn check_buffer(
        &self,
        slot: usize,
        rule: &SlotRule,
        region: Region<'_>,
        mutable: bool,
        summary: &mut Summary,
    ) -> Result<()> {
        let Some(allocation) = region.allocation else {
            return Ok(());
        };
        if rule.writes && !mutable {
            return Err(self.not_mutable(slot));
        }
        self.check_device(slot, &allocation.device)?;
        if allocation.access
            == if rule.writes { KernelAccess::ReadOnly } else { KernelAccess::WriteOnly }
        {
            return Err(self.wrong_access(slot));
        }
        // Alignments are powers of two.
        if region.offset & (rule.align - 1) != 0 && region.bytes > 0 {
            return Err(self.misaligned(slot, region));
        }
        if rule.takes == Takes::Constant && !self.built.allow_large_constants {
            self.check_constant(slot, region)?;
        }
        summary.has_host_sides |= allocation.has_host_side();
        summary.has_aliases |= region.aliased;
        Ok(())
    }

    #[cold]
    fn wrong_access(&self, slot: usize) -> Error {
        let (name, declared) = (self.name(slot), self.declared(slot));
        if self.rules.slots[slot].writes {
            error!(
                Argument,
                "`{name}` is `{declared}`, which the kernel may write, but the buffer was created read-only; create it without `read_only`, or declare the parameter `const`"
            )
        } else {
            error!(
                Argument,
                "`{name}` is `{declared}`, which the kernel reads, but the buffer was created write-only; create it without `write_only`"
            )
        }
    }

    #[cold]
    fn misaligned(&self, slot: usize, region: Region<'_>) -> Error {
        let (name, rule) = (self.name(slot), &self.rules.slots[slot]);
        let cast = self
            .kernel
            .facts
            .wide_casts
            .iter()
            .find(|cast| cast.slot == slot && cast.align as usize == rule.align);
        let Some(cast) = cast else {
            return error!(
                Range,
                "`{name}` is `{}`, which must start at a multiple of {} bytes, but the view starts at byte {}",
                self.declared(slot),
                rule.align,
                region.offset
            );
        };
        error!(
            Range,
            "the kernel casts `{name}` to `{}`, which must start at a multiple of {} bytes, but the view starts at byte {}; \
             start it at a multiple of {}, or use `vload` and `vstore` in the kernel{}",
            cast.target,
            rule.align,
            region.offset,
            counted(
                rule.align >> rule.size.trailing_zeros().min(rule.align.trailing_zeros()),
                "element"
            ),
            self.built.excerpt(Some(cast.location))
        )
    }

    fn check_constant(&self, slot: usize, region: Region<'_>) -> Result<()> {
        const OPT_OUT: &str = "`global const`, or load with `BuildOptions::allow_large_constants()` if this driver copes";
        let info = self.built.device.info();
        if region.bytes as u64 > info.max_constant_size() {
            let (given, limit) =
                (Bytes(region.bytes as u128), Bytes(info.max_constant_size().into()));
            return Err(error!(
                Launch,
                "`{}` is a `constant` buffer of {given}, but {} allows {limit}; declare it {OPT_OUT}",
                self.name(slot),
                info.name()
            ));
        }
        let (count, limit) = (self.rules.constant_count, info.max_constant_args());
        if count > limit as usize {
            return Err(error!(
                Launch,
                "it has {count} `constant` parameters, but {} allows {limit}; declare some {OPT_OUT}",
                info.name()
            ));
        }
        Ok(())
    }

    /// A driver sees all of a view's buffer. Most take a large one, so it is blamed only after a failure.
    #[cold]
    pub(super) fn suspect_large_constant(&self, error: Error) -> Error {
        let limit = self.built.device.info().max_constant_size();
        let suspect = self.each_arg().enumerate().find_map(|(slot, (arg, rule))| {
            let bytes = arg.region()?.block()?.bytes;
            (rule.takes == Takes::Constant && bytes as u64 > limit).then_some((slot, bytes))
        });
        let Some((slot, bytes)) = suspect else {
            return error;
        };
        let message = format!(
            "{error}. Or this driver holds to its limit of {} for a `constant` parameter, and `{}` lies in an allocation of {}; \
             give it a smaller buffer of its own, or declare it `global const`",
            Bytes(limit.into()),
            self.name(slot),
            Bytes(bytes as u128)
        );
        error.retold(ErrorKind::Driver, message)
    }

    /// Two arguments can overlap with one of them written only after `aliased`.
    #[inline(never)]
    fn check_restrict(&self) -> Result<()> {
        let is_restrict = |slot: usize| matches!(&self.kernel.slots[slot].kind, SlotKind::Buffer(pointer) if pointer.is_restrict);
        let buffers = || {
            self.each_arg()
                .enumerate()
                .filter_map(|(slot, (arg, rule))| Some((slot, arg.region()?, rule.writes)))
        };
        for (slot, region, writes) in buffers().filter(|&(slot, ..)| is_restrict(slot)) {
            let clash = buffers().find(|&(other, theirs, they_write)| {
                other != slot && (writes || they_write) && region.overlaps(theirs)
            });
            if let Some((other, ..)) = clash {
                let (name, other) = (self.name(slot), self.name(other));
                return Err(error!(
                    Argument,
                    "`{name}` is `restrict`, but overlaps `{other}`; give each its own memory, or remove `restrict` from the kernel"
                ));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn check_image(&self, slot: usize, storage: &Storage, mutable: bool) -> Result<()> {
        let name = self.name(slot);
        if let SlotKind::Image(kind, _) = self.kernel.slots[slot].kind
            && kind != storage.kind
        {
            let (given, needed) = (image::rust_name(storage.kind), image::rust_name(kind));
            return Err(error!(
                Argument,
                "`{name}` is `{}`, but was given an `{given}`; pass an `{needed}`",
                self.declared(slot)
            ));
        }
        if self.rules.slots[slot].writes && !mutable {
            return Err(self.not_mutable(slot));
        }
        self.check_device(slot, &storage.device)?;
        let Some(misuse) = self
            .kernel
            .facts
            .image_uses
            .iter()
            .find(|used| used.slot == slot && used.class != storage.class)
        else {
            return Ok(());
        };
        let verb = if misuse.accessor.starts_with("write") { "write" } else { "read" };
        let suffix = match storage.class {
            PixelClass::Float => "f",
            PixelClass::Signed => "i",
            PixelClass::Unsigned => "ui",
        };
        let channels = match misuse.class {
            PixelClass::Float => "`f32`, `f16` or `Unorm8`",
            PixelClass::Signed => "`i8`, `i16` or `i32`",
            PixelClass::Unsigned => "`u8`, `u16` or `u32`",
        };
        Err(error!(
            Argument,
            "`{name}` has `{}` pixels, for which `{}` is undefined; call `{verb}_image{suffix}`, or use an image with {channels} channels{}",
            image::format_name(storage.format),
            misuse.accessor,
            self.built.excerpt(Some(misuse.location))
        ))
    }
}
