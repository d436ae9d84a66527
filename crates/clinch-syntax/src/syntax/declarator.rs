//! Declarators: the pointers, name, arrays and parameters that follow the specifiers. Attributes.

use super::vocabulary::{AddressSpace, Meaning, Word};
use super::{
    Attribute, Base, Declarator, Operand, Params, Parsed, Parser, Qualifiers, Step, TypeName,
};
use crate::symbol::sym;

impl Parser<'_> {
    /// Reads a type as in a cast or a parameter list.
    pub fn type_name(&mut self) -> Parsed<Box<TypeName>> {
        let start = self.position;
        let (specifiers, declarator) = (self.specifiers()?, self.declarator()?);
        Ok(Box::new(TypeName { specifiers, declarator, tokens: start..self.position }))
    }

    /// Reads one declarator, with or without a name.
    pub(super) fn declarator(&mut self) -> Parsed<Box<Declarator>> {
        let start = self.position;
        let mut declarator = Box::<Declarator>::default();
        self.steps(&mut declarator)?;
        if matches!(self.word(), Some(Word::Asm))
            || matches!((self.peek(), self.peek_at(1)), (sym::ASM, sym::LPAREN))
        {
            self.position += 1;
            let tokens = self.skip_parentheses()?;
            declarator.attributes.push(Attribute { name: sym::ASM, arguments: Vec::new(), tokens });
        }
        self.attributes(&mut declarator.attributes)?;
        declarator.tokens = start..self.position;
        Ok(declarator)
    }

    fn steps(&mut self, declarator: &mut Declarator) -> Parsed<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut declarator.attributes)?;
        while let symbol @ (sym::STAR | sym::CARET) = self.peek() {
            self.position += 1;
            let qualifiers = self.qualifiers(&mut declarator.attributes)?;
            pointers.push(if symbol == sym::STAR {
                Step::Pointer(qualifiers)
            } else {
                Step::Block
            });
        }
        if self.starts_inner_declarator() {
            self.position += 1;
            self.nested(|parser| parser.steps(declarator))?;
            self.expect(sym::RPAREN)?;
        } else {
            declarator.name = self.name()?;
        }
        loop {
            let step = match self.peek() {
                sym::LBRACKET => self.array()?,
                sym::LPAREN => self.nested(|parser| parser.scoped(Self::params))?,
                _ => break,
            };
            declarator.steps.push(step);
        }
        while let Some(pointer) = pointers.pop() {
            declarator.steps.push(pointer);
        }
        Ok(())
    }

    fn starts_inner_declarator(&self) -> bool {
        matches!(self.peek(), sym::LPAREN)
            && (matches!(self.peek_at(1), sym::STAR | sym::CARET | sym::LPAREN | sym::LBRACKET)
                || self.is_identifier_at(1) && !self.is_specifier_at(1))
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            match self.word() {
                Some(Word::Ignored | Word::Static) => {}
                Some(word) if qualifiers.add(word) => {}
                None if self.peek() == sym::GENERIC && self.peek_at(1) == sym::STAR => {
                    qualifiers.space = Some(AddressSpace::Generic);
                }
                _ => return Ok(qualifiers),
            }
            self.position += 1;
        }
    }

    fn array(&mut self) -> Parsed<Step> {
        self.position += 1;
        let qualifiers = self.qualifiers(&mut Vec::new())?;
        let length = (self.peek() != sym::RBRACKET).then(|| self.part(Self::assignment));
        self.expect(sym::RBRACKET)?;
        Ok(Step::Array(length, qualifiers))
    }

    fn params(&mut self) -> Parsed<Step> {
        let start = self.position;
        self.position += 1;
        let mut params = Params::default();
        let is_old_style = self.starts_name_list();
        while !params.is_variadic && !self.eat(sym::RPAREN) {
            if self.position > start + 1 && !self.eat(sym::COMMA) {
                return Err(self.expected("`,` or `)`"));
            }
            if self.eat(sym::ELLIPSIS) {
                params.is_variadic = true;
                self.expect(sym::RPAREN)?;
            } else if is_old_style {
                params.names.push(self.required_name("a name")?);
            } else {
                let param = self.type_name()?;
                if let Some(name) = param.declarator.name {
                    self.vocabulary.declare_object(name.symbol);
                }
                params.list.push(*param);
            }
        }
        if matches!(&params.list[..], [only] if matches!(only.specifiers.base, Base::Void) && only.declarator.tokens.is_empty())
        {
            params.list.clear();
        }
        params.tokens = start..self.position;
        Ok(Step::Function(params))
    }

    /// Whether a parameter list holds only names, whose types follow it.
    fn starts_name_list(&self) -> bool {
        let mut ahead = 0;
        while self.is_identifier_at(ahead)
            && matches!(self.meaning_at(ahead), Meaning::Undeclared | Meaning::Object)
        {
            match self.peek_at(ahead + 1) {
                sym::COMMA => ahead += 2,
                sym::RPAREN => {
                    return self.is_specifier_at(ahead + 2)
                        && !matches!(
                            self.meaning_at(ahead + 2),
                            Meaning::Word(Word::Attribute | Word::Kernel)
                        );
                }
                _ => break,
            }
        }
        false
    }

    /// Reads any attributes that are next.
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        loop {
            match self.meaning_at(0) {
                Meaning::Word(Word::Attribute) => self.attribute_list(attributes)?,
                Meaning::Word(Word::Alignas) => attributes.push(self.attribute()?),
                _ => return Ok(()),
            }
        }
    }

    fn attribute_list(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        self.position += 1;
        self.expect(sym::LPAREN)?;
        self.expect(sym::LPAREN)?;
        loop {
            if self.is_identifier_at(0) {
                attributes.push(self.attribute()?);
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::RPAREN)?;
        self.expect(sym::RPAREN)
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let name = self.peek();
        self.position += 1;
        let has_list = self.eat(sym::LPAREN);
        let (start, mut arguments) = (self.position, Vec::new());
        let mut has_more = has_list && self.peek() != sym::RPAREN;
        while has_more {
            arguments.push(self.type_or_expression()?);
            has_more = self.eat(sym::COMMA);
        }
        let tokens = start..self.position;
        if has_list {
            self.expect(sym::RPAREN)?;
        }
        Ok(Attribute { name, arguments, tokens })
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<Operand> {
        Ok(match self.is_specifier_at(0) {
            true => Operand::Type(self.type_name()?),
            false => Operand::Expr(self.part(Self::assignment)),
        })
    }
}

impl Qualifiers {
    /// Returns whether `word` is a qualifier.
    pub(super) fn add(&mut self, word: Word) -> bool {
        match word {
            Word::Const => self.is_const = true,
            Word::Volatile => self.is_volatile = true,
            Word::Restrict => self.is_restrict = true,
            Word::Space(space) => self.space = Some(space),
            _ => return false,
        }
        true
    }
}
