//! Statements and expressions. Ranges index the tokens that were parsed, which for a body are
//! `Preprocessed::tokens`; [`Unit::location_of`] turns one into a place in the source.

use std::ops::Range;

use crate::contract::Op;
use crate::declare::Declared;
use crate::symbol::Symbol;
use crate::{Location, Unit};

/// A function's body, with every use of a name resolved.
#[derive(Debug)]
pub(crate) struct Body {
    /// The parameters in order, then every name that the body declares.
    pub variables: Vec<TypeName>,
    pub block: Statement,
    /// How deep a walk of it can recurse, counting the levels of its callers.
    pub(super) height: usize,
}

/// An index into [`Body::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VariableId(pub usize);

/// The type of a variable or a cast.
#[derive(Clone, Debug)]
pub(crate) struct TypeName {
    pub declared: Declared,
    /// Whether `declared` is the whole truth on every device: there is no attribute, storage class,
    /// device-dependent text or type of the body's own behind it.
    pub is_exact: bool,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    /// `;`, or a static assertion.
    Empty,
    Expression(Expression),
    /// Each variable with its initialiser.
    Declaration(Vec<(VariableId, Option<Expression>)>),
    Block(Vec<Statement>),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// `for`, or `while` as a `for` with a condition alone.
    Loop {
        start: Option<Box<Statement>>,
        condition: Option<Expression>,
        step: Option<Box<Expression>>,
        body: Box<Statement>,
    },
    DoWhile {
        body: Box<Statement>,
        condition: Expression,
    },
    Switch {
        value: Expression,
        body: Box<Statement>,
    },
    /// A statement after one or more labels, `case` and `default` among them.
    Labelled(Box<Statement>),
    Return(Option<Expression>),
    Goto,
    Break,
    Continue,
    Asm,
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub kind: ExpressionKind,
    /// With the parentheses around it.
    pub tokens: Range<usize>,
    /// The levels of the tree from here down. The parser bounds it, so that recursion is safe.
    pub(super) height: usize,
}

#[derive(Debug)]
pub(crate) enum ExpressionKind {
    /// A number or a character, by its position.
    Literal(usize),
    String,
    Variable(VariableId),
    /// A name that the function does not declare, and its position.
    Name(Symbol, usize),
    /// `sizeof` and its kin, whose operand is not evaluated; also a type as an argument.
    Unevaluated {
        /// Whether it would mean the same at file scope.
        is_closed: bool,
    },
    Unary(Unary, Box<Expression>),
    Binary(Op, Box<[Expression; 2]>),
    /// `=`, or with an operator `+=` and the like.
    Assign(Option<Op>, Box<[Expression; 2]>),
    /// The condition and both results.
    Conditional(Box<[Expression; 3]>),
    /// Operands of the comma operator, or the parts of a vector after its cast.
    Comma(Vec<Expression>),
    /// The array or pointer, and the index, in the order written.
    Index(Box<[Expression; 2]>),
    /// `base.name`, or `base->name` if `arrow`.
    Member {
        base: Box<Expression>,
        name: Symbol,
        arrow: bool,
    },
    Call(Box<Expression>, Vec<Expression>),
    /// A cast, or a compound literal if the operand is a list.
    Cast(Box<TypeName>, Box<Expression>),
    /// An initialiser in braces, without its designators.
    List(Vec<Expression>),
    /// `({ … })`.
    Statements(Box<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    Address,
    /// `++` or `--`, before or after.
    Step,
}

/// Either kind of node, for a walk that treats most of them alike.
#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Statement(&'a Statement),
    Expression(&'a Expression),
}

impl<'a> Node<'a> {
    /// The statements and expressions right below it, in the order written.
    pub fn children(self) -> Vec<Self> {
        match self {
            Self::Statement(statement) => Self::parts(&statement.kind),
            Self::Expression(expression) => Self::operands(&expression.kind),
        }
    }

    fn parts(kind: &'a StatementKind) -> Vec<Self> {
        use StatementKind as Kind;
        let (statement, expression) = (Self::Statement, Self::Expression);
        match kind {
            Kind::Empty | Kind::Goto | Kind::Break | Kind::Continue | Kind::Asm => Vec::new(),
            Kind::Expression(value) => vec![expression(value)],
            Kind::Return(value) => value.iter().map(expression).collect(),
            Kind::Declaration(declared) => {
                declared.iter().flat_map(|(_, value)| value).map(expression).collect()
            }
            Kind::Block(statements) => statements.iter().map(statement).collect(),
            Kind::Labelled(inner) => vec![statement(inner)],
            Kind::If { condition, then, otherwise } => [expression(condition), statement(then)]
                .into_iter()
                .chain(otherwise.as_deref().map(statement))
                .collect(),
            Kind::Loop { start, condition, step, body } => (start.as_deref().map(statement))
                .into_iter()
                .chain(condition.iter().chain(step.as_deref()).map(expression))
                .chain([statement(body)])
                .collect(),
            Kind::DoWhile { body, condition } => vec![statement(body), expression(condition)],
            Kind::Switch { value, body } => vec![expression(value), statement(body)],
        }
    }

    fn operands(kind: &'a ExpressionKind) -> Vec<Self> {
        use ExpressionKind as Kind;
        let all = |operands: &'a [Expression]| operands.iter().map(Self::Expression);
        match kind {
            Kind::Literal(_) | Kind::String | Kind::Variable(_) | Kind::Name(..) => Vec::new(),
            Kind::Unevaluated { .. } => Vec::new(),
            Kind::Unary(_, base) | Kind::Member { base, .. } | Kind::Cast(_, base) => {
                vec![Self::Expression(base)]
            }
            Kind::Binary(_, pair) | Kind::Assign(_, pair) | Kind::Index(pair) => {
                all(&**pair).collect()
            }
            Kind::Conditional(operands) => all(&**operands).collect(),
            Kind::Comma(operands) | Kind::List(operands) => all(operands).collect(),
            Kind::Call(callee, arguments) => {
                [Self::Expression(callee)].into_iter().chain(all(arguments)).collect()
            }
            Kind::Statements(block) => vec![Self::Statement(block)],
        }
    }
}

impl Unit {
    /// Where a range of preprocessed tokens is in the user's text.
    pub(crate) fn location_of(&self, range: &Range<usize>) -> Location {
        let tokens = self.preprocessed.tokens.get(range.clone()).unwrap_or(&[]);
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Location::default();
        };
        let mut location = first.site;
        if last.site.file == location.file {
            location.end = location.end.max(last.site.end);
        }
        location
    }
}
