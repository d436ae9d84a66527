//! The header's names, and the C type for each OpenCL C type.

use std::collections::{HashMap, HashSet};

use clinch_syntax::{EnumId, Interface, RecordId, Scalar, Space, Type, Unit};

use super::names::{Names, Prefix};

/// What every header defines, after its prefix.
const FIXED: [&str; 6] =
    ["kernels", "load", "load_with", "release", "last_error", "allow_large_constants"];

/// Something that has a name in the header, by its index in the interface.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Kernel(usize),
    Record(usize),
    Enum(usize),
    Alias(usize),
    Constant(usize),
    /// An enum, and one of its constants.
    Variant(usize, usize),
}

pub struct Scope<'a> {
    pub unit: &'a Unit,
    pub interface: &'a Interface,
    pub prefix: &'a str,
    pub names: Names<'static>,
    items: HashMap<Item, String>,
}

impl<'a> Scope<'a> {
    pub fn new(unit: &'a Unit, Prefix(prefix): &'a Prefix) -> Self {
        let (items, wanted): (Vec<Item>, Vec<&str>) = named(&unit.interface).into_iter().unzip();
        let mut names = Names::default();
        names.claim_all(FIXED.map(|name| format!("{prefix}_{name}")));
        let claimed = names.claim_all(wanted.iter().map(|name| format!("{prefix}_{name}")));
        let items = items.into_iter().zip(claimed).collect();
        Self { unit, interface: &unit.interface, prefix, names, items }
    }

    pub fn name(&self, item: Item) -> Option<&str> {
        self.items.get(&item).map(String::as_str)
    }

    /// The name of something that is private to this header.
    pub fn private(&self, name: &str) -> String {
        format!("clinch_of_{}_{name}", self.prefix)
    }

    /// Declares `name` as the host's form of `ty`. `None` if it has none, as a type of no bytes.
    pub fn declare(&self, ty: &Type, name: &str) -> Option<String> {
        let base = match ty {
            Type::Array(_, 0) | Type::Void | Type::Opaque(_) => return None,
            Type::Array(element, len) => return self.declare(element, &format!("{name}[{len}]")),
            Type::Scalar(scalar) => scalar_type(*scalar),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar_type(*scalar)),
            Type::Enum(id) => match self.name(Item::Enum(id.0)) {
                Some(name) => name.to_owned(),
                None => scalar_type(self.interface.enums[id.0].repr),
            },
            Type::Record(id) => self.name(Item::Record(id.0))?.to_owned(),
            Type::Pointer(pointer) if pointer.space == Space::Local => "size_t".to_owned(),
            Type::Pointer(_) | Type::Image(..) => "cl_mem".to_owned(),
            Type::Sampler => "cl_sampler".to_owned(),
        };
        Some(format!("{base} {name}"))
    }
}

pub fn scalar_type(scalar: Scalar) -> String {
    // `cl_bool` has four bytes, and a `bool` in a struct has one.
    format!("cl_{}", if scalar == Scalar::Bool { "uchar" } else { scalar.name() })
}

/// What gets a name, in order of precedence: kernels, typedefs, constants, then tags.
fn named(interface: &Interface) -> Vec<(Item, &str)> {
    let kernels = interface.kernels.iter().enumerate();
    let mut items: Vec<(Item, &str)> =
        kernels.map(|(index, kernel)| (Item::Kernel(index), kernel.name.as_str())).collect();
    let records = interface.records.iter().enumerate().filter(|&(index, record)| {
        record.is_bundle || interface.size_of(&Type::Record(RecordId(index))).unwrap_or(0) > 0
    });
    let records = records.map(|(index, it)| (Item::Record(index), &it.name, &it.spelling));
    let enums = interface.enums.iter().enumerate().filter(|(_, it)| !it.name.is_empty());
    let enums = enums.map(|(index, it)| (Item::Enum(index), &it.name, &it.spelling));
    let mut tags = Vec::new();
    for (item, name, spelling) in records.chain(enums) {
        let list = if spelling.as_ref() == Some(name) { &mut items } else { &mut tags };
        list.push((item, name.as_str()));
    }
    let mut seen: HashSet<&str> = items.iter().map(|&(_, name)| name).collect();
    for (index, typedef) in interface.typedefs.iter().enumerate() {
        let is_own_name = match typedef.ty {
            Type::Record(RecordId(id)) => interface.records[id].name == typedef.name,
            Type::Enum(EnumId(id)) => interface.enums[id].name == typedef.name,
            _ => false,
        };
        if !is_own_name && seen.insert(&typedef.name) {
            items.push((Item::Alias(index), &typedef.name));
        }
    }
    let constants = interface.constants.iter().enumerate();
    items.extend(constants.map(|(index, it)| (Item::Constant(index), it.name.as_str())));
    for (index, item) in interface.enums.iter().enumerate() {
        let variants = item.variants.iter().enumerate();
        items.extend(variants.map(|(at, (name, _))| (Item::Variant(index, at), name.as_str())));
    }
    items.extend(tags);
    items
}
