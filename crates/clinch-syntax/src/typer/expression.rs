//! Expressions: the dispatch, literals, names, and `sizeof` with its kin.

use super::Typer;
use super::scope::Entity;
use super::types::{Class, INT, UNKNOWN, VOID, scalar};
use crate::diagnostic::{Location, excerpt};
use crate::number::arithmetic::{convert, wrap};
use crate::number::{Number, Scalar, literal};
use crate::symbol::{Symbol, sym};
use crate::syntax::{self, ExprKind as Written, Measure, Name, Parsed, Stop, TypeName};
use crate::tree::{AddressSpace, Expr, ExprId, ExprKind, Operand, Query, StmtKind, TyId, TyKind};
use crate::{builtins, limits};

pub(super) type Typed = Parsed<ExprId>;

impl Typer<'_> {
    /// Types an expression, and leaves an lvalue as it is.
    pub(super) fn expression(&mut self, written: &syntax::Expr) -> Typed {
        let written = written.without_parens();
        let uses = self.dependent_uses;
        self.descend(2, written.tokens.start);
        let typed = self.expression_kind(written);
        self.depth -= 2;
        if let Ok(id) = typed {
            self.locate(id, &written.tokens, uses);
        }
        typed
    }

    fn expression_kind(&mut self, written: &syntax::Expr) -> Typed {
        let at = written.tokens.start;
        match &written.kind {
            &Written::Name(symbol) => self.named(Name { symbol, at }),
            &Written::Number(text) => self.number(text, at),
            &Written::Char(text) => self.character(text, at),
            Written::String => self.string(written),
            Written::Chain(first, links) => self.chain(first, links),
            Written::Index(base, index) => self.index(base, index),
            Written::Member { base, name, is_arrow } => self.member(base, *name, *is_arrow),
            Written::Call(callee, arguments) => self.call(callee, arguments),
            Written::Assign(op, target, value) => self.assignment(*op, target, value),
            Written::Cast(name, operand) => self.cast(name, operand),
            Written::Unary(op, operand) => self.unary(*op, operand),
            Written::Deref(pointer) => self.dereference(pointer),
            Written::Address(target) => self.address(target),
            Written::Step { target, is_increment, is_prefix } => {
                self.step(target, *is_increment, *is_prefix)
            }
            Written::Conditional { condition, yes, no } => {
                self.conditional(condition, yes.as_deref(), no)
            }
            Written::Comma(operands) => self.commas(operands),
            Written::Statements(block) => self.statements(block),
            Written::Measure(measure, operand) => self.measure(*measure, operand),
            Written::OffsetOf(name, path) => self.offset_of(name, path),
            Written::TypesCompatible(first, second) => self.types_compatible(first, second),
            Written::Parens(inner) => self.expression(inner),
            Written::List(_) => Err(Stop::unsure(at, "a list in braces has no type here")),
            Written::Unread(stop) => Err(stop.clone()),
        }
    }

    /// Types an expression, and reads it if it is an lvalue.
    pub(super) fn value(&mut self, written: &syntax::Expr) -> Typed {
        let typed = self.expression(written)?;
        self.loaded(typed, written.tokens.start)
    }

    /// Runs `read`. If that fails, the code is left unread, and a placeholder stands for `written`.
    pub(super) fn recovering(
        &mut self,
        written: &syntax::Expr,
        read: impl FnOnce(&mut Self) -> Typed,
    ) -> ExprId {
        let depth = self.depth;
        read(self).unwrap_or_else(|stop| {
            self.depth = depth;
            self.report(*stop);
            let id = self.add(ExprKind::UnknownName(sym::EMPTY), UNKNOWN);
            self.locate(id, &written.tokens, self.dependent_uses);
            id
        })
    }

    /// Counts levels of the tree, which the caller takes off `depth` again.
    #[inline(always)]
    pub(super) fn descend(&mut self, levels: usize, at: usize) {
        self.depth += levels;
        if self.depth > limits::TREE_DEPTH {
            self.refuse_depth(at);
        } else if self.depth > self.tree.depth {
            self.tree.depth = self.depth;
        }
    }

    fn refuse_depth(&mut self, at: usize) {
        let message = format!(
            "this chain of operators or branches has more than {} links",
            limits::TREE_DEPTH
        );
        self.give_up(Box::new(Stop {
            help: "split it into parts".to_owned(),
            ..*Stop::unsure(at, message)
        }));
    }

    /// Adds a node, which has no place yet.
    pub(super) fn add(&mut self, kind: ExprKind, ty: TyId) -> ExprId {
        let folded = self.fold(&kind, ty);
        let location = Location { file: 0, start: 0, end: 0 };
        self.tree.expressions.push(Expr { kind, ty, location, device_dependent: false, folded });
        ExprId(self.tree.expressions.len() as u32 - 1)
    }

    /// Adds a node that has no text but that of `operand`.
    pub(super) fn add_around(&mut self, operand: ExprId, kind: ExprKind, ty: TyId) -> ExprId {
        let id = self.add(kind, ty);
        let nodes = self.tree.expressions.as_mut_slice();
        nodes[id.0 as usize].location = nodes[operand.0 as usize].location;
        nodes[id.0 as usize].device_dependent = nodes[operand.0 as usize].device_dependent;
        id
    }

    /// Gives a node its text. `uses` is what `dependent_uses` was before that was read.
    pub(super) fn locate(&mut self, id: ExprId, tokens: &std::ops::Range<usize>, uses: usize) {
        let location = self.span(tokens);
        let node = &mut self.tree.expressions.as_mut_slice()[id.0 as usize];
        node.location = location;
        node.device_dependent = self.dependent_uses > uses || self.dependence.count(tokens) > 0;
    }

    fn number(&mut self, symbol: Symbol, at: usize) -> Typed {
        let text = self.text(symbol);
        let Some((mut number, mut ty)) =
            literal::integer(text, false).or_else(|| literal::float(text))
        else {
            return Err(Stop::unsure(at, format!("expected a number, found `{}`", excerpt(text))));
        };
        if matches!(ty, Scalar::Double) && !self.input.options.has_double_constants() {
            (number, ty) = (convert(number, Scalar::Float).unwrap_or(number), Scalar::Float);
        }
        // `long long` has 128 bits. A small constant comes out the same in 64.
        let is_too_large =
            ty == Scalar::Ulong && !text.starts_with('0') && !text.contains(['u', 'U']);
        let ty = match ty.size() == 8
            && !self.is_constant
            && (is_too_large || text.contains("ll") || text.contains("LL"))
        {
            true if is_too_large || ty.is_signed() => self.opaque("long long"),
            true => self.opaque("unsigned long long"),
            false => scalar(ty),
        };
        Ok(self.add(ExprKind::Literal(number, symbol), ty))
    }

    fn character(&mut self, symbol: Symbol, at: usize) -> Typed {
        let text = self.text(symbol);
        let code = literal::character(text)
            .ok_or_else(|| Stop::unsure(at, "this character is not understood"))?;
        Ok(self.add(ExprKind::Literal(Number::Integer(wrap(code, Scalar::Int)), symbol), INT))
    }

    fn string(&mut self, written: &syntax::Expr) -> Typed {
        let mut bytes = Vec::new();
        for at in written.tokens.clone() {
            literal::string(self.text(self.tokens[at].text), &mut bytes)
                .ok_or_else(|| Stop::unsure(at, "this string is not understood"))?;
        }
        Ok(self.add_string(bytes))
    }

    fn add_string(&mut self, bytes: Vec<u8>) -> ExprId {
        let element =
            self.qualified(scalar(Scalar::Char), Some(AddressSpace::Constant), false, false);
        let ty = self.array_of(element, Some(bytes.len() as u64 + 1));
        self.add(ExprKind::String(bytes.into()), ty)
    }

    fn named(&mut self, name: Name) -> Typed {
        let text = self.text(name.symbol);
        let (kind, ty) = match self.entity(name.symbol) {
            Some(Entity::Variable(id)) => return self.variable(id, name.at),
            Some(Entity::Constant { value: Some((bits, ty)), is_dependent }) => {
                self.depend(is_dependent);
                (
                    ExprKind::Constant(name.symbol, Some(Number::Integer(wrap(bits.into(), ty)))),
                    scalar(ty),
                )
            }
            Some(_) => {
                return Err(Stop::unsure(
                    name.at,
                    format!("clinch cannot tell the value of `{text}`"),
                ));
            }
            None => match (builtins::constant(text), self.function) {
                (Some((ty, value)), _) => (ExprKind::Constant(name.symbol, value), scalar(ty)),
                (None, Some(id)) if matches!(text, "__func__" | "__FUNCTION__") => {
                    return Ok(self.add_string(self.text(self.tree[id].name).into()));
                }
                (None, _) => {
                    self.unknown_value(name);
                    (ExprKind::UnknownName(name.symbol), UNKNOWN)
                }
            },
        };
        Ok(self.add(kind, ty))
    }

    fn variable(&mut self, id: crate::tree::VarId, at: usize) -> Typed {
        let variable = &self.tree.variables.as_slice()[id.0 as usize];
        let ty = variable.ty;
        if matches!(variable.storage, crate::tree::Storage::File)
            && let Some(stop) = self.scope.unread_variables.get(&id)
            && !self.is_constant
        {
            return Err(Box::new(Stop {
                is_certain: false,
                at: if self.faults.is_some() { stop.at } else { at },
                ..(**stop).clone()
            }));
        }
        self.depend(variable.device_dependent);
        Ok(self.add(ExprKind::Variable(id), ty))
    }

    fn statements(&mut self, written: &syntax::Stmt) -> Typed {
        if self.function.is_none() || self.is_constant {
            return Err(Stop::unsure(written.tokens.start, "a block is no constant"));
        }
        let block = self.statement(written);
        let StmtKind::Block(items) = &self.tree[block].kind else {
            return Err(Stop::unsure(written.tokens.start, "expected a block"));
        };
        let ty = match items.last().map(|&last| &self.tree[last].kind) {
            Some(&StmtKind::Expr(value)) => self.type_of(value),
            Some(StmtKind::Label(..)) => UNKNOWN,
            _ => VOID,
        };
        Ok(self.add(ExprKind::Statements(block), ty))
    }

    /// A type that stays in the tree.
    pub(super) fn known_type(&mut self, name: &TypeName) -> TyId {
        let ty = self.type_name(name);
        self.require_known(ty, name.tokens.start);
        ty
    }

    fn measure(&mut self, measure: Measure, written: &syntax::Operand) -> Typed {
        let (operand, ty) = match written {
            syntax::Operand::Type(name) => {
                let ty = self.known_type(name);
                (Operand::Type(ty), ty)
            }
            syntax::Operand::Expr(expr) => {
                let typed = self.expression(expr)?;
                (Operand::Expr(typed), self.type_of(typed))
            }
        };
        self.depend_on_layout(ty);
        let (layout, size_type) = (self.tree.layout(ty), self.address_sized(false));
        let (query, answer, ty) = match (measure, &operand) {
            (Measure::Size, _) => {
                (Query::SizeOf(operand), layout.map(|layout| layout.size), size_type)
            }
            (Measure::Align, Operand::Type(_)) => {
                (Query::AlignOf(operand), layout.map(|layout| layout.align), size_type)
            }
            // An object's alignment is not always its type's.
            (Measure::Align, Operand::Expr(_)) => (Query::AlignOf(operand), None, size_type),
            (Measure::VecStep, _) => {
                let lanes = match self.class(ty) {
                    Class::Scalar(_) => Some(1),
                    Class::Vector(_, lanes) => Some(lanes.next_power_of_two().into()),
                    _ => None,
                };
                // The standard says `int`, which bindings have; compilers make it a `size_t`.
                (
                    Query::VecStep(operand),
                    lanes,
                    if self.faults.is_none() { INT } else { size_type },
                )
            }
        };
        Ok(self.add(ExprKind::Query(Box::new(query), answer), ty))
    }

    pub(super) fn depend_on_layout(&mut self, ty: TyId) {
        self.depend(
            self.tree.is_dependent(ty)
                || self.input.options.device.is_none() && self.holds_address(ty),
        );
    }

    fn offset_of(&mut self, name: &TypeName, path: &[syntax::Designator]) -> Typed {
        let whole = self.known_type(name);
        self.depend_on_layout(whole);
        let (mut steps, mut designators) = (Vec::new(), Vec::new());
        let mut part = whole;
        for written in path {
            designators.push(self.designate(written, &mut part, &mut steps)?);
        }
        let offset = steps.iter().try_fold(0_u64, |sum, &(parent, index)| {
            self.tree.layout(whole)?;
            sum.checked_add(match self.tree[parent].kind {
                TyKind::Record(id) => self.tree[id].members[index as usize].offset,
                TyKind::Array(element, _) => self.tree.layout(element)?.size.checked_mul(index)?,
                _ => return None,
            })
        });
        let query = Query::OffsetOf(whole, designators.into());
        Ok(self.add(ExprKind::Query(Box::new(query), offset), self.address_sized(false)))
    }

    /// The answer is left to the device, which tells more types apart.
    fn types_compatible(&mut self, first: &TypeName, second: &TypeName) -> Typed {
        let query = Query::TypesCompatible(self.known_type(first), self.known_type(second));
        Ok(self.add(ExprKind::Query(Box::new(query), None), INT))
    }
}
