//! `clinch inspect --json`. Its fields are permanent.

use clinch_syntax::{Interface, Kernel, Param, Record, Space, Type};
use serde_json::{Value, json};

pub fn describe(interface: &Interface) -> Value {
    let kernels = interface.kernels.iter();
    let kernels: Vec<Value> = kernels.map(|each| kernel(interface, each)).collect();
    let structs: Vec<Value> = interface
        .reached_by(&interface.kernels)
        .iter()
        .filter_map(|ty| match ty {
            Type::Record(id) => record(interface, &interface.records[id.0]),
            _ => None,
        })
        .collect();
    json!({"kernels": kernels, "structs": structs})
}

fn kernel(interface: &Interface, kernel: &Kernel) -> Value {
    let params = kernel.params.iter();
    let params: Vec<Value> = params.map(|each| param(interface, each)).collect();
    json!({"name": kernel.name, "params": params})
}

fn param(interface: &Interface, param: &Param) -> Value {
    let pointer = match &param.ty {
        Type::Pointer(pointer) => Some(pointer),
        _ => None,
    };
    let mut ty = &param.ty;
    while let Type::Pointer(pointer) = ty {
        ty = &pointer.pointee;
    }
    json!({
        "name": param.name,
        "space": pointer.map_or(Space::Private, |pointer| pointer.space).name(),
        "pointer": pointer.is_some(),
        "const": pointer.is_some_and(|pointer| pointer.is_const),
        "type": interface.type_name(ty),
    })
}

/// A record whose layout is not known is left out: a layout is never guessed.
fn record(interface: &Interface, record: &Record) -> Option<Value> {
    let layout = record.layout.as_ref().ok()?;
    let fields: Vec<Value> = super::members(interface, record)
        .into_iter()
        .map(|(name, _, offset)| json!({"name": name, "offset": offset}))
        .collect();
    Some(json!({"name": record.name, "size": layout.size, "align": layout.align, "fields": fields}))
}
