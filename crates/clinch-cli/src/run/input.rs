//! Making each parameter's argument from the value on the command line.

use clinch::dynamic::{self, Image, Parameter, ParameterKind, Shape, Type};
use clinch::{Arg, Device, Sampler};

use super::value::{self, Value};
use super::{fixes, image};
use crate::data::{self, Fault, Flat, Parts, flatten};
use crate::npy::{Array, Header};
use crate::output::counted;

/// What an argument is kept in.
pub enum Input {
    Value(Vec<u8>),
    /// So many elements.
    Local(usize),
    Sampler(Sampler),
    Memory(Memory),
}

/// A buffer or an image.
pub struct Memory {
    pub store: Store,
    pub element: &'static Type,
    /// How it is saved.
    pub header: Header,
    /// Its size and type, for people.
    pub summary: String,
    /// What it holds before a launch, laid out. Empty for zeros.
    pub initial: Vec<u8>,
}

pub enum Store {
    Buffer(dynamic::Array),
    Image(Image),
}

/// The values that a parameter takes, in words.
pub fn expected(parameter: &Parameter) -> &'static str {
    match (parameter.kind(), parameter.ty().shape) {
        (ParameterKind::Value, Shape::Scalar(_) | Shape::Enum(..)) => "one number",
        (ParameterKind::Value, _) => "its numbers as a list such as `[1,2,3]`",
        (ParameterKind::Local, _) => "`local:N` for N elements a group",
        (ParameterKind::Image(kind), _) => image::expected(kind),
        (ParameterKind::Sampler, _) => "its settings, as in `sampler:linear,clamp_to_edge`",
        _ => "a list such as `[1,2,3]`, `@FILE.npy` or `zeros:N`",
    }
}

impl Input {
    pub fn new(device: &Device, parameter: &Parameter, value: &Value) -> Result<Self, Fault> {
        let made = match (parameter.kind(), value) {
            (ParameterKind::Value, _) => {
                by_value(flatten(parameter.ty())?, value)?.map(Self::Value)
            }
            (ParameterKind::Global | ParameterKind::Constant, _) => {
                buffer(device, parameter, value)?.map(Self::Memory)
            }
            (ParameterKind::Local, Value::Local(count)) => {
                Some(Self::Local(value::length(count, flatten(parameter.ty())?)?))
            }
            (ParameterKind::Image(kind), _) => {
                image::new(device, kind, parameter.pixels(), value)?.map(Self::Memory)
            }
            (ParameterKind::Sampler, Value::Sampler(settings)) => {
                Some(Self::Sampler(image::sampler(device, settings)?))
            }
            _ => None,
        };
        made.ok_or_else(|| value.refuse(expected(parameter)))
    }

    pub fn arg(&self, parameter: &Parameter) -> Arg<'_> {
        match self {
            Self::Value(bytes) => dynamic::value(parameter.ty(), bytes),
            Self::Local(len) => dynamic::local(parameter.ty(), Some(*len)),
            Self::Sampler(sampler) => Arg::from(sampler),
            Self::Memory(Memory { store: Store::Buffer(array), .. }) => array.arg(),
            Self::Memory(Memory { store: Store::Image(image), .. }) => image.arg(),
        }
    }
}

impl Memory {
    /// What the device holds now, packed.
    pub fn read(&self) -> clinch::Result<Vec<u8>> {
        Ok(self.element.pack(match &self.store {
            Store::Buffer(array) => array.to_bytes()?,
            Store::Image(image) => {
                let mut pixels = self.zeros(image);
                image.read(&mut pixels).map(|()| pixels)?
            }
        }))
    }

    /// Undoes what launches wrote.
    pub fn restore(&self) -> clinch::Result<()> {
        match (&self.store, &self.initial[..]) {
            (Store::Buffer(array), []) => array.zero(),
            (Store::Buffer(array), initial) => array.write(initial),
            (Store::Image(image), []) => image.write(&self.zeros(image)),
            (Store::Image(image), initial) => image.write(initial),
        }
    }

    fn zeros(&self, image: &Image) -> Vec<u8> {
        vec![0; image.size().iter().product::<usize>() * self.element.size]
    }
}

/// `None` if the value is of the wrong kind, here and below.
fn by_value(form: &'static Type, value: &Value) -> Result<Option<Vec<u8>>, Fault> {
    let is_number = matches!(form.parts(), Parts::Number(_));
    let packed = match value {
        Value::Word(word) if form.numbers() == 1 && !word.is_empty() => data::parse(&[word], form)?,
        Value::List(words) if !is_number && words.len() == form.numbers() => {
            data::parse(words, form)?
        }
        Value::List(words) if !is_number => {
            return Err(format!(
                "was given {}; give {}",
                counted(words.len(), "number"),
                form.numbers()
            ));
        }
        Value::File(path) if form.numbers() > 0 => {
            let array = Array::read(path)?;
            let name = array.name.clone();
            let (packed, _) = array.fit(form)?;
            match packed.len() / form.packed_size() {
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

fn buffer(device: &Device, parameter: &Parameter, value: &Value) -> Result<Option<Memory>, Fault> {
    let (ty, mut element) = (parameter.ty(), flatten(parameter.ty())?);
    if element.numbers() == 0 {
        return Err("its elements hold no numbers; give the type a field".to_owned());
    }
    let is_void = matches!(ty.shape, Shape::Void);
    let mut unit = match is_void {
        true => "byte".to_owned(),
        false => ty.to_string(),
    };
    let (mut zeros, mut header) = (0, None);
    let packed = match value {
        Value::Zeros(count) => {
            zeros = value::length(count, element)?;
            Vec::new()
        }
        Value::List(words) => whole_elements(words, element)?,
        // The kernel gives no type, so the file's stands in.
        Value::File(path) if is_void => {
            let array = Array::read(path)?;
            element = array.header.item;
            unit = crate::npy::describe_item(element);
            header = Some(array.header.clone());
            array.into_packed()
        }
        Value::File(path) => {
            let (packed, same_shape) = Array::read(path)?.fit(element)?;
            header = Some(same_shape);
            packed
        }
        _ => return Ok(None),
    };
    let len = zeros + packed.len() / element.packed_size();
    let initial = element.lay_out(packed)?;
    let buffer = match zeros {
        0 => dynamic::Array::from_bytes(device, ty, &initial),
        _ => dynamic::Array::zeroed(device, ty, zeros),
    };
    Ok(Some(Memory {
        store: Store::Buffer(buffer.map_err(fixes::in_value)?),
        header: header.unwrap_or_else(|| Header::of(element, &[len])),
        summary: format!("{len} × {unit}"),
        initial: if parameter.is_writable() { initial } else { Vec::new() },
        element,
    }))
}

fn whole_elements(words: &[&str], element: &'static Type) -> Result<Vec<u8>, Fault> {
    if !words.len().is_multiple_of(element.numbers()) {
        return Err(format!(
            "was given {}, and an element takes {each}; give a multiple of {each}",
            counted(words.len(), "number"),
            each = element.numbers()
        ));
    }
    data::parse(words, element)
}
