//! Conversions, casts and vector literals.

use super::Typer;
use super::expression::Typed;
use super::types::{Class, VOID, scalar};
use crate::number::arithmetic::{fits, promoted};
use crate::number::{Number, Scalar};
use crate::syntax::{self, ExprKind as Written, Parsed, Stop, TypeName};
use crate::tree::{AddressSpace, Alias, Conversion, ExprId, ExprKind, TyId, TyKind};

impl Typer<'_> {
    pub(super) fn implicit(&mut self, conversion: Conversion, operand: ExprId, ty: TyId) -> ExprId {
        self.add_around(operand, ExprKind::Implicit(conversion, operand), ty)
    }

    /// The value of an expression that may be an lvalue.
    pub(super) fn loaded(&mut self, expr: ExprId, at: usize) -> Typed {
        let ty = self.type_of(expr);
        let found = self.ty(ty);
        match (&found.kind, found.space) {
            (&TyKind::Array(element, _), Some(_)) => {
                let pointer = self.pointer_to(element);
                Ok(self.implicit(Conversion::Decay, expr, pointer))
            }
            (TyKind::Array(..), None) => {
                Err(Stop::unsure(at, "an array in a temporary struct is not supported"))
            }
            (_, None) => Ok(expr),
            (TyKind::Void | TyKind::Atomic(..), _) => {
                Err(Stop::unsure(at, format!("`{}` has no value to read", self.describe(ty))))
            }
            _ => {
                let value = self.value_type(ty);
                Ok(self.implicit(Conversion::Load, expr, value))
            }
        }
    }

    /// The integer promotions.
    pub(super) fn promoted(&mut self, value: ExprId) -> ExprId {
        match self.class_of(value) {
            Class::Scalar(from) => self.as_scalar(value, promoted(from)),
            _ => value,
        }
    }

    /// Converts a scalar.
    pub(super) fn as_scalar(&mut self, value: ExprId, to: Scalar) -> ExprId {
        if self.type_of(value).0 == scalar(to).0 {
            value
        } else {
            self.implicit(Conversion::Arithmetic, value, scalar(to))
        }
    }

    /// Whether a value is the null pointer constant: zero, perhaps cast to `void*`.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        match (&self.tree[value].kind, self.class_of(value)) {
            (ExprKind::Cast(Conversion::Null, _), Class::Pointer(target)) => {
                let target = &self.tree[target];
                target.kind == TyKind::Void
                    && matches!(target.space, Some(AddressSpace::Private | AddressSpace::Generic))
            }
            _ => self.tree.constant(value) == Some(Number::Integer(0)),
        }
    }

    /// Converts a value as an assignment does, where `true` sets every bit of a vector.
    pub(super) fn convert_assigned(&mut self, value: ExprId, to: TyId, at: usize) -> Typed {
        match (self.class_of(value), self.class(to)) {
            (Class::Scalar(Scalar::Bool), Class::Vector(..)) => {
                let to = self.value_type(to);
                Ok(self.implicit(Conversion::Splat, value, to))
            }
            _ => self.convert(value, to, at),
        }
    }

    /// Converts an operand.
    pub(super) fn convert(&mut self, value: ExprId, to: TyId, at: usize) -> Typed {
        let to = self.value_type(to);
        if self.type_of(value).0 == to.0 {
            return Ok(value);
        }
        let conversion = self.conversion(value, to, false, at)?;
        let operand = match (conversion, self.class(to)) {
            (Conversion::Splat, Class::Vector(element, _)) => self.as_scalar(value, element),
            _ => value,
        };
        Ok(self.implicit(conversion, operand, to))
    }

    fn conversion(
        &mut self,
        value: ExprId,
        to: TyId,
        is_cast: bool,
        at: usize,
    ) -> Parsed<Conversion> {
        let from = self.type_of(value);
        Ok(match (self.class(from), self.class(to)) {
            (Class::Scalar(_), Class::Scalar(_)) => Conversion::Arithmetic,
            (Class::Scalar(_), Class::Vector(..)) => Conversion::Splat,
            _ if to == VOID => Conversion::Discard,
            (_, Class::Pointer(_)) if self.is_null(value) => Conversion::Null,
            (Class::Pointer(source), Class::Pointer(target)) => {
                self.check_spaces(source, target, is_cast, at)?;
                Conversion::Pointer
            }
            (Class::Scalar(integer), Class::Pointer(_)) if !integer.is_float() => {
                Conversion::IntegerToPointer
            }
            (Class::Pointer(_), Class::Scalar(Scalar::Bool)) => Conversion::PointerToBool,
            (Class::Pointer(_), Class::Scalar(integer)) if !integer.is_float() => {
                Conversion::PointerToInteger
            }
            (Class::Foreign, _) | (_, Class::Foreign) => Conversion::Other,
            _ if from == to => Conversion::Other,
            // As in `atomic_int n = 0`.
            (Class::Scalar(_), _) if matches!(self.tree[to].kind, TyKind::Atomic(..)) => {
                Conversion::Other
            }
            _ => {
                let (from, to) = (self.describe(from), self.describe(to));
                return Err(Stop::unsure(at, format!("`{from}` cannot be converted to `{to}`")));
            }
        })
    }

    fn check_spaces(&mut self, source: TyId, target: TyId, is_cast: bool, at: usize) -> Parsed<()> {
        use AddressSpace::{Constant, Generic, Private};
        let (Some(from), Some(to)) = (self.ty(source).space, self.ty(target).space) else {
            return Ok(());
        };
        let is_widened = to == Generic && from != Constant;
        let is_narrowed = is_cast && from == Generic && to != Constant;
        if from == to || is_widened || is_narrowed {
            return Ok(());
        }
        let (given, wanted) = (from.name(), to.name());
        let message = format!(
            "this points to `{given}` memory, but a pointer to `{wanted}` memory is needed"
        );
        let help = match to {
            _ if from == Generic => {
                "cast it, or give the pointer an address space where it is declared".to_owned()
            }
            Private | Generic => format!(
                "write `{given}` before the type that receives it: a pointer with no address space cannot point there"
            ),
            _ => format!(
                "change `{wanted}` to `{given}` in the type that receives it, or copy the data"
            ),
        };
        let mut stop = Stop::certain(at, message, help);
        let is_unplaced = |target| self.scope.unplaced_targets.contains(&target);
        let options = self.input.options;
        if self.tree.has_generic {
            // In OpenCL C 3.0 each device decides whether it has a generic address space.
            stop.is_certain = (from, to) != (Generic, Private) || self.tree.standard == 200;
        } else if options.standard.is_none_or(|standard| standard >= 300)
            && (is_unplaced(target) && from != Constant
                || is_cast && is_unplaced(source) && to != Constant)
        {
            // Some drivers default to a language that has one.
            self.tree.needs_generic = true;
            self.warn(&stop);
            stop.is_certain = false;
        }
        Err(stop)
    }

    pub(super) fn cast(&mut self, name: &TypeName, written: &syntax::Expr) -> Typed {
        let declared = self.known_type(name);
        let ty = self.value_type(declared);
        match (&written.kind, self.class(ty)) {
            (Written::List(_), _) => return self.compound_literal(declared, written),
            (Written::Parens(inner), Class::Vector(..) | Class::Foreign) => {
                if let Written::Comma(parts) = &inner.kind {
                    return self.vector_literal(ty, parts);
                }
            }
            _ => {}
        }
        let mut value = self.value(written)?;
        // In a literal `true` is 1. In a cast it sets every bit.
        if let (Written::Parens(_), Class::Vector(element, _), Class::Scalar(Scalar::Bool)) =
            (&written.kind, self.class(ty), self.class_of(value))
        {
            value = self.as_scalar(value, element);
        }
        let conversion = self.conversion(value, ty, true, written.tokens.start)?;
        let id = self.add(ExprKind::Cast(conversion, value), ty);
        // A small count is the same in any width.
        if matches!(self.ty(declared).alias, Some(Alias::AddressSized(_)))
            && self.input.options.device.is_none()
        {
            let number = self.tree.constant(id).and_then(Number::as_integer);
            let narrow = Scalar::integer(4, ty == self.address_sized(true));
            self.depend(number.is_some_and(|number| !fits(number, narrow)));
        }
        Ok(id)
    }

    fn compound_literal(&mut self, declared: TyId, written: &syntax::Expr) -> Typed {
        let space =
            if self.function.is_some() { AddressSpace::Private } else { AddressSpace::Constant };
        let list = self.initializer(written, declared)?;
        let ty = match (&self.tree[declared].kind, self.tree.kind_of(list)) {
            (&TyKind::Array(element, None), &TyKind::Array(_, length)) => {
                self.array_of(element, length)
            }
            _ => declared,
        };
        let ty = self.placed(ty, space);
        Ok(self.add(ExprKind::Compound(list), ty))
    }

    fn vector_literal(&mut self, ty: TyId, written: &[syntax::Expr]) -> Typed {
        let Class::Vector(element, _) = self.class(ty) else {
            return Err(Stop::unsure(
                written[0].tokens.start,
                format!("clinch cannot tell whether `{}` is a vector", self.describe(ty)),
            ));
        };
        let mut parts = Vec::with_capacity(written.len());
        for part in written {
            parts.push(self.lanes(part, element)?);
        }
        Ok(self.add(ExprKind::Vector(parts.into()), ty))
    }

    /// Types a value that fills one or more lanes of a vector.
    pub(super) fn lanes(&mut self, written: &syntax::Expr, element: Scalar) -> Typed {
        let value = self.value(written)?;
        Ok(if matches!(self.class_of(value), Class::Scalar(_)) {
            self.as_scalar(value, element)
        } else {
            value
        })
    }
}
