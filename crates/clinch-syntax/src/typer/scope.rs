//! What each name stands for.

use std::collections::{HashMap, HashSet};

use super::Typer;
use super::attributes::Effects;
use super::types::Types;
use crate::number::Scalar;
use crate::options::Options;
use crate::symbol::{Names, Symbol, SymbolMap};
use crate::syntax::{BuiltInType, Name, Stop, Vocabulary, built_in_types};
use crate::tree::{Alias, EnumDefId, FuncId, RecordDefId, Tree, Ty, TyId, TyKind, VarId};

#[derive(Clone, Copy, Debug)]
pub(super) enum Entity {
    Type {
        ty: TyId,
        is_dependent: bool,
    },
    Variable(VarId),
    /// Those in [`Scope::functions`] under this name.
    Function,
    /// An enum's constant, with its bits and type if they are known.
    Constant {
        value: Option<(u64, Scalar)>,
        is_dependent: bool,
    },
}

/// What follows `struct`, `union` or `enum`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tag {
    Record(RecordDefId),
    Enum(EnumDefId),
    /// An enum with a value that could not be worked out.
    UnknownEnum,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding<T> {
    pub meaning: T,
    /// The position of its declaration; `None` if it is built in.
    pub at: Option<u32>,
    /// How many blocks are around it.
    pub level: u32,
}

/// One of C's name spaces.
#[derive(Debug)]
pub(super) struct Table<T> {
    bindings: SymbolMap<Option<Binding<T>>>,
    /// What the declarations of the open scopes hide.
    hidden: Vec<(Symbol, Option<Binding<T>>)>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { bindings: SymbolMap::default(), hidden: Vec::new() }
    }
}

impl<T: Copy> Table<T> {
    /// What `name` means, unless that is declared at file scope at or after `horizon`.
    pub fn get(&self, name: Symbol, horizon: usize) -> Option<Binding<T>> {
        match self.bindings.get(name) {
            Some(Binding { level: 0, at: Some(at), .. }) if at as usize >= horizon => None,
            found => found,
        }
    }

    pub fn set(&mut self, name: Symbol, binding: Binding<T>) {
        let hidden = self.bindings.entry(name).replace(binding);
        if binding.level > 0 {
            self.hidden.push((name, hidden));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = (Symbol, T)> {
        let bindings = self.bindings.as_slice().iter().enumerate();
        bindings
            .filter_map(|(index, binding)| Some((Symbol(index as u32), binding.as_ref()?.meaning)))
    }

    fn leave(&mut self, mark: usize) {
        while self.hidden.len() > mark
            && let Some((name, hidden)) = self.hidden.pop()
        {
            *self.bindings.entry(name) = hidden;
        }
    }
}

/// What the typer keeps for each of [`Tree::records`].
#[derive(Debug, Default)]
pub(super) struct RecordState {
    /// Whether its `{` was reached.
    pub is_defined: bool,
    /// The attributes of earlier declarations.
    pub effects: Effects,
    /// How many records and arrays of them lie within one another, from this one down.
    pub depth: usize,
    /// Whether its layout depends on the width of addresses.
    pub holds_address: bool,
    /// For each member's name, its position, or that of the anonymous member which has it.
    pub members: HashMap<Symbol, u32>,
}

/// The names and types of a unit, kept so that contracts can be read later.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub vocabulary: Vocabulary,
    pub(super) ordinary: Table<Entity>,
    pub(super) tags: Table<Tag>,
    pub(super) level: u32,
    pub(super) types: Types,
    pub(super) records: Vec<RecordState>,
    /// The targets of pointers that were declared with no address space.
    pub(super) unplaced_targets: HashSet<TyId>,
    /// The overloads of each name.
    pub(super) functions: HashMap<Symbol, Vec<FuncId>>,
    /// The variables at file scope that cannot be read, and why.
    pub(super) unread_variables: HashMap<VarId, Box<Stop>>,
}

impl Scope {
    /// Starts a tree with the built-in types.
    pub fn new(options: &Options, has_generic: bool, names: &mut Names, tree: &mut Tree) -> Self {
        tree.address_bits = options.device.as_ref().map_or(64, |device| device.address_bits);
        tree.standard = options.standard.unwrap_or(120);
        tree.has_generic = has_generic;
        let vocabulary = Vocabulary::new(names);
        let mut scope = Self { vocabulary, types: Types::new(tree), ..Self::default() };
        for &(ref text, ty) in built_in_types() {
            let name = names.intern(text);
            let address = |is_signed| Scalar::integer(u64::from(tree.address_bits / 8), is_signed);
            let ty = match ty {
                BuiltInType::Scalar(scalar) => Ty::plain(TyKind::Scalar(scalar)),
                BuiltInType::Vector(scalar, lanes) => Ty::plain(TyKind::Vector(scalar, lanes)),
                BuiltInType::Atomic(scalar) => Ty::plain(TyKind::Atomic(name, scalar)),
                BuiltInType::AddressSized { is_signed, is_atomic } => Ty {
                    alias: Some(Alias::AddressSized(name)),
                    ..Ty::plain(match is_atomic {
                        true => TyKind::Atomic(name, address(is_signed)),
                        false => TyKind::Scalar(address(is_signed)),
                    })
                },
                BuiltInType::Image => Ty::plain(TyKind::Opaque(format!("read_only {text}"))),
                BuiltInType::Opaque => Ty::plain(TyKind::Opaque(text.clone())),
            };
            let meaning = Entity::Type { ty: scope.types.intern(tree, ty), is_dependent: false };
            scope.ordinary.set(name, Binding { meaning, at: None, level: 0 });
        }
        scope
    }
}

impl Typer<'_> {
    pub(super) fn entity(&self, name: Symbol) -> Option<Entity> {
        Some(self.scope.ordinary.get(name, self.horizon)?.meaning)
    }

    pub(super) fn binding<T>(&self, name: Name, meaning: T) -> Binding<T> {
        Binding { meaning, at: Some(name.at as u32), level: self.scope.level }
    }

    pub(super) fn declare(&mut self, name: Name, entity: Entity) {
        self.scope.ordinary.set(name.symbol, self.binding(name, entity));
    }

    /// The source's own declaration of `name` in the innermost scope.
    pub(super) fn redeclared(&self, name: Symbol) -> Option<Entity> {
        let earlier = self.scope.ordinary.get(name, self.horizon)?;
        (earlier.at.is_some() && earlier.level == self.scope.level).then_some(earlier.meaning)
    }

    /// Runs `read` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let marks = (self.scope.ordinary.hidden.len(), self.scope.tags.hidden.len());
        self.scope.level += 1;
        let result = read(self);
        self.scope.level -= 1;
        self.scope.ordinary.leave(marks.0);
        self.scope.tags.leave(marks.1);
        result
    }
}
