//! Gives a kernel the parameters that the host sets: one for each slot, then any offsets.
//!
//! Offsets come from an appended wrapper, which leaves the user's text alone. A kernel is
//! rewritten in place if it takes a bundle, which no driver accepts; if it declares `local`
//! variables, since calling such a kernel is undefined; or if the device decides its attributes,
//! which a wrapper would have to repeat.

use std::collections::HashSet;

use super::edits::Edits;
use super::signature::{Signature, Signatures};
use super::spell::{self, Respeller};
use super::{Appended, Variant};
use crate::{Interface, Kernel, Layout, Scalar, Slot, SlotKind, Space, Type, Unit};

/// The form in which the host calls one kernel.
pub(super) struct Entry<'a> {
    /// The name to ask the driver for.
    pub name: String,
    unit: &'a Unit,
    kernel: &'a Kernel,
    signatures: &'a Signatures<'a>,
    has_offsets: bool,
    in_place: bool,
}

impl<'a> Entry<'a> {
    pub fn new(
        unit: &'a Unit,
        kernel: &'a Kernel,
        signatures: &'a Signatures<'a>,
        variant: Variant,
    ) -> Self {
        let has_offsets = variant == Variant::Views && kernel.slots.iter().any(is_buffer);
        let twin_says_local = signatures.definitions[1..].iter().any(|twin| {
            let mut body = twin.tokens[twin.body.clone()].iter();
            body.any(|token| matches!(unit.names.text(token.text), "local" | "__local"))
        });
        let declares_local = kernel.facts.declares_local || twin_says_local;
        let can_wrap = !declares_local && !signatures.has_device_attributes(unit);
        let in_place = takes_bundle(unit, kernel) || has_offsets && !can_wrap;
        // Other kernels go on calling the old name with the old parameters.
        let is_renamed = if in_place { signatures.is_referred_to } else { has_offsets };
        let prefix = if is_renamed { "clinch_entry_" } else { "" };
        Self {
            name: format!("{prefix}{}", kernel.name),
            unit,
            kernel,
            signatures,
            has_offsets,
            in_place,
        }
    }

    /// The typedefs that the entry's parameters need.
    pub fn helper_types(&self) -> impl Iterator<Item = String> {
        let layouts = self.kernel.slots.iter().filter_map(|slot| self.as_bytes(slot));
        layouts.map(bytes_typedef)
    }

    /// The kernel that adds the offsets and calls the user's, unless that is rewritten in place.
    pub fn wrapper(&self) -> Option<Appended> {
        if self.in_place || !self.has_offsets {
            return None;
        }
        let declarations =
            self.signatures.prototypes.iter().chain(&self.signatures.definitions[..1]);
        let slots = 0..self.kernel.slots.len();
        let parameters = slots.clone().map(|index| self.parameter(index));
        let arguments = slots.map(|index| self.argument(index));
        let text = format!(
            "__kernel {}void {}({}{}) {{ {}({}); }}",
            self.attributes(declarations, spell::plain),
            self.name,
            list(parameters),
            self.offset_parameters(),
            self.kernel.name,
            list(arguments),
        );
        Some(Appended { text, subject: Some(self.kernel.location), fault: None })
    }

    /// Rewrites the kernel in place, if it has to be.
    pub fn edit(&self, edits: &mut Edits) {
        if !self.in_place {
            return;
        }
        for prototype in &self.signatures.prototypes {
            demote(self.unit, prototype, edits);
        }
        for definition in &self.signatures.definitions {
            self.edit_definition(definition, edits);
        }
    }

    fn edit_definition(&self, definition: &Signature, edits: &mut Edits) {
        let mut prologue = String::new();
        for (param, written) in definition.params.iter().enumerate() {
            let name =
                written.name.map(|at| (at, self.unit.names.text(definition.tokens[at].text)));
            let slots: Vec<usize> = self.slots_of(param).collect();
            if let Some(bundle) = Bundle::of(&self.unit.interface, &self.kernel.params[param].ty) {
                let parameters = list(slots.iter().map(|&index| self.parameter(index)));
                edits.replace(definition, written.tokens.clone(), parameters);
                if let Some((_, name)) = name {
                    prologue += &self.rebuild(param, &bundle, name, definition);
                }
            } else if let (&[index], Some((at, name))) = (slots.as_slice(), name)
                && self.has_offsets
                && is_buffer(&self.kernel.slots[index])
            {
                // A new variable, since the parameter itself may be `const`.
                let parameter = slot_name(index);
                let moved = self.argument(index);
                prologue += &format!("__typeof__({parameter}) {name} = {moved}; ");
                edits.replace(definition, at..at + 1, parameter);
            }
        }
        if self.has_offsets {
            let close = definition.list.end - 1;
            edits.replace(definition, close..close + 1, format!("{})", self.offset_parameters()));
        }
        edits.start_body(definition, &self.shield_fields(prologue));
        if self.name != self.kernel.name {
            self.rename(definition, edits);
        }
    }

    /// Gives the definition the entry's name, and the old name to a function that calls it.
    fn rename(&self, definition: &Signature, edits: &mut Edits) {
        let respeller = Respeller::new(self.unit);
        // The prototypes now declare that function, so what they said of the kernel moves here.
        let prototypes = self.signatures.prototypes.iter();
        let attributes = self.attributes(prototypes, |_, tokens| respeller.text(tokens));
        let keyword = if self.says_kernel(definition) { "" } else { "__kernel " };
        let name = format!("{keyword}{attributes}{}", self.name);
        edits.replace(definition, definition.name..definition.name + 1, name);

        let forwarder = self.shield_fields(self.forwarder(&respeller));
        edits.insert_after(definition, definition.body.end - 1, &forwarder);
    }

    /// Keeps a macro such as `#define n lists.n` off the names of fields in `text`.
    fn shield_fields(&self, text: String) -> String {
        let slots = self.kernel.slots.iter();
        let fields: HashSet<&str> =
            slots.flat_map(|slot| self.path(slot).split(['.', '['])).collect();
        let macros = self.unit.preprocessed.definitions.iter();
        let macros = macros.filter(|definition| !definition.is_function_like);
        let names = macros.map(|definition| self.unit.names.text(definition.name));
        spell::without_macros(text, names.filter(|name| fields.contains(name)))
    }

    /// A function with the kernel's own name and parameters, which calls the entry.
    fn forwarder(&self, respeller: &Respeller) -> String {
        let definition = &self.signatures.definitions[0];
        let mut arguments = Vec::new();
        for (param, written) in definition.params.iter().enumerate() {
            let name =
                written.name.map_or("", |at| self.unit.names.text(definition.tokens[at].text));
            let (whole, space) =
                match Bundle::of(&self.unit.interface, &self.kernel.params[param].ty) {
                    Some(Bundle { behind: Some(space), .. }) => (format!("(*{name})"), space),
                    _ => (name.to_owned(), Space::Private),
                };
            for index in self.slots_of(param) {
                let slot = &self.kernel.slots[index];
                let value = format!("{whole}{}", self.path(slot));
                arguments.push(match self.as_bytes(slot) {
                    Some(layout) => {
                        format!("*({} const {}*)&{value}", spell::space(space), bytes_type(layout))
                    }
                    None => value,
                });
            }
        }
        arguments.extend(self.offset_slots().map(|_| "0".to_owned()));
        format!(
            "void {}{} {{ {}({}); }}",
            self.kernel.name,
            respeller.text(&definition.tokens[definition.list.clone()]),
            self.name,
            arguments.join(", "),
        )
    }

    fn says_kernel(&self, definition: &Signature) -> bool {
        definition.is_raw || kernel_keywords(self.unit, definition).next().is_some()
    }

    /// Statements that put a bundle together again under its parameter's name.
    fn rebuild(&self, param: usize, bundle: &Bundle, name: &str, definition: &Signature) -> String {
        let mut written = definition.tokens[definition.params[param].tokens.clone()].iter();
        let is_const = written.any(|token| self.unit.names.text(token.text) == "const");
        let ty = &bundle.spelling;
        let spare = format!("clinch_bundle_{param}");
        let (variable, declaration) = match (bundle.behind, is_const) {
            (Some(_), _) => (&*spare, format!("const {ty}* const {name} = &{spare}; ")),
            (None, true) => (&*spare, format!("const {ty} {name} = {spare}; ")),
            (None, false) => (name, String::new()),
        };
        let mut fields = Vec::new();
        let mut copies = String::new();
        for index in self.slots_of(param) {
            let slot = &self.kernel.slots[index];
            let (path, value) = (self.path(slot), self.argument(index));
            match self.as_bytes(slot) {
                Some(layout) => {
                    copies += &format!("*({}*)&{variable}{path} = {value}; ", bytes_type(layout))
                }
                None => fields.push(format!("{path} = {value}")),
            }
        }
        format!("{ty} {variable} = {{ {} }}; {copies}{declaration}", fields.join(", "))
    }

    /// The declaration of a slot's parameter.
    fn parameter(&self, index: usize) -> String {
        let interface = &self.unit.interface;
        let slot = &self.kernel.slots[index];
        let ty = match &slot.kind {
            SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => {
                spell::pointer(interface, pointer)
            }
            SlotKind::Value(ty) => match self.as_bytes(slot) {
                Some(layout) => bytes_type(layout),
                None => spell::named(interface, ty).unwrap_or_default(),
            },
            SlotKind::Image(kind, access) => spell::image(*kind, *access),
            SlotKind::Sampler => "sampler_t".to_owned(),
        };
        format!("{ty} {}", slot_name(index))
    }

    /// The value that the user's code gets for a slot.
    fn argument(&self, index: usize) -> String {
        let name = slot_name(index);
        // Going through `void*` fits the user's own spelling of the pointee, whatever that is.
        match &self.kernel.slots[index].kind {
            SlotKind::Buffer(pointer) if self.has_offsets => {
                let space = spell::space(pointer.space);
                format!("({space} void*)(({space} char*){name} + {name}_offset)")
            }
            SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => {
                format!("({} void*){name}", spell::space(pointer.space))
            }
            _ => name,
        }
    }

    /// The offset parameters, each after a comma.
    fn offset_parameters(&self) -> String {
        let names = self.offset_slots().map(slot_name);
        names.map(|name| format!(", ulong {name}_offset")).collect()
    }

    fn offset_slots(&self) -> impl Iterator<Item = usize> {
        let slots = &self.kernel.slots;
        (0..slots.len()).filter(|&index| self.has_offsets && is_buffer(&slots[index]))
    }

    fn slots_of(&self, param: usize) -> impl Iterator<Item = usize> {
        let slots = &self.kernel.slots;
        (0..slots.len()).filter(move |&index| slots[index].param == param)
    }

    /// The way from a slot's parameter to the slot, such as `.inner.rows[2]`.
    fn path<'s>(&self, slot: &'s Slot) -> &'s str {
        let param = &self.kernel.params[slot.param].name;
        slot.name.strip_prefix(param.as_str()).unwrap_or("")
    }

    /// The layout of a bundle's field that cannot be a parameter, and travels as bytes.
    fn as_bytes(&self, slot: &Slot) -> Option<Layout> {
        let interface = &self.unit.interface;
        let SlotKind::Value(ty) = &slot.kind else {
            return None;
        };
        let is_parameter = spell::named(interface, ty).is_some() && can_be_passed(interface, ty);
        if is_parameter || self.path(slot).is_empty() {
            return None;
        }
        Some(Layout { size: interface.size_of(ty)?, align: interface.align_of(ty)? })
    }

    /// The attributes of these declarations, each followed by a space.
    fn attributes(
        &self,
        declarations: impl Iterator<Item = &'a Signature<'a>>,
        spell: impl Fn(&Unit, &[crate::token::Token]) -> String,
    ) -> String {
        let mut text = String::new();
        for declaration in declarations {
            for attribute in declaration.attributes(self.unit) {
                text += &spell(self.unit, &declaration.tokens[attribute]);
                text.push(' ');
            }
        }
        text
    }
}

/// A parameter that is a struct with pointers, or points to one.
pub(super) struct Bundle {
    pub record: Type,
    /// The address space that the parameter points to, unless it is passed by value.
    pub behind: Option<Space>,
    spelling: String,
}

impl Bundle {
    pub fn of(interface: &Interface, ty: &Type) -> Option<Self> {
        let (record, behind) = match ty {
            Type::Pointer(pointer) => (&pointer.pointee, Some(pointer.space)),
            ty => (ty, None),
        };
        let Type::Record(id) = record else {
            return None;
        };
        let definition = &interface.records[id.0];
        definition.is_bundle.then(|| Self {
            record: record.clone(),
            behind,
            spelling: definition.spelling.clone().unwrap_or_default(),
        })
    }
}

/// Keeps a kernel that the host cannot call from failing the build with its bundle.
pub(super) fn set_aside(unit: &Unit, kernel: &Kernel, signatures: &Signatures, edits: &mut Edits) {
    if takes_bundle(unit, kernel) && !kernel.facts.declares_local {
        for signature in signatures.prototypes.iter().chain(&signatures.definitions) {
            demote(unit, signature, edits);
        }
    }
}

/// Makes a kernel's declaration that of an ordinary function.
fn demote(unit: &Unit, signature: &Signature, edits: &mut Edits) {
    let keywords = kernel_keywords(unit, signature).map(|at| at..at + 1);
    for tokens in keywords.chain(signature.attributes(unit)) {
        edits.replace(signature, tokens, String::new());
    }
}

fn kernel_keywords(unit: &Unit, signature: &Signature) -> impl Iterator<Item = usize> {
    let word = |at: usize| unit.names.text(signature.tokens[at].text);
    signature.around_list().filter(move |&at| matches!(word(at), "kernel" | "__kernel"))
}

fn takes_bundle(unit: &Unit, kernel: &Kernel) -> bool {
    let mut params = kernel.params.iter();
    params.any(|param| Bundle::of(&unit.interface, &param.ty).is_some())
}

fn is_buffer(slot: &Slot) -> bool {
    matches!(slot.kind, SlotKind::Buffer(_))
}

/// Whether every device takes this type as a kernel parameter, or as part of one.
fn can_be_passed(interface: &Interface, ty: &Type) -> bool {
    match ty {
        Type::Scalar(Scalar::Bool | Scalar::Half) | Type::Vector(Scalar::Half, _) => false,
        Type::Array(element, _) => can_be_passed(interface, element),
        Type::Record(id) => {
            let mut fields = interface.records[id.0].fields.iter();
            fields.all(|field| can_be_passed(interface, &field.ty))
        }
        _ => true,
    }
}

fn slot_name(index: usize) -> String {
    format!("clinch_{index}")
}

fn bytes_type(layout: Layout) -> String {
    format!("clinch_bytes_{}_{}", layout.size, layout.align)
}

/// Its words are as wide as its alignment, since SPIR-V drivers ignore `aligned`.
fn bytes_typedef(layout: Layout) -> String {
    let width = layout.align.clamp(1, 128);
    let word = match width {
        1 => "uchar".to_owned(),
        2 => "ushort".to_owned(),
        4 => "uint".to_owned(),
        _ => format!("uint{}", width / 4),
    };
    format!(
        "typedef struct __attribute__((may_alias)) {{ {word} words[{}]; }} {};",
        layout.size / width,
        bytes_type(layout)
    )
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
