//! Writes statements.

use super::code::{ASSIGN, COMMA, Code};
use super::object::{Home, Object};
use super::place::Use;
use super::pointer::Pointer;
use super::writer::Writer;
use crate::BinaryOp;
use crate::flow::{Destination, can_spin};
use crate::tree::{
    AddressSpace, Asm, ExprId, ExprKind, Loop, LoopForm, Node, StmtId, StmtKind, TyKind, VarId,
};

/// Lines of OpenCL C, which [`indent`] lays out by their braces.
pub(super) type Lines = Vec<String>;

pub(super) fn indent(lines: &[String]) -> String {
    let (mut text, mut depth) = (String::new(), 0_usize);
    for line in lines {
        depth = depth.saturating_sub(line.starts_with('}').into());
        text.extend(std::iter::repeat_n("    ", depth.min(24)).chain([line.as_str(), "\n"]));
        depth += usize::from(line.ends_with('{'));
    }
    text
}

pub(super) fn push_steps(out: &mut Lines, steps: Vec<String>) {
    out.extend(steps.into_iter().map(|step| step + ";"));
}

impl Writer<'_> {
    /// A statement's lines, without the braces if it is a block.
    pub fn contents(&mut self, stmt: StmtId, out: &mut Lines) {
        self.frame.blocks += 1;
        match &self.tree[stmt].kind {
            StmtKind::Block(items) if self.segment(stmt).is_none() => {
                self.items(items, out);
            }
            _ => self.statement(stmt, out),
        }
        self.frame.blocks -= 1;
    }

    pub fn statement(&mut self, stmt: StmtId, out: &mut Lines) {
        let outer = self.frame.statement.replace(stmt);
        match self.segment(stmt) {
            Some(segment) => self.voted_segment(stmt, segment, out),
            None => self.unvoted_statement(stmt, out),
        }
        self.frame.statement = outer;
    }

    pub fn unvoted_statement(&mut self, stmt: StmtId, out: &mut Lines) {
        let tree = self.tree;
        match &tree[stmt].kind {
            StmtKind::Empty => {}
            &StmtKind::Expr(expr) => push_steps(out, self.effects_of(expr)),
            StmtKind::Declare(variables) => variables.iter().for_each(|&id| self.declare(id, out)),
            StmtKind::Block(items) => {
                out.push("{".to_owned());
                self.frame.blocks += 1;
                self.items(items, out);
                self.frame.blocks -= 1;
                out.push("}".to_owned());
            }
            &StmtKind::If { then, .. } => self.branches(stmt, then, out),
            StmtKind::Loop(repeated) => self.repeat(stmt, repeated, out),
            &StmtKind::Switch { value, body } => {
                let mut code = self.value(value);
                if self.votes_on(value) {
                    let ty = self.types.value(tree[value].ty, "");
                    code = self.vote_on(value, code).cast(&ty);
                }
                out.push(format!("switch ({}) {{", self.decision(value, code, false).at(COMMA)));
                self.frame.switches += 1;
                let mut after = self.arm(body, Some(Destination::After(stmt)), out);
                self.frame.switches -= 1;
                out.push("}".to_owned());
                self.join(body, &mut after, out);
            }
            &StmtKind::Case { value, body } => {
                let was_static = std::mem::replace(&mut self.is_static, true);
                out.push(format!("case {}:;", self.value(value).at(ASSIGN)));
                self.is_static = was_static;
                self.labelled(body, out);
            }
            &StmtKind::Default(body) => {
                out.push("default:;".to_owned());
                self.labelled(body, out);
            }
            &StmtKind::Label(label, body) => {
                self.frame.passed_labels.insert(label);
                out.push(format!("{}:;", self.label(label)));
                self.labelled(body, out);
            }
            StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => {
                self.jump(stmt, out);
            }
            StmtKind::Asm(asm) => self.assembly(asm, out),
            StmtKind::Pragma(text) => {
                out.extend(is_harmless_pragma(text).then(|| format!("#pragma {text}")));
            }
        }
    }

    fn labelled(&mut self, body: StmtId, out: &mut Lines) {
        out.append(&mut self.frame.after_label);
        self.statement(body, out);
    }

    fn branches(&mut self, first: StmtId, first_arm: StmtId, out: &mut Lines) {
        let (mut next, mut keyword, mut after) = (Some(first), "if", Lines::new());
        while let Some(stmt) = next.take() {
            match self.tree[stmt].kind {
                StmtKind::If { condition, then, otherwise }
                    if stmt == first || self.segment(stmt).is_none() && !self.is_closed(stmt) =>
                {
                    let test = self.condition(condition);
                    let test = self.decision(condition, test, true).at(COMMA);
                    out.push(format!("{keyword} ({test}) {{"));
                    after.extend(self.arm(then, None, out));
                    (next, keyword) = (otherwise, "} else if");
                }
                _ => {
                    out.push("} else {".to_owned());
                    after.extend(self.arm(stmt, None, out));
                }
            }
        }
        out.push("}".to_owned());
        self.join(first_arm, &mut after, out);
    }

    fn repeat(&mut self, stmt: StmtId, repeated: &Loop, out: &mut Lines) {
        let mut start = Lines::new();
        repeated.start.into_iter().for_each(|stmt| self.contents(stmt, &mut start));
        let mut condition = repeated.condition.map(|condition| self.condition(condition));
        if self.has.record && !self.survey.votes.loops.contains(&stmt) && can_spin(self.tree, stmt)
        {
            let goes_on = self.is_stuck().prefix("!");
            condition = Some(match condition {
                Some(own) => own.binary(BinaryOp::And, goes_on),
                None => goes_on,
            });
        }
        let condition = condition.map(|condition| condition.at(COMMA)).unwrap_or_default();
        let step = repeated.step.map(|step| self.effects_of(step).join(", ")).unwrap_or_default();
        let needs_block = start.len() > 1;
        if needs_block {
            out.push("{".to_owned());
            out.append(&mut start);
        }
        // A check of the shadow makes a body so long that unrolling it takes minutes to compile.
        let hints = repeated.hints.iter().filter(|_| !self.tracks()).filter(|hint| {
            hint.strip_prefix("#pragma").is_none_or(|text| is_harmless_pragma(text.trim_start()))
        });
        out.extend(hints.cloned());
        out.push(match repeated.form {
            LoopForm::For => format!(
                "for ({} {condition}; {step}) {{",
                start.first().map_or(";", String::as_str)
            ),
            LoopForm::While => format!("while ({condition}) {{"),
            LoopForm::DoWhile => "do {".to_owned(),
        });
        self.arm(repeated.body, Some(Destination::NextRound(stmt)), out);
        out.push(match repeated.form {
            LoopForm::DoWhile => format!("}} while ({condition});"),
            LoopForm::For | LoopForm::While => "}".to_owned(),
        });
        out.extend(needs_block.then(|| "}".to_owned()));
    }

    /// No variable is ever unset, and none ends while a pointer to it may be left.
    fn declare(&mut self, id: VarId, out: &mut Lines) {
        let (tree, object, init) = (self.tree, Object::Variable(id), self.tree[id].init);
        let ty = tree[id].ty;
        let is_opaque = self.zero_initializer(ty).is_empty();
        let names_itself = |init| {
            let mut nodes = tree.descendants(Node::Expr(init));
            nodes.any(|node| matches!(node, Node::Expr(e) if matches!(tree[e].kind, ExprKind::Variable(used) if used == id)))
        };
        let is_hoisted = !is_opaque
            && (self.frame.has_labels
                || self.frame.switches > 0
                || self.frame.blocks > 1 && self.survey.address_taken.contains(&id)
                || init.is_some_and(names_itself));
        if !is_opaque {
            self.size_of(ty, tree[id].location);
        }
        let filled = self.forget(id, out);
        match self.home(object) {
            Home::File => {}
            Home::Function if self.has.bounds && self.is_split(id) => {
                let variable = self.split(id);
                let mut steps = Vec::new();
                let value = init.map(|init| self.pointer(init, &mut steps));
                push_steps(out, steps);
                self.declare_split(&variable, value, is_hoisted, out);
            }
            Home::Function if !is_hoisted => {
                let name = self.name_of(object);
                let declaration = self.types.variable(ty, &name) + &self.alignment(object);
                let mut steps = Vec::new();
                let value = match init {
                    Some(init) => format!(" = {}", self.value(init).hoist(&mut steps).at(ASSIGN)),
                    None => self.zero_initializer(ty).to_owned(),
                };
                push_steps(out, steps);
                out.push(format!("{declaration}{value};"));
            }
            home => {
                if home == Home::Function {
                    let declaration = self.blank(object);
                    self.frame.hoisted.push(declaration);
                }
                let steps = match init {
                    Some(init) => self.initialize(object, init),
                    // In a loop it would keep its last value.
                    None if !is_opaque
                        && !matches!(tree[ty].kind, TyKind::Array(..) | TyKind::Record(_))
                        && self.space_of(object) == AddressSpace::Private =>
                    {
                        self.object_text(object).assign("=", Code::atom("0")).into_steps()
                    }
                    None => Vec::new(),
                };
                push_steps(out, steps);
            }
        }
        out.extend(filled);
    }

    pub fn declare_split(
        &mut self,
        variable: &Pointer,
        value: Option<Pointer>,
        is_hoisted: bool,
        out: &mut Lines,
    ) {
        let null = Pointer::null(variable.space);
        let first = value.as_ref().filter(|_| !is_hoisted).unwrap_or(&null);
        let parts =
            Pointer::types(variable.space).into_iter().zip(variable.parts()).zip(first.parts());
        let declarations = parts.map(|((ty, name), value)| format!("{ty} {name} = {value}"));
        if !is_hoisted {
            return push_steps(out, declarations.collect());
        }
        self.frame.hoisted.extend(declarations);
        let mut steps = Vec::new();
        variable.assign(&value.unwrap_or(null), &mut steps);
        push_steps(out, steps);
    }

    /// `({ … })`, whose last expression is written by `last`.
    pub fn statement_expression(
        &mut self,
        block: StmtId,
        last: impl FnOnce(&mut Self, ExprId) -> Code,
    ) -> Code {
        let (tree, mut lines) = (self.tree, Lines::new());
        self.effects += 1;
        self.frame.blocks += 2;
        let items = match &tree[block].kind {
            StmtKind::Block(items) => &items[..],
            _ => std::slice::from_ref(&block),
        };
        let value = items.last().and_then(|&item| match tree[item].kind {
            StmtKind::Expr(expr) if tree.kind_of(expr) != &TyKind::Void => Some(expr),
            _ => None,
        });
        for &item in &items[..items.len() - usize::from(value.is_some())] {
            self.statement(item, &mut lines);
        }
        push_steps(&mut lines, value.map(|expr| last(self, expr).into_steps()).unwrap_or_default());
        self.frame.blocks -= 2;
        Code::atom(format!("({{\n{}}})", indent(&lines)))
    }

    fn assembly(&mut self, asm: &Asm, out: &mut Lines) {
        let (mut steps, mut guards) = (Vec::new(), Vec::new());
        let mut outputs = Vec::new();
        for (constraint, lvalue) in &asm.outputs {
            let mut place = self
                .place(*lvalue, if constraint.contains('+') { Use::Update } else { Use::Write });
            steps.append(&mut place.steps);
            guards.append(&mut place.guards);
            outputs.push(format!("{constraint}({})", place.text.at(COMMA)));
        }
        let inputs = asm
            .inputs
            .iter()
            .map(|(constraint, input)| format!("{constraint}({})", self.value(*input).at(COMMA)));
        let mut parts = vec![
            asm.template.clone(),
            outputs.join(", "),
            inputs.collect::<Vec<_>>().join(", "),
            asm.clobbers.join(", "),
        ];
        // With no colon, `%` in the template is plain text.
        while parts.len() > 1
            && parts.last().is_some_and(String::is_empty)
            && (parts.len() > 2 || !asm.template.contains("%%"))
        {
            parts.pop();
        }
        let guard = if guards.is_empty() {
            String::new()
        } else {
            format!("if ({}) ", guards.join(" && "))
        };
        let volatile = if asm.is_volatile { " __volatile__" } else { "" };
        push_steps(out, steps);
        out.push(format!("{guard}__asm__{volatile}({});", parts.join(" : ")));
    }
}

/// Other pragmas may promise the compiler what is not so.
pub(super) fn is_harmless_pragma(text: &str) -> bool {
    let known = ["unroll", "nounroll", "OPENCL FP_CONTRACT", "STDC FP_CONTRACT", "clang fp"];
    known.iter().any(|start| text.starts_with(start))
}
