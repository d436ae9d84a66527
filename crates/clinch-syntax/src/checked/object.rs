//! Where each variable is declared, and the numbers by which pointers know their arrays.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::code::{ASSIGN, Code, UNARY, string_literal};
use super::survey::{Survey, align_of, pointee};
use super::types::{keyword, size_of};
use super::writer::Writer;
use super::{Array, array_id};
use crate::tree::{AddressSpace, ExprId, ExprKind, Storage, Tree, TyId, TyKind, VarId};

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    /// The memory behind a kernel's parameter.
    Slot(usize),
    Variable(VarId),
    String(ExprId),
    /// A compound literal, or a struct that is only a value.
    Temporary(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    File,
    /// The kernel's top, where it outlives every pointer. Helpers reach it through the state.
    Entry,
    Function,
}

impl Home {
    pub fn of(tree: &Tree, survey: &Survey, object: Object) -> Self {
        match object {
            Object::Slot(_) => Self::Entry,
            Object::String(_) => Self::File,
            Object::Temporary(_) if survey.private_escapes => Self::Entry,
            Object::Temporary(_) => Self::Function,
            Object::Variable(id) => match (tree[id].storage, tree[tree[id].ty].space) {
                (Storage::File | Storage::Static, _) | (_, Some(AddressSpace::Constant)) => {
                    Self::File
                }
                (_, Some(AddressSpace::Local)) => Self::Entry,
                _ if survey.private_escapes && survey.address_taken.contains(&id) => Self::Entry,
                _ => Self::Function,
            },
        }
    }
}

#[derive(Default)]
pub(super) struct Objects {
    pub names: HashMap<Object, String>,
    declared: HashSet<Object>,
    /// The definitions at file scope.
    pub file: Vec<String>,
    /// The declarations at the kernel's top.
    pub entry: Vec<String>,
    /// In the order of the legend's arrays, each with whether it is read-only.
    pub arrays: Vec<(Object, bool)>,
    numbers: HashMap<Object, usize>,
    /// The arrays whose addresses are in the state.
    pub shared: BTreeSet<usize>,
}

impl Objects {
    pub fn new(names: HashMap<Object, String>) -> Self {
        Self { names, ..Self::default() }
    }

    /// The number of an object that is among the arrays.
    pub fn number(&self, object: Object) -> usize {
        self.numbers[&object]
    }

    /// What a pointer into this array carries.
    pub fn id(&self, array: usize) -> String {
        let read_only = if self.arrays[array].1 { array_id::READ_ONLY } else { 0 };
        ((array as u32 + 1) << array_id::SHIFT | read_only).to_string()
    }
}

impl Writer<'_> {
    pub fn home(&self, object: Object) -> Home {
        Home::of(self.tree, self.survey, object)
    }

    /// For a slot, the type of an element.
    pub fn type_of(&self, object: Object) -> TyId {
        match object {
            Object::Slot(slot) => {
                let ty = self.slots.list[slot].ty;
                pointee(self.tree, ty).unwrap_or(ty)
            }
            Object::Variable(id) => self.tree[id].ty,
            Object::String(expr) | Object::Temporary(expr) => self.tree[expr].ty,
        }
    }

    pub fn space_of(&self, object: Object) -> AddressSpace {
        match object {
            Object::Temporary(_) => AddressSpace::Private,
            _ => self.tree[self.type_of(object)].space.unwrap_or(AddressSpace::Private),
        }
    }

    /// Its index among the legend's arrays.
    pub fn array_of(&mut self, object: Object) -> usize {
        if let Some(&number) = self.objects.numbers.get(&object) {
            return number;
        }
        let (tree, ty) = (self.tree, self.type_of(object));
        let name = match object {
            Object::Slot(slot) => &self.slots.list[slot].path,
            Object::Variable(id) => tree[id].name.map_or("", |name| self.unit.names.text(name)),
            Object::String(_) => "(a string)",
            Object::Temporary(_) => "(a literal)",
        };
        let element_size = size_of(tree, tree.without_arrays(ty)).unwrap_or(1);
        let is_array =
            matches!(object, Object::Slot(_)) || matches!(tree[ty].kind, TyKind::Array(..));
        self.legend.arrays.push(Array { name: name.to_owned(), element_size, is_array });
        // C lets a program cast `const` away from what is not itself `const`.
        let may_be_cast = self.options.is_foreign && matches!(object, Object::Slot(_));
        let is_read_only = tree[ty].is_const && !may_be_cast;
        self.objects.arrays.push((object, is_read_only));
        self.objects.numbers.insert(object, self.legend.arrays.len() - 1);
        self.legend.arrays.len() - 1
    }

    pub fn name_of(&mut self, object: Object) -> String {
        let name = self.objects.names.entry(object).or_insert_with(|| match object {
            Object::Variable(id) => {
                let name = self.tree[id].name.map_or("unnamed", |name| self.unit.names.text(name));
                self.frame.names.fresh(name)
            }
            Object::Slot(slot) => self.slots.list[slot].name.clone(),
            Object::String(expr) | Object::Temporary(expr) => format!("clinch_literal_{}", expr.0),
        });
        name.clone()
    }

    /// The object as an lvalue, in the function that is being written.
    pub fn object_text(&mut self, object: Object) -> Code {
        let (name, home) = (self.name_of(object), self.home(object));
        if home != Home::Function && self.objects.declared.insert(object) {
            match home {
                Home::File => self.define_at_file_scope(object, &name),
                _ => {
                    let declaration = self.blank(object);
                    self.objects.entry.push(declaration);
                }
            }
            self.array_of(object);
        }
        if home != Home::Entry || self.frame.is_entry {
            return Code::atom(name);
        }
        let array = self.array_of(object);
        self.needs.state = true;
        self.objects.shared.insert(array);
        let pointer = self.types.pointer_to(self.type_of(object), self.space_of(object));
        Code::new(format!("*({pointer})clinch->array_{array}"), UNARY)
    }

    /// Makes a cast of the object's address as aligned as it would be in a buffer.
    pub fn alignment(&self, object: Object) -> String {
        let is_pointed_to =
            !matches!(object, Object::Variable(id) if !self.survey.address_taken.contains(&id));
        match self.survey.widest_cast.min(128) {
            widest if is_pointed_to && widest > align_of(self.tree, self.type_of(object)) => {
                format!(" __attribute__((aligned({widest})))")
            }
            _ => String::new(),
        }
    }

    /// Its declaration away from its place in the source, which is not `const`.
    fn declaration(&mut self, object: Object) -> String {
        let (name, ty) = (self.name_of(object), self.type_of(object));
        let is_local = self.space_of(object) == AddressSpace::Local;
        let declaration = self.types.object(ty, is_local.then_some(AddressSpace::Local), &name);
        format!("{declaration}{}", self.alignment(object))
    }

    /// That declaration, all zero.
    pub fn blank(&mut self, object: Object) -> String {
        let is_local = self.space_of(object) == AddressSpace::Local;
        let zero = if is_local { "" } else { self.zero_initializer(self.type_of(object)) };
        self.declaration(object) + zero
    }

    pub fn zero_initializer(&self, ty: TyId) -> &'static str {
        match self.tree[ty].kind {
            TyKind::Array(..) | TyKind::Record(_) => " = {}",
            TyKind::Opaque(_) if !super::types::is_event(self.tree, ty) => "",
            _ => " = 0",
        }
    }

    fn define_at_file_scope(&mut self, object: Object, name: &str) {
        let (tree, ty) = (self.tree, self.type_of(object));
        let was_static = std::mem::replace(&mut self.is_static, true);
        let value = match object {
            Object::Variable(id) => {
                tree[id].init.map(|init| self.value(init).at(ASSIGN)).or_else(|| {
                    self.refuse(
                        "it uses a variable that has no value here",
                        tree[id].location,
                        "give it one",
                    );
                    None
                })
            }
            Object::String(expr) => match &tree[expr].kind {
                ExprKind::String(bytes) => Some(string_literal(bytes)),
                _ => None,
            },
            Object::Slot(_) | Object::Temporary(_) => None,
        };
        self.is_static = was_static;
        let declaration = match tree[ty].kind {
            TyKind::Opaque(_) => {
                format!("{}{}", keyword(AddressSpace::Constant), self.types.value(ty, name))
            }
            _ => self.types.variable(ty, name) + &self.alignment(object),
        };
        self.objects.file.push(format!("{declaration} = {}", value.unwrap_or_default()));
    }

    /// Gives an object that was declared elsewhere the value of an initializer.
    pub fn initialize(&mut self, object: Object, init: ExprId) -> Vec<String> {
        let (tree, ty) = (self.tree, self.type_of(object));
        self.effects += 1;
        let value = match tree[init].kind {
            ExprKind::List(_) | ExprKind::String(_) => self.plain_value(init),
            _ => self.value(init),
        };
        let target = self.object_text(object);
        let code = match (&tree[ty].kind, &tree[init].kind) {
            (TyKind::Array(..), _) => {
                let wrapper = self.types.wrapper(ty);
                let whole = Code::atom(format!("({wrapper}){{{}}}", value.at(ASSIGN)));
                target.cast(&format!("private {wrapper}*")).prefix("*").assign("=", whole)
            }
            (_, ExprKind::List(_)) => target.assign("=", value.cast(&self.types.value(ty, ""))),
            _ => target.assign("=", value),
        };
        code.into_steps()
    }

    /// Evaluates a compound literal, or a struct that is only a value, into an object of its own.
    pub fn materialize(&mut self, expr: ExprId, steps: &mut Vec<String>) -> Object {
        let object = Object::Temporary(expr);
        let init = match self.tree[expr].kind {
            ExprKind::Compound(list) => list,
            _ => expr,
        };
        if self.home(object) == Home::Function && self.objects.declared.insert(object) {
            // A value is stored whole before any use. Zeroing it first has cost a kernel 12% on NVIDIA.
            let declaration =
                if init == expr { self.declaration(object) } else { self.blank(object) };
            self.frame.hoisted.push(declaration);
        }
        steps.append(&mut self.initialize(object, init));
        object
    }
}
