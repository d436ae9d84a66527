//! Spells types. Every struct is defined at file scope, with its layout stated and asserted.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::Namer;
use crate::Unit;
use crate::tree::{AddressSpace, RecordDefId, Tree, Ty, TyId, TyKind};

pub(crate) const EVENT: &str = "event_t";

pub(crate) struct Types<'u> {
    unit: &'u Unit,
    /// Whether events and `const` members stay what they are.
    is_exact: bool,
    /// The declarations that the spellings so far need.
    text: String,
    tags: Namer,
    records: HashMap<RecordDefId, String>,
    defined: HashSet<RecordDefId>,
    /// Records that were only pointed to so far.
    postponed: Vec<RecordDefId>,
    typedefs: HashMap<String, String>,
}

/// How an address space is written before a type.
pub(crate) fn keyword(space: AddressSpace) -> &'static str {
    match space {
        AddressSpace::Private => "private ",
        AddressSpace::Global => "global ",
        AddressSpace::Constant => "constant ",
        AddressSpace::Local => "local ",
        AddressSpace::Generic => "",
    }
}

pub(crate) fn align_of(tree: &Tree, ty: TyId) -> u64 {
    tree.layout(ty)
        .or_else(|| tree.layout(tree.without_arrays(ty)))
        .map_or(1, |layout| layout.align)
}

impl<'u> Types<'u> {
    /// For a checked kernel, which assigns whole structs and writes asynchronous copies as loops.
    pub fn new(unit: &'u Unit) -> Self {
        Self {
            unit,
            is_exact: false,
            text: String::new(),
            tags: Namer::default(),
            records: HashMap::new(),
            defined: HashSet::new(),
            postponed: Vec::new(),
            typedefs: HashMap::new(),
        }
    }

    pub fn exact(unit: &'u Unit) -> Self {
        Self { is_exact: true, ..Self::new(unit) }
    }

    /// The declarations of all that was spelled.
    pub fn finish(mut self) -> String {
        while let Some(record) = self.postponed.pop() {
            self.define(record);
        }
        self.text
    }

    /// Declares `name` with the type of a value: no qualifiers, and no address space of its own.
    pub fn value(&mut self, ty: TyId, name: &str) -> String {
        let plain = Ty::plain(self.unit.tree[ty].kind.clone());
        self.spell(&plain, name.to_owned(), true)
    }

    /// Declares an object that can be assigned, in `space` if that is to be written.
    pub fn object(&mut self, ty: TyId, space: Option<AddressSpace>, name: &str) -> String {
        let ty = Ty { space, is_const: false, ..self.unit.tree[ty].clone() };
        self.spell(&ty, name.to_owned(), true)
    }

    /// Declares `name` with the type as it is. `private` is left unsaid.
    pub fn variable(&mut self, ty: TyId, name: &str) -> String {
        let ty = &self.unit.tree[ty];
        let space = ty.space.filter(|&space| space != AddressSpace::Private);
        self.spell(&Ty { space, ..ty.clone() }, name.to_owned(), true)
    }

    /// The type of a pointer to `target` in `space`.
    pub fn pointer_to(&mut self, target: TyId, space: AddressSpace) -> String {
        let target = Ty { space: Some(space), is_const: false, ..self.unit.tree[target].clone() };
        self.pointed_to(&target, "*".to_owned())
    }

    /// The type of a pointer to an lvalue of this type.
    pub fn address_of(&mut self, ty: TyId) -> String {
        self.pointed_to(&self.unit.tree[ty], "*".to_owned())
    }

    /// A struct that holds just this array, since only structs can be assigned.
    pub fn wrapper(&mut self, array: TyId) -> String {
        let member = self.object(array, None, "whole");
        self.typedef(format!("struct {{ {member}; }} @"))
    }

    /// A struct of bytes, for a value that cannot be a kernel's parameter as it is.
    pub fn bytes(&mut self, size: u64, align: u64) -> String {
        self.typedef(format!(
            "struct __attribute__((aligned({align}))) {{ uchar bytes[{size}]; }} @"
        ))
    }

    /// `declaration` has `@` for the name.
    fn typedef(&mut self, declaration: String) -> String {
        let count = self.typedefs.len() + 1;
        let name = self.typedefs.entry(declaration).or_insert_with_key(|declaration| {
            let name = format!("clinch_type_{count}");
            let _ = writeln!(self.text, "typedef {};", declaration.replace('@', &name));
            name
        });
        name.clone()
    }

    fn pointed_to(&mut self, target: &Ty, declarator: String) -> String {
        let is_array = matches!(target.kind, TyKind::Array(..)) && target.align.is_none();
        self.spell(target, if is_array { format!("({declarator})") } else { declarator }, false)
    }

    fn spell(&mut self, ty: &Ty, declarator: String, needs_size: bool) -> String {
        let tree = &self.unit.tree;
        let words = [(ty.is_const, "const "), (ty.is_volatile, "volatile ")];
        let mut qualifiers = ty.space.map_or("", keyword).to_owned();
        qualifiers.extend(words.iter().filter(|word| word.0).map(|word| word.1));
        let name = match (&ty.kind, ty.align) {
            (_, Some(align)) => {
                let plain = self.spell(&Ty::plain(ty.kind.clone()), "@".to_owned(), true);
                self.typedef(format!("{plain} __attribute__((aligned({align})))"))
            }
            (&TyKind::Pointer(target), _) => {
                let restrict = if ty.is_restrict { "restrict " } else { "" };
                let gap =
                    if declarator.is_empty() || declarator.starts_with('*') { "" } else { " " };
                let declarator = match format!("{qualifiers}{restrict}") {
                    own if own.is_empty() => format!("*{gap}{declarator}"),
                    own => format!("* {own}{declarator}"),
                };
                return self.pointed_to(&tree[target], declarator);
            }
            (&TyKind::Array(element, length), _) => {
                let Ty { space, is_const, is_volatile, .. } = *ty;
                let element = Ty { space, is_const, is_volatile, ..tree[element].clone() };
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return self.spell(&element, format!("{declarator}[{length}]"), true);
            }
            (&TyKind::Record(id), _) => self.record(id, needs_size),
            (TyKind::Scalar(scalar), _) => scalar.name().to_owned(),
            (TyKind::Vector(scalar, lanes), _) => format!("{}{lanes}", scalar.name()),
            (&TyKind::Atomic(name, _), _) => self.unit.names.text(name).to_owned(),
            (TyKind::Opaque(name), _) if name == EVENT && !self.is_exact => "uint".to_owned(),
            (TyKind::Opaque(name), _) => name.clone(),
            (TyKind::Void | TyKind::Unknown, _) => "void".to_owned(),
        };
        let gap = if declarator.is_empty() || declarator.starts_with('*') { "" } else { " " };
        format!("{qualifiers}{name}{gap}{declarator}")
    }

    fn record(&mut self, id: RecordDefId, needs_size: bool) -> String {
        let record = &self.unit.tree[id];
        let name = self.records.entry(id).or_insert_with(|| {
            let tag = self.tags.fresh(record.name.map_or("unnamed", |n| self.unit.names.text(n)));
            let name = format!("{} {tag}", if record.is_union { "union" } else { "struct" });
            let _ = writeln!(self.text, "{name};");
            self.postponed.push(id);
            name
        });
        let name = name.clone();
        if needs_size {
            self.define(id);
        }
        name
    }

    fn define(&mut self, id: RecordDefId) {
        if let Some(layout) = self.unit.tree[id].layout.filter(|_| self.defined.insert(id)) {
            let (name, body) = (self.record(id, false), self.body(id));
            let size = layout.size;
            let _ = writeln!(self.text, "{name} {body};");
            let _ = writeln!(self.text, "_Static_assert(sizeof({name}) == {size}, \"layout\");");
        }
    }

    fn body(&mut self, id: RecordDefId) -> String {
        let (tree, record) = (&self.unit.tree, &self.unit.tree[id]);
        let (mut text, mut widest) = ("{".to_owned(), 1);
        for member in &record.members {
            let declaration = match (member.name, &tree[member.ty].kind) {
                (Some(name), _) if self.is_exact => {
                    self.variable(member.ty, self.unit.names.text(name))
                }
                (Some(name), _) => self.object(member.ty, None, self.unit.names.text(name)),
                (None, &TyKind::Record(inner)) => {
                    let keyword = if tree[inner].is_union { "union" } else { "struct" };
                    format!("{keyword} {}", self.body(inner))
                }
                (None, _) => continue,
            };
            let _ = write!(text, " {declaration}");
            if member.align != align_of(tree, member.ty) {
                let _ = write!(text, " __attribute__((packed, aligned({})))", member.align);
            }
            text.push(';');
            widest = widest.max(member.align);
        }
        match record.layout.map(|layout| layout.align).filter(|&align| align != widest) {
            Some(align) => format!("{text} }} __attribute__((aligned({align})))"),
            None => text + " }",
        }
    }
}
