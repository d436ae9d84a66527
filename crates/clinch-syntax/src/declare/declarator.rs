//! Declarators: the pointers, name, arrays and parameters that follow the specifiers.

use std::ops::Range;

use super::attributes::Attributes;
use super::parser::Parser;
use super::scope::Word;
use super::specifiers::Specifiers;
use super::{Declared, Parameter};
use crate::constant::Parsed;
use crate::symbol::{Symbol, sym};
use crate::{Pointer, Space, Type, limits};

/// What is being declared, which decides what an array becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Parameter,
    /// A member, or what a file-scope declaration declares. An omitted length is zero.
    Object,
    Other,
}

pub(super) struct Declarator {
    /// For a function, the type is what it returns.
    pub declared: Declared,
    /// Its own, with the effects of those among the specifiers.
    pub attributes: Attributes,
    pub function: Option<Params>,
    /// Whether it is a parameter that is written as an array.
    pub is_array: bool,
    /// Whether it is only a name.
    pub is_bare: bool,
}

pub(super) struct Params {
    /// With both parentheses.
    pub tokens: Range<usize>,
    pub list: Vec<Parameter>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Default)]
struct Qualifiers {
    space: Option<Space>,
    is_const: bool,
    is_volatile: bool,
    is_restrict: bool,
}

#[derive(Clone, Copy)]
enum Length {
    Known(u64),
    Unknown,
    Omitted,
}

/// One step from a name towards the specifiers' type.
enum Step {
    Pointer(Qualifiers),
    Block,
    Array(Length, Qualifiers),
    Function(Params),
}

#[derive(Default)]
struct Shape {
    name: Option<(Symbol, usize)>,
    steps: Vec<Step>,
    attributes: Attributes,
}

impl Parser<'_> {
    /// Reads one declarator, with or without a name.
    pub fn declarator(&mut self, specifiers: &Specifiers, role: Role) -> Parsed<Box<Declarator>> {
        let (start, reads) = (self.cursor.position, self.cursor.dependent_reads);
        let mut shape = Box::<Shape>::default();
        self.shape(&mut shape)?;
        if self.word() == Some(Word::Asm) {
            self.cursor.advance();
            self.skip_group(sym::LPAREN, sym::RPAREN)?;
        }
        self.attributes(&mut shape.attributes)?;
        let Some(mut declarator) = build(specifiers, *shape, role) else {
            let most = limits::TYPE_DEPTH;
            let message = format!("this type has more than {most} levels of pointers and arrays");
            self.cursor.position = start;
            return Err(self.cursor.refuse(message, ""));
        };
        if self.has_ragged_rows(&declarator.declared, &specifiers.declared.ty) {
            let name = "an array of elements that are aligned beyond their size";
            declarator.declared.ty = Type::Opaque(name.to_owned());
        }
        declarator.declared.device_dependent |= self.cursor.dependent_reads > reads;
        Ok(declarator)
    }

    /// Whether `array` has rows of `element` that a typedef's alignment does not divide. Some
    /// compilers pad those, and others refuse them.
    fn has_ragged_rows(&self, array: &Declared, element: &Type) -> bool {
        let mut row = &array.ty;
        while let (Type::Array(inner, _), Some(align)) = (row, array.align) {
            if **inner == *element {
                let layout = self.layout_of(&Declared::plain(row.clone()));
                return layout.is_ok_and(|layout| layout.size % align != 0);
            }
            row = inner;
        }
        false
    }

    /// Reads a type as in a cast.
    pub fn type_name(&mut self) -> Parsed<Declared> {
        let specifiers = self.specifiers()?;
        Ok(self.declarator(&specifiers, Role::Other)?.into_object())
    }

    fn shape(&mut self, shape: &mut Shape) -> Parsed<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut shape.attributes)?;
        while let symbol @ (sym::STAR | sym::CARET) = self.cursor.peek() {
            self.cursor.advance();
            let qualifiers = self.qualifiers(&mut shape.attributes)?;
            pointers.push(match symbol {
                sym::STAR => Step::Pointer(qualifiers),
                _ => Step::Block,
            });
        }
        if self.starts_inner_declarator() {
            self.cursor.advance();
            self.nested(|parser| parser.shape(shape))?;
            self.cursor.expect(sym::RPAREN)?;
        } else {
            shape.name = self.name()?;
        }
        loop {
            shape.steps.push(match self.cursor.peek() {
                sym::LBRACKET => self.array()?,
                sym::LPAREN => self.nested(Self::function)?,
                _ => break,
            });
        }
        shape.steps.extend(pointers.into_iter().rev());
        Ok(())
    }

    fn starts_inner_declarator(&self) -> bool {
        let next = self.cursor.peek_at(1);
        matches!(self.cursor.peek(), sym::LPAREN)
            && (matches!(next, sym::STAR | sym::CARET | sym::LPAREN | sym::LBRACKET)
                || self.cursor.is_identifier_at(1) && !self.starts_type(next))
    }

    fn qualifiers(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            match self.word() {
                Some(Word::Const) => qualifiers.is_const = true,
                Some(Word::Volatile) => qualifiers.is_volatile = true,
                Some(Word::Restrict) => qualifiers.is_restrict = true,
                Some(Word::Space(space)) => qualifiers.space = Some(space),
                Some(Word::Ignored | Word::Static | Word::Atomic) => {}
                None if self.cursor.peek_at(1) == sym::STAR && self.cursor.text() == "generic" => {}
                _ => return Ok(qualifiers),
            }
            self.cursor.advance();
        }
    }

    fn array(&mut self) -> Parsed<Step> {
        self.cursor.advance();
        let qualifiers = self.qualifiers(&mut Attributes::default())?;
        let at = self.cursor.position;
        let length = match self.cursor.peek() {
            sym::RBRACKET => Length::Omitted,
            _ => match self.integer() {
                Some(length @ 0..) => Length::Known(length as u64),
                Some(length) => {
                    self.report_at(at, format!("an array cannot have {length} elements"), "");
                    Length::Unknown
                }
                None => Length::Unknown,
            },
        };
        self.cursor.expect(sym::RBRACKET)?;
        Ok(Step::Array(length, qualifiers))
    }

    fn function(&mut self) -> Parsed<Step> {
        let was_in_params = std::mem::replace(&mut self.is_in_params, true);
        let params = self.params();
        self.is_in_params = was_in_params;
        params.map(Step::Function)
    }

    fn params(&mut self) -> Parsed<Params> {
        let start = self.cursor.position;
        self.cursor.advance();
        let (mut list, mut is_variadic) = (Vec::new(), false);
        while !is_variadic && !self.cursor.eat(sym::RPAREN) {
            if !list.is_empty() && !self.cursor.eat(sym::COMMA) {
                return Err(self.cursor.expected("`,` or `)`"));
            }
            is_variadic = self.cursor.eat(sym::ELLIPSIS);
            match is_variadic {
                true => self.cursor.expect(sym::RPAREN)?,
                false => self.parameter(&mut list)?,
            }
        }
        if matches!(&list[..], [only] if only.declared.ty == Type::Void && only.declared.name.is_none())
        {
            list.clear();
        }
        Ok(Params { tokens: start..self.cursor.position, list, is_variadic })
    }

    fn parameter(&mut self, list: &mut Vec<Parameter>) -> Parsed<()> {
        let start = self.cursor.position;
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers, Role::Parameter)?;
        list.push(Parameter {
            tokens: start..self.cursor.position,
            is_array: declarator.is_array,
            declared: declarator.into_object(),
        });
        Ok(())
    }
}

impl Declarator {
    /// What is declared, where a function has no meaning.
    pub fn into_object(self) -> Declared {
        match self.function {
            Some(_) => Declared { ty: function_type(), ..self.declared },
            None => self.declared,
        }
    }
}

fn function_type() -> Type {
    Type::Opaque("a function".to_owned())
}

/// Applies a declarator's steps to the specifiers' type. `None` if the result is too deep.
fn build(specifiers: &Specifiers, mut shape: Shape, role: Role) -> Option<Box<Declarator>> {
    if depth(&specifiers.declared.ty) + shape.steps.len() > limits::TYPE_DEPTH {
        return None;
    }
    shape.attributes.absorb(&specifiers.attributes);
    let mut declared = specifiers.declared.clone();
    declared.name = shape.name;
    declared.ty = shape.attributes.apply(declared.ty);
    if let Type::Pointer(pointer) = &mut declared.ty {
        pointer.is_restrict |= specifiers.is_restrict;
    }
    let is_bare = shape.steps.is_empty();
    let (mut function, mut is_array) = (None, false);
    while let Some(step) = shape.steps.pop() {
        let is_last = shape.steps.is_empty();
        match step {
            Step::Pointer(qualifiers) => point_to(&mut declared, qualifiers),
            Step::Array(_, qualifiers) if is_last && role == Role::Parameter => {
                is_array = true;
                point_to(&mut declared, qualifiers);
            }
            Step::Array(length, _) => {
                declared.ty = match length {
                    Length::Known(length) => Type::Array(Box::new(declared.ty), length),
                    Length::Omitted if role == Role::Object => {
                        Type::Array(Box::new(declared.ty), 0)
                    }
                    _ => Type::Opaque("an array of unknown length".to_owned()),
                };
            }
            Step::Function(params) if is_last => function = Some(params),
            Step::Function(_) => declared.ty = function_type(),
            Step::Block => declared.ty = Type::Opaque("a block".to_owned()),
        }
    }
    // An array by way of a typedef decays too.
    if role == Role::Parameter
        && let Type::Array(element, _) = declared.ty
    {
        (is_array, declared.ty) = (true, *element);
        point_to(&mut declared, Qualifiers::default());
    }
    Some(Box::new(Declarator {
        declared,
        attributes: shape.attributes,
        function,
        is_array,
        is_bare,
    }))
}

fn point_to(declared: &mut Declared, qualifiers: Qualifiers) {
    let space = declared.space.unwrap_or(Space::Private);
    declared.ty = Type::Pointer(Box::new(Pointer {
        space,
        pointee: std::mem::replace(&mut declared.ty, Type::Void),
        is_const: declared.is_const || matches!(space, Space::Constant),
        is_restrict: qualifiers.is_restrict,
    }));
    declared.space = qualifiers.space;
    declared.is_const = qualifiers.is_const;
    declared.is_volatile = qualifiers.is_volatile;
    declared.align = None;
}

/// The levels of pointers and arrays in a type.
pub(super) fn depth(ty: &Type) -> usize {
    match ty {
        Type::Array(element, _) => 1 + depth(element),
        Type::Pointer(pointer) => 1 + depth(&pointer.pointee),
        _ => 0,
    }
}
