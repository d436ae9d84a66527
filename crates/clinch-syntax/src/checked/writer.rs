//! The state of one pass over a kernel.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::code::{ASSIGN, Code};
use super::join::Branch;
use super::jump;
use super::names::{Namer, Naming};
use super::object::Objects;
use super::shadow::Shadows;
use super::slots::Slots;
use super::support::Support;
use super::survey::Survey;
use super::track::LocalWrites;
use super::types::{self, Types};
use super::{CheckedOptions, Hidden, Legend, Site, SiteKind, refusal};
use crate::analysis::{Obligation, ObligationKind};
use crate::symbol::Symbol;
use crate::tree::{Conversion, ExprId, ExprKind, StmtId, Tree, TyId, TyKind, VarId};
use crate::{Diagnostic, Location, Unit};

/// What a pass has found that it needs. It starts with nothing, and is made again if it needed more,
/// so that a kernel carries only what its checks use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Needs {
    /// Every function takes a pointer to the work-item's `clinch_state`.
    pub state: bool,
    /// The kernel can fail, and so takes a record.
    pub record: bool,
    /// Pointer variables carry the bounds of their arrays.
    pub bounds: bool,
}

pub(super) struct Writer<'u> {
    pub unit: &'u Unit,
    pub tree: &'u Tree,
    pub options: &'u CheckedOptions,
    pub survey: &'u Survey,
    pub naming: &'u Naming,
    pub slots: &'u Slots,
    pub proved: &'u HashSet<Obligation>,
    pub has: Needs,
    pub needs: Needs,
    pub types: Types<'u>,
    pub support: Support,
    pub objects: Objects,
    pub shadows: Shadows,
    /// What the pass before this one found, and what this one has.
    pub known_writes: LocalWrites,
    pub local_writes: LocalWrites,
    /// How many asynchronous copies were written.
    pub copies: usize,
    /// Whether the struct that is being read is on its way to `global` memory.
    pub is_stored_globally: bool,
    /// For each side of a copy, the variable that carries its mark.
    pub marks: HashMap<ExprId, String>,
    pub legend: Legend,
    /// For each slot, the sites whose length is that slot's.
    pub sites_of_slot: BTreeMap<usize, Vec<usize>>,
    pub hidden: BTreeSet<Hidden>,
    /// How many assignments, calls and checks were written. Code that adds none can be repeated.
    pub effects: usize,
    /// Whether a constant initializer is being written, which can hold no check.
    pub is_static: bool,
    pub frame: Frame<'u>,
    /// The first reason why the kernel cannot be written.
    pub refusal: Option<Diagnostic>,
}

/// The function that is being written.
#[derive(Default)]
pub(super) struct Frame<'u> {
    pub is_entry: bool,
    pub result: Option<TyId>,
    pub has_barrier: bool,
    pub has_labels: bool,
    pub names: Namer,
    /// Declarations for its top.
    pub hoisted: Vec<String>,
    /// The variables beside each pointer variable: its offset, its size and its array.
    pub bounds: HashMap<VarId, [String; 3]>,
    /// The variable beside each sampler parameter, and with the width of each image of a buffer.
    pub sampler_modes: HashMap<VarId, String>,
    /// The statement in hand.
    pub statement: Option<StmtId>,
    /// The blocks and the `switch`es around it.
    pub blocks: usize,
    pub switches: usize,
    /// What stands for each jump that waits for a vote.
    pub put_off: HashMap<StmtId, String>,
    /// The branches around the statement in hand that end with a barrier.
    pub branches: Vec<Branch<'u>>,
    /// The jumps that waited for the join which the next label is.
    pub after_label: Vec<String>,
    pub kept_result: Option<jump::Result>,
    pub passed_labels: HashSet<Symbol>,
}

impl<'u> Writer<'u> {
    pub fn new(
        unit: &'u Unit,
        options: &'u CheckedOptions,
        (survey, naming, slots): (&'u Survey, &'u Naming, &'u Slots),
        proved: &'u HashSet<Obligation>,
        has: Needs,
    ) -> Self {
        Self {
            unit,
            tree: &unit.tree,
            options,
            survey,
            naming,
            slots,
            proved,
            has,
            needs: has,
            types: Types::new(unit),
            support: Support::default(),
            objects: Objects::new(naming.variables.clone()),
            shadows: Shadows::default(),
            known_writes: LocalWrites::default(),
            local_writes: LocalWrites::default(),
            copies: 0,
            is_stored_globally: false,
            marks: HashMap::new(),
            legend: Legend::default(),
            sites_of_slot: BTreeMap::new(),
            hidden: BTreeSet::new(),
            effects: 0,
            is_static: false,
            frame: Frame::default(),
            refusal: None,
        }
    }

    pub fn is_proved(&self, expr: ExprId, kind: ObligationKind) -> bool {
        self.is_static || self.proved.contains(&Obligation { expr, kind })
    }

    pub fn refuse(&mut self, problem: &str, location: Location, help: &str) {
        self.refusal.get_or_insert_with(|| refusal(problem, location, help));
    }

    /// The size of a type that is accessed or stepped over at `location`.
    pub fn size_of(&mut self, ty: TyId, location: Location) -> u64 {
        types::size_of(self.tree, ty).unwrap_or_else(|| {
            let help = "give it a size that does not depend on the device's compiler";
            self.refuse("clinch does not know the size of a type that it uses", location, help);
            1
        })
    }

    /// Adds a place that can fail, and gives its number.
    pub fn site(&mut self, kind: SiteKind, location: Location, subject: Option<String>) -> usize {
        (self.needs.state, self.needs.record) = (true, true);
        self.effects += 1;
        self.legend.sites.push(Site { kind, location, subject, cause: None });
        self.legend.sites.len()
    }

    /// Declares a variable at the function's top. `declare` is given its name.
    pub fn temporary(&mut self, declare: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = self.frame.names.fresh("tmp");
        let declaration = declare(self, &name);
        self.frame.hoisted.push(declaration);
        name
    }

    /// Evaluates `code` once, among `steps`, into a variable of the type that is spelled `ty`.
    pub fn keep_as(&mut self, code: Code, ty: &str, steps: &mut Vec<String>) -> Code {
        let name = self.temporary(|_, name| format!("{ty} {name}"));
        let value = code.hoist(steps).at(ASSIGN);
        steps.push(format!("{name} = {value}"));
        Code::atom(name)
    }

    /// As [`keep_as`](Self::keep_as), for a type of the tree's.
    pub fn keep(&mut self, code: Code, ty: TyId, steps: &mut Vec<String>) -> Code {
        let name = self.temporary(|writer, name| writer.types.value(ty, name));
        let value = code.hoist(steps).at(ASSIGN);
        steps.push(format!("{name} = {value}"));
        Code::atom(name)
    }

    /// Evaluates an expression among `steps`, to code that has no effect and gives the same value
    /// however often it is used. What has a type that clinch does not know becomes a `long`.
    pub fn once(&mut self, expr: ExprId, steps: &mut Vec<String>) -> Code {
        let code = self.typed_value(expr);
        match self.tree.kind_of(expr) {
            _ if self.is_atom(expr) => code,
            TyKind::Unknown => self.keep_as(code, "long", steps),
            _ => self.keep(code, self.tree[expr].ty, steps),
        }
    }

    /// As [`once`](Self::once), but code with no effects is left as it is.
    pub fn without_effects(&mut self, expr: ExprId, steps: &mut Vec<String>) -> Code {
        let before = self.effects;
        let code = self.value(expr);
        match self.tree.kind_of(expr) {
            _ if self.effects == before => code,
            TyKind::Unknown => self.keep_as(code, "long", steps),
            _ => self.keep(code, self.tree[expr].ty, steps),
        }
    }

    /// Whether it is a constant, or a variable that nothing but this work-item's own code changes.
    fn is_atom(&self, expr: ExprId) -> bool {
        let tree = self.tree;
        match tree[expr].kind {
            _ if tree.constant(expr).is_some() => true,
            ExprKind::Constant(..) => true,
            // No variable can hold these.
            _ if matches!(tree.kind_of(expr), TyKind::Opaque(name) if name.contains("image") || name == "sampler_t") => {
                true
            }
            ExprKind::Implicit(Conversion::Load, lvalue) => match tree[lvalue].kind {
                ExprKind::Variable(id) => {
                    let ty = &tree[tree[id].ty];
                    ty.space == Some(crate::tree::AddressSpace::Private)
                        && !ty.is_volatile
                        && !matches!(ty.kind, TyKind::Pointer(_))
                        && !self.survey.address_taken.contains(&id)
                        && !self.may_be_unset(id)
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// What a failed read of this type gives.
    pub fn zero(&mut self, ty: TyId) -> Code {
        let name = self.types.value(ty, "");
        match self.tree[ty].kind {
            TyKind::Record(_) => Code::atom(format!("({name}){{}}")),
            _ => Code::atom("0").cast(&name),
        }
    }

    /// What the source calls the array, pointer or value that an expression comes from.
    pub fn subject(&self, expr: ExprId) -> Option<String> {
        let tree = self.tree;
        match tree[expr].kind {
            ExprKind::Variable(id) => {
                tree[id].name.map(|name| self.unit.names.text(name).to_owned())
            }
            ExprKind::Implicit(_, inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Address(inner)
            | ExprKind::Deref(inner)
            | ExprKind::Step { target: inner, .. }
            | ExprKind::Swizzle { vector: inner, .. } => self.subject(inner),
            ExprKind::Binary(_, left, _) if matches!(tree.kind_of(left), TyKind::Pointer(_)) => {
                self.subject(left)
            }
            ExprKind::Index { pointer, index } => {
                let index = tree.constant(index).and_then(|index| index.as_integer());
                let index = index.map_or_else(|| "..".to_owned(), |index| index.to_string());
                Some(format!("{}[{index}]", self.subject(pointer)?))
            }
            ExprKind::Member { record, index } => {
                let (whole, name) = (self.subject(record)?, self.member_name(record, index));
                Some(name.map_or_else(|| whole.clone(), |name| format!("{whole}.{name}")))
            }
            _ => None,
        }
    }

    /// As [`subject`](Self::subject), but the array or pointer where that is an element of one.
    pub fn whole_subject(&self, expr: ExprId) -> Option<String> {
        match self.tree[expr].kind {
            ExprKind::Implicit(_, inner) => self.whole_subject(inner),
            ExprKind::Index { pointer, .. } => self.subject(pointer),
            _ => self.subject(expr),
        }
    }

    /// `None` for an anonymous member.
    pub fn member_name(&self, record: ExprId, index: u32) -> Option<&'u str> {
        self.member(record, index)?.name.map(|name| self.unit.names.text(name))
    }

    pub fn member(&self, record: ExprId, index: u32) -> Option<&'u crate::tree::Member> {
        let &TyKind::Record(id) = self.tree.kind_of(record) else { return None };
        self.tree[id].members.get(index as usize)
    }
}
