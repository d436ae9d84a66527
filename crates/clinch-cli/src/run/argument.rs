//! What each parameter is given, made from its value and its type.

use clinch::{Arg, Buffer, Device, Local, Sampler};
use clinch_syntax::{ImageAccess, Interface, Kernel, Pointer, SlotKind, Type};

use super::image::{self, Image};
use super::mends;
use super::value::{self, Value};
use crate::data::{self, Fault, Form, Kind};
use crate::npy::{Array, Header};
use crate::output::counted;

pub enum Argument {
    Value(Vec<u8>),
    /// So many bytes.
    Local(usize),
    Sampler(Sampler),
    Memory(Memory),
}

/// A buffer or an image.
pub struct Memory {
    pub store: Store,
    pub element: Form,
    /// How it is saved.
    pub header: Header,
    /// Its size and type, for people.
    pub summary: String,
    /// What it holds before a launch, laid out. Empty for zeros.
    pub initial: Vec<u8>,
}

pub enum Store {
    Buffer(Buffer<u8>),
    Image(Box<dyn Image>),
}

/// Whether the kernel may write what this slot takes.
pub fn is_output(kind: &SlotKind) -> bool {
    match kind {
        SlotKind::Buffer(pointer) => !pointer.is_const,
        SlotKind::Image(_, access) => *access != ImageAccess::ReadOnly,
        _ => false,
    }
}

/// The values that a slot takes, in words.
pub fn expected(kind: &SlotKind) -> &'static str {
    match kind {
        SlotKind::Value(Type::Scalar(_) | Type::Enum(_)) => "one number",
        SlotKind::Value(_) => "its numbers as a list such as `[1,2,3]`",
        SlotKind::Buffer(_) => "a list such as `[1,2,3]`, `@FILE.npy` or `zeros:N`",
        SlotKind::Local(_) => "`local:N` for N elements a group",
        SlotKind::Image(kind, _) => image::expected(*kind),
        SlotKind::Sampler => "its settings, as in `sampler:linear,clamp_to_edge`",
    }
}

impl Argument {
    pub fn new(
        device: &Device,
        interface: &Interface,
        kernel: &Kernel,
        slot: usize,
        value: &Value,
    ) -> Result<Self, Fault> {
        let kind = &kernel.slots[slot].kind;
        let made = match (kind, value) {
            (SlotKind::Value(ty), _) => {
                by_value(&Form::of(ty, interface)?, value)?.map(Self::Value)
            }
            (SlotKind::Buffer(pointer), _) => {
                buffer(device, interface, pointer, value)?.map(Self::Memory)
            }
            (SlotKind::Local(pointer), Value::Local(count)) => {
                let element = Form::of(&pointer.pointee, interface)?;
                Some(Self::Local(value::bytes(value::count(count)?, &element)?))
            }
            (SlotKind::Image(kind, _), _) => {
                let used = kernel.facts.image_uses.iter().find(|used| used.slot == slot);
                image::new(device, *kind, used.map(|used| used.class), value)?.map(Self::Memory)
            }
            (SlotKind::Sampler, Value::Sampler(settings)) => {
                Some(Self::Sampler(image::sampler(device, settings)?))
            }
            _ => None,
        };
        made.ok_or_else(|| value.refuse(expected(kind)))
    }

    pub fn as_arg(&mut self) -> Arg<'_> {
        match self {
            Self::Value(bytes) => Arg::from_bytes(bytes),
            Self::Local(bytes) => Arg::from(Local::<u8>::new(*bytes)).untyped(),
            Self::Sampler(sampler) => Arg::from(&*sampler),
            Self::Memory(memory) => match &mut memory.store {
                Store::Buffer(buffer) => Arg::from(buffer).untyped(),
                Store::Image(image) => image.as_arg(),
            },
        }
    }
}

impl Memory {
    /// What the device holds now, packed.
    pub fn read(&self) -> clinch::Result<Vec<u8>> {
        Ok(self.element.pack(match &self.store {
            Store::Buffer(buffer) => buffer.to_vec()?,
            Store::Image(image) => image.read()?,
        }))
    }

    /// Undoes what launches wrote.
    pub fn restore(&mut self) -> clinch::Result<()> {
        match &mut self.store {
            Store::Buffer(buffer) if self.initial.is_empty() => buffer.fill(0),
            Store::Buffer(buffer) => buffer.write(&self.initial),
            Store::Image(image) => image.write(&self.initial),
        }
    }
}

/// `None` if the value is of the wrong kind, here and below.
fn by_value(form: &Form, value: &Value) -> Result<Option<Vec<u8>>, Fault> {
    let is_number = matches!(form.kind, Kind::Number(_));
    let packed = match value {
        Value::Word(word) if form.numbers == 1 && !word.is_empty() => data::parse(&[word], form)?,
        Value::List(words) if !is_number && words.len() == form.numbers => {
            data::parse(words, form)?
        }
        Value::List(words) if !is_number => {
            return Err(format!(
                "was given {}; give {}",
                counted(words.len(), "number"),
                form.numbers
            ));
        }
        Value::File(path) if form.numbers > 0 => {
            let array = Array::read(path)?;
            let name = array.name.clone();
            let (packed, _) = array.fit(form)?;
            match packed.len() / form.packed_size {
                1 => packed,
                count => return Err(format!("{name} holds {count} of them; give one")),
            }
        }
        _ => return Ok(None),
    };
    let mut bytes = form.lay_out(packed)?;
    bytes.resize(form.size, 0);
    Ok(Some(bytes))
}

fn buffer(
    device: &Device,
    interface: &Interface,
    pointer: &Pointer,
    value: &Value,
) -> Result<Option<Memory>, Fault> {
    let mut element = Form::of(&pointer.pointee, interface)?;
    if element.numbers == 0 {
        return Err("its elements hold no numbers; give the type a field".to_owned());
    }
    let is_void = pointer.pointee == Type::Void;
    let mut unit = match is_void {
        true => "byte".to_owned(),
        false => interface.type_name(&pointer.pointee),
    };
    let (mut zeros, mut header) = (0, None);
    let packed = match value {
        Value::Zeros(count) => {
            zeros = value::count(count)?;
            Vec::new()
        }
        Value::List(words) => whole_elements(words, &element)?,
        // The kernel gives no type, so the file's stands in.
        Value::File(path) if is_void => {
            let array = Array::read(path)?;
            element = array.header.item.native();
            unit = crate::npy::describe_item(&element);
            header = Some(array.header.clone());
            array.into_packed()
        }
        Value::File(path) => {
            let (packed, same_shape) = Array::read(path)?.fit(&element)?;
            header = Some(same_shape);
            packed
        }
        _ => return Ok(None),
    };
    let len = zeros + packed.len() / element.packed_size;
    let initial = element.lay_out(packed)?;
    let buffer = match zeros {
        0 => Buffer::from_slice(device, &initial),
        _ => Buffer::zeroed(device, value::bytes(zeros, &element)?),
    };
    Ok(Some(Memory {
        store: Store::Buffer(buffer.map_err(mends::in_value)?),
        header: header.unwrap_or_else(|| Header::of(&element, &[len])),
        summary: format!("{len} × {unit}"),
        initial: if pointer.is_const { Vec::new() } else { initial },
        element,
    }))
}

fn whole_elements(words: &[&str], element: &Form) -> Result<Vec<u8>, Fault> {
    if !words.len().is_multiple_of(element.numbers) {
        return Err(format!(
            "was given {}, and an element takes {each}; give a multiple of {each}",
            counted(words.len(), "number"),
            each = element.numbers
        ));
    }
    data::parse(words, element)
}
