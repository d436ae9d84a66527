//! Statements.

use std::ops::Range;

use super::{ExprId, StmtId, VarId};
use crate::Location;
use crate::symbol::Symbol;

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Its first token's place.
    pub location: Location,
    /// Its positions among the preprocessor's tokens.
    pub tokens: Range<usize>,
}

/// A condition keeps its own scalar or pointer type: it is not converted to `bool`.
#[derive(Debug)]
pub enum StmtKind {
    Empty,
    Expr(ExprId),
    /// The variables that it declares; none if it declares only types or functions.
    Declare(Vec<VarId>),
    Block(Vec<StmtId>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop(Box<Loop>),
    Switch {
        value: ExprId,
        body: StmtId,
    },
    /// Of several labels in a row in a block, all but the last have an empty body.
    Case {
        value: ExprId,
        body: StmtId,
    },
    Default(StmtId),
    Label(Symbol, StmtId),
    Goto(Symbol),
    Break,
    Continue,
    /// The value is converted to the function's result type.
    Return(Option<ExprId>),
    Asm(Box<Asm>),
    /// A `#pragma` in a block that is not a loop's, without `#pragma`.
    Pragma(String),
}

#[derive(Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub start: Option<StmtId>,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    /// Whole lines such as `#pragma unroll 4` or `__attribute__((opencl_unroll_hint))`, with
    /// their macros expanded.
    pub hints: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopForm {
    For,
    While,
    DoWhile,
}

/// Inline assembly. Strings keep their quotes.
#[derive(Debug)]
pub struct Asm {
    pub is_volatile: bool,
    pub template: String,
    /// Each constraint, with any `[name]` before it, and its lvalue.
    pub outputs: Vec<(String, ExprId)>,
    pub inputs: Vec<(String, ExprId)>,
    pub clobbers: Vec<String>,
}
