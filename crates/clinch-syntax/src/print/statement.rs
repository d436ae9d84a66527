//! Prints statements.

use super::Printer;
use super::code::COMMA;
use crate::tree::{
    Asm, ExprId, ExprKind, Loop, LoopForm, Node, StmtId, StmtKind, Tree, TyKind, VarId,
};

impl Printer<'_> {
    /// `next` is the statement that follows it in its block.
    pub(super) fn statement(&mut self, id: StmtId, next: Option<StmtId>) {
        let tree = self.tree;
        let text = match &tree[id].kind {
            StmtKind::Empty => ";".to_owned(),
            &StmtKind::Expr(value) => self.full(value) + ";",
            StmtKind::Declare(variables) => {
                return variables.iter().for_each(|&variable| {
                    let text = self.variable(variable) + ";";
                    self.line(&text);
                });
            }
            StmtKind::Block(items) => return self.block(items),
            StmtKind::If { .. } => return self.branches(id),
            StmtKind::Loop(repeated) => return self.repetition(repeated),
            &StmtKind::Switch { value, body } => {
                let head = format!("switch ({})", self.full(value));
                return self.governed(&head, body);
            }
            &StmtKind::Case { value, body } => {
                let label = format!("case {}:", self.full(value));
                return self.labeled(&label, body, next);
            }
            &StmtKind::Default(body) => return self.labeled("default:", body, next),
            &StmtKind::Label(name, body) => {
                return self.labeled(&format!("{}:", self.unit.names.text(name)), body, next);
            }
            &StmtKind::Goto(label) => format!("goto {};", self.unit.names.text(label)),
            StmtKind::Break => "break;".to_owned(),
            StmtKind::Continue => "continue;".to_owned(),
            StmtKind::Return(None) => "return;".to_owned(),
            &StmtKind::Return(Some(value)) => format!("return {};", self.full(value)),
            StmtKind::Asm(asm) => self.asm(asm),
            StmtKind::Pragma(text) => format!("#pragma {text}"),
        };
        self.line(&text);
    }

    fn full(&mut self, value: ExprId) -> String {
        self.expression(value).at(COMMA)
    }

    fn block(&mut self, items: &[StmtId]) {
        self.line("{");
        self.indent += 1;
        for (index, &item) in items.iter().enumerate() {
            self.assert_types(item);
            self.statement(item, items.get(index + 1).copied());
        }
        self.indent -= 1;
        self.line("}");
    }

    fn governed(&mut self, head: &str, body: StmtId) {
        let step = usize::from(!matches!(self.tree[body].kind, StmtKind::Block(_)));
        self.line(head);
        self.indent += step;
        self.statement(body, None);
        self.indent -= step;
    }

    fn labeled(&mut self, label: &str, body: StmtId, next: Option<StmtId>) {
        let is_label = |id: StmtId| {
            matches!(
                self.tree[id].kind,
                StmtKind::Case { .. } | StmtKind::Default(_) | StmtKind::Label(..)
            )
        };
        let is_shared = self.tree[body].tokens.is_empty() && next.is_some_and(is_label);
        self.line(label);
        if !is_shared {
            self.statement(body, None);
        }
    }

    fn branches(&mut self, mut id: StmtId) {
        let mut keyword = "if";
        while let StmtKind::If { condition, then, otherwise } = self.tree[id].kind {
            let head = format!("{keyword} ({})", self.full(condition));
            self.governed(&head, then);
            let Some(otherwise) = otherwise else { return };
            (id, keyword) = (otherwise, "else if");
        }
        self.governed("else", id);
    }

    fn repetition(&mut self, repeated: &Loop) {
        let [condition, step] = [repeated.condition, repeated.step]
            .map(|part| part.map(|part| self.full(part)).unwrap_or_default());
        let start = match repeated.start.map(|start| &self.tree[start].kind) {
            Some(StmtKind::Declare(variables)) => self.joined(variables),
            Some(&StmtKind::Expr(value)) => self.full(value),
            _ => String::new(),
        };
        repeated.hints.iter().for_each(|hint| self.line(hint));
        match repeated.form {
            LoopForm::For => {
                self.governed(&format!("for ({start}; {condition}; {step})"), repeated.body)
            }
            LoopForm::While => self.governed(&format!("while ({condition})"), repeated.body),
            LoopForm::DoWhile => {
                self.governed("do", repeated.body);
                self.line(&format!("while ({condition});"));
            }
        }
    }

    /// The variables of one declaration, which share their specifiers.
    fn joined(&mut self, variables: &[VarId]) -> String {
        let declarations = variables.iter().enumerate().map(|(index, &id)| {
            let pattern = self.types.variable(self.tree[id].ty, "@");
            let shared = pattern.find(['*', '(', '@']).filter(|_| index > 0);
            self.variable(id).split_off(shared.unwrap_or(0))
        });
        declarations.collect::<Vec<_>>().join(", ")
    }

    fn asm(&mut self, asm: &Asm) -> String {
        let mut sections = vec![asm.template.clone()];
        for operands in [&asm.outputs, &asm.inputs] {
            let operands = operands
                .iter()
                .map(|(constraint, value)| format!("{constraint}({})", self.full(*value)));
            sections.push(operands.collect::<Vec<_>>().join(", "));
        }
        sections.push(asm.clobbers.join(", "));
        while sections.pop_if(|last| last.is_empty()).is_some() {}
        format!(
            "__asm__{}({});",
            if asm.is_volatile { " volatile" } else { "" },
            sections.join(" : ")
        )
    }

    /// Asserts the types of the sampled expressions of a statement that declares nothing they use.
    fn assert_types(&mut self, id: StmtId) {
        let (Some(seed), tree) = (self.sample, self.tree) else { return };
        let root = match tree[id].kind {
            StmtKind::Expr(root)
            | StmtKind::Return(Some(root))
            | StmtKind::If { condition: root, .. } => root,
            StmtKind::Declare(ref variables) => match variables[..] {
                [only] => match tree[only].init {
                    Some(init) if !may_mention(tree, init, only) => init,
                    _ => return,
                },
                _ => return,
            },
            _ => return,
        };
        let expressions = tree.descendants(Node::Expr(root)).map_while(|node| match node {
            Node::Expr(expr) => Some(expr),
            Node::Stmt(_) => None,
        });
        // Multiplying by the golden ratio spreads neighbouring ids.
        let is_picked = |expr: &ExprId| {
            (u64::from(expr.0).wrapping_add(seed)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61 == 0
        };
        for expr in expressions.filter(is_picked).take(64) {
            let ty = tree[expr].ty;
            let (expected, pointer) = match (&tree[expr].kind, &tree[ty].kind) {
                (ExprKind::Implicit(..) | ExprKind::List(_), _)
                | (_, TyKind::Unknown | TyKind::Opaque(_)) => continue,
                (ExprKind::Member { .. }, _) if self.member_name(expr).is_none() => continue,
                // Only a pointer to an lvalue shows its qualifiers and its address space.
                (ExprKind::Swizzle { .. } | ExprKind::Lane { .. }, _) => {
                    (self.types.value(ty, ""), "")
                }
                _ if tree[ty].space.is_some() => (self.types.address_of(ty), "*"),
                _ => (self.types.value(ty, ""), ""),
            };
            let line = self.unit.sources[tree[expr].location.file as usize]
                .line_of(tree[expr].location.start);
            let text = format!(
                "_Static_assert(__builtin_types_compatible_p(__typeof__({}){pointer}, {expected}), \"line {line}\");",
                self.full(expr)
            );
            self.line(&text);
        }
    }
}

fn may_mention(tree: &Tree, init: ExprId, variable: VarId) -> bool {
    tree.descendants(Node::Expr(init)).any(|node| match node {
        Node::Expr(expr) => match tree[expr].kind {
            ExprKind::Variable(own) => own == variable,
            ref kind => matches!(kind, ExprKind::Query(..)),
        },
        Node::Stmt(_) => false,
    })
}
