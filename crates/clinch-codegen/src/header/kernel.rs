//! A kernel's function, and the description of it that the shared part reads.

use clinch_syntax::{Kernel, Slot, SlotKind, Space, Type};

use super::checks::Checks;
use super::record::members;
use super::scope::{Item, Scope};
use super::text::{comment, literal};

/// The function's own names.
const OWN: [&str; 5] = ["kernels", "queue", "shape", "event", "arguments"];

/// The pieces of the header that one kernel gives.
pub struct Binding {
    /// The function that checks its lengths, if it has any checks.
    pub check: String,
    /// The array of its parameters.
    pub parameters: String,
    /// Its element of the array of signatures.
    pub signature: String,
    pub function: String,
}

/// `index` is the kernel's in the interface, and `place` its place among those that are bound.
/// `None` if a parameter has no form in C.
pub fn bind(scope: &Scope, index: usize, place: usize, entry: &str) -> Option<Binding> {
    let kernel = &scope.interface.kernels[index];
    let checks = Checks::of(scope, kernel, &scope.private(&format!("check{place}")));
    let slots = kernel.slots.iter().enumerate();
    let rows: String =
        slots.map(|(at, slot)| parameter(scope, slot, checks.measures(at))).collect();
    let (array, parameters) = match rows.is_empty() {
        true => ("NULL".to_owned(), rows),
        false => (
            format!("parameters{place}"),
            format!("    static const clinch_parameter parameters{place}[] = {{\n{rows}    }};\n"),
        ),
    };
    let [x, y, z] = kernel.required_group.map_or([0; 3], |sides| sides.map(|side| side.max(1)));
    let signature = format!(
        "        {{{}, {}, {array}, {}, {{{x}u, {y}u, {z}u}}, {}u, {}, {}, {}}},\n",
        literal(&kernel.name),
        literal(entry),
        kernel.slots.len(),
        kernel.facts.static_local_bytes,
        u8::from(kernel.facts.splittable),
        u8::from(checks.needs_local_size),
        checks.name.as_deref().unwrap_or("NULL"),
    );
    let function = documentation(scope, kernel, &checks) + &function(scope, index, place)?;
    Some(Binding { check: checks.function, parameters, signature, function })
}

fn parameter(scope: &Scope, slot: &Slot, is_measured: bool) -> String {
    let (kind, ty) = match &slot.kind {
        SlotKind::Value(ty) => ("VALUE", ty),
        SlotKind::Buffer(to) if to.space == Space::Constant => ("CONSTANT", &to.pointee),
        SlotKind::Buffer(to) => ("GLOBAL", &to.pointee),
        SlotKind::Local(to) => ("LOCAL", &to.pointee),
        SlotKind::Image(..) | SlotKind::Sampler => ("OBJECT", &Type::Void),
    };
    // A bundle's `bool` or `half` field travels as an integer of its size.
    let is_built_in = matches!(ty, Type::Scalar(_) | Type::Vector(..)) && !slot.name.contains('.');
    format!(
        "        {{{}, CLINCH_{kind}, {}, \"{}\", {}}},\n",
        literal(&slot.name),
        scope.interface.size_of(ty).unwrap_or(1).max(1),
        if is_built_in { scope.interface.type_name(ty) } else { String::new() },
        u8::from(is_measured)
    )
}

fn documentation(scope: &Scope, kernel: &Kernel, checks: &Checks) -> String {
    let params = kernel.params.iter();
    let params = params.map(|it| format!("{} {}", scope.interface.type_name(&it.ty), it.name));
    let mut text = format!(
        "{}\n\nkernel void {}({})",
        kernel.doc.trim(),
        kernel.name,
        params.collect::<Vec<_>>().join(", ")
    );
    text.extend(checks.texts.iter().map(|check| format!("\nChecked: {check}")));
    comment(&text, "")
}

fn function(scope: &Scope, index: usize, place: usize) -> Option<String> {
    let kernel = &scope.interface.kernels[index];
    let mut locals = scope.names.inner();
    locals.claim_all(OWN.map(str::to_owned));
    // A name in capitals is often a macro of the host's program.
    let names = locals.claim_all(kernel.params.iter().map(|param| {
        let is_plain = param.name.contains(|c: char| c.is_ascii_lowercase());
        if is_plain { param.name.clone() } else { format!("{}_", param.name) }
    }));
    let (mut declarations, mut arguments) = (String::new(), Vec::new());
    for (param, name) in kernel.params.iter().zip(&names) {
        let ty = match &param.ty {
            Type::Pointer(to) if is_bundle(scope, &to.pointee) => &to.pointee,
            ty => ty,
        };
        let declaration = scope.declare(ty, name)?;
        declarations += &match declaration.split_once(' ') {
            Some((handle @ ("cl_mem" | "cl_sampler"), _)) => {
                format!("\n    CLINCH_HANDLE({handle}) {name},")
            }
            _ => format!("\n    {declaration},"),
        };
        take_apart(scope, ty, name.clone(), &mut arguments)?;
    }
    if arguments.len() != kernel.slots.len() {
        return None;
    }
    let list = match arguments.is_empty() {
        true => "*arguments = NULL".to_owned(),
        false => format!("arguments[] = {{{}}}", arguments.join(", ")),
    };
    Some(format!(
        "CLINCH_FUNCTION cl_int {}(\n    \
         {}_kernels *kernels, CLINCH_HANDLE(cl_command_queue) queue, clinch_launch shape,\
         {declarations}\n    CLINCH_EVENT event) {{\n    \
         clinch_argument {list};\n    \
         return clinch_run(&kernels->program, kernels->entries + {place}, {}()->signatures + {place},\n                      \
         queue, &shape, arguments, event);\n}}\n",
        scope.name(Item::Kernel(index))?,
        scope.prefix,
        scope.private("source"),
    ))
}

fn is_bundle(scope: &Scope, ty: &Type) -> bool {
    matches!(ty, Type::Record(id) if scope.interface.records[id.0].is_bundle)
}

/// Adds the driver's arguments in the value at `path`, in the order of the kernel's slots.
fn take_apart(scope: &Scope, ty: &Type, path: String, arguments: &mut Vec<String>) -> Option<()> {
    match (ty, scope.interface.size_of(ty)) {
        (_, Some(0)) => return None,
        (Type::Array(element, len), None) => {
            for at in 0..*len {
                take_apart(scope, element, format!("{path}[{at}]"), arguments)?;
            }
        }
        (Type::Record(id), None) => {
            for (member, name) in members(scope, &scope.interface.records[id.0]) {
                take_apart(scope, member.ty, format!("{path}.{name}"), arguments)?;
            }
        }
        _ => arguments.push(format!("{{&{path}, 0}}")),
    }
    Some(())
}
