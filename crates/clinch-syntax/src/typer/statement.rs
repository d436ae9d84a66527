//! Statements, and the pragmas among them.

use std::ops::Range;

use super::Typer;
use super::types::VOID;
use crate::symbol::sym;
use crate::syntax::{self, Branch, Expr, Label, StmtKind as Written};
use crate::tree::{
    Asm, AttributeArgument, Callee, ExprId, ExprKind, Item, Loop, LoopForm, Stmt, StmtId, StmtKind,
};

impl<'a> Typer<'a> {
    pub(super) fn statement(&mut self, written: &syntax::Stmt) -> StmtId {
        self.descend(2, written.tokens.start);
        let id = match &written.kind {
            Written::If(branches, otherwise) => {
                self.branches(branches, otherwise.as_deref(), written.tokens.end)
            }
            Written::Labeled(labels, body) => self.labeled(labels, body, None),
            _ => {
                let kind = self.statement_kind(written);
                self.add_statement(kind, written.tokens.clone())
            }
        };
        self.depth -= 2;
        id
    }

    fn statement_kind(&mut self, written: &syntax::Stmt) -> StmtKind {
        match &written.kind {
            Written::Expr(expr) => StmtKind::Expr(self.expression_statement(expr)),
            Written::Declaration(declaration) => StmtKind::Declare(
                self.in_code(&written.tokens, |typer| typer.declaration(declaration)),
            ),
            Written::Block(items) => {
                StmtKind::Block(self.scoped(|typer| typer.block(items, written.tokens.end - 1)))
            }
            Written::Loop(repeated) => StmtKind::Loop(
                self.scoped(|typer| typer.repetition(repeated, written.tokens.start)),
            ),
            Written::Switch(value, body) => {
                let value = self.full_expression(value);
                StmtKind::Switch { value: self.promoted(value), body: self.statement(body) }
            }
            &Written::Goto(label) => StmtKind::Goto(label),
            Written::Break => StmtKind::Break,
            Written::Continue => StmtKind::Continue,
            Written::Return(value) => {
                StmtKind::Return(value.as_deref().map(|value| self.returned(value)))
            }
            Written::Asm(asm) => StmtKind::Asm(self.asm(asm)),
            Written::Empty | Written::If(..) | Written::Labeled(..) => StmtKind::Empty,
        }
    }

    fn add_statement(&mut self, kind: StmtKind, tokens: Range<usize>) -> StmtId {
        self.tree.statements.push(Stmt { kind, location: self.place(tokens.start), tokens });
        StmtId(self.tree.statements.len() as u32 - 1)
    }

    fn full_expression(&mut self, expr: &Expr) -> ExprId {
        self.in_code(&expr.tokens, |typer| typer.recovering(expr, |typer| typer.value(expr)))
    }

    fn expression_statement(&mut self, expr: &Expr) -> ExprId {
        let id = self.full_expression(expr);
        // A macro that stands as a statement may declare variables.
        if let ExprKind::UnknownName(name) | ExprKind::Call(Callee::Unknown(name), _) =
            self.tree[id].kind
        {
            self.follows_unknown_macro |=
                name != sym::EMPTY && !self.text(name).contains(char::is_lowercase);
        }
        id
    }

    fn returned(&mut self, expr: &Expr) -> ExprId {
        let result = self.function.map_or(VOID, |id| self.tree[id].result);
        let is_dependent = self.function.is_some_and(|id| self.tree[id].device_dependent);
        self.in_code(&expr.tokens, |typer| {
            typer.recovering(expr, |typer| {
                let value = typer.value(expr)?;
                typer.convert_assigned(value, result, expr.tokens.start).map_err(|mut stop| {
                    stop.is_certain &= !is_dependent;
                    stop
                })
            })
        })
    }

    /// `close` is the position of its `}`.
    fn block(&mut self, items: &[syntax::Stmt], close: usize) -> Vec<StmtId> {
        let mut block = Vec::with_capacity(items.len());
        for item in items {
            self.add_pragmas(item.tokens.start, &mut block);
            let id = match &item.kind {
                Written::Labeled(labels, body) => self.labeled(labels, body, Some(&mut block)),
                _ => self.statement(item),
            };
            block.push(id);
        }
        self.add_pragmas(close, &mut block);
        block
    }

    fn branches(
        &mut self,
        branches: &[Branch],
        otherwise: Option<&syntax::Stmt>,
        end: usize,
    ) -> StmtId {
        self.descend(branches.len(), end - 1);
        let mut typed = Vec::with_capacity(branches.len());
        for Branch { at, condition, then } in branches {
            typed.push((*at, self.full_expression(condition), self.statement(then)));
        }
        let mut otherwise = otherwise.map(|otherwise| self.statement(otherwise));
        while let Some((at, condition, then)) = typed.pop() {
            otherwise =
                Some(self.add_statement(StmtKind::If { condition, then, otherwise }, at..end));
        }
        self.depth -= branches.len();
        StmtId(self.tree.statements.len() as u32 - 1)
    }

    /// In a block, each label but the last becomes a statement of its own there.
    fn labeled(
        &mut self,
        mut labels: &[(Label, usize)],
        body: &syntax::Stmt,
        block: Option<&mut Vec<StmtId>>,
    ) -> StmtId {
        if let Some(block) = block {
            while let [label, next, ..] = labels {
                let empty = self.add_statement(StmtKind::Empty, next.1..next.1);
                block.push(self.label(label, empty));
                labels = &labels[1..];
            }
        }
        self.descend(labels.len(), body.tokens.start);
        let body = self.statement(body);
        self.depth -= labels.len();
        labels.iter().rev().fold(body, |body, label| self.label(label, body))
    }

    fn label(&mut self, (label, at): &(Label, usize), body: StmtId) -> StmtId {
        let kind = match label {
            Label::Case(value) => StmtKind::Case { value: self.full_expression(value), body },
            Label::Default => StmtKind::Default(body),
            &Label::Named(name) => StmtKind::Label(name, body),
        };
        self.add_statement(kind, *at..self.tree[body].tokens.end)
    }

    fn repetition(&mut self, written: &syntax::Loop, at: usize) -> Box<Loop> {
        let pragmas = self.pragmas_before(at).iter().filter(|pragma| is_loop_hint(&pragma.1));
        let mut hints: Vec<String> =
            pragmas.map(|pragma| format!("#pragma {}", pragma.1)).collect();
        let mut attributes = Vec::new();
        self.attributes(&written.attributes, &mut attributes);
        for attribute in attributes {
            let count = match attribute.arguments.first() {
                Some(&AttributeArgument::Expr(count)) => {
                    self.tree.constant(count).and_then(|count| count.as_integer())
                }
                _ => None,
            };
            let count = count.map(|count| format!("({count})")).unwrap_or_default();
            hints.push(format!("__attribute__(({}{count}))", attribute.name));
        }
        let form = match written.keyword {
            sym::FOR => LoopForm::For,
            sym::WHILE => LoopForm::While,
            _ => LoopForm::DoWhile,
        };
        let start = written.start.as_deref().map(|start| self.statement(start));
        let early_body = (form == LoopForm::DoWhile).then(|| self.statement(&written.body));
        let condition =
            written.condition.as_deref().map(|condition| self.full_expression(condition));
        let step = written.step.as_deref().map(|step| self.full_expression(step));
        let body = early_body.unwrap_or_else(|| self.statement(&written.body));
        Box::new(Loop { form, start, condition, step, body, hints })
    }

    fn asm(&mut self, asm: &syntax::Asm) -> Box<Asm> {
        let mut outputs = Vec::new();
        for (constraint, target) in &asm.outputs {
            let target = self.in_code(&target.tokens, |typer| {
                typer.recovering(target, |typer| typer.writable(target))
            });
            outputs.push((self.spell(constraint.clone()), target));
        }
        let inputs = asm.inputs.iter().map(|(constraint, value)| {
            (self.spell(constraint.clone()), self.full_expression(value))
        });
        Box::new(Asm {
            inputs: inputs.collect(),
            outputs,
            is_volatile: asm.is_volatile,
            template: self.spell(asm.template.clone()),
            clobbers: asm.clobbers.iter().map(|clobber| self.spell(clobber.clone())).collect(),
        })
    }

    fn pragmas_before(&self, at: usize) -> &'a [(usize, String)] {
        match self.input.preprocessed.pragmas.as_slice() {
            [] => &[],
            all => {
                &all[all.partition_point(|pragma| pragma.0 < at)
                    ..all.partition_point(|pragma| pragma.0 <= at)]
            }
        }
    }

    fn add_pragmas(&mut self, at: usize, block: &mut Vec<StmtId>) {
        for (_, text) in self.pragmas_before(at) {
            if !is_loop_hint(text) && !is_extension(text) {
                block.push(self.add_statement(StmtKind::Pragma(text.clone()), at..at));
            }
        }
    }

    /// Lists the pragmas that hold from where they stand to the end of the file.
    pub(super) fn list_pragmas(&mut self) {
        let bodies = self.tree.items.iter().filter_map(|item| match item {
            &Item::Definition(id) => self.tree[id].definition()?.body.clone(),
            _ => None,
        });
        let bodies: Vec<Range<usize>> = bodies.collect();
        for (at, text) in &self.input.preprocessed.pragmas {
            let earlier = bodies.partition_point(|body| body.end <= *at);
            let is_in_body = bodies.get(earlier).is_some_and(|body| body.start < *at);
            if is_extension(text) || !is_in_body && !is_loop_hint(text) {
                self.tree.pragmas.push((earlier, text.clone()));
            }
        }
    }
}

fn is_loop_hint(pragma: &str) -> bool {
    ["unroll", "nounroll", "clang loop"].iter().any(|start| pragma.starts_with(start))
}

fn is_extension(pragma: &str) -> bool {
    pragma.starts_with("OPENCL EXTENSION")
}
