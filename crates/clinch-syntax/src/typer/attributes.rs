//! `__attribute__` and `_Alignas`.

use super::Typer;
use crate::diagnostic::excerpt;
use crate::number::{LANES, Scalar};
use crate::symbol::sym;
use crate::syntax::{self, Operand};
use crate::tree::{Attribute, AttributeArgument, Packing, TyId, TyKind};

/// What `aligned` with no argument gives on SPIR and x86-64. `load` has the device confirm it.
const LARGEST_USEFUL_ALIGNMENT: u64 = 16;
const LARGEST_ALIGNMENT: i128 = 1 << 28;

/// What attributes do to a type or a layout.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effects {
    pub packing: Packing,
    vector: Option<Vector>,
    /// One that may change the layout in a way that is not known.
    pub unknown: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
enum Vector {
    Lanes(i128),
    Bytes(i128),
}

impl Effects {
    pub fn absorb(&mut self, other: Self) {
        self.packing.is_packed |= other.packing.is_packed;
        self.align_to(other.packing.align);
        self.vector = self.vector.or(other.vector);
        self.unknown = self.unknown.or(other.unknown);
    }

    fn align_to(&mut self, align: Option<u64>) {
        self.packing.align = self.packing.align.max(align);
    }
}

impl Typer<'_> {
    /// The effects of these attributes. Those that have none are added to `others`.
    pub(super) fn attributes(
        &mut self,
        written: &[syntax::Attribute],
        others: &mut Vec<Attribute>,
    ) -> Effects {
        let mut effects = Effects::default();
        for attribute in written {
            let text = self.text(attribute.name);
            let name =
                text.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(text);
            match (name, attribute.arguments.first()) {
                ("packed", _) => effects.packing.is_packed = true,
                ("aligned", None) => effects.align_to(Some(LARGEST_USEFUL_ALIGNMENT)),
                ("aligned" | "_Alignas", Some(operand)) => {
                    self.alignment(operand, name == "_Alignas", &mut effects)
                }
                ("ext_vector_type", Some(Operand::Expr(count))) => {
                    effects.vector = Some(Vector::Lanes(self.integer(count).unwrap_or(0)));
                }
                ("vector_size", Some(Operand::Expr(bytes))) => {
                    effects.vector = Some(Vector::Bytes(self.integer(bytes).unwrap_or(0)));
                }
                ("mode", _) => effects.unknown = Some("mode"),
                ("address_space", _) => effects.unknown = Some("address_space"),
                ("matrix_type", _) => effects.unknown = Some("matrix_type"),
                _ => others.push(self.other_attribute(name, attribute)),
            }
        }
        effects
    }

    fn other_attribute(&mut self, name: &str, attribute: &syntax::Attribute) -> Attribute {
        let argument = |operand: &Operand| match operand {
            Operand::Type(name) => AttributeArgument::Type(self.type_name(name)),
            Operand::Expr(expr) => match self.quiet_constant(expr) {
                Some(value) => AttributeArgument::Expr(value),
                None => AttributeArgument::Text(self.spell(expr.tokens.clone())),
            },
        };
        let mut arguments: Vec<_> = attribute.arguments.iter().map(argument).collect();
        if attribute.name == sym::ASM {
            arguments.push(AttributeArgument::Text(self.spell(attribute.tokens.clone())));
        }
        Attribute { name: excerpt(name), arguments, at: attribute.tokens.start }
    }

    fn alignment(&mut self, operand: &Operand, allows_zero: bool, effects: &mut Effects) {
        let align = match operand {
            Operand::Type(name) => {
                let ty = self.type_name(name);
                self.tree.layout(ty).map(|layout| layout.align)
            }
            Operand::Expr(expr) => match self.integer(expr) {
                Some(0) if allows_zero => return,
                Some(align @ 1..=LARGEST_ALIGNMENT) if align.count_ones() == 1 => {
                    Some(align as u64)
                }
                Some(align) => {
                    let message = format!("{align} is not a possible alignment");
                    self.report_at(expr.tokens.start, message, "use a power of two, up to 2^28");
                    None
                }
                None => None,
            },
        };
        effects.align_to(align);
        if align.is_none() {
            effects.unknown = Some("aligned");
        }
    }

    /// The type that a declaration's specifiers give, under its attributes.
    pub(super) fn under_attributes(&mut self, ty: TyId, effects: &Effects) -> TyId {
        let changed = match (effects.unknown, effects.vector) {
            (None, None) => return ty,
            (Some(name), _) => self.opaque(&format!("a type with the `{name}` attribute")),
            (None, Some(vector)) => match (&self.tree[ty].kind, self.tree[ty].alias) {
                (&TyKind::Scalar(scalar), None) if scalar != Scalar::Bool => {
                    let lanes = LANES.into_iter().find(|&lanes| match vector {
                        Vector::Lanes(count) => count == i128::from(lanes),
                        Vector::Bytes(bytes) => {
                            bytes == i128::from(lanes) * i128::from(scalar.size())
                        }
                    });
                    match lanes {
                        Some(lanes) => self.vector(scalar, lanes),
                        None => self.opaque("a vector of unusual length"),
                    }
                }
                _ => self.opaque("a vector of unusual elements"),
            },
        };
        self.part_of(ty, changed)
    }
}
