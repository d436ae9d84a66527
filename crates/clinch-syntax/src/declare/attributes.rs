//! `__attribute__` and `_Alignas`.

use super::Attribute;
use super::parser::Parser;
use super::scope::{LANES, Word};
use crate::constant::Parsed;
use crate::symbol::sym;
use crate::{Scalar, Type};

/// What `aligned` with no argument gives on SPIR and x86-64. `load` has the device confirm it.
const LARGEST_USEFUL_ALIGNMENT: u64 = 16;
const LARGEST_ALIGNMENT: i128 = 1 << 28;

/// The attributes that apply to one thing.
#[derive(Clone, Debug, Default)]
pub(super) struct Attributes {
    pub list: Vec<Attribute>,
    pub is_packed: bool,
    pub align: Option<u64>,
    vector: Option<Vector>,
    /// One that may change the layout in a way that is not known.
    pub unknown: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
enum Vector {
    Lanes(i128),
    Bytes(i128),
}

impl Attributes {
    /// Adds the effects of `other`, but not its list.
    pub fn absorb(&mut self, other: &Self) {
        self.is_packed |= other.is_packed;
        self.align = self.align.max(other.align);
        self.vector = self.vector.or(other.vector);
        self.unknown = self.unknown.or(other.unknown);
    }

    /// The type that a declaration's specifiers give, under these attributes.
    pub fn apply(&self, ty: Type) -> Type {
        if let Some(name) = self.unknown {
            return Type::Opaque(format!("__attribute__(({name}))"));
        }
        let Some(vector) = self.vector else {
            return ty;
        };
        if let Type::Scalar(scalar) = ty
            && scalar != Scalar::Bool
        {
            let has_lanes = |lanes: &u8| match vector {
                Vector::Lanes(count) => count == i128::from(*lanes),
                Vector::Bytes(bytes) => bytes == i128::from(*lanes) * i128::from(scalar.size()),
            };
            if let Some(lanes) = LANES.into_iter().find(has_lanes) {
                return Type::Vector(scalar, lanes);
            }
        }
        Type::Opaque("a vector of unusual length".to_owned())
    }
}

impl Parser<'_> {
    /// Reads any attributes that are next.
    pub fn attributes(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        loop {
            match self.word() {
                Some(Word::Attribute) => self.attribute_list(attributes)?,
                Some(Word::Alignas) => self.alignas(attributes)?,
                _ => return Ok(()),
            }
        }
    }

    fn attribute_list(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        self.cursor.advance();
        self.cursor.expect(sym::LPAREN)?;
        self.cursor.expect(sym::LPAREN)?;
        loop {
            if self.cursor.is_identifier_at(0) {
                self.attribute(attributes)?;
            }
            if !self.cursor.eat(sym::COMMA) {
                break;
            }
        }
        self.cursor.expect(sym::RPAREN)?;
        self.cursor.expect(sym::RPAREN)
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        let written = self.cursor.text();
        let bare = written.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        let name = bare.unwrap_or(written);
        self.cursor.advance();
        let has_list = self.cursor.eat(sym::LPAREN);
        let start = self.cursor.position;
        let has_argument = has_list && self.cursor.peek() != sym::RPAREN;
        match name {
            "packed" => attributes.is_packed = true,
            "aligned" if has_argument => self.alignment(attributes),
            "aligned" => attributes.align = attributes.align.max(Some(LARGEST_USEFUL_ALIGNMENT)),
            "ext_vector_type" if has_argument => {
                attributes.vector = Some(Vector::Lanes(self.integer().unwrap_or(0)));
            }
            "vector_size" if has_argument => {
                attributes.vector = Some(Vector::Bytes(self.integer().unwrap_or(0)));
            }
            "mode" => attributes.unknown = Some("mode"),
            "address_space" => attributes.unknown = Some("address_space"),
            "matrix_type" => attributes.unknown = Some("matrix_type"),
            _ => {}
        }
        if has_list {
            self.skip_to([sym::EMPTY; 2]);
        }
        attributes.list.push(Attribute {
            name: crate::diagnostic::excerpt(name),
            arguments: start..self.cursor.position,
        });
        match has_list {
            true => self.cursor.expect(sym::RPAREN),
            false => Ok(()),
        }
    }

    fn alignas(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        self.cursor.advance();
        self.cursor.expect(sym::LPAREN)?;
        if self.starts_type(self.cursor.peek()) {
            let declared = self.type_name()?;
            match self.layout_of(&declared) {
                Ok(layout) => attributes.align = attributes.align.max(Some(layout.align)),
                Err(_) => attributes.unknown = Some("aligned"),
            }
        } else if !(self.cursor.peek_at(1) == sym::RPAREN && self.cursor.eat(sym::ZERO)) {
            self.alignment(attributes);
        }
        self.cursor.expect(sym::RPAREN)
    }

    fn alignment(&mut self, attributes: &mut Attributes) {
        let at = self.cursor.position;
        match self.integer() {
            Some(align @ 1..=LARGEST_ALIGNMENT) if align.count_ones() == 1 => {
                attributes.align = attributes.align.max(Some(align as u64));
            }
            other => {
                attributes.unknown = Some("aligned");
                if let Some(align) = other {
                    let message = format!("{align} is not a possible alignment");
                    self.report_at(at, message, "use a power of two, up to 2^28");
                }
            }
        }
    }
}
