//! The syntax tree. Positions and ranges index the tokens that were parsed.
//!
//! What generated code repeats by the thousand is a list here, so the tree is never deep.

use std::ops::Range;

use super::Stop;
use super::vocabulary::{Access, AddressSpace};
use crate::number::{BinaryOp, Scalar, UnaryOp};
use crate::symbol::Symbol;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub at: usize,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Number(Symbol),
    Char(Symbol),
    /// One string literal for each of its tokens.
    String,
    Name(Symbol),
    Parens(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Deref(Box<Expr>),
    Address(Box<Expr>),
    Step {
        target: Box<Expr>,
        is_increment: bool,
        is_prefix: bool,
    },
    /// Binary operators that apply from left to right: each takes all that is before it.
    Chain(Box<Expr>, Vec<Link>),
    /// Two or more operands with commas between them.
    Comma(Vec<Expr>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional {
        condition: Box<Expr>,
        yes: Option<Box<Expr>>,
        no: Box<Expr>,
    },
    Index(Box<Expr>, Box<Expr>),
    Member {
        base: Box<Expr>,
        name: Name,
        is_arrow: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    /// A cast, a vector literal, or with a `List` a compound literal.
    Cast(Box<TypeName>, Box<Expr>),
    List(Vec<Initializer>),
    Statements(Box<Stmt>),
    Measure(Measure, Operand),
    OffsetOf(Box<TypeName>, Vec<Designator>),
    TypesCompatible(Box<TypeName>, Box<TypeName>),
    /// Part of a declaration that was skipped, for this reason.
    Unread(Box<Stop>),
}

#[derive(Debug)]
pub(crate) struct Link {
    pub op: BinaryOp,
    /// The operator's position.
    pub at: usize,
    pub operand: Box<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Size,
    Align,
    VecStep,
}

#[derive(Debug)]
pub(crate) enum Operand {
    Type(Box<TypeName>),
    Expr(Box<Expr>),
}

#[derive(Debug)]
pub(crate) struct Initializer {
    pub designators: Vec<Designator>,
    pub value: Box<Expr>,
}

#[derive(Debug)]
pub(crate) enum Designator {
    Member(Name),
    /// An index, or the first and the last of a range.
    Index(Box<Expr>, Option<Box<Expr>>),
}

#[derive(Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    Empty,
    Expr(Box<Expr>),
    Declaration(Box<Declaration>),
    Block(Vec<Stmt>),
    /// An `if`, each `else if`, and the last `else`.
    If(Vec<Branch>, Option<Box<Stmt>>),
    Loop(Box<Loop>),
    Switch(Box<Expr>, Box<Stmt>),
    /// Each label with its position.
    Labeled(Vec<(Label, usize)>, Box<Stmt>),
    Goto(Symbol),
    Break,
    Continue,
    Return(Option<Box<Expr>>),
    Asm(Box<Asm>),
}

#[derive(Debug)]
pub(crate) struct Branch {
    /// The position of `if`.
    pub at: usize,
    pub condition: Box<Expr>,
    pub then: Box<Stmt>,
}

#[derive(Debug)]
pub(crate) enum Label {
    Case(Box<Expr>),
    Default,
    Named(Symbol),
}

#[derive(Debug)]
pub(crate) struct Loop {
    /// `for`, `while` or `do`.
    pub keyword: Symbol,
    pub attributes: Vec<Attribute>,
    pub start: Option<Box<Stmt>>,
    pub condition: Option<Box<Expr>>,
    pub step: Option<Box<Expr>>,
    pub body: Box<Stmt>,
}

/// Each range holds strings, and for an operand any `[name]` before them.
#[derive(Debug, Default)]
pub(crate) struct Asm {
    pub is_volatile: bool,
    pub template: Range<usize>,
    pub outputs: Vec<(Range<usize>, Box<Expr>)>,
    pub inputs: Vec<(Range<usize>, Box<Expr>)>,
    pub clobbers: Vec<Range<usize>>,
}

#[derive(Debug)]
pub(crate) enum Declaration {
    /// Of variables, typedefs, functions or members; of none, if it only defines a type.
    Names { specifiers: Box<Specifiers>, declarators: Vec<InitDeclarator>, tokens: Range<usize> },
    /// With the position of its keyword, and that of its message if it has one.
    StaticAssert { at: usize, condition: Box<Expr>, message_at: Option<usize> },
}

#[derive(Debug)]
pub(crate) struct InitDeclarator {
    pub declarator: Box<Declarator>,
    pub init: Option<Box<Expr>>,
    pub is_bit_field: bool,
    /// A function's body with both braces. It is parsed later, when the whole file is known.
    pub body: Option<Range<usize>>,
}

#[derive(Debug)]
pub(crate) struct TypeName {
    pub specifiers: Box<Specifiers>,
    pub declarator: Box<Declarator>,
    pub tokens: Range<usize>,
}

/// Everything before the first declarator.
#[derive(Debug, Default)]
pub(crate) struct Specifiers {
    pub base: Base,
    pub qualifiers: Qualifiers,
    pub access: Option<Access>,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_inline: bool,
    pub is_kernel: bool,
    pub is_pipe: bool,
    pub attributes: Vec<Attribute>,
    /// Names that nothing declares: the type, or what seem to be undefined macros ahead of it.
    pub unknown_names: Vec<Name>,
    pub tokens: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) enum Base {
    Void,
    Scalar(Scalar),
    /// A type that only some compilers have, such as `long long`.
    Exotic(&'static str),
    Named(Name),
    Unknown(Name),
    Record(Box<Record>),
    Enum(Box<Enum>),
    TypeOf(Operand),
    /// Words that do not go together.
    #[default]
    Invalid,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Qualifiers {
    pub space: Option<AddressSpace>,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

/// What a struct, a union and an enum have in common.
#[derive(Debug)]
pub(crate) struct Tagged {
    pub tag: Option<Name>,
    pub attributes: Vec<Attribute>,
    /// From the keyword on.
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub head: Tagged,
    pub is_union: bool,
    pub members: Option<Vec<Declaration>>,
    /// Whether a member could not be read.
    pub is_damaged: bool,
}

#[derive(Debug)]
pub(crate) struct Enum {
    pub head: Tagged,
    pub repr: Option<Box<Specifiers>>,
    pub constants: Option<Vec<(Name, Option<Box<Expr>>)>>,
}

#[derive(Debug, Default)]
pub(crate) struct Declarator {
    pub name: Option<Name>,
    /// From the name towards the specifiers' type.
    pub steps: Vec<Step>,
    pub attributes: Vec<Attribute>,
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Step {
    Pointer(Qualifiers),
    /// OpenCL C 2.0's `^`.
    Block,
    Array(Option<Box<Expr>>, Qualifiers),
    Function(Params),
}

#[derive(Debug, Default)]
pub(crate) struct Params {
    /// Empty for `(void)`.
    pub list: Vec<TypeName>,
    pub is_variadic: bool,
    /// The names in the list of an old-style definition, which `declarations` give types to.
    pub names: Vec<Name>,
    pub declarations: Vec<Declaration>,
    /// With both parentheses.
    pub tokens: Range<usize>,
}

/// One item of `__attribute__((…))`; or `_Alignas(…)` or `__asm__(…)`, under that name.
#[derive(Debug)]
pub(crate) struct Attribute {
    pub name: Symbol,
    pub arguments: Vec<Operand>,
    /// Those between its parentheses.
    pub tokens: Range<usize>,
}

impl Expr {
    pub fn without_parens(&self) -> &Self {
        let mut inner = self;
        while let ExprKind::Parens(next) = &inner.kind {
            inner = next;
        }
        inner
    }
}
