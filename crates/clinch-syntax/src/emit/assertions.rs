//! Static assertions that make the device's compiler confirm what a kernel's bindings rely on.
//!
//! Argument info gives the name of each parameter's type, and nothing of what the name means.
//! So the assertions start at the typedefs, structs and enums that a signature names.

use std::collections::HashSet;

use super::Appended;
use super::signature::Signature;
use crate::tree::{Tree, TyKind};
use crate::{Kernel, Location, Record, Scalar, Space, Type, Unit};

/// The scalars whose atomic types a typedef or a member has.
pub(super) fn atomics(tree: &Tree) -> Vec<Scalar> {
    let members = tree.records.iter().flat_map(|record| &record.members).map(|member| member.ty);
    let types = members.chain(tree.typedefs.iter().map(|typedef| typedef.ty));
    let scalars = types.filter_map(|ty| match tree[tree.innermost(ty).1].kind {
        TyKind::Atomic(_, scalar) => Some(scalar),
        _ => None,
    });
    scalars.collect::<HashSet<_>>().into_iter().collect()
}

/// The assertions for one kernel.
pub(super) fn for_kernel(
    unit: &Unit,
    atomics: &[Scalar],
    kernel: &Kernel,
    definition: &Signature,
) -> Vec<Appended> {
    let mut assertions = Assertions {
        unit,
        atomics,
        confirmed: HashSet::new(),
        pending: Vec::new(),
        lines: Vec::new(),
    };
    let mut seen = HashSet::new();
    for param in &definition.params {
        for at in param.tokens.clone().filter(|&at| Some(at) != param.name) {
            let token = &definition.tokens[at];
            let word = unit.names.text(token.text);
            let mut typedefs = unit.interface.typedefs.iter();
            if token.is_identifier()
                && seen.insert(word)
                && let Some(typedef) = typedefs.find(|typedef| typedef.name == word)
            {
                assertions.same_type(&Subject::named(word, typedef.location), &typedef.ty);
            }
        }
    }
    for param in &kernel.params {
        assertions.reach(&param.ty);
    }
    while let Some((subject, ty)) = assertions.pending.pop() {
        assertions.definition(&subject, &ty);
    }
    assertions.lines
}

/// Something that has a type.
#[derive(Clone)]
struct Subject {
    /// Its type, in OpenCL C.
    ty: String,
    /// What messages call it.
    label: String,
    location: Location,
}

impl Subject {
    fn named(name: &str, location: Location) -> Self {
        Self { ty: name.to_owned(), label: name.to_owned(), location }
    }

    /// A member or an element, by what follows the subject in an expression.
    fn part(&self, suffix: &str, location: Location) -> Self {
        Self {
            ty: format!("__typeof__((*({}*)0){suffix})", self.ty),
            label: format!("{}{suffix}", self.label),
            location,
        }
    }
}

struct Assertions<'a> {
    unit: &'a Unit,
    atomics: &'a [Scalar],
    /// The structs, unions and enums that are done or pending.
    confirmed: HashSet<Type>,
    pending: Vec<(Subject, Type)>,
    lines: Vec<Appended>,
}

impl Assertions<'_> {
    /// Confirms that the subject has the type `ty`.
    fn same_type(&mut self, subject: &Subject, ty: &Type) {
        let interface = &self.unit.interface;
        let is = |name: &str| format!("__builtin_types_compatible_p({}, {name})", subject.ty);
        let expected = format!("is not `{}`", interface.type_name(ty));
        match ty {
            Type::Scalar(Scalar::Char) => {
                let condition = format!("{} | {}", is("char"), is("signed char"));
                self.assert(subject, &condition, &expected);
            }
            // The front end reads an atomic type as its plain type.
            Type::Scalar(scalar) if self.atomics.contains(scalar) => {
                let name = scalar.name();
                let condition = format!("{} || {}", is(name), is(&format!("atomic_{name}")));
                self.assert(subject, &condition, &expected);
            }
            Type::Scalar(_) | Type::Vector(..) => {
                self.assert(subject, &is(&interface.type_name(ty)), &expected);
            }
            Type::Record(_) | Type::Enum(_) => match self.spelled(ty) {
                Some(named) => {
                    if named.ty != subject.ty {
                        self.assert(subject, &is(&named.ty), &expected);
                    }
                    self.confirm(named, ty);
                }
                None => self.confirm(subject.clone(), ty),
            },
            Type::Array(element, length) if *length > 0 => {
                let first = subject.part("[0]", subject.location);
                let condition =
                    format!("sizeof({}) == {length} * sizeof({})", subject.ty, first.ty);
                self.assert(subject, &condition, &format!("does not have {length} elements"));
                self.same_type(&first, element);
            }
            Type::Pointer(pointer) if pointer.pointee == Type::Void => {}
            Type::Pointer(pointer) => {
                let pointee = subject.part("[0]", subject.location);
                self.same_type(&pointee, &pointer.pointee);
                if pointer.is_const && pointer.space == Space::Global {
                    let condition = is(&format!("const {}*", pointee.ty));
                    self.assert(subject, &condition, "does not point to `const`");
                }
            }
            Type::Array(..) | Type::Void | Type::Image(..) | Type::Sampler | Type::Opaque(_) => {}
        }
    }

    /// Confirms the definition that a parameter's type leads to.
    fn reach(&mut self, ty: &Type) {
        match ty {
            Type::Pointer(pointer) => self.reach(&pointer.pointee),
            Type::Array(element, _) => self.reach(element),
            _ => {
                if let Some(subject) = self.spelled(ty) {
                    self.confirm(subject, ty);
                }
            }
        }
    }

    /// A struct, union or enum under its own name.
    fn spelled(&self, ty: &Type) -> Option<Subject> {
        let interface = &self.unit.interface;
        let (spelling, location) = match ty {
            Type::Record(id) => {
                (&interface.records[id.0].spelling, interface.records[id.0].location)
            }
            Type::Enum(id) => (&interface.enums[id.0].spelling, interface.enums[id.0].location),
            _ => return None,
        };
        Some(Subject::named(spelling.as_ref()?, location))
    }

    fn confirm(&mut self, subject: Subject, ty: &Type) {
        if self.confirmed.insert(ty.clone()) {
            self.pending.push((subject, ty.clone()));
        }
    }

    fn definition(&mut self, subject: &Subject, ty: &Type) {
        let interface = &self.unit.interface;
        if let Type::Record(id) = ty {
            let record = &interface.records[id.0];
            if record.layout.is_ok() || record.is_bundle {
                self.members(subject, record, 0, !record.is_bundle);
            }
            // A bundle is passed field by field, so its own layout is the device's business.
            if record.is_bundle {
                return;
            }
        }
        if let Some(size) = interface.size_of(ty) {
            let condition = format!("sizeof({}) == {size}", subject.ty);
            self.assert(subject, &condition, &format!("does not take {size} bytes"));
        }
    }

    /// Confirms the members of `record`, which lies `base` bytes into the subject.
    fn members(&mut self, subject: &Subject, record: &Record, base: u64, with_offsets: bool) {
        for field in &record.fields {
            let offset = base + field.offset;
            match (&field.name, &field.ty) {
                (Some(name), ty) => {
                    let member = subject.part(&format!(".{name}"), field.location);
                    self.same_type(&member, ty);
                    if with_offsets {
                        let condition =
                            format!("__builtin_offsetof({}, {name}) == {offset}", subject.ty);
                        self.assert(&member, &condition, &format!("is not at byte {offset}"));
                    }
                }
                (None, Type::Record(id)) => {
                    let inner = &self.unit.interface.records[id.0];
                    self.members(subject, inner, offset, with_offsets);
                }
                (None, _) => {}
            }
        }
    }

    fn assert(&mut self, subject: &Subject, condition: &str, failure: &str) {
        let fault = format!(
            "`{}` ({}) {failure} on this device, as the host expects",
            subject.label,
            self.unit.describe(subject.location)
        );
        let message = format!("{} differs between host and device", subject.label);
        self.lines.push(Appended {
            text: format!("_Static_assert({condition}, \"{message}\");"),
            subject: Some(subject.location),
            fault: Some(fault),
        });
    }
}
