//! One pass over a kernel's statements, in the order that a work-item first meets them.
//!
//! The walk carries the guards under which a work-item is sure to have come this far, and the value
//! of each variable that is still known. Loops and branches on data are walked too, to learn what
//! they change, whether they can leave the kernel, and what both sides of a branch access.

use std::rc::Rc;

use super::condition::{Condition, push_guards};
use super::evaluate::Value;
use super::helper::KERNEL_BUDGET;
use super::lengths::{self, Found, Side};
use super::part::Parts;
use super::reach::Reach;
use crate::body::{Body, Expression, ExpressionKind, Statement, StatementKind, VariableId};
use crate::contract::Formula;
use crate::symbol::sym;
use crate::{Facts, ImageUse, Kernel, SlotKind, Space, Unit, WideCast};

/// Accesses under more guards than this give no fact.
const MAX_GUARDS: usize = 12;

/// What is known about the work-items that reach a point.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    /// Passing the guards does not ensure that a work-item gets here.
    pub unsure: bool,
    /// Work-items that fail the guards may get here too, or may come again with other values.
    pub partial: bool,
    /// A flag or the data may keep a whole launch away, and not only the ids that are out of range.
    pub optional: bool,
    /// No work-item gets here.
    pub dead: bool,
}

/// Whether a branch leaves the kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Never,
    Sometimes,
    Always,
}

#[derive(Clone, Default)]
pub(super) struct Variable {
    pub value: Value,
    /// The branches that its declaration lies in.
    pub depth: usize,
    /// Whether its address was taken, after which nothing is known about it.
    pub escaped: bool,
    /// Whether live code names it on every device.
    pub is_used: bool,
    /// Whether the fields that it holds or points to may be used or changed out of sight.
    pub is_exposed: bool,
}

/// How a pointer slot is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The times that its value was read, other than to be stored in a variable that is followed.
    pub reads: usize,
    /// Whether it becomes an integer, as for a test of its alignment.
    pub is_inspected: bool,
}

pub(super) struct Walk<'a, 'u> {
    pub unit: &'a Unit,
    pub kernel: &'a Kernel,
    /// The kernel's, or that of the helper which is being walked.
    pub body: Rc<Body>,
    pub parts: Parts<'a>,
    pub reach: &'a mut Reach<'u>,
    /// The first position where some device may see other text.
    pub certain_until: usize,
    /// The tokens of helpers that may still be walked.
    pub budget: usize,

    pub variables: Vec<Variable>,
    pub guards: Vec<Formula>,
    pub path: Path,
    pub depth: usize,
    /// The loops around this point. Values there are those of the first turn.
    pub loops: usize,
    /// How often a known variable was changed, or the walk met something that it cannot follow.
    pub surprises: usize,
    /// How often memory was read or written through a pointer.
    pub loads: usize,
    pub exits: usize,
    has_goto: bool,

    pub usage: Vec<Usage>,
    pub accesses: Vec<Found>,
    pub wide_casts: Vec<WideCast>,
    /// Each with whether it is certain.
    pub image_uses: Vec<(ImageUse, bool)>,
}

/// The facts that follow from a kernel's own statements.
pub(super) fn walk(
    unit: &Unit,
    kernel: &Kernel,
    body: Rc<Body>,
    certain_until: usize,
    reach: &mut Reach<'_>,
) -> Facts {
    let budget = reach.budget.min(KERNEL_BUDGET);
    let mut walk = Walk {
        unit,
        kernel,
        body: body.clone(),
        budget,
        parts: Parts::new(&unit.interface, kernel),
        reach,
        certain_until,
        variables: vec![Variable::default(); body.variables.len()],
        guards: Vec::new(),
        path: Path::default(),
        depth: 0,
        loops: 0,
        surprises: 0,
        loads: 0,
        exits: 0,
        has_goto: false,
        usage: vec![Usage::default(); kernel.slots.len()],
        accesses: Vec::new(),
        wide_casts: Vec::new(),
        image_uses: Vec::new(),
    };
    for index in 0..kernel.params.len().min(body.variables.len()) {
        if let Some(part) = walk.parts.parameter(index) {
            walk.variables[index].value = walk.value_of(part);
        }
    }
    walk.statement(&body.block);
    walk.reach.budget -= budget - walk.budget;
    walk.finish()
}

impl Walk<'_, '_> {
    pub fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Empty | StatementKind::Break | StatementKind::Continue => {}
            StatementKind::Expression(expression) => self.effect(expression),
            StatementKind::Declaration(declared) => {
                for (id, initialiser) in declared {
                    self.declare(*id, initialiser.as_ref());
                }
            }
            StatementKind::Block(statements) => {
                for statement in statements {
                    self.statement(statement);
                }
            }
            StatementKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise.as_deref())
            }
            StatementKind::Loop { start, condition, step, body } => {
                if let Some(start) = start {
                    self.statement(start);
                }
                self.repeat(condition.as_ref(), body, step.as_deref());
            }
            StatementKind::DoWhile { body, condition } if self.runs_once(body, condition) => {
                self.statement(body)
            }
            StatementKind::DoWhile { body, condition } => self.repeat(None, body, Some(condition)),
            StatementKind::Switch { value, body } => {
                self.full(value, |walk| walk.value(value));
                self.maybe(&Condition::UNKNOWN, |walk| walk.statement(body));
            }
            StatementKind::Labelled(statement) => self.statement(statement),
            StatementKind::Return(value) => {
                if let Some(value) = value {
                    self.effect(value);
                }
                self.stop();
                self.path.dead = true;
            }
            StatementKind::Goto | StatementKind::Asm => {
                self.has_goto = true;
                self.stop();
            }
        }
    }

    /// Notes that work-items may go no further, or go on in a way that the walk does not follow.
    pub fn stop(&mut self) {
        self.exits += 1;
        self.surprises += 1;
        self.path.unsure = true;
    }

    /// Evaluates a full expression. The order of its parts is the compiler's choice, so its accesses
    /// count only if no part changes what another depends on.
    pub fn full<T>(&mut self, expression: &Expression, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let (accesses, surprises) = (self.accesses.len(), self.surprises);
        let result = evaluate(self);
        if self.surprises != surprises || expression.tokens.end >= self.certain_until {
            self.accesses.truncate(accesses);
        }
        result
    }

    /// An expression whose value is dropped.
    fn effect(&mut self, expression: &Expression) {
        if let ExpressionKind::Assign(op, sides) = &expression.kind
            && let ExpressionKind::Variable(id) = sides[0].kind
        {
            let value = self.full(expression, |walk| {
                let value = walk.value(&sides[1]);
                match op {
                    Some(op) => walk.value(&sides[0]).combine(*op, value),
                    None => value,
                }
            });
            self.note_use(id, &sides[0]);
            self.assign(id, value);
        } else {
            self.full(expression, |walk| walk.value(expression));
        }
    }

    fn declare(&mut self, id: VariableId, initialiser: Option<&Expression>) {
        self.variables[id.0].depth = self.depth;
        if let Some(initialiser) = initialiser {
            let (body, is_list) =
                (self.body.clone(), matches!(initialiser.kind, ExpressionKind::List(_)));
            let value = self.full(initialiser, |walk| {
                let vector = is_list.then(|| walk.vector(&body.variables[id.0], initialiser));
                vector.flatten().unwrap_or_else(|| walk.value(initialiser))
            });
            self.assign(id, value);
        }
    }

    fn if_statement(&mut self, test: &Expression, then: &Statement, otherwise: Option<&Statement>) {
        let condition = self.full(test, |walk| walk.condition(test));
        self.fork(&condition, |walk, holds| match (holds, otherwise) {
            (true, _) => walk.statement(then),
            (false, Some(otherwise)) => walk.statement(otherwise),
            (false, None) => {}
        });
    }

    /// Whether a `do` loop is only the usual wrapping of a macro's statements.
    fn runs_once(&self, body: &Statement, test: &Expression) -> bool {
        let tokens = &self.unit.preprocessed.tokens;
        let word = |at: usize| self.unit.names.text(tokens[at].text);
        test.tokens.len() == 1
            && matches!(word(test.tokens.start), "0" | "false")
            && test.tokens.end < self.certain_until
            && !(tokens[body.tokens.clone()].iter())
                .any(|token| matches!(token.text, sym::BREAK | sym::CONTINUE))
    }

    fn repeat(&mut self, test: Option<&Expression>, body: &Statement, step: Option<&Expression>) {
        // The first test is certain, but it does not speak for the later ones.
        let first = self.accesses.len();
        self.loops += 1;
        if let Some(test) = test {
            self.full(test, |walk| walk.value(test));
        }
        let surprises = self.surprises;
        self.maybe(&Condition::LOOP, |walk| {
            walk.statement(body);
            if let Some(step) = step {
                walk.effect(step);
            }
        });
        self.loops -= 1;
        if self.surprises != surprises {
            for access in self.accesses.iter_mut().skip(first) {
                access.is_partial = true;
            }
        }
    }

    /// Walks code that runs only if `condition` holds.
    pub fn maybe(&mut self, condition: &Condition, mut code: impl FnMut(&mut Self)) {
        self.fork(condition, |walk, holds| {
            if holds {
                code(walk);
            }
        });
    }

    /// Walks both sides of a branch, and goes on with the work-items that come out of them.
    pub fn fork(&mut self, condition: &Condition, mut side: impl FnMut(&mut Self, bool)) {
        let mut exits = [Exit::Never; 2];
        let mut sides = [Side::default(), Side::default()];
        for holds in [true, false] {
            let (path, guards, before) = (self.path, self.guards.len(), self.exits);
            self.assume(condition, holds);
            // An access here may yet be certain, if the other side makes it too.
            self.path.unsure &= path.unsure || condition.value.is_some();
            let (first, entry_guards) = (self.accesses.len(), self.guards.len());
            self.depth += 1;
            side(self, holds);
            self.depth -= 1;
            sides[usize::from(!holds)] =
                Side { found: self.accesses.split_off(first), entry_guards };
            if self.exits != before {
                exits[usize::from(holds)] =
                    if self.path.dead { Exit::Always } else { Exit::Sometimes };
            }
            self.path = path;
            self.guards.truncate(guards);
        }
        let is_known = condition.value.is_some();
        lengths::join(sides, self.guards.len(), is_known, &mut self.accesses);
        self.join(condition, exits);
    }

    fn join(&mut self, condition: &Condition, exits: [Exit; 2]) {
        match exits {
            [Exit::Never, Exit::Never] => {}
            [Exit::Never, exit] | [exit, Exit::Never] => {
                let dead = self.path.dead;
                self.assume(condition, exits[1] == Exit::Never);
                if exit == Exit::Sometimes {
                    (self.path.partial, self.path.dead) = (true, dead);
                }
            }
            _ => {
                (self.path.unsure, self.path.optional) = (true, true);
                self.path.dead |= exits == [Exit::Always; 2];
            }
        }
    }

    fn assume(&mut self, condition: &Condition, holds: bool) {
        match &condition.value {
            Some(value) if value.as_constant().is_some() => {
                if (value.as_constant() != Some(0)) != holds {
                    (self.path.unsure, self.path.optional, self.path.dead) = (true, true, true);
                }
                return;
            }
            Some(value) if !self.path.unsure => {
                push_guards(&mut self.guards, value.formula.clone(), holds);
                self.path.unsure = self.guards.len() > MAX_GUARDS;
            }
            _ => self.path.unsure = true,
        }
        self.path.optional |= !condition.is_bounds_test;
    }

    fn finish(mut self) -> Facts {
        let mut facts = Facts::default();
        let accesses = std::mem::take(&mut self.accesses);
        let checked = lengths::merge(self.unit, self.kernel, accesses, &mut facts.checks);
        if !self.has_goto && self.certain_until >= self.body.block.tokens.end {
            let slots = self.kernel.slots.iter().enumerate();
            facts.covered = slots
                .filter(|(_, slot)| matches!(slot.kind, SlotKind::Buffer(_) | SlotKind::Local(_)))
                .filter(|(_, slot)| {
                    self.variables.get(slot.param).is_some_and(|param| !param.is_exposed)
                })
                .map(|(index, _)| index)
                .filter(|&index| self.usage[index].reads == checked[index])
                .collect();
        }

        facts.static_local_bytes = (self.body.variables.iter().zip(&self.variables))
            .filter(|(ty, variable)| variable.is_used && ty.is_exact)
            .filter(|(ty, _)| ty.declared.space == Some(Space::Local))
            .filter_map(|(ty, _)| self.unit.interface.size_of(&ty.declared.ty))
            .fold(0, u64::saturating_add);

        facts.wide_casts = self.wide_casts;
        (facts.wide_casts).retain(|cast| !self.usage[cast.slot].is_inspected);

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
