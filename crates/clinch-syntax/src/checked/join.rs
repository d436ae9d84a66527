//! Writes the barriers that PoCL needs before a [join](crate::flow::Joins), on CPU devices.

use super::Checks;
use super::code::{COMMA, Code};
use super::statement::Lines;
use super::writer::Writer;
use crate::flow::{Destination, Exits, Joins, runs};
use crate::tree::{ExprId, StmtId, TyKind};

/// A branch that is being written, whose lone jumps only note where they lead.
pub(super) struct Branch<'u> {
    exits: &'u Exits,
    /// The variable for that: 0, or one more than an index into `exits`.
    choice: String,
    /// The label of its last barrier.
    end: String,
}

impl<'u> Writer<'u> {
    /// Without votes a group may have parted, and one more barrier would part it further.
    fn joins(&self) -> Option<&'u Joins> {
        let is_needed = self.options.is_cpu && self.options.checks.contains(Checks::BARRIERS);
        (is_needed && self.frame.has_barrier).then_some(&self.survey.votes.joins)
    }

    /// A barrier, and a store of its own that keeps a compiler from merging it with another branch's.
    fn last_barrier(&mut self) -> String {
        let mark = self.temporary(|_, name| format!("volatile uchar {name}"));
        format!("barrier(CLK_LOCAL_MEM_FENCE), {mark} = 0")
    }

    /// As [`contents`](Self::contents), for what ends at `end`. It gives the lines for after the join.
    pub fn arm(&mut self, stmt: StmtId, end: Option<Destination>, out: &mut Lines) -> Lines {
        let exits = self.joins().and_then(|joins| joins.arms.get(&stmt));
        self.branch(exits, end, out, |writer, out| writer.contents(stmt, out))
    }

    pub fn is_closed(&self, arm: StmtId) -> bool {
        self.joins().is_some_and(|joins| joins.arms.contains_key(&arm))
    }

    /// What follows a statement with this arm: the jumps that waited.
    pub fn join(&mut self, arm: StmtId, waiting: &mut Lines, out: &mut Lines) {
        if self.is_closed(arm) {
            self.gather(out);
        }
        out.append(waiting);
    }

    /// A block's statements.
    pub fn items(&mut self, items: &'u [StmtId], out: &mut Lines) {
        let mut after = Lines::new();
        for run in runs(self.tree, items) {
            self.frame.after_label.append(&mut after);
            let exits = self.joins().and_then(|joins| joins.runs.get(&run[0]));
            after = self.branch(exits, None, out, |writer, out| {
                run.iter().for_each(|&item| writer.statement(item, out));
            });
        }
        out.append(&mut after);
    }

    fn branch(
        &mut self,
        exits: Option<&'u Exits>,
        own_end: Option<Destination>,
        out: &mut Lines,
        write: impl FnOnce(&mut Self, &mut Lines),
    ) -> Lines {
        let mut after = Lines::new();
        let Some(exits) = exits else {
            write(self, out);
            return after;
        };
        // It is volatile so that no compiler moves the jumps back before the join.
        let choice = self.temporary(|_, name| format!("volatile uint {name} = 0"));
        let end = format!("clinch_join_{choice}");
        self.frame.branches.push(Branch { exits, choice: choice.clone(), end: end.clone() });
        write(self, out);
        self.frame.branches.pop();
        out.push(format!("{end}: {};", self.last_barrier()));
        for (&exit, number) in exits.iter().zip(1..).filter(|exit| Some(*exit.0) != own_end) {
            after.extend([format!("if ({choice} == {number}) {{"), format!("{choice} = 0;")]);
            self.go_alone(exit, &mut after);
            after.push("}".to_owned());
        }
        after
    }

    /// A jump that a work-item may take without its group.
    pub fn go_alone(&mut self, to: Destination, out: &mut Lines) {
        match self.put_off_jump(to) {
            Some(line) => out.push(line),
            None => self.go_to(to, out),
        }
    }

    fn put_off_jump(&self, to: Destination) -> Option<String> {
        let Branch { exits, choice, end } = self.frame.branches.last()?;
        let number = exits.iter().position(|&exit| exit == to)? + 1;
        Some(format!("{choice} = {number}; goto {end};"))
    }

    /// What stands for a jump that must wait for the end of its branch.
    pub fn waiting_jump(&self, jump: StmtId) -> Option<String> {
        self.put_off_jump(*self.joins()?.lone_jumps.get(&jump)?)
    }

    pub fn is_group_jump(&self, jump: StmtId) -> bool {
        self.joins().is_some_and(|joins| !joins.lone_jumps.contains_key(&jump))
    }

    /// What goes before a jump of the whole group, and after a join.
    pub fn gather(&mut self, out: &mut Lines) {
        out.extend(self.joins().map(|_| self.last_barrier() + ";"));
    }

    /// The `code` of an `if`'s test or a `switch`'s value, hidden from the optimizer if it must be.
    pub fn decision(&mut self, expr: ExprId, code: Code, is_test: bool) -> Code {
        if !self.joins().is_some_and(|joins| joins.conditions.contains(&expr)) {
            return code;
        }
        let (code, ty) = match self.tree.kind_of(expr) {
            _ if is_test => (code.prefix("!").prefix("!"), "int".to_owned()),
            TyKind::Unknown => return code,
            _ => (code, self.types.value(self.tree[expr].ty, "")),
        };
        let mut steps = Vec::new();
        self.keep_as(code, &format!("volatile {ty}"), &mut steps).after(steps)
    }

    /// An operand that is evaluated only under a condition.
    pub fn operand(&mut self, expr: ExprId) -> Code {
        let code = self.value(expr);
        if !self.joins().is_some_and(|joins| joins.operands.contains(&expr)) {
            return code;
        }
        let mut steps = Vec::new();
        let kept = match self.tree.kind_of(expr) {
            TyKind::Unknown => return code,
            TyKind::Void => {
                steps = code.into_steps();
                Code::atom("(void)0")
            }
            _ => self.keep(code, self.tree[expr].ty, &mut steps),
        };
        steps.extend([self.last_barrier(), kept.at(COMMA)]);
        Code::new(steps.join(", "), COMMA)
    }
}
