//! What can be read off the tree: layouts, constants and the children of nodes.

use super::{
    Alias, Asm, Conversion, ExprId, ExprKind, Loop, StmtId, StmtKind, Tree, TyId, TyKind, VarId,
};
use crate::number::arithmetic::wrap;
use crate::{Layout, Number, Scalar, limits};

/// The depth that any thread's stack has room for, and the room that a level may take.
const SHALLOW: usize = 128;
const STACK_PER_LEVEL: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Expr(ExprId),
    Stmt(StmtId),
}

impl Tree {
    /// The kind of an expression's type.
    pub fn kind_of(&self, expr: ExprId) -> &TyKind {
        &self[self[expr].ty].kind
    }

    /// The element type of an array of any rank, or else the type itself.
    pub fn without_arrays(&self, mut ty: TyId) -> TyId {
        while let TyKind::Array(element, _) = self[ty].kind {
            ty = element;
        }
        ty
    }

    /// The levels of pointers and arrays in a type, and what is behind them.
    pub fn innermost(&self, mut ty: TyId) -> (usize, TyId) {
        let mut levels = 0;
        while let TyKind::Array(inner, _) | TyKind::Pointer(inner) = self[ty].kind {
            (levels, ty) = (levels + 1, inner);
        }
        (levels, ty)
    }

    /// Whether a device may define the record or the enum that a type leads to differently.
    pub fn is_dependent(&self, ty: TyId) -> bool {
        match (&self[ty].kind, self[ty].alias) {
            (&TyKind::Array(inner, _) | &TyKind::Pointer(inner), _) => self.is_dependent(inner),
            (&TyKind::Record(id), _) => self[id].definition.device_dependent,
            (_, Some(Alias::Enum(id))) => self[id].definition.device_dependent,
            _ => false,
        }
    }

    /// The scalar that holds a `size_t`.
    pub fn size_type(&self) -> Scalar {
        Scalar::integer(u64::from(self.address_bits / 8), false)
    }

    /// `None` for `void`, an opaque, unknown or incomplete type, or one that is too large.
    pub fn layout(&self, ty: TyId) -> Option<Layout> {
        let square = |size| Layout { size, align: size };
        let natural = match self[ty].kind {
            TyKind::Scalar(scalar) | TyKind::Atomic(_, scalar) => square(scalar.size()),
            TyKind::Vector(scalar, lanes) => {
                square(scalar.size() * u64::from(lanes).next_power_of_two())
            }
            TyKind::Pointer(_) => square(u64::from(self.address_bits / 8)),
            TyKind::Array(element, length) => {
                let element = self.layout(element)?;
                let size = element.size.checked_mul(length?)?;
                (size <= limits::TYPE_BYTES).then_some(Layout { size, ..element })?
            }
            TyKind::Record(id) => self[id].layout?,
            TyKind::Void | TyKind::Opaque(_) | TyKind::Unknown => return None,
        };
        Some(Layout { align: self[ty].align.unwrap_or(natural.align), ..natural })
    }

    /// The value of a scalar expression that is constant and has no effects. A `const` or
    /// `constant` scalar with a constant initializer counts, where it is loaded.
    pub fn constant(&self, expr: ExprId) -> Option<Number> {
        let bits = self[expr].folded?;
        Some(match *self.kind_of(expr) {
            TyKind::Scalar(scalar) if scalar.is_float() => Number::Float(f64::from_bits(bits)),
            TyKind::Scalar(scalar) => Number::Integer(wrap(bits.into(), scalar)),
            _ => return None,
        })
    }

    /// The variable whose value an expression is.
    pub fn loaded_variable(&self, expr: ExprId) -> Option<VarId> {
        let ExprKind::Implicit(Conversion::Load, source) = self[expr].kind else {
            return None;
        };
        match self[source].kind {
            ExprKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// For `pointer->member` or a part of it: the variable `pointer`, and the indices on the way.
    pub fn pointer_to_member(&self, mut part: ExprId) -> Option<(VarId, Vec<ExprId>)> {
        let mut indices = Vec::new();
        let array = |pointer: ExprId| match self[pointer].kind {
            ExprKind::Implicit(Conversion::Decay, array) => Some(array),
            _ => None,
        };
        loop {
            part = match self[part].kind {
                ExprKind::Member { record, .. } => match self[record].kind {
                    ExprKind::Deref(pointer) if array(pointer).is_none() => {
                        return Some((self.loaded_variable(pointer)?, indices));
                    }
                    _ => record,
                },
                ExprKind::Swizzle { vector, .. } => vector,
                ExprKind::Deref(pointer) => array(pointer)?,
                ExprKind::Index { pointer, index } => {
                    indices.push(index);
                    array(pointer)?
                }
                ExprKind::Lane { vector, index } => {
                    indices.push(index);
                    vector
                }
                _ => return None,
            };
        }
    }

    /// Visits a node's direct children in source order. Those of a declaration are its
    /// initializers. The operand of `sizeof` and its kin is none, since it is not evaluated.
    pub fn for_each_child(&self, node: Node, mut visit: impl FnMut(Node)) {
        match node {
            Node::Expr(expr) => self.expression_children(expr, &mut visit),
            Node::Stmt(stmt) => self.statement_children(stmt, &mut visit),
        }
    }

    /// As [`for_each_child`](Self::for_each_child), in a list.
    pub fn children(&self, node: Node) -> Vec<Node> {
        let mut children = Vec::new();
        self.for_each_child(node, |child| children.push(child));
        children
    }

    /// A node and everything below it, parents first and in source order, without recursion.
    pub fn descendants(&self, root: Node) -> impl Iterator<Item = Node> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let first = pending.len();
            self.for_each_child(node, |child| pending.push(child));
            pending[first..].reverse();
            Some(node)
        })
    }

    /// Runs a recursive walk of the tree on a stack that has room for its depth, which generated
    /// chains of `+` or `else if` take into the thousands. It fails only if no thread can be started.
    pub fn with_stack<T: Send>(&self, walk: impl FnOnce() -> T + Send) -> std::io::Result<T> {
        with_stack(self.depth, walk)
    }

    fn expression_children(&self, expr: ExprId, visit: &mut dyn FnMut(Node)) {
        let mut all = |operands: &[ExprId]| operands.iter().for_each(|&id| visit(Node::Expr(id)));
        match self[expr].kind {
            ExprKind::Literal(..)
            | ExprKind::Constant(..)
            | ExprKind::String(_)
            | ExprKind::Variable(_)
            | ExprKind::UnknownName(_)
            | ExprKind::Query(..) => {}
            ExprKind::Unary(_, only)
            | ExprKind::Deref(only)
            | ExprKind::Address(only)
            | ExprKind::Step { target: only, .. }
            | ExprKind::Member { record: only, .. }
            | ExprKind::Swizzle { vector: only, .. }
            | ExprKind::Implicit(_, only)
            | ExprKind::Cast(_, only)
            | ExprKind::Compound(only) => all(&[only]),
            ExprKind::Binary(_, first, second)
            | ExprKind::Assign { target: first, value: second }
            | ExprKind::CompoundAssign { target: first, value: second, .. }
            | ExprKind::Conditional { condition: first, yes: None, no: second }
            | ExprKind::Comma(first, second)
            | ExprKind::Index { pointer: first, index: second }
            | ExprKind::Lane { vector: first, index: second } => all(&[first, second]),
            ExprKind::Conditional { condition, yes: Some(yes), no } => all(&[condition, yes, no]),
            ExprKind::Call(_, ref operands) | ExprKind::Vector(ref operands) => all(operands),
            ExprKind::List(ref items) => items.iter().for_each(|item| all(&[item.value])),
            ExprKind::Statements(block) => visit(Node::Stmt(block)),
        }
    }

    fn statement_children(&self, stmt: StmtId, visit: &mut dyn FnMut(Node)) {
        let (expr, stmt_node) = (Node::Expr, Node::Stmt);
        match &self[stmt].kind {
            StmtKind::Empty
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return(None)
            | StmtKind::Pragma(_) => {}
            &StmtKind::Expr(value) | &StmtKind::Return(Some(value)) => visit(expr(value)),
            StmtKind::Declare(variables) => {
                variables.iter().filter_map(|&id| self[id].init).map(expr).for_each(visit);
            }
            StmtKind::Block(items) => items.iter().copied().map(stmt_node).for_each(visit),
            &StmtKind::If { condition, then, otherwise } => {
                let parts =
                    [Some(expr(condition)), Some(stmt_node(then)), otherwise.map(stmt_node)];
                parts.into_iter().flatten().for_each(visit);
            }
            StmtKind::Loop(repeated) => {
                let Loop { form, start, condition, step, body, .. } = **repeated;
                let body = Some(stmt_node(body));
                let mut parts = [start.map(stmt_node), condition.map(expr), step.map(expr), body];
                if form == super::LoopForm::DoWhile {
                    parts.reverse();
                }
                parts.into_iter().flatten().for_each(visit);
            }
            &StmtKind::Switch { value, body } | &StmtKind::Case { value, body } => {
                visit(expr(value));
                visit(stmt_node(body));
            }
            &StmtKind::Default(body) | &StmtKind::Label(_, body) => visit(stmt_node(body)),
            StmtKind::Asm(asm) => {
                let Asm { outputs, inputs, .. } = &**asm;
                outputs.iter().chain(inputs).map(|operand| expr(operand.1)).for_each(visit);
            }
        }
    }
}

/// As [`Tree::with_stack`], for a walk that changes the tree.
pub fn with_stack<T: Send>(depth: usize, walk: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    if depth <= SHALLOW {
        return Ok(walk());
    }
    let mut outcome = None;
    on_thread((2 << 20) + depth * STACK_PER_LEVEL, Box::new(|| outcome = Some(walk())))?;
    Ok(outcome.expect("the thread ran to its end"))
}

/// Not generic, since each copy of the code that starts a thread lengthens a user's build.
fn on_thread(stack_size: usize, work: Box<dyn FnOnce() + Send + '_>) -> std::io::Result<()> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(())
    })
}
