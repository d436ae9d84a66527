//! Choosing among overloads, by clang's rules for `overloadable` functions.

use std::rc::Rc;

use super::Typer;
use super::types::{Class, INT, UNKNOWN, VOID, scalar};
use crate::builtins::{self, Builtin};
use crate::number::Scalar;
use crate::number::arithmetic::promoted;
use crate::symbol::{Symbol, SymbolMap};
use crate::tree::{AddressSpace, TyId, TyKind};

/// How many lists of argument types are remembered for one built-in.
const REMEMBERED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Param {
    Type(TyId),
    /// To this type, in any address space and with any qualifiers.
    Pointer(TyId),
    Any,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Signature {
    pub result: TyId,
    pub params: Vec<Param>,
    pub is_variadic: bool,
}

impl Signature {
    pub fn takes(&self, count: usize) -> bool {
        count == self.params.len() || self.is_variadic && count > self.params.len()
    }
}

pub(super) struct Resolution {
    pub signature: Signature,
    /// Whether no argument needs a conversion.
    pub is_exact: bool,
}

/// How well an argument fits a parameter, from the best on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Qualified,
    Promoted,
    Converted,
    Widened,
    /// C allows it with a warning, if no other overload will do.
    Incompatible,
}

/// The built-ins that were called so far.
#[derive(Default)]
pub(super) struct Cache {
    /// For a name that was looked up, its index in `entries`, if it is a built-in.
    indices: SymbolMap<Option<Option<u32>>>,
    entries: Vec<Entry>,
}

struct Entry {
    built_in: Builtin,
    resolved: Vec<(Vec<TyId>, Option<Rc<Resolution>>)>,
}

impl Typer<'_> {
    pub(super) fn built_in(&mut self, name: Symbol) -> Option<Builtin> {
        let (text, Cache { indices, entries }) = (self.text(name), &mut self.built_ins);
        let index = *indices.entry(name).get_or_insert_with(|| {
            entries.push(Entry { built_in: builtins::lookup(text)?, resolved: Vec::new() });
            Some(entries.len() as u32 - 1)
        });
        Some(entries[index? as usize].built_in)
    }

    pub(super) fn resolve_built_in(
        &mut self,
        name: Symbol,
        built_in: &Builtin,
        arguments: &[TyId],
    ) -> Option<Rc<Resolution>> {
        let index = self.built_ins.indices.get(name)?? as usize;
        let mut resolved = self.built_ins.entries[index].resolved.iter();
        if let Some((_, known)) = resolved.find(|known| known.0 == arguments) {
            return known.clone();
        }
        let mut signatures = self.instances(built_in, arguments);
        let best = self.best(&signatures, arguments);
        let found = best.map(|(index, is_exact)| {
            Rc::new(Resolution { signature: signatures.swap_remove(index), is_exact })
        });
        let resolved = &mut self.built_ins.entries[index].resolved;
        if resolved.len() < REMEMBERED {
            resolved.push((arguments.to_vec(), found.clone()));
        }
        found
    }

    /// The overloads of a built-in that have as many lanes as the arguments.
    fn instances(&mut self, built_in: &Builtin, arguments: &[TyId]) -> Vec<Signature> {
        let lanes_of = |&ty: &TyId| match self
            .class(if let Class::Pointer(target) = self.class(ty) { target } else { ty })
        {
            Class::Vector(_, lanes) => Some(lanes),
            _ => None,
        };
        let lanes = built_in.lanes.or_else(|| arguments.iter().find_map(lanes_of)).unwrap_or(1);
        let has_double = self.input.options.device.as_ref().is_none_or(|device| device.has_double);
        let mut signatures: Vec<Signature> = Vec::new();
        for (result, mut letters) in built_in.overloads() {
            let is_variadic = letters.pop_if(|last| *last == "...").is_some();
            for &element in
                built_in.elements.iter().filter(|&&element| has_double || element != Scalar::Double)
            {
                let mut ty = |letter| self.lettered_type(letter, element, lanes, arguments);
                let result = ty(result);
                let params = letters.iter().map(|&letter| match letter.strip_suffix('*') {
                    _ if letter == "_" => Param::Any,
                    Some(target) => Param::Pointer(ty(target)),
                    None => Param::Type(ty(letter)),
                });
                let signature = Signature { result, params: params.collect(), is_variadic };
                if !signatures.contains(&signature) {
                    signatures.push(signature);
                }
            }
        }
        signatures
    }

    fn lettered_type(
        &mut self,
        letter: &str,
        element: Scalar,
        lanes: u8,
        arguments: &[TyId],
    ) -> TyId {
        let integer = |is_signed| Scalar::integer(element.size(), is_signed);
        let image = match arguments.first().map(|&first| &self.tree[first].kind) {
            Some(TyKind::Opaque(name)) => name.as_str(),
            _ => "",
        };
        let (element, lanes) = match letter {
            "T" => (element, lanes),
            "S" => (element, 1),
            "R" if lanes == 1 => return INT,
            "I" | "R" => (integer(true), lanes),
            "U" => (integer(false), lanes),
            "N" => (Scalar::Int, lanes),
            "W" => (Scalar::integer(2 * element.size(), element.is_signed()), lanes),
            "F" => {
                ([Scalar::Half, Scalar::Float, Scalar::Double][element.size() as usize / 4], lanes)
            }
            "X" => match arguments.last().map(|&mask| self.class(mask)) {
                Some(Class::Vector(_, lanes)) => (element, lanes),
                _ => return UNKNOWN,
            },
            "P" => (element, if image.contains("depth") { 1 } else { 4 }),
            "D" => (Scalar::Int, if image.contains("3d") { 4 } else { 2 }),
            "B" => (Scalar::Uint, 4),
            "A" => {
                return self
                    .built_in_type(&format!("atomic_{}", element.name()))
                    .unwrap_or(UNKNOWN);
            }
            "e" => return self.opaque("event_t"),
            "z" | "t" => return self.address_sized(letter == "t"),
            "v" => return VOID,
            "i" => return INT,
            "b" => return scalar(Scalar::Bool),
            "u" => return scalar(Scalar::Uint),
            "l" => return scalar(Scalar::Long),
            "L" => return scalar(Scalar::Ulong),
            "h" => return scalar(Scalar::Half),
            _ => return UNKNOWN,
        };
        self.vector(element, lanes)
    }

    /// The signature that fits each argument at least as well as any other does, and whether it fits
    /// them exactly.
    pub(super) fn best(
        &mut self,
        signatures: &[Signature],
        arguments: &[TyId],
    ) -> Option<(usize, bool)> {
        let mut viable: Vec<(usize, Vec<Fit>)> = Vec::new();
        for (index, signature) in
            signatures.iter().enumerate().filter(|(_, signature)| signature.takes(arguments.len()))
        {
            let fits = arguments
                .iter()
                .zip(&signature.params)
                .map(|(&argument, &param)| self.fit(argument, param));
            viable.extend(fits.collect::<Option<_>>().map(|fits| (index, fits)));
        }
        if viable.iter().any(|(_, fits)| !fits.contains(&Fit::Incompatible)) {
            viable.retain(|(_, fits)| !fits.contains(&Fit::Incompatible));
        }
        let beats = |a: &[Fit], b: &[Fit]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let leader = viable
            .iter()
            .reduce(|leader, other| if beats(&other.1, &leader.1) { other } else { leader })?;
        let is_best = viable.iter().all(|other| other.0 == leader.0 || beats(&leader.1, &other.1));
        is_best.then(|| (leader.0, leader.1.iter().all(|&fit| fit <= Fit::Qualified)))
    }

    fn fit(&mut self, argument: TyId, param: Param) -> Option<Fit> {
        let wanted = match (param, self.class(argument)) {
            (Param::Any, _) => return Some(Fit::Exact),
            (Param::Pointer(accessed), Class::Pointer(target)) => {
                return Some(if self.is_same_target(target, accessed) {
                    Fit::Exact
                } else {
                    Fit::Incompatible
                });
            }
            (Param::Pointer(_), _) => return None,
            (Param::Type(wanted), _) => wanted,
        };
        Some(match (self.class(argument), self.class(wanted)) {
            _ if argument == wanted => Fit::Exact,
            (Class::Scalar(from), Class::Scalar(to))
                if promoted(from) == to || (from, to) == (Scalar::Float, Scalar::Double) =>
            {
                Fit::Promoted
            }
            (Class::Scalar(_), Class::Scalar(_) | Class::Foreign) => Fit::Converted,
            (Class::Scalar(_), Class::Vector(..)) => Fit::Widened,
            (Class::Scalar(_), Class::Pointer(_)) => Fit::Incompatible,
            (Class::Pointer(source), Class::Pointer(target)) => self.pointer_fit(source, target)?,
            // Only the other arguments can tell.
            (Class::Foreign, class) if argument == UNKNOWN || class != Class::Foreign => {
                Fit::Converted
            }
            _ => return None,
        })
    }

    fn pointer_fit(&mut self, source: TyId, target: TyId) -> Option<Fit> {
        let is_same = self.is_same_target(source, target);
        let (from, to) = (&self.tree[source], &self.tree[target]);
        let is_widened =
            to.space == Some(AddressSpace::Generic) && from.space != Some(AddressSpace::Constant);
        let keeps_qualifiers = to.is_const >= from.is_const && to.is_volatile >= from.is_volatile;
        Some(match () {
            _ if from.space != to.space && !is_widened => return None,
            _ if !keeps_qualifiers => Fit::Incompatible,
            _ if is_same && from.space == to.space => Fit::Qualified,
            _ if is_same => Fit::Promoted,
            _ if from.kind == TyKind::Void || to.kind == TyKind::Void => Fit::Converted,
            _ => Fit::Incompatible,
        })
    }

    pub(super) fn is_same_target(&mut self, first: TyId, second: TyId) -> bool {
        match (&self.tree[first].kind, &self.tree[second].kind) {
            (TyKind::Atomic(_, first), TyKind::Atomic(_, second)) => first == second,
            _ => self.value_type(first) == self.value_type(second),
        }
    }
}
