//! The typed tree: a whole source with its names resolved, a type on every expression, and every
//! implicit conversion made explicit. Nodes live in arenas, so an id can key what later stages learn.

mod expression;
mod query;
mod spell;
mod statement;
mod types;

pub use expression::*;
pub use query::{Node, with_stack};
pub use spell::is_description;
pub use statement::*;
pub use types::*;

use std::collections::BTreeSet;
use std::ops::Range;

pub use crate::number::{BinaryOp, UnaryOp};
use crate::symbol::Symbol;
pub use crate::syntax::AddressSpace;
use crate::{Diagnostic, Location};

/// One source file with its includes.
#[derive(Debug, Default)]
pub struct Tree {
    /// The width of `size_t` and of pointers: the device's, or 64 when there is none.
    pub address_bits: u32,
    /// The language version: 120, 200 or 300.
    pub standard: u32,
    /// Whether a pointer with no address space is `generic`, rather than `private`.
    pub has_generic: bool,
    /// Whether the source is valid only if it is.
    pub needs_generic: bool,
    /// Equal types have equal ids.
    pub types: Vec<Ty>,
    pub records: Vec<RecordDef>,
    pub enums: Vec<EnumDef>,
    pub typedefs: Vec<TypedefDef>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub expressions: Vec<Expr>,
    pub statements: Vec<Stmt>,
    /// The pragmas that hold to the end of the file, without `#pragma`, each with the number of
    /// functions that were defined before it.
    pub pragmas: Vec<(usize, String)>,
    /// The declarations of variables and functions at file scope, in order.
    pub items: Vec<Item>,
    /// The function of each of the interface's kernels.
    pub kernels: Vec<FuncId>,
    /// No path from a function's body or a variable's initializer down to a leaf is longer.
    pub depth: usize,
    /// The names that were used and that nothing declares.
    pub unknown_names: BTreeSet<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// The declaration that defines it, or its first.
    Variable(VarId),
    /// A declaration before the one that defines it.
    ExternalVariable(VarId),
    Prototype(FuncId),
    Definition(FuncId),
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
    EnumDefId => enums: EnumDef,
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
    /// For a variable at file scope.
    pub linkage: Linkage,
    /// Its attributes but `aligned`, which is in its type.
    pub attributes: Vec<Attribute>,
    /// Whether a device may lack it, or give it another type.
    pub device_dependent: bool,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Plain,
    Static,
    /// A variable that is only declared, or an `inline` function that other files can call.
    Extern,
}

/// A function. Its prototypes and its definition are one; each overload is another.
#[derive(Debug)]
pub struct Function {
    pub name: Symbol,
    pub is_kernel: bool,
    pub result: TyId,
    pub params: Vec<VarId>,
    pub is_variadic: bool,
    pub linkage: Linkage,
    pub is_inline: bool,
    pub body: Body,
    /// Its prototypes and its definition, in order.
    pub declarations: Vec<Declaration>,
    /// The index of the one that has the body.
    pub(crate) defining: Option<usize>,
    /// Whether a device may lack it, or see one of its signatures differently.
    pub device_dependent: bool,
    /// Those of all its declarations.
    pub attributes: Vec<Attribute>,
    /// Its name's place.
    pub location: Location,
}

impl Function {
    /// The declaration that has the body.
    pub fn definition(&self) -> Option<&Declaration> {
        self.declarations.get(self.defining?)
    }
}

/// A function's prototype or definition, as positions among the preprocessor's tokens.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// From the first specifier up to, and without, the body or the `;`.
    pub signature: Range<usize>,
    /// Where the specifiers end.
    pub declarator_at: usize,
    pub name_at: usize,
    /// The parameter list with both parentheses.
    pub param_list: Range<usize>,
    pub params: Vec<WrittenParam>,
    /// With both braces; `None` for a prototype.
    pub body: Option<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct WrittenParam {
    /// Without the comma.
    pub tokens: Range<usize>,
    pub name_at: Option<usize>,
    /// Whether it is an array that became a pointer.
    pub is_array: bool,
    /// An address space other than `private` that was given to the parameter itself.
    pub misplaced_space: Option<AddressSpace>,
}

#[derive(Debug)]
pub enum Body {
    /// Only a prototype was seen; or the body is in an included file and nothing that was read
    /// calls it, so that reading it would only cost time.
    Missing,
    /// A [`StmtKind::Block`].
    Block(StmtId),
    /// The driver may accept it, but it cannot be parsed or typed, for this reason.
    Unread(Box<Diagnostic>),
}

/// One item of `__attribute__((…))`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// Without the underscores that may surround it.
    pub name: String,
    pub arguments: Vec<AttributeArgument>,
    /// The position of its first argument.
    pub at: usize,
}

#[derive(Clone, Debug)]
pub enum AttributeArgument {
    Expr(ExprId),
    Type(TyId),
    /// Tokens with no meaning to clinch, as written.
    Text(String),
}
