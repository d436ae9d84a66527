//! What the host passes for each parameter of a kernel, or why it cannot pass anything.

use std::collections::HashSet;

use super::types::{ADDRESS_SIZED, Host, host_space};
use crate::diagnostic::{Diagnostic, Location, fault};
use crate::interface::{ImageAccess, ImageKind, Kernel, Pointer, Slot, SlotKind, Space, Type};
use crate::limits;
use crate::number::Scalar;
use crate::syntax::Word;
use crate::token::Token;
use crate::tree::{AddressSpace, Declaration, WrittenParam};
use crate::unit::Unit;

/// Why a parameter cannot be bound.
pub(super) struct Refusal {
    pub param: usize,
    /// The position of one of its tokens.
    pub at: usize,
    pub diagnostic: Diagnostic,
    /// Whether no driver would build the kernel either.
    pub is_invalid: bool,
}

pub(super) type Bound = Result<(), Box<Refusal>>;

/// Binds the parameters of one kernel.
pub(super) struct Binder<'a> {
    pub unit: &'a Unit,
    host: &'a Host,
    kernel: &'a str,
    slots: Vec<Slot>,
    /// What the slots of all kernels may still take. Bundles multiply them.
    bytes_left: &'a mut usize,
    /// The parameter in progress: its index, and the position of its name.
    index: usize,
    at: usize,
    /// Its name, or the path to the field in progress.
    pub path: String,
    /// Where that is declared.
    pub location: Location,
}

impl<'a> Binder<'a> {
    pub fn bind(
        unit: &'a Unit,
        host: &'a Host,
        kernel: &'a Kernel,
        definition: &Declaration,
        bytes_left: &'a mut usize,
    ) -> (Vec<Slot>, Vec<Refusal>) {
        let mut binder = Self {
            unit,
            host,
            kernel: &kernel.name,
            slots: Vec::new(),
            bytes_left,
            index: 0,
            at: 0,
            path: String::new(),
            location: Location::default(),
        };
        let mut names = HashSet::new();
        let mut refusals = Vec::new();
        for (index, (param, written)) in kernel.params.iter().zip(&definition.params).enumerate() {
            binder.index = index;
            binder.at = written.name_at.unwrap_or(written.tokens.end - 1);
            binder.location = unit.preprocessed.tokens[binder.at].place();
            binder.path.clone_from(&param.name);
            let bound = match written.name_at {
                None if unit.options.is_foreign => binder.parameter(written, &param.ty),
                None => binder.unnamed(),
                Some(_) if !names.insert(&param.name) => {
                    binder.invalid("has the name of an earlier parameter", "rename one")
                }
                Some(_) => binder.parameter(written, &param.ty),
            };
            refusals.extend(bound.err().map(|refusal| *refusal));
            if binder.slots.len() > limits::SLOTS || refusals.len() > limits::FAULTS {
                break;
            }
        }
        (binder.slots, refusals)
    }

    /// Refuses what is in progress. `problem` continues a sentence that names it.
    pub fn refuse(&self, is_invalid: bool, problem: &str, help: &str) -> Bound {
        let subject = match self.path.as_str() {
            "" => format!("parameter {}", self.index + 1),
            path if path.contains('.') => format!("field `{path}`"),
            name => format!("parameter `{name}`"),
        };
        let message = format!("{subject} of kernel `{}` {problem}", self.kernel);
        Err(Box::new(Refusal {
            param: self.index,
            at: self.at,
            diagnostic: fault(self.location, message, help),
            is_invalid,
        }))
    }

    pub fn invalid(&self, problem: &str, help: &str) -> Bound {
        self.refuse(true, problem, help)
    }

    pub fn unbindable(&self, problem: &str, help: &str) -> Bound {
        self.refuse(false, problem, help)
    }

    pub fn push(&mut self, kind: SlotKind) -> Bound {
        *self.bytes_left = self.bytes_left.saturating_sub(128 + self.path.len());
        let name = self.path.clone();
        self.slots.push(Slot { name, param: self.index, kind });
        if self.slots.len() > limits::SLOTS || *self.bytes_left == 0 {
            let problem = match *self.bytes_left {
                0 => "is one argument too many for a file".to_owned(),
                _ => format!("takes the kernel past {} arguments", limits::SLOTS),
            };
            return self
                .invalid(&problem, "keep the arrays in one buffer, with their offsets in another");
        }
        Ok(())
    }

    fn word(&self, token: &Token) -> Option<Word> {
        self.unit.scope.vocabulary.word(token.text)
    }

    fn unnamed(&self) -> Bound {
        let last = &self.unit.preprocessed.tokens[self.at];
        if matches!(
            self.word(last),
            Some(Word::Space(_) | Word::Kernel | Word::Access(_) | Word::Scalar(Scalar::Half))
        ) {
            let help = format!(
                "`{}` is a keyword of OpenCL C: choose another name",
                self.unit.names.text(last.text)
            );
            return self.invalid("has no name", &help);
        }
        self.unbindable("has no name", "give it one")
    }

    fn parameter(&mut self, param: &WrittenParam, ty: &Type) -> Bound {
        if let Some(space) =
            param.misplaced_space.filter(|&space| host_space(Some(space)) != Space::Private)
            && !matches!(ty, Type::Opaque(name) if !ADDRESS_SIZED.contains(&name.as_str()))
        {
            return self.misplaced_space(param, ty, space);
        }
        match ty {
            Type::Pointer(pointer) if pointer.space == Space::Private => self.private_pointer(param, pointer),
            Type::Pointer(pointer) if self.unit.options.is_foreign => self.buffer(pointer),
            Type::Pointer(pointer) => match pointer.pointee.without_arrays() {
                Type::Record(id) if self.unit.interface.records[id.0].is_bundle => self.bundle_pointer(pointer),
                Type::Pointer(_) => self.refuse(
                    self.unit.options.standard.is_none_or(|standard| standard < 200),
                    "is a pointer to a pointer",
                    "keep the rows in one buffer with their offsets in another, or pass a struct of pointers by value",
                ),
                _ => self.buffer(pointer),
            },
            Type::Record(id) if self.unit.interface.records[id.0].is_bundle => self.bundle(ty, &mut Vec::new(), true),
            // Its driver has accepted it.
            Type::Scalar(_) | Type::Record(_) if self.unit.options.is_foreign => self.value(ty),
            Type::Record(id) => match &self.host.forbidden_members[id.0] {
                Some((member, member_type)) => self.invalid(
                    &format!("is a struct with the `{member_type}` field `{member}`, which a kernel cannot take by value"),
                    replacement(member_type),
                ),
                None => self.value(ty),
            },
            Type::Scalar(Scalar::Bool) => self.invalid("is a `bool`, which a kernel cannot take", replacement("bool")),
            Type::Opaque(name) if name == "event_t" || ADDRESS_SIZED.contains(&name.as_str()) => {
                let article = if name.starts_with(['e', 'i']) { "an" } else { "a" };
                self.invalid(&format!("is {article} `{name}`, which a kernel cannot take"), replacement(name))
            }
            Type::Void => self.invalid("is `void`", "did you mean `global void*`?"),
            &Type::Image(kind, access) => self.push(SlotKind::Image(kind, access)),
            Type::Opaque(name) if self.unit.options.is_foreign => {
                match nearest_image(name) { Some(image) => self.push(image), None => self.value(ty) }
            }
            Type::Sampler => self.push(SlotKind::Sampler),
            _ => self.value(ty),
        }
    }

    /// The last of a parameter's tokens that is this keyword.
    fn written(&self, param: &WrittenParam, word: Word) -> Option<&'a Token> {
        let tokens = &self.unit.preprocessed.tokens[param.tokens.clone()];
        tokens.iter().rfind(|token| self.word(token) == Some(word))
    }

    fn misplaced_space(&mut self, param: &WrittenParam, ty: &Type, space: AddressSpace) -> Bound {
        let token = self.written(param, Word::Space(space));
        let word = token.map_or(space.name(), |token| self.unit.names.text(token.text));
        self.location = token.map_or(self.location, Token::place);
        let help = match ty {
            Type::Pointer(_) => {
                format!("put `{word}` before the `*`, where it says what the pointer points to")
            }
            Type::Image(..) | Type::Sampler => format!("drop `{word}`"),
            ty => {
                let (ty, name) = (self.unit.interface.type_name(ty), &self.path);
                format!("drop `{word}`; to pass an array, write `{word} {ty}* {name}`")
            }
        };
        self.invalid(&format!("is passed by value, so it cannot be `{word}`"), &help)
    }

    fn private_pointer(&self, param: &WrittenParam, pointer: &Pointer) -> Bound {
        let by_value = "to pass a few values, wrap the array in a struct; \
                        to pass a buffer, use `constant` or `global`";
        if param.is_array {
            return self
                .invalid("is an array in private memory, which the host cannot fill", by_value);
        }
        if self.written(param, Word::Space(AddressSpace::Private)).is_some() {
            return self.invalid("points to private memory, which the host cannot fill", by_value);
        }
        let help = match self
            .written(param, Word::Const)
            .map(|token| self.unit.names.text(token.text))
        {
            _ if !pointer.is_const => {
                "did you mean `__global`? It can also be `__constant` or `__local`".to_owned()
            }
            word => {
                let word = word.unwrap_or("const");
                format!(
                    "did you mean `__constant`? `{word}` is no address space; for a large buffer write `__global const`"
                )
            }
        };
        self.invalid("is a pointer with no address space", &help)
    }

    /// Binds plain data that is passed by value.
    pub fn value(&mut self, ty: &Type) -> Bound {
        self.check_data(ty, "is")?;
        self.push(SlotKind::Value(ty.clone()))
    }

    /// Binds a pointer to plain data.
    pub fn buffer(&mut self, pointer: &Pointer) -> Bound {
        if pointer.pointee != Type::Void && !self.unit.options.is_foreign {
            self.check_data(&pointer.pointee, "points to")?;
        }
        self.push(match pointer.space {
            Space::Local => SlotKind::Local(pointer.clone()),
            _ => SlotKind::Buffer(pointer.clone()),
        })
    }

    fn check_data(&self, ty: &Type, verb: &str) -> Bound {
        let interface = &self.unit.interface;
        let size = interface.size_of(ty);
        if size.is_some_and(|size| size > 0) {
            return Ok(());
        }
        let element = ty.without_arrays();
        let (reason, help) = match element {
            _ if size.is_some() => ("which takes no bytes".to_owned(), ""),
            Type::Record(id) if interface.records[id.0].layout.is_err() => {
                let reason = interface.records[id.0].layout.clone().err().unwrap_or_default();
                let member = self.host.forbidden_members[id.0].as_ref();
                let name = member
                    .map(|member| member.1.as_str())
                    .filter(|name| ADDRESS_SIZED.contains(name));
                (format!("whose layout is not known: {reason}"), name.map_or("", replacement))
            }
            Type::Opaque(name) if ADDRESS_SIZED.contains(&name.as_str()) => {
                ("whose size differs between devices".to_owned(), replacement(name))
            }
            _ => ("which clinch cannot pass from the host".to_owned(), ""),
        };
        self.unbindable(&format!("{verb} {}, {reason}", interface.quoted(ty)), help)
    }
}

/// The slot for an image type that only another program can pass.
fn nearest_image(name: &str) -> Option<SlotKind> {
    let (access, name) = name.rsplit_once(' ').unwrap_or(("", name));
    let kind = match name {
        "image1d_buffer_t" => ImageKind::Image1d,
        "image2d_depth_t" => ImageKind::Image2d,
        "image2d_array_depth_t" => ImageKind::Image2dArray,
        _ => return None,
    };
    let writing = [ImageAccess::WriteOnly, ImageAccess::ReadWrite];
    let writing = writing.into_iter().find(|each| access.ends_with(each.name()));
    Some(SlotKind::Image(kind, writing.unwrap_or(ImageAccess::ReadOnly)))
}

/// What to use in place of a type that a kernel cannot take.
fn replacement(ty: &str) -> &'static str {
    match ty {
        "bool" => "use `int` or `uchar`: the size of `bool` differs between devices",
        "size_t" | "uintptr_t" => {
            "use `ulong`, or `uint` if 32 bits are enough: the size must be the same on every device"
        }
        "ptrdiff_t" | "intptr_t" => {
            "use `long`, or `int` if 32 bits are enough: the size must be the same on every device"
        }
        "event_t" => "declare the event inside the kernel",
        _ => "make it a parameter of its own",
    }
}
