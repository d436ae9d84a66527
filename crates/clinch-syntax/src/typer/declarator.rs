//! The types that specifiers and declarators give.

use std::ops::Range;

use super::Typer;
use super::attributes::Effects;
use super::scope::Entity;
use super::types::{VOID, scalar};
use crate::diagnostic::excerpt;
use crate::limits;
use crate::syntax::{
    Access, Base, Declarator, Expr, Operand, Qualifiers, Specifiers, Step, TypeName,
};
use crate::tree::{AddressSpace, Alias, Attribute, Ty, TyId, TyKind};

/// One declaration's attributes are copied for each of its declarators, up to this many.
const SHARED_ATTRIBUTES: usize = 64;

/// What specifiers say, or specifiers and a declarator.
pub(super) struct Declared {
    /// For a function, what it returns.
    pub ty: TyId,
    pub effects: Effects,
    pub attributes: Vec<Attribute>,
    pub is_dependent: bool,
    /// Whether it is a parameter that is written as an array.
    pub is_array: bool,
}

/// What is being declared, which decides what its outermost array or function becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Parameter,
    /// A function, whose parameters are left to the caller.
    Function,
    Other,
}

impl Typer<'_> {
    pub(super) fn type_name(&mut self, name: &TypeName) -> TyId {
        let specified = self.specifiers(&name.specifiers);
        self.declarator(&specified, &name.declarator, Role::Other).ty
    }

    pub(super) fn specifiers(&mut self, specifiers: &Specifiers) -> Declared {
        let uses = self.dependent_uses;
        for &name in &specifiers.unknown_names {
            self.unknown_type(name);
        }
        let mut attributes = Vec::new();
        let effects = self.attributes(&specifiers.attributes, &mut attributes);
        attributes.truncate(SHARED_ATTRIBUTES);
        let mut ty = self.base_type(specifiers);
        self.depend(self.tree.is_dependent(ty));
        if specifiers.is_pipe || specifiers.access.is_some() {
            ty = self.with_access(ty, specifiers);
        }
        let ty = self.with_qualifiers(ty, specifiers.qualifiers);
        let is_dependent = self.is_dependent_since(uses, &specifiers.tokens);
        Declared { ty, effects, attributes, is_dependent, is_array: false }
    }

    pub(super) fn is_dependent_since(&self, uses: usize, tokens: &Range<usize>) -> bool {
        self.dependent_uses > uses || self.is_dependent_text(tokens)
    }

    fn base_type(&mut self, specifiers: &Specifiers) -> TyId {
        match &specifiers.base {
            Base::Void => VOID,
            &Base::Scalar(element) => scalar(element),
            Base::Exotic(name) => self.opaque(name),
            Base::Named(name) | Base::Unknown(name) => match self.entity(name.symbol) {
                Some(Entity::Type { ty, is_dependent }) => {
                    self.depend(is_dependent);
                    self.completed_enum(ty).unwrap_or(ty)
                }
                _ => self.opaque(&excerpt(self.text(name.symbol))),
            },
            Base::Record(record) => self.record(record, specifiers),
            Base::Enum(item) => self.enumeration(item, specifiers),
            Base::TypeOf(Operand::Type(name)) => self.type_name(name),
            Base::TypeOf(Operand::Expr(expr)) => self.type_of_expression(expr),
            Base::Invalid => {
                self.report_at(
                    specifiers.tokens.start,
                    "these words do not make a type".to_owned(),
                    "",
                );
                self.opaque("an invalid type")
            }
        }
    }

    fn type_of_expression(&mut self, expr: &Expr) -> TyId {
        match self.expression(expr).map(|typed| self.type_of(typed)) {
            Ok(ty) if self.tree[ty].kind != TyKind::Unknown => ty,
            _ => self.opaque("an expression's unknown type"),
        }
    }

    fn with_access(&mut self, ty: TyId, specifiers: &Specifiers) -> TyId {
        let access = match specifiers.access {
            None | Some(Access::ReadOnly) => "read_only",
            Some(Access::WriteOnly) => "write_only",
            Some(Access::ReadWrite) => "read_write",
        };
        let name = match &self.tree[ty].kind {
            _ if specifiers.is_pipe => format!("{access} pipe {}", self.describe(ty)),
            TyKind::Opaque(name) => match name.split_once(" image") {
                Some((_, kind)) => format!("{access} image{kind}"),
                None => return ty,
            },
            _ => return ty,
        };
        self.opaque(&name)
    }

    fn with_qualifiers(&mut self, ty: TyId, qualifiers: Qualifiers) -> TyId {
        let ty = self.qualified(ty, qualifiers.space, qualifiers.is_const, qualifiers.is_volatile);
        match qualifiers.is_restrict && matches!(self.tree[ty].kind, TyKind::Pointer(_)) {
            true => self.intern(Ty { is_restrict: true, ..self.tree[ty].clone() }),
            false => ty,
        }
    }

    pub(super) fn declarator(
        &mut self,
        specified: &Declared,
        declarator: &Declarator,
        role: Role,
    ) -> Declared {
        let uses = self.dependent_uses;
        let mut attributes = specified.attributes.clone();
        let mut effects = self.attributes(&declarator.attributes, &mut attributes);
        effects.absorb(specified.effects);
        let mut ty = self.under_attributes(specified.ty, &effects);
        let mut steps = &declarator.steps[usize::from(role == Role::Function)..];
        if self.tree.innermost(ty).0 + steps.len() > limits::TYPE_DEPTH {
            let most = limits::TYPE_DEPTH;
            let message = format!("this type has more than {most} levels of pointers and arrays");
            self.report_at(declarator.tokens.start, message, "");
            (ty, steps) = (self.opaque("an invalid type"), &[]);
        }
        let mut decayed = Qualifiers::default();
        while let [rest @ .., step] = steps {
            ty = match step {
                &Step::Pointer(qualifiers) => {
                    let pointer = self.pointer_to(ty);
                    self.note_pointer(ty, pointer);
                    self.with_qualifiers(pointer, qualifiers)
                }
                Step::Array(length, qualifiers) if rest.is_empty() && role == Role::Parameter => {
                    if let Some(length) = length {
                        self.array_length(length);
                    }
                    decayed = *qualifiers;
                    self.array_of(ty, None)
                }
                Step::Array(length, _) => self.array(ty, length.as_deref()),
                Step::Function(params) => {
                    self.parameters(params);
                    self.opaque("a function")
                }
                Step::Block => self.opaque("a block"),
            };
            steps = rest;
        }
        let mut is_array = false;
        if let (Role::Parameter, &TyKind::Array(element, _)) = (role, &self.ty(ty).kind) {
            let target = self.placed(element, AddressSpace::Private);
            let pointer = self.pointer_to(target);
            (ty, is_array) = (self.with_qualifiers(pointer, decayed), true);
        }
        // A function's parameters are judged on their own.
        let is_dependent =
            specified.is_dependent || self.is_dependent_since(uses, &declarator.tokens);
        Declared { ty, effects, attributes, is_dependent, is_array }
    }

    /// Notes a pointer whose meaning depends on whether the device has a generic address space.
    fn note_pointer(&mut self, written_target: TyId, pointer: TyId) {
        match (self.ty(written_target).space, &self.ty(pointer).kind) {
            (None, &TyKind::Pointer(target)) => drop(self.scope.unplaced_targets.insert(target)),
            (space, _) => self.tree.needs_generic |= space == Some(AddressSpace::Generic),
        }
    }

    fn array_length(&mut self, length: &Expr) -> Option<u64> {
        let count = self.integer(length)?;
        if count < 0 {
            self.report_at(
                length.tokens.start,
                format!("an array cannot have {count} elements"),
                "",
            );
        }
        count.try_into().ok()
    }

    fn array(&mut self, element: TyId, length: Option<&Expr>) -> TyId {
        let made = match length.map(|length| self.array_length(length)) {
            Some(None) => self.opaque("an array of unknown length"),
            length => self.array_of(element, length.flatten()),
        };
        // Some compilers pad such an array, and others refuse it.
        if self.tree.layout(made).is_some_and(|layout| layout.size % layout.align != 0) {
            let ragged = self.opaque("an array of elements that are aligned beyond their size");
            return self.part_of(element, ragged);
        }
        self.part_of(element, made)
    }

    /// Whether a type's layout depends on the width of addresses.
    pub(super) fn holds_address(&self, ty: TyId) -> bool {
        let element = &self.tree[self.tree.without_arrays(ty)];
        match element.kind {
            TyKind::Pointer(_) => true,
            TyKind::Record(id) => self.scope.records[id.0 as usize].holds_address,
            _ => matches!(element.alias, Some(Alias::AddressSized(_))),
        }
    }
}
