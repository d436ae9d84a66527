//! Types as messages show them.

use super::{AddressSpace, Alias, Tree, Ty, TyId, TyKind};
use crate::symbol::{Names, Symbol};

/// Whether an opaque type's name only describes it, as "a block" does, and is no OpenCL C.
pub fn is_description(name: &str) -> bool {
    name.starts_with("a ") || name.starts_with("an ") || name.starts_with("enum ")
}

impl Tree {
    /// A type as people read it.
    pub(crate) fn describe(&self, ty: TyId, names: &Names) -> String {
        self.declare(ty, None, names)
    }

    /// A declaration as people read it.
    pub(crate) fn declare(&self, ty: TyId, name: Option<Symbol>, names: &Names) -> String {
        let declarator = name.map_or("", |name| names.text(name));
        self.spell(ty, declarator.to_owned(), &|ty| self.base_name(ty, names))
    }

    /// The name of a type that is neither a pointer nor an array, without its qualifiers.
    pub(crate) fn base_name(&self, ty: TyId, names: &Names) -> Option<String> {
        Some(match (&self[ty].kind, self[ty].alias) {
            (TyKind::Pointer(_) | TyKind::Array(..), _) => return None,
            (&TyKind::Atomic(name, _), _) | (_, Some(Alias::AddressSized(name))) => {
                names.text(name).to_owned()
            }
            (TyKind::Void, _) => "void".to_owned(),
            (TyKind::Scalar(scalar), _) => scalar.name().to_owned(),
            (TyKind::Vector(scalar, lanes), _) => format!("{}{lanes}", scalar.name()),
            (&TyKind::Record(id), _) => {
                self[id].name.map_or("struct", |name| names.text(name)).to_owned()
            }
            (TyKind::Opaque(name), _) => name.clone(),
            (TyKind::Unknown, _) => "an unknown type".to_owned(),
        })
    }

    /// Wraps `declarator` in the pointers and arrays of `ty`, down to a type that `base` names.
    pub(crate) fn spell(
        &self,
        mut ty: TyId,
        mut declarator: String,
        base: &dyn Fn(TyId) -> Option<String>,
    ) -> String {
        loop {
            let Ty { kind, space, is_const, is_volatile, is_restrict, .. } = &self[ty];
            let space = space
                .filter(|space| !matches!(space, AddressSpace::Private | AddressSpace::Generic));
            let space = space.map(|space| format!("{} ", space.name()));
            let words =
                [(is_const, "const "), (is_volatile, "volatile "), (is_restrict, "restrict ")];
            let mut qualifiers = space.unwrap_or_default();
            qualifiers.extend(
                words.into_iter().filter_map(|(is_present, word)| is_present.then_some(word)),
            );
            (ty, declarator) = match (base(ty), kind) {
                (None, &TyKind::Pointer(target)) => {
                    let space =
                        if qualifiers.is_empty() && declarator.starts_with('*') { "" } else { " " };
                    (target, format!("*{space}{qualifiers}{declarator}").trim_end().to_owned())
                }
                (None, &TyKind::Array(element, length)) => {
                    let length = length.map(|length| length.to_string()).unwrap_or_default();
                    match declarator.starts_with('*') {
                        true => (element, format!("({declarator})[{length}]")),
                        false => (element, format!("{declarator}[{length}]")),
                    }
                }
                (name, _) => {
                    let space = if declarator.is_empty() || declarator.starts_with(['*', '[']) {
                        ""
                    } else {
                        " "
                    };
                    return format!("{qualifiers}{}{space}{declarator}", name.unwrap_or_default());
                }
            };
        }
    }
}
