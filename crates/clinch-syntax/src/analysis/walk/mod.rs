//! The one pass over a kernel's typed tree, in the order that a work-item first meets its parts.
//!
//! It knows each integer as a formula and each pointer as a place in an array. For the checks
//! before a launch it carries guards that are enough for a work-item to come this far; for proofs,
//! a path of guards that hold for all that do.

mod branch;
mod call;
mod expression;
mod helper;
mod loops;
mod operator;
mod place;
mod pointer;
mod statement;
mod value;

use std::collections::{HashMap, HashSet};
use std::mem::replace;
use std::rc::Rc;

use self::statement::Switch;
use self::value::{Choice, Value};
use super::effects::{Effects, Extent};
use super::lengths::{self, Found};
use super::reach;
use super::trace::{Path, Site, Subject, Trace};
use crate::contract::Formula;
use crate::tree::{AddressSpace, Body, ExprId, FuncId, Storage, Tree, VarId};
use crate::{Facts, ImageUse, Kernel, Obligation, ObligationKind, Unit, WideCast};

/// The tokens of helpers that are walked for one kernel's facts, for a whole unit's, and for one
/// kernel's proofs.
const KERNEL_BUDGET: usize = 8_000;
const UNIT_BUDGET: usize = 200_000;
const PROOF_BUDGET: usize = 300_000;
/// The depth in the tree, counted through calls, up to which a call is followed.
const FACT_DEPTH: usize = 48;
pub(super) const PROOF_DEPTH: usize = 512;

/// What the walks of one unit's kernels share.
pub(super) struct Shared<'u> {
    unit: &'u Unit,
    pub reach: reach::Reach<'u>,
    effects: Effects<'u>,
    variables: Vec<State>,
    /// The values of `constant` variables.
    constants: HashMap<VarId, Value>,
    budget: usize,
}

#[derive(Clone, Default)]
struct State {
    value: Value,
    /// Changes when it is declared and when it ends, which tells a dangling pointer.
    lifetime: u32,
    is_escaped: bool,
}

/// What is known about the work-items that reach a point.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// Passing the guards does not ensure that a work-item gets here.
    is_unsure: bool,
    /// Work-items that fail the guards may get here too.
    is_partial: bool,
    /// A flag or the data may keep a whole launch away, and not only the ids that are out of range.
    is_optional: bool,
    /// No work-item gets here.
    is_dead: bool,
}

impl Reach {
    const DEAD: Self = Self { is_unsure: true, is_partial: true, is_optional: true, is_dead: true };
}

/// How many jumps of each kind were met, and not yet their ends.
#[derive(Clone, Copy, Default)]
struct Jumps {
    /// `return`, `goto` and whatever may end the work-item.
    exits: usize,
    breaks: usize,
    continues: usize,
    /// The labels that a jump may land on.
    landings: usize,
}

impl Jumps {
    fn out(self) -> usize {
        self.exits + self.breaks + self.continues
    }
}

/// The function that is being walked.
#[derive(Default)]
struct Frame {
    /// The path and the length of the trail at its start.
    start: Path,
    mark: usize,
    /// What it changes, if it has a `goto`.
    jumps: Option<Rc<Extent>>,
    results: Vec<Choice>,
    switch: Option<Switch>,
    /// The first position where some device may see other text.
    certain_until: usize,
}

struct Walk<'a, 'u> {
    unit: &'u Unit,
    tree: &'u Tree,
    kernel: &'u Kernel,
    shared: &'a mut Shared<'u>,
    frame: Frame,
    calls: Vec<FuncId>,
    /// The tokens of helpers that may still be walked.
    budget: usize,
    depth: usize,
    max_depth: usize,

    /// Each change of a variable, with the value before it.
    trail: Vec<(VarId, Value)>,
    symbols: u32,
    reach: Reach,
    jumps: Jumps,
    /// The loops around this point.
    loops: usize,
    /// How often memory was reached or a function called.
    loads: usize,

    /// `None` unless the walk is for proofs.
    trace: Option<Trace>,
    path: Path,
    /// The conditions on which a group votes.
    voted: &'a HashSet<ExprId>,
    /// Whether a struct whose address only goes to readers is taken to stay as it is.
    trusts_loans: bool,
    /// Whether a pointer that may lead to any private variable was seen.
    has_stray_pointer: bool,

    guards: Vec<Formula>,
    /// The guards of the last barrier that only some work-items of a group may reach.
    barrier: Vec<Formula>,
    found: Vec<Found>,
    wide_casts: Vec<WideCast>,
    /// The slots whose addresses become integers, as for a test of their alignment.
    inspected: Vec<usize>,
    /// Each with whether it is certain.
    image_uses: Vec<(ImageUse, bool)>,
    /// The kernel's `local` variables that live code names on every device.
    used_local: HashSet<VarId>,
    declares_local: bool,
}

impl<'u> Shared<'u> {
    pub fn new(unit: &'u Unit) -> Self {
        Self {
            unit,
            reach: reach::Reach::new(unit),
            effects: Effects::new(&unit.tree),
            variables: vec![State::default(); unit.tree.variables.len()],
            constants: HashMap::new(),
            budget: UNIT_BUDGET,
        }
    }

    /// The facts that follow from the statements of the kernel with this index.
    pub fn facts(&mut self, kernel: usize, certain_until: usize) -> Facts {
        let (voted, budget) = (HashSet::new(), self.budget.min(KERNEL_BUDGET));
        let mut walk = Walk::new(self, kernel, &voted);
        (walk.budget, walk.frame.certain_until) = (budget, certain_until);
        walk.run(kernel);
        walk.shared.budget -= budget - walk.budget;
        walk.into_facts()
    }

    /// The obligations of the kernel with this index.
    pub fn trace(&mut self, kernel: usize, voted: &HashSet<ExprId>) -> Trace {
        let mut attempt = |trusts_loans| {
            let mut walk = Walk::new(self, kernel, voted);
            (walk.trace, walk.trusts_loans) = (Some(Trace::default()), trusts_loans);
            (walk.budget, walk.max_depth) = (PROOF_BUDGET, PROOF_DEPTH);
            walk.run(kernel);
            walk.trace.filter(|_| !(trusts_loans && walk.has_stray_pointer))
        };
        attempt(true).or_else(|| attempt(false)).unwrap_or_default()
    }
}

impl<'a, 'u> Walk<'a, 'u> {
    fn new(shared: &'a mut Shared<'u>, kernel: usize, voted: &'a HashSet<ExprId>) -> Self {
        let unit = shared.unit;
        Self {
            unit,
            tree: &unit.tree,
            kernel: &unit.interface.kernels[kernel],
            shared,
            frame: Frame { certain_until: usize::MAX, ..Frame::default() },
            calls: Vec::new(),
            budget: 0,
            depth: 0,
            max_depth: FACT_DEPTH,
            trail: Vec::new(),
            symbols: 0,
            reach: Reach::default(),
            jumps: Jumps::default(),
            loops: 0,
            loads: 0,
            trace: None,
            path: Path::default(),
            voted,
            trusts_loans: true,
            has_stray_pointer: false,
            guards: Vec::new(),
            barrier: Vec::new(),
            found: Vec::new(),
            wide_casts: Vec::new(),
            inspected: Vec::new(),
            image_uses: Vec::new(),
            used_local: HashSet::new(),
            declares_local: false,
        }
    }

    fn run(&mut self, kernel: usize) {
        let Some(&function) = self.tree.kernels.get(kernel) else { return };
        let Body::Block(body) = self.tree[function].body else {
            return self.trace.iter_mut().for_each(|trace| trace.skipped.push(function));
        };
        let slots = self.kernel.slots.iter().enumerate();
        let slots = slots.map(|(index, slot)| (&*slot.name, index)).collect();
        let params = self.kernel.params.iter().zip(&self.tree[function].params);
        let arguments =
            params.map(|(param, &id)| self.argument(param.name.clone(), self.tree[id].ty, &slots));
        self.enter(function, body, arguments.collect());
    }

    fn state(&self, id: VarId) -> &State {
        &self.shared.variables[id.0 as usize]
    }

    fn state_mut(&mut self, id: VarId) -> &mut State {
        &mut self.shared.variables[id.0 as usize]
    }

    /// Whether a variable changes only where its name says so.
    fn is_followed(&self, id: VarId) -> bool {
        let (variable, used) = (&self.tree[id], self.shared.effects.of(id));
        let ty = &self.tree[variable.ty];
        let is_exposed = match self.trace {
            // A stray pointer that the device lets through may reach it before its address is taken.
            Some(_) => used.is_escaped || (used.is_lent && !self.trusts_loans),
            None => variable.device_dependent && variable.storage == Storage::Block,
        };
        ty.space == Some(AddressSpace::Private)
            && !(ty.is_volatile || used.is_unordered || is_exposed || self.state(id).is_escaped)
    }

    /// The value of a variable, which `name` names.
    fn read(&mut self, id: VarId, name: ExprId) -> Value {
        let variable = &self.tree[id];
        self.note_use(id, name);
        if self.tree[variable.ty].space == Some(AddressSpace::Constant) {
            return self.constant(id);
        }
        if !self.is_followed(id) {
            return Value::Unknown;
        }
        if matches!(self.state(id).value, Value::Unknown) {
            // Later reads then give the same symbols.
            let value = self.fresh(variable.ty);
            self.write(id, value);
        }
        self.state(id).value.clone()
    }

    /// The value of a `constant` variable, as far as it is integers that are plainly written.
    fn constant(&mut self, id: VarId) -> Value {
        let variable = &self.tree[id];
        let Some(init) = variable.init.filter(|_| self.trace.is_some()) else {
            return Value::Unknown;
        };
        if let Some(value) = self.shared.constants.get(&id) {
            return value.clone();
        }
        let value = value::constant(self.tree, init).unwrap_or_default();
        self.shared.constants.insert(id, value.clone());
        value
    }

    fn note_use(&mut self, id: VarId, name: ExprId) {
        let variable = &self.tree[id];
        if self.tree[variable.ty].space == Some(AddressSpace::Local)
            && self.calls.len() == 1
            && !(self.reach.is_dead
                || variable.device_dependent
                || self.tree[name].device_dependent)
        {
            self.used_local.insert(id);
        }
    }

    fn write(&mut self, id: VarId, value: Value) {
        let value = if self.is_followed(id) { value } else { Value::Unknown };
        let old = replace(&mut self.state_mut(id).value, value);
        if !matches!((&old, &self.state(id).value), (Value::Unknown, Value::Unknown)) {
            self.trail.push((id, old));
        }
    }

    /// Takes back the changes since the trail had this length. Gives the values that they led to,
    /// in order of the variables.
    fn undo(&mut self, mark: usize) -> Vec<(VarId, Value)> {
        let mut changes = Vec::new();
        for (id, old) in self.trail.split_off(mark.min(self.trail.len())).into_iter().rev() {
            changes.push((id, replace(&mut self.state_mut(id).value, old)));
        }
        changes.sort_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.0);
        changes
    }

    /// Starts a variable's lifetime, with this value or else that of its initializer.
    fn declare(&mut self, id: VarId, value: Option<Value>) {
        let (variable, lifetime) = (&self.tree[id], self.next_number());
        if self.tree[variable.ty].space != Some(AddressSpace::Private) {
            self.declares_local |=
                self.tree[variable.ty].space == Some(AddressSpace::Local) && self.calls.len() == 1;
            return;
        }
        // After a `goto`, a pointer from an earlier pass may still lead to it.
        let is_escaped = self.frame.jumps.is_some() && self.shared.effects.of(id).is_escaped;
        *self.state_mut(id) = State { value: self.state(id).value.clone(), lifetime, is_escaped };
        self.write(id, Value::Unknown);
        let value = value.or_else(|| variable.init.map(|init| self.full(|walk| walk.value(init))));
        self.write(id, value.unwrap_or_default());
    }

    fn end_lifetime(&mut self, id: VarId) {
        if self.tree[self.tree[id].ty].space == Some(AddressSpace::Private) {
            self.write(id, Value::Unknown);
            self.state_mut(id).lifetime = self.next_number();
        }
    }

    /// Notes that a variable's address is taken.
    fn escape(&mut self, id: VarId) {
        self.state_mut(id).is_escaped = true;
        self.write(id, Value::Unknown);
    }

    fn oblige(&mut self, expr: ExprId, kind: ObligationKind, goal: Formula, subject: Subject) {
        let goal = if self.reach.is_dead { 1_i128.into() } else { goal };
        if let Some(trace) = &mut self.trace {
            trace.sites.push(Site {
                obligation: Obligation { expr, kind },
                path: self.path,
                goal,
                subject,
            });
        }
    }

    fn into_facts(mut self) -> Facts {
        let sizes = self.used_local.iter().filter_map(|&id| self.tree.layout(self.tree[id].ty));
        self.wide_casts.retain(|cast| !self.inspected.contains(&cast.slot));
        let mut facts = Facts {
            checks: lengths::checks(self.found),
            static_local_bytes: sizes.fold(0, |sum: u64, layout| sum.saturating_add(layout.size)),
            wide_casts: self.wide_casts,
            declares_local: self.declares_local,
            ..Facts::default()
        };
        // An image that is used as two classes must be meant for one or the other.
        self.image_uses.sort_by_key(|(used, _)| used.slot);
        for uses in self.image_uses.chunk_by(|a, b| a.0.slot == b.0.slot) {
            if uses.iter().all(|(used, _)| used.class == uses[0].0.class) {
                let certain = uses.iter().find(|(_, is_certain)| *is_certain);
                facts.image_uses.extend(certain.map(|(used, _)| used.clone()));
            }
        }
        facts
    }
}
