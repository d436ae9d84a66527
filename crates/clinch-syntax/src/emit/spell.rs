//! Types and tokens, written as OpenCL C.

use std::collections::{BTreeSet, HashMap};

use crate::source::Origin;
use crate::symbol::Symbol;
use crate::token::Token;
use crate::{ImageAccess, ImageKind, Interface, Pointer, Space, Type, Unit};

pub(super) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The name of a type that has one at file scope. Arrays and pointers have none.
pub(super) fn named(interface: &Interface, ty: &Type) -> Option<String> {
    match ty {
        Type::Void => Some("void".to_owned()),
        Type::Scalar(scalar) => Some(scalar.name().to_owned()),
        Type::Vector(scalar, lanes) => Some(format!("{}{lanes}", scalar.name())),
        Type::Enum(id) => {
            let definition = &interface.enums[id.0];
            let spelling = definition.spelling.as_deref();
            Some(spelling.unwrap_or(definition.repr.name()).to_owned())
        }
        Type::Record(id) => interface.records[id.0].spelling.clone(),
        Type::Image(kind, access) => Some(image(*kind, *access)),
        Type::Sampler => Some("sampler_t".to_owned()),
        Type::Array(..) | Type::Pointer(_) | Type::Opaque(_) => None,
    }
}

pub(super) fn image(kind: ImageKind, access: ImageAccess) -> String {
    let access = match access {
        ImageAccess::ReadOnly => "__read_only",
        ImageAccess::WriteOnly => "__write_only",
        ImageAccess::ReadWrite => "__read_write",
    };
    let kind = match kind {
        ImageKind::Image1d => "image1d_t",
        ImageKind::Image1dArray => "image1d_array_t",
        ImageKind::Image2d => "image2d_t",
        ImageKind::Image2dArray => "image2d_array_t",
        ImageKind::Image3d => "image3d_t",
    };
    format!("{access} {kind}")
}

pub(super) fn space(space: Space) -> &'static str {
    match space {
        Space::Private => "__private",
        Space::Global => "__global",
        Space::Constant => "__constant",
        Space::Local => "__local",
    }
}

/// A pointer type. It points to `void` if the pointee has no name.
pub(super) fn pointer(interface: &Interface, pointer: &Pointer) -> String {
    let pointee = named(interface, &pointer.pointee);
    format!(
        "{} {}{}*{}",
        space(pointer.space),
        if pointer.is_const { "const " } else { "" },
        pointee.as_deref().unwrap_or("void"),
        if pointer.is_restrict { " restrict" } else { "" },
    )
}

/// Writes expanded tokens as text. Where they are the body of a macro that the device may define
/// otherwise, such as `real` or `CLK_LOCAL_MEM_FENCE`, it writes the macro's name again.
pub(super) struct Respeller<'a> {
    unit: &'a Unit,
    /// The name and body of each object-like macro, by the file and offset of the body.
    macros: HashMap<(u32, u32), (Symbol, &'a [Token])>,
}

impl<'a> Respeller<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let mut macros = HashMap::new();
        for definition in &unit.preprocessed.definitions {
            let body = definition.body;
            let raw = unit.sources[body.file as usize].tokens_in(body);
            if let (false, Some(first)) = (definition.is_function_like, raw.first()) {
                macros.insert((body.file, first.spelled.start), (definition.name, raw));
            }
        }
        Self { unit, macros }
    }

    pub fn text(&self, mut tokens: &[Token]) -> String {
        let mut words = Vec::new();
        while let Some(first) = tokens.first() {
            let (word, count) = self.device_macro(tokens).unwrap_or((first.text, 1));
            words.push(self.unit.names.text(word));
            tokens = &tokens[count..];
        }
        words.join(" ")
    }

    /// The macro whose whole body `tokens` start with, and that body's length.
    fn device_macro(&self, tokens: &[Token]) -> Option<(Symbol, usize)> {
        let place = tokens[0].spelled;
        let is_built_in = self.unit.sources[place.file as usize].origin == Origin::BuiltIn;
        if !is_built_in && !tokens[0].is_device_dependent() {
            return None;
        }
        let &(name, body) = self.macros.get(&(place.file, place.start))?;
        let same = |(a, b): (&Token, &Token)| {
            a.text == b.text && a.spelled == b.spelled && a.flags & Token::PAINTED == 0
        };
        let is_whole = tokens.get(..body.len())?.iter().zip(body).all(same);
        is_whole.then_some((name, body.len()))
    }
}

/// `text`, between lines that undefine these macros for it.
pub(super) fn without_macros<'n>(mut text: String, names: impl Iterator<Item = &'n str>) -> String {
    for name in names.collect::<BTreeSet<_>>() {
        text = format!(
            "\n#pragma push_macro(\"{name}\")\n#undef {name}\n{text}\n#pragma pop_macro(\"{name}\")\n"
        );
    }
    text
}

/// Writes tokens as they are, for text where the user's macros no longer apply.
pub(super) fn plain(unit: &Unit, tokens: &[Token]) -> String {
    let words = tokens.iter().map(|token| unit.names.text(token.text));
    words.collect::<Vec<_>>().join(" ")
}
