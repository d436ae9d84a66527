//! `clinch inspect`, for people.

use clinch_syntax::{Enum, Interface, Layout, Record, Type, Unit};

use super::arrays::Arrays;
use super::{members, slot_type};
use crate::output::{STRONG, counted, table};

pub fn describe(unit: &Unit) -> String {
    let interface = &unit.interface;
    let kernels = (0..interface.kernels.len()).map(|index| kernel(unit, index));
    let types = interface.reached_by(&interface.kernels).into_iter().filter_map(|ty| match ty {
        Type::Record(id) => Some(record(interface, &interface.records[id.0])),
        Type::Enum(id) => Some(enumeration(&interface.enums[id.0])),
        _ => None,
    });
    let sections: Vec<String> = kernels.chain(types).collect();
    match sections.is_empty() {
        true => "The file has no kernels.\n".to_owned(),
        false => sections.join("\n"),
    }
}

fn section(title: &str, rest: &str, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("{STRONG}{title}{STRONG:#}{rest}\n{body}")
}

fn kernel(unit: &Unit, index: usize) -> String {
    let (interface, kernel) = (&unit.interface, &unit.interface.kernels[index]);
    let title = format!("kernel {}", kernel.name);
    if let Some(reason) = &kernel.unbindable {
        let params = kernel.params.iter();
        let rows: Vec<_> =
            params.map(|param| [param.name.clone(), interface.type_name(&param.ty)]).collect();
        let mut lines = table(&rows, &[]);
        let help = reason.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
        lines.push(format!("cannot be called from the host: {}{help}", reason.message));
        return section(&title, "", &lines);
    }
    let mut rows: Vec<[String; 3]> = kernel
        .slots
        .iter()
        .map(|slot| [slot.name.clone(), slot_type(interface, &slot.kind), String::new()])
        .collect();
    let arrays = Arrays::of(unit, index);
    for array in &arrays.all {
        let status = arrays.status(array);
        match (array.slot, &array.declared) {
            (Some(slot), _) => rows[slot][2] = status,
            (None, declared) => {
                rows.push([array.name.clone(), declared.clone().unwrap_or_default(), status])
            }
        }
    }
    let mut lines: Vec<String> = kernel
        .doc
        .lines()
        .take_while(|line| !line.trim().is_empty())
        .map(|line| format!("// {}", line.trim()))
        .collect();
    lines.extend(table(&rows, &[]));
    let other_checks =
        kernel.facts.checks.iter().filter(|check| !check.inferred && check.bounds.is_empty());
    lines.extend(other_checks.map(|check| format!("also checked: `{}`", check.text)));
    lines.extend(arrays.refusal.map(|reason| format!("cannot be checked: {reason}")));
    if let Some([x, y, z]) = kernel.required_group {
        lines.push(format!("local size: {x},{y},{z} (`reqd_work_group_size`)"));
    }
    if kernel.device_dependent {
        lines
            .push("a device may lack it or declare it differently, because of an `#if`".to_owned());
    }
    section(&title, "", &lines)
}

fn record(interface: &Interface, record: &Record) -> String {
    let title = format!("{} {}", if record.is_union { "union" } else { "struct" }, record.name);
    let mut members = members(interface, record);
    let Layout { size, align } = match &record.layout {
        _ if record.is_bundle => {
            let rows = members
                .iter()
                .map(|(name, field, _)| [(*name).to_owned(), interface.type_name(&field.ty)]);
            return section(
                &title,
                ": a bundle, whose fields are passed one by one",
                &table(&rows.collect::<Vec<_>>(), &[]),
            );
        }
        Ok(layout) => *layout,
        Err(reason) => {
            return section(&title, &format!(": its layout is not known: {reason}"), &[]);
        }
    };
    members.sort_by_key(|&(_, _, offset)| offset);
    let mut rows = vec![["offset", "size", "field", "type"].map(String::from)];
    let row = |offset: u64, size: u64, name: &str, ty| {
        [offset.to_string(), size.to_string(), name.to_owned(), ty]
    };
    let padding =
        |from: u64, to: u64| (from < to).then(|| row(from, to - from, "(padding)", String::new()));
    let mut end = 0;
    for (name, field, offset) in members {
        let size = interface.size_of(&field.ty).unwrap_or(0);
        rows.extend(padding(end, offset));
        rows.push(row(offset, size, name, interface.type_name(&field.ty)));
        end = end.max(offset + size);
    }
    rows.extend(padding(end, size));
    section(
        &title,
        &format!(": {}, aligned to {align}", counted(size, "byte")),
        &table(&rows, &[0, 1]),
    )
}

fn enumeration(item: &Enum) -> String {
    let variants = item.variants.iter();
    let rows: Vec<_> = variants.map(|(name, value)| [name.clone(), value.to_string()]).collect();
    section(&format!("enum {}", item.name), &format!(": {}", item.repr.name()), &table(&rows, &[1]))
}
