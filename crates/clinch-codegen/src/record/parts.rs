//! Which of a record's members are fields, and the hidden fields that put them in their places.

use std::ops::Range;

use clinch_syntax::{Scalar, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::family::Members;
use crate::instance::Instance;
use crate::members::Member;
use crate::names::Namespace;
use crate::numeric::Numeric;
use crate::scope::Scope;

/// No generated function passes a larger value, which could overflow a thread's stack.
pub const STACK_LIMIT: u64 = 256 * 1024;

/// A member and the way to it.
pub struct Part<'a> {
    pub member: Member<'a>,
    pub rust_type: TokenStream,
    /// Where it lies in each instance.
    pub bytes: Vec<Range<u64>>,
    /// Whether its bits tell its value, in every instance.
    pub is_dense: bool,
    pub access: Access,
}

pub enum Access {
    Field(Ident),
    Methods {
        get: Ident,
        set: Ident,
    },
    /// Not a field, and too large to copy.
    Bytes,
}

/// A hidden field.
pub struct Filler {
    /// How many parts come before it.
    pub after: usize,
    pub name: Ident,
    pub ty: TokenStream,
}

pub struct Parts<'a> {
    pub parts: Vec<Part<'a>>,
    pub fillers: Vec<Filler>,
}

impl<'a> Parts<'a> {
    /// Those of a family of records. `None` if a member has no Rust form.
    pub fn of(scope: &Scope<'a>, types: &[Type], methods: &mut Namespace) -> Option<Self> {
        let families = &scope.families;
        let (members, aligns) =
            (families.members(types), families.each(types, Instance::rust_align));
        let is_packed = members.iter().filter(|member| !member.first.overlaps).any(|member| {
            let needs = families.each(&member.types, Instance::rust_align);
            (0..needs.len()).any(|at| needs[at] > aligns[at] || member.offsets[at] % needs[at] != 0)
        });
        let is_field = |member: &Members| !is_packed && !member.first.overlaps;
        let chosen = |of_fields| members.iter().filter(move |member| is_field(member) == of_fields);
        let mut fields = Namespace::default();
        let mut field_names = fields.claim_all(chosen(true).map(|it| it.first.name)).into_iter();
        let mut getters = methods.claim_all(chosen(false).map(|it| it.first.name)).into_iter();
        let aligner = aligner(scope, types, &aligns, &Vec::from_iter(chosen(true)));

        let mut parts = Vec::new();
        for member in members {
            let sizes = families.each(&member.types, Instance::size);
            let access = if is_field(&member) {
                Access::Field(field_names.next()?)
            } else {
                let (get, set) =
                    (getters.next()?, methods.claim(&format!("set_{}", member.first.name)));
                let is_small = sizes.iter().all(|&size| size <= STACK_LIMIT);
                if is_small { Access::Methods { get, set } } else { Access::Bytes }
            };
            parts.push(Part {
                rust_type: scope.data_type(&member.types)?,
                bytes: member.offsets.iter().zip(sizes).map(|(&at, size)| at..at + size).collect(),
                is_dense: !families.each(&member.types, Instance::is_dense).contains(&false),
                member: member.first,
                access,
            });
        }
        let mut fillers =
            padding(scope, &parts, &families.each(types, Instance::size), &mut fields);
        fillers.extend(aligner.map(|ty| Filler { after: 0, name: fields.claim("_align"), ty }));
        Some(Self { parts, fillers })
    }
}

/// The bytes around the fields. Where one instance has some, all have the filler.
fn padding(scope: &Scope, parts: &[Part], sizes: &[u64], names: &mut Namespace) -> Vec<Filler> {
    let fields = parts.iter().enumerate().filter(|(_, it)| matches!(it.access, Access::Field(_)));
    let last = Vec::from_iter(sizes.iter().map(|&size| size..size));
    let (mut fillers, mut ends) = (Vec::new(), vec![0; sizes.len()]);
    for (after, next) in fields.map(|(at, it)| (at, &it.bytes)).chain([(parts.len(), &last)]) {
        let gaps =
            Vec::from_iter(next.iter().zip(ends).map(|(next, end)| next.start.saturating_sub(end)));
        if gaps.iter().any(|&gap| gap > 0) {
            let name = names.claim(&format!("_pad{}", fillers.len()));
            fillers.push(Filler { after, name, ty: scope.array(&quote!(u8), &gaps) });
        }
        ends = next.iter().map(|next| next.end).collect();
    }
    fillers
}

/// A type of no bytes with each instance's alignment, for a generic record whose `fields` do not
/// give it that, or do not use the type parameter. `repr(align)` cannot differ between instances.
fn aligner(
    scope: &Scope,
    types: &[Type],
    aligns: &[u64],
    fields: &[&Members],
) -> Option<TokenStream> {
    let families = &scope.families;
    let generic = scope.generic.as_ref().filter(|_| families.vary(types))?;
    let is_given = |at: usize| {
        let gives = |it: &&Members| families.instances[at].rust_align(&it.types[at]) == aligns[at];
        aligns.iter().min() == Some(&aligns[at]) || fields.iter().any(gives)
    };
    if (0..aligns.len()).all(is_given) && fields.iter().any(|it| families.vary(&it.types)) {
        return None;
    }
    let empty = |&align: &u64| {
        let scalar = if align <= 16 { Scalar::Uchar } else { Scalar::Ulong };
        let aligned = Numeric { scalar, lanes: (align / scalar.size()).min(16) as u8 };
        quote!([#aligned; 0])
    };
    let types = Vec::from_iter(aligns.iter().map(empty));
    Some(generic.hidden_type(&quote!(::clinch::__private::Data), &types))
}

impl Part<'_> {
    /// An expression for its first byte.
    pub fn offset(&self, scope: &Scope) -> TokenStream {
        scope.number(self.bytes.iter().map(|bytes| bytes.start))
    }

    /// Whether all the bytes of `other` are among its own.
    pub fn covers(&self, other: &Self) -> bool {
        self.bytes.iter().zip(&other.bytes).all(|(a, b)| a.start <= b.start && b.end <= a.end)
    }

    /// What follows `self.` to read it.
    pub fn read(&self) -> Option<TokenStream> {
        match &self.access {
            Access::Field(field) => Some(quote!(#field)),
            Access::Methods { get, .. } => Some(quote!(#get())),
            Access::Bytes => None,
        }
    }
}
