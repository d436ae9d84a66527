//! The tree as lines that two readings of a program can be compared by.

use std::collections::HashMap;

use crate::symbol::Symbol;
use crate::tree::{Body, Callee, ExprId, ExprKind, Item, Node, StmtKind, TyId, TyKind, VarId};
use crate::unit::Unit;

struct Outline<'u> {
    unit: &'u Unit,
    lines: Vec<String>,
    /// The variables in the order of their first mention.
    numbers: HashMap<VarId, usize>,
}

impl Unit {
    /// One line for each node of the typed tree. It leaves out what printing changes: places, the
    /// names of types, how variables are grouped in declarations, and how a constant is spelled.
    pub fn outline(&self) -> Vec<String> {
        let mut outline = Outline { unit: self, lines: Vec::new(), numbers: HashMap::new() };
        for &item in &self.tree.items {
            match item {
                Item::Variable(id) => outline.walk(vec![Step::Variable(id)]),
                Item::Definition(id) => {
                    let function = &self.tree[id];
                    let Body::Block(block) = function.body else { continue };
                    let (name, result) =
                        (self.names.text(function.name), outline.ty(function.result));
                    let attributes: Vec<_> =
                        function.attributes.iter().map(|attribute| &attribute.name).collect();
                    let traits =
                        (function.is_kernel, function.is_inline, function.linkage, attributes);
                    outline.lines.push(format!("function {name}: {result} {traits:?}"));
                    let params = function.params.iter().rev().map(|&param| Step::Variable(param));
                    outline
                        .walk([Step::Node(Node::Stmt(block))].into_iter().chain(params).collect());
                }
                Item::ExternalVariable(_) | Item::Prototype(_) => {}
            }
        }
        outline.lines
    }
}

enum Step {
    Node(Node),
    Variable(VarId),
    End,
}

impl Outline<'_> {
    /// `pending` is a stack.
    fn walk(&mut self, mut pending: Vec<Step>) {
        let tree = &self.unit.tree;
        while let Some(step) = pending.pop() {
            let (line, children) = match step {
                Step::End => ("end".to_owned(), None),
                Step::Variable(id) => {
                    let line = format!(
                        "{} {:?}: {}",
                        self.variable(id),
                        tree[id].storage,
                        self.ty(tree[id].ty)
                    );
                    (line, tree[id].init.map(|init| vec![Node::Expr(init)]))
                }
                Step::Node(node @ Node::Expr(id)) => match tree.constant(id) {
                    Some(value) => (format!("{value:?}: {}", self.ty(tree[id].ty)), None),
                    None => (
                        format!("{}: {}", self.expression(id), self.ty(tree[id].ty)),
                        Some(tree.children(node)),
                    ),
                },
                Step::Node(node @ Node::Stmt(id)) => match &tree[id].kind {
                    StmtKind::Declare(variables) => {
                        pending.extend(
                            variables.iter().rev().map(|&variable| Step::Variable(variable)),
                        );
                        continue;
                    }
                    kind => (self.statement(kind), Some(tree.children(node))),
                },
            };
            self.lines.push(line);
            if let Some(children) = children.filter(|children| !children.is_empty()) {
                pending.push(Step::End);
                pending.extend(children.into_iter().rev().map(Step::Node));
            }
        }
    }

    fn name(&self, name: Symbol) -> &str {
        self.unit.names.text(name)
    }

    fn variable(&mut self, id: VarId) -> String {
        let next = self.numbers.len();
        let number = *self.numbers.entry(id).or_insert(next);
        format!("{}#{number}", self.unit.tree[id].name.map_or("", |name| self.name(name)))
    }

    fn ty(&self, ty: TyId) -> String {
        let tree = &self.unit.tree;
        let base = |ty: TyId| match tree[ty].kind {
            TyKind::Scalar(scalar) => Some(scalar.name().to_owned()),
            TyKind::Record(_) => Some(format!("{:?}", tree.layout(ty))),
            _ => tree.base_name(ty, &self.unit.names),
        };
        format!("{} in {:?}", tree.spell(ty, String::new(), &base), tree[ty].space)
    }

    fn expression(&mut self, id: ExprId) -> String {
        let tree = &self.unit.tree;
        match &tree[id].kind {
            &ExprKind::Variable(variable) => self.variable(variable),
            &ExprKind::Literal(_, name)
            | &ExprKind::Constant(name, _)
            | &ExprKind::UnknownName(name) => self.name(name).to_owned(),
            ExprKind::String(bytes) => format!("{bytes:?}"),
            ExprKind::Unary(op, _) => op.text().to_owned(),
            ExprKind::Binary(op, ..) => op.text().to_owned(),
            ExprKind::Step { is_increment, is_prefix, .. } => {
                format!("Step {is_increment} {is_prefix}")
            }
            &ExprKind::CompoundAssign { op, within, .. } => {
                format!("{}= in {}", op.text(), self.ty(within))
            }
            &ExprKind::Member { record, index } => match tree.kind_of(record) {
                &TyKind::Record(record) => {
                    format!("Member at {}", tree[record].members[index as usize].offset)
                }
                _ => String::new(),
            },
            ExprKind::Swizzle { lanes, .. } => format!("Swizzle {lanes:?}"),
            &ExprKind::Call(Callee::Function(function), _) => {
                format!("Function {}", self.name(tree[function].name))
            }
            &ExprKind::Call(Callee::Builtin(name) | Callee::Unknown(name), _) => {
                format!("Call {}", self.name(name))
            }
            ExprKind::Implicit(conversion, _) => format!("Implicit {conversion:?}"),
            ExprKind::Cast(conversion, _) => format!("Cast {conversion:?}"),
            ExprKind::List(items) => format!(
                "List {:?}",
                items.iter().map(|item| item.designators.len()).collect::<Vec<_>>()
            ),
            other => variant_name(other),
        }
    }

    fn statement(&self, kind: &StmtKind) -> String {
        match kind {
            StmtKind::Loop(own) => format!(
                "{:?} {:?} {:?}",
                own.form,
                [own.condition, own.step].map(|part| part.is_some()),
                own.hints
            ),
            &StmtKind::Label(name, _) | &StmtKind::Goto(name) => {
                format!("{} {}", variant_name(kind), self.name(name))
            }
            StmtKind::Asm(asm) => {
                format!("Asm {} {} {:?}", asm.is_volatile, asm.template, asm.clobbers)
            }
            StmtKind::Pragma(text) => text.clone(),
            other => variant_name(other),
        }
    }
}

fn variant_name(node: &impl std::fmt::Debug) -> String {
    format!("{node:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}
