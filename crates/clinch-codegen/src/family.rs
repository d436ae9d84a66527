//! Which types of a generic module's instances are one Rust type.
//!
//! A *family* is one type of the source as each instance has it, in the instances' order. A plain
//! module has one instance, so its families have one type.

use std::collections::HashMap;

use clinch_syntax::{EnumId, Record, RecordId, Type};

use crate::instance::Instance;
use crate::members::{Member, flatten};
use crate::numeric::Numeric;

/// The instances, and the families of the first one's records and enums.
pub struct Families<'a> {
    pub instances: Vec<Instance<'a>>,
    /// `None` where an instance lacks it, or gives it other members.
    records: Vec<Option<Vec<Type>>>,
    enums: Vec<Option<Vec<Type>>>,
    /// By record, whether its members' types or its layout differ between instances.
    generic: Vec<bool>,
}

/// A member of a family of records.
pub struct Members<'a> {
    /// As the first instance has it.
    pub first: Member<'a>,
    pub types: Vec<Type>,
    pub offsets: Vec<u64>,
}

/// Whether no item differs from the first.
pub fn all_equal<T: PartialEq>(items: &[T]) -> bool {
    items.iter().all(|item| *item == items[0])
}

/// What a family of pointers points to, or the elements of a family of arrays.
pub fn inner(types: &[Type]) -> Vec<Type> {
    let inner = |ty: &Type| match ty {
        Type::Pointer(pointer) => pointer.pointee.clone(),
        Type::Array(element, _) => (**element).clone(),
        other => other.clone(),
    };
    types.iter().map(inner).collect()
}

/// The lengths of a family of arrays.
pub fn lengths(types: &[Type]) -> Vec<u64> {
    types.iter().map(|ty| if let Type::Array(_, len) = ty { *len } else { 0 }).collect()
}

impl<'a> Families<'a> {
    pub fn new(instances: Vec<Instance<'a>>) -> Self {
        let records = counterparts(&instances, |instance| {
            let records = instance.interface.records.iter().enumerate();
            let key = |it: &'a Record| (&it.name, &it.spelling, it.is_union, it.is_bundle);
            let keyed = records.map(|(at, it)| ((key(it), it.layout.is_ok()), RecordId(at)));
            keyed.map(|(key, id)| (key, Type::Record(id))).collect()
        });
        let enums = counterparts(&instances, |instance| {
            let enums = instance.interface.enums.iter().enumerate();
            enums
                .map(|(at, it)| ((&it.name, it.repr, &it.variants), Type::Enum(EnumId(at))))
                .collect()
        });
        let mut families = Self { generic: vec![false; records.len()], instances, records, enums };
        // A bundle may point to itself, so neither answer is found by recursion.
        while families.instances.len() > 1 && families.refine_records() {}
        families
    }

    /// Looks at each record's members once more, and says whether that changed an answer.
    fn refine_records(&mut self) -> bool {
        let mut has_changed = false;
        for index in 0..self.records.len() {
            let Some(types) = &self.records[index] else { continue };
            let names = self.each(types, |instance, ty| {
                let members = instance.record(ty).map(|it| flatten(it, instance.interface));
                Vec::from_iter(members.iter().flatten().map(|it| (it.name, it.overlaps)))
            });
            let members = all_equal(&names).then(|| self.members(types));
            let Some(members) = members.filter(|all| all.iter().all(|it| self.agree(&it.types)))
            else {
                (self.records[index], has_changed) = (None, true);
                continue;
            };
            let is_generic = !all_equal(&self.each(types, Instance::size))
                || !all_equal(&self.each(types, Instance::rust_align))
                || members.iter().any(|it| self.vary(&it.types) || !all_equal(&it.offsets));
            has_changed |= is_generic != self.generic[index];
            self.generic[index] = is_generic;
        }
        has_changed
    }

    /// The family of one of the first instance's records or enums, if it has one.
    pub fn of(&self, ty: &Type) -> Option<&[Type]> {
        match ty {
            Type::Record(id) => self.records[id.0].as_deref(),
            Type::Enum(id) => self.enums[id.0].as_deref(),
            _ => None,
        }
    }

    /// Asks each instance about its own type of the family.
    pub fn each<R>(&self, types: &[Type], ask: impl Fn(&Instance<'a>, &Type) -> R) -> Vec<R> {
        self.instances.iter().zip(types).map(|(instance, ty)| ask(instance, ty)).collect()
    }

    /// `None` unless all are scalars, vectors or enums.
    pub fn numerics(&self, types: &[Type]) -> Option<Vec<Numeric>> {
        self.each(types, |instance, ty| Numeric::of(instance.interface, ty)).into_iter().collect()
    }

    /// The members of a family of records.
    pub fn members(&self, types: &[Type]) -> Vec<Members<'a>> {
        let mut lists = self.instances.iter().zip(types).map(|(instance, ty)| {
            instance.record(ty).into_iter().flat_map(|it| flatten(it, instance.interface))
        });
        let start = |first: Member<'a>| Members {
            types: vec![first.ty.clone()],
            offsets: vec![first.offset],
            first,
        };
        let mut all: Vec<Members> = lists.next().into_iter().flatten().map(start).collect();
        for list in lists {
            for (members, member) in all.iter_mut().zip(list) {
                members.types.push(member.ty.clone());
                members.offsets.push(member.offset);
            }
        }
        all
    }

    /// Whether these differ only in what a type parameter can change: numbers' types, arrays' lengths and layouts.
    pub fn agree(&self, types: &[Type]) -> bool {
        match types {
            [] | [_] => true,
            [first @ Type::Record(_), ..] => self.of(first) == Some(types),
            [Type::Pointer(first), ..] => {
                let is_alike = |ty: &Type| match ty {
                    Type::Pointer(it) => it.space == first.space && it.is_const == first.is_const,
                    _ => false,
                };
                types.iter().all(is_alike) && self.agree(&inner(types))
            }
            [first @ Type::Array(..), ..] => {
                let is_data = self.instances[0].interface.size_of(first).is_some();
                types.iter().all(|ty| matches!(ty, Type::Array(..)))
                    && (is_data || all_equal(&lengths(types)))
                    && self.agree(&inner(types))
            }
            _ => self.numerics(types).is_some() || all_equal(types),
        }
    }

    /// Whether the Rust type of a family that [agrees](Self::agree) has the type parameter in it.
    pub fn vary(&self, types: &[Type]) -> bool {
        match &types[0] {
            Type::Record(id) => self.generic[id.0],
            Type::Pointer(_) | Type::Array(..) => {
                !all_equal(&lengths(types)) || self.vary(&inner(types))
            }
            _ => self.numerics(types).is_some_and(|numerics| !all_equal(&numerics)),
        }
    }
}

/// For each item of the first instance, the item with its key in every instance. Several with one
/// key are paired in their order.
pub fn counterparts<'a, K: Eq + std::hash::Hash, V>(
    instances: &[Instance<'a>],
    list: impl Fn(&Instance<'a>) -> Vec<(K, V)>,
) -> Vec<Option<Vec<V>>> {
    let index = |instance| {
        let mut by_key = HashMap::<K, Vec<V>>::new();
        for (key, item) in list(instance).into_iter().rev() {
            by_key.entry(key).or_default().push(item);
        }
        by_key
    };
    let mut others: Vec<_> = instances[1..].iter().map(index).collect();
    let family = |(key, first)| {
        let rest = others.iter_mut().map(|by_key| by_key.get_mut(&key)?.pop());
        std::iter::once(Some(first)).chain(rest).collect()
    };
    list(&instances[0]).into_iter().map(family).collect()
}
