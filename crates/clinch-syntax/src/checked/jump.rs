//! Writes jumps, and the votes that keep a group together on its way to a barrier.

use super::code::{ASSIGN, COMMA, Code};
use super::pointer::Pointer;
use super::statement::{Lines, push_steps};
use super::writer::Writer;
use super::{Checks, SiteKind};
use crate::Location;
use crate::flow::{Destination, Segment};
use crate::symbol::Symbol;
use crate::tree::{ExprId, StmtId, StmtKind, TyKind};

/// The label of a kernel's end, where a failed work-item reports.
pub(super) const DONE: &str = "clinch_done";

/// A function's result, in variables that are zero until a `return` sets them.
#[derive(Clone)]
pub(super) enum Result {
    Value(String),
    Pointer(Pointer),
}

impl<'u> Writer<'u> {
    fn votes(&self) -> bool {
        self.options.checks.contains(Checks::BARRIERS)
    }

    pub fn votes_on(&self, condition: ExprId) -> bool {
        self.votes() && self.survey.votes.conditions.contains(&condition)
    }

    pub fn segment(&self, stmt: StmtId) -> Option<&'u Segment> {
        self.survey.votes.segments.get(&stmt).filter(|_| self.votes())
    }

    /// The first work-item's value of a condition, as a `ulong`.
    pub fn vote_on(&mut self, condition: ExprId, own: Code) -> Code {
        let barrier = self.survey.votes.barriers.get(&condition).copied().unwrap_or(condition);
        self.vote(own, barrier, self.tree[condition].location)
    }

    fn vote(&mut self, own: Code, barrier: ExprId, cause: Location) -> Code {
        let site = self.site(SiteKind::Barrier, self.tree[barrier].location, None);
        self.legend.sites[site - 1].cause = Some(self.unit.describe(cause));
        let name = self.support.vote(self.options.is_foreign);
        Code::call(name, [Code::atom("clinch"), Code::atom(site.to_string()), own])
    }

    /// Whether this work-item has failed, and has gone round too often since.
    pub fn is_stuck(&mut self) -> Code {
        match self.has.record {
            true => Code::call(self.support.is_stuck(), [Code::atom("clinch")]),
            false => Code::atom("0"),
        }
    }

    pub fn label(&self, label: Symbol) -> String {
        format!("label_{}", self.unit.names.text(label))
    }

    pub fn jump(&mut self, stmt: StmtId, out: &mut Lines) {
        let put_off = self.frame.put_off.get(&stmt).cloned().or_else(|| self.waiting_jump(stmt));
        let gathers = put_off.is_none() && self.is_group_jump(stmt);
        let kind = &self.tree[stmt].kind;
        if let &StmtKind::Return(Some(value)) = kind {
            if self.frame.result.is_none() {
                push_steps(out, self.effects_of(value));
            } else if put_off.is_none() && !gathers && !self.carries_bounds(value) {
                let mut steps = Vec::new();
                let value = self.value(value).hoist(&mut steps).at(COMMA);
                steps.push(format!("return {value}"));
                return push_steps(out, steps);
            } else {
                let steps = match self.kept_result() {
                    Some(Result::Pointer(kept)) => self.assigned_to(&kept, value),
                    Some(Result::Value(kept)) => {
                        Code::atom(kept).assign("=", self.value(value)).into_steps()
                    }
                    None => Vec::new(),
                };
                push_steps(out, steps);
            }
        }
        if gathers {
            self.gather(out);
        }
        match (put_off, kind) {
            (Some(line), _) => out.push(line),
            (None, StmtKind::Break) => out.push("break;".to_owned()),
            (None, StmtKind::Continue) => out.push("continue;".to_owned()),
            (None, &StmtKind::Goto(label)) => self.go_to(Destination::Label(label), out),
            (None, _) => self.go_to(Destination::Return, out),
        }
    }

    fn kept_result(&mut self) -> Option<Result> {
        let ty = self.frame.result?;
        if self.frame.kept_result.is_none() {
            self.frame.kept_result = Some(match self.tree[ty].kind {
                TyKind::Pointer(_) if self.has.bounds => {
                    Result::Pointer(self.pointer_temporary(self.space_behind(ty)))
                }
                _ => Result::Value(self.temporary(|writer, name| {
                    writer.types.value(ty, name) + writer.zero_initializer(ty)
                })),
            });
        }
        self.frame.kept_result.clone()
    }

    pub fn go_to(&mut self, destination: Destination, out: &mut Lines) {
        match destination {
            Destination::After(_) => out.push("break;".to_owned()),
            Destination::NextRound(_) => out.push("continue;".to_owned()),
            Destination::Label(label) => {
                if self.has.record
                    && !self.frame.has_barrier
                    && self.frame.passed_labels.contains(&label)
                {
                    out.push(format!("if ({}) {{", self.is_stuck().at(COMMA)));
                    self.go_to(Destination::Return, out);
                    out.push("}".to_owned());
                }
                out.push(format!("goto {};", self.label(label)));
            }
            Destination::Return => match self.kept_result() {
                Some(Result::Value(kept)) => out.push(format!("return {kept};")),
                Some(Result::Pointer(kept)) => {
                    let mut steps = Vec::new();
                    Pointer::returned(kept.space, kept.base.clone()).assign(&kept, &mut steps);
                    steps.push(format!("return {}", kept.base));
                    push_steps(out, steps);
                }
                None if self.frame.is_entry && self.has.record => out.push(format!("goto {DONE};")),
                None => out.push("return;".to_owned()),
            },
        }
    }

    /// A statement whose jumps only note where they lead. The group then votes on that.
    pub fn voted_segment(&mut self, stmt: StmtId, segment: &Segment, out: &mut Lines) {
        // Those that the group must agree on are numbered first.
        let mut destinations = Vec::new();
        let mut agreed = 0;
        for must_agree in [true, false] {
            agreed = if must_agree { agreed } else { destinations.len() };
            for jump in segment.jumps.iter().filter(|jump| jump.2 == must_agree) {
                if !destinations.contains(&jump.1) {
                    destinations.push(jump.1);
                }
            }
        }
        let number = |to| destinations.iter().position(|&known| known == to).map_or(0, |at| at + 1);
        let [own, first] = [(); 2].map(|()| self.temporary(|_, name| format!("uint {name} = 0")));
        let label = format!("clinch_vote_{}", stmt.0);
        for &(jump, to, _) in &segment.jumps {
            self.frame.put_off.insert(jump, format!("{own} = {}; goto {label};", number(to)));
        }
        self.unvoted_statement(stmt, out);

        let mut ballot = Code::new(format!("{own} <= {agreed} ? {own} : 0"), ASSIGN);
        if let Some(exit) = segment.exit {
            ballot = self.is_stuck().choose(Code::atom(number(exit).to_string()), ballot);
        }
        let cause = segment.jumps.iter().find(|jump| jump.2).map_or(stmt, |jump| jump.0);
        let vote = self.vote(ballot, segment.barrier, self.tree[cause].location);
        out.push(format!("{label}: {first} = {};", vote.at(ASSIGN)));
        out.push(format!("if ({first} == 0 && {own} > {agreed}) {first} = {own};"));
        out.push(format!("{own} = 0;"));
        for &destination in &destinations {
            out.push(format!("if ({first} == {}) {{", number(destination)));
            if number(destination) <= agreed {
                self.gather(out);
                self.go_to(destination, out);
            } else {
                self.go_alone(destination, out);
            }
            out.push("}".to_owned());
        }
    }
}
