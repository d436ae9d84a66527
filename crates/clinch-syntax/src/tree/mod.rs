//! The typed tree: a whole source with its names resolved, a type on every expression, and every
//! implicit conversion made explicit. Nodes live in arenas, so an id can key what later stages learn.

mod expression;
mod statement;
mod types;

pub use expression::*;
pub use statement::*;
pub use types::*;

use crate::symbol::Symbol;
use crate::{Diagnostic, Location};

/// One source file with its includes.
#[derive(Debug, Default)]
pub struct Tree {
    /// The width of `size_t` and of pointers: the device's, or 64 when there is none.
    pub address_bits: u32,
    /// The language version: 120, 200 or 300.
    pub standard: u32,
    pub types: Vec<Ty>,
    pub records: Vec<RecordDef>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub expressions: Vec<Expr>,
    pub statements: Vec<Stmt>,
    /// The `#pragma OPENCL …` lines at file scope, without `#pragma`, each with the number of
    /// functions that were defined before it.
    pub pragmas: Vec<(usize, String)>,
}

macro_rules! arenas {
    ($($id:ident => $field:ident: $node:ty,)*) => {$(
        #[doc = concat!("An index into [`Tree::", stringify!($field), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Tree {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

arenas! {
    TyId => types: Ty,
    RecordDefId => records: RecordDef,
    VarId => variables: Variable,
    FuncId => functions: Function,
    ExprId => expressions: Expr,
    StmtId => statements: Stmt,
}

/// A parameter, or a variable of a function or of the file.
#[derive(Debug)]
pub struct Variable {
    /// `None` for an unnamed parameter.
    pub name: Option<Symbol>,
    /// With its address space, which is never `None` here. An array has its length even if the
    /// initializer gave it; an array parameter is a pointer.
    pub ty: TyId,
    pub storage: Storage,
    /// An [`ExprKind::List`], or a value converted to the variable's type.
    pub init: Option<ExprId>,
    /// Its name's place.
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter,
    /// Declared in a block, in any address space.
    Block,
    /// Declared `static` in a block.
    Static,
    /// Declared at file scope. All declarations of one name are one variable.
    File,
}

/// A function. Its prototypes and its definition are one; each overload is another.
#[derive(Debug)]
pub struct Function {
    pub name: Symbol,
    pub is_kernel: bool,
    pub result: TyId,
    pub params: Vec<VarId>,
    pub body: Body,
    /// Those of all its declarations.
    pub attributes: Vec<Attribute>,
    /// Its name's place.
    pub location: Location,
}

#[derive(Debug)]
pub enum Body {
    /// Only a prototype was seen.
    Missing,
    /// A [`StmtKind::Block`].
    Block(StmtId),
    /// The driver may accept it, but it cannot be parsed or typed, for this reason.
    Unread(Box<Diagnostic>),
}

/// One item of `__attribute__((…))`.
#[derive(Debug)]
pub struct Attribute {
    /// Without the underscores that may surround it.
    pub name: String,
    pub arguments: Vec<AttributeArgument>,
}

#[derive(Debug)]
pub enum AttributeArgument {
    Expr(ExprId),
    Type(TyId),
    /// Tokens with no meaning to clinch, as written.
    Text(String),
}
