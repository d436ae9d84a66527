//! Expressions.

use super::{ExprId, FuncId, StmtId, TyId, VarId};
use crate::number::{BinaryOp, UnaryOp};
use crate::symbol::Symbol;
use crate::{Location, Number};

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// An lvalue's type has an address space and keeps its qualifiers; a value's has neither.
    pub ty: TyId,
    /// The text that people see: its own, or that of the macro invocation which it came from.
    pub location: Location,
    /// Whether a device may see other text in it, or another type or constant behind a name in it.
    pub device_dependent: bool,
    /// The bits of what [`Tree::constant`](super::Tree::constant) answers.
    pub(crate) folded: Option<u64>,
}

/// Parentheses leave no node. Operands are values unless a variant says "lvalue": reading an lvalue
/// is a [`Conversion::Load`].
#[derive(Debug)]
pub enum ExprKind {
    /// A number or a character, with its spelling.
    Literal(Number, Symbol),
    /// An enum's constant, or one of the language's, such as `true` or `CLK_LOCAL_MEM_FENCE`. The
    /// value is `None` if devices differ in it.
    Constant(Symbol, Option<Number>),
    /// An lvalue in `constant`: the bytes, without the final zero.
    String(Box<[u8]>),
    /// An lvalue.
    Variable(VarId),
    /// A name that the source does not declare, which the device may know.
    UnknownName(Symbol),
    /// `sizeof`, `_Alignof`, `vec_step`, `__builtin_offsetof` and the like, whose operands are not
    /// evaluated, with the answer if clinch knows it.
    Query(Box<Query>, Option<u64>),
    Unary(UnaryOp, ExprId),
    /// `*pointer`: an lvalue.
    Deref(ExprId),
    /// `&lvalue`.
    Address(ExprId),
    /// `++` or `--` on an lvalue.
    Step {
        target: ExprId,
        is_increment: bool,
        is_prefix: bool,
    },
    /// Arithmetic operands are converted to one type first, except those of a shift, `&&` and `||`.
    /// A pointer stays on the side where it was written.
    Binary(BinaryOp, ExprId, ExprId),
    /// The value is converted to the type of the lvalue.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// `target op= value`, worked out in the type `within`, to which `value` is converted unless it
    /// is a shift's count or a pointer's step.
    CompoundAssign {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        within: TyId,
    },
    /// With a vector as its condition, both results are evaluated. `yes` is `None` in GNU's `a ?: b`.
    Conditional {
        condition: ExprId,
        yes: Option<ExprId>,
        no: ExprId,
    },
    Comma(ExprId, ExprId),
    /// An lvalue. `pointer` is the pointer even in `3[p]`, and an array's [`Conversion::Decay`].
    Index {
        pointer: ExprId,
        index: ExprId,
    },
    /// `vector[index]`: an lvalue if `vector` is.
    Lane {
        vector: ExprId,
        index: ExprId,
    },
    /// A member by its position: an lvalue if `record` is. `p->m` is a member of a `Deref`, and a
    /// member of an anonymous member is two of these.
    Member {
        record: ExprId,
        index: u32,
    },
    /// `.xy`, `.s0`, `.lo`: an lvalue if `vector` is. The upper half of 3 lanes has a lane 3.
    Swizzle {
        vector: ExprId,
        name: Symbol,
        lanes: Box<[u8]>,
    },
    /// Arguments are converted to the parameters' types where the callee is known. A pointer for
    /// a built-in keeps its own address space and qualifiers.
    Call(Callee, Box<[ExprId]>),
    /// A conversion to this expression's type that the language makes unasked.
    Implicit(Conversion, ExprId),
    /// A cast to this expression's type, with no implicit conversion between it and its operand
    /// but a load or a decay.
    Cast(Conversion, ExprId),
    /// `(float4)(a, b.xy, 1)`. Scalars are converted to the lanes' type.
    Vector(Box<[ExprId]>),
    /// `(Type){…}`: an lvalue, with its `List`.
    Compound(ExprId),
    /// An initializer in braces. Each value is converted to the type of the part that it fills.
    List(Box<[Initializer]>),
    /// `({ … })`: a block, whose last statement gives the value.
    Statements(StmtId),
}

#[derive(Debug)]
pub enum Query {
    SizeOf(Operand),
    AlignOf(Operand),
    VecStep(Operand),
    OffsetOf(TyId, Box<[Designator]>),
    TypesCompatible(TyId, TyId),
}

#[derive(Debug)]
pub enum Operand {
    Type(TyId),
    Expr(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(FuncId),
    /// A function of the language or of a known extension, by its whole name: `vload4`.
    Builtin(Symbol),
    /// A name that the source does not declare, which may be a vendor's function.
    Unknown(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// An lvalue to its value: the only read of memory besides `Step`, `CompoundAssign` and calls.
    Load,
    /// An array to a pointer to its first element.
    Decay,
    /// Between scalars, `bool` among them.
    Arithmetic,
    /// A scalar, already of the lanes' type if this is implicit, to a vector.
    Splat,
    /// Between pointers: another target, other qualifiers, or to and from `generic`.
    Pointer,
    /// The null pointer constant to a pointer.
    Null,
    IntegerToPointer,
    PointerToInteger,
    PointerToBool,
    /// To `void`.
    Discard,
    /// To the same type, or one that involves an opaque or unknown type.
    Other,
}

#[derive(Debug)]
pub struct Initializer {
    pub designators: Box<[Designator]>,
    pub value: ExprId,
}

#[derive(Debug)]
pub enum Designator {
    Member(Symbol),
    Index(u64),
    /// GNU's `[first ... last]`.
    Range(u64, u64),
}
