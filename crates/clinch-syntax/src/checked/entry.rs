//! Writes the kernel that the host launches: its parameters, its state, and its report.

use super::code::Code;
use super::function::STATE;
use super::jump::DONE;
use super::object::{Home, Object};
use super::statement::{Lines, indent, push_steps};
use super::support::Known;
use super::survey::{align_of, pointee};
use super::types::keyword;
use super::writer::Writer;
use super::{Hidden, ShadowValue, record};
use crate::Scalar;
use crate::flow::Destination;
use crate::tree::{AddressSpace, Conversion, ExprId, ExprKind, FuncId, TyKind};

const ATTRIBUTES: [&str; 4] =
    ["reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "intel_reqd_sub_group_size"];

impl Writer<'_> {
    /// The name of a hidden parameter, which the kernel now takes.
    pub fn hidden_name(&mut self, hidden: Hidden) -> String {
        self.hidden.insert(hidden);
        let of = |slot: usize| &self.slots.list[slot].name;
        match hidden {
            Hidden::Offset(slot) => format!("clinch_offset_of_{}", of(slot)),
            Hidden::Size(slot) => format!("clinch_size_of_{}", of(slot)),
            Hidden::SamplerMode(slot) => format!("clinch_mode_of_{}", of(slot)),
            Hidden::Allocations => "clinch_allocations".to_owned(),
            Hidden::Record => "clinch_record".to_owned(),
            Hidden::RecordIndex => "clinch_record_index".to_owned(),
            Hidden::Shadow => "clinch_shadow".to_owned(),
            Hidden::ShadowValue(ShadowValue::Start(slot)) => {
                format!("clinch_cells_of_{}", of(slot))
            }
            Hidden::ShadowValue(ShadowValue::Covered(slot)) => {
                format!("clinch_covered_of_{}", of(slot))
            }
            Hidden::ShadowValue(ShadowValue::Groups) => "clinch_shadowed_groups".to_owned(),
            Hidden::Filled(slot) => format!("clinch_filled_of_{}", of(slot)),
            Hidden::FilledStart(slot) => format!("clinch_filled_start_of_{}", of(slot)),
        }
    }

    /// The slot whose pointer this expression is, where nothing can have changed it.
    pub fn whole_slot(&self, pointer: ExprId) -> Option<usize> {
        let ExprKind::Implicit(Conversion::Load, lvalue) = self.tree[pointer].kind else {
            return None;
        };
        let slot = self.slots.named_by(self.unit, lvalue).filter(|_| self.frame.is_entry)?;
        let param = self.slots.list[slot].param;
        let is_changed =
            self.survey.assigned.contains(&param) || self.survey.address_taken.contains(&param);
        (!is_changed && pointee(self.tree, self.tree[pointer].ty).is_some()).then_some(slot)
    }

    /// The struct that the kernel puts together for a parameter which points to a bundle.
    pub fn bundle_behind(&mut self, pointer: ExprId) -> Option<Code> {
        let ExprKind::Implicit(Conversion::Load, lvalue) = self.tree[pointer].kind else {
            return None;
        };
        let ExprKind::Variable(id) = self.tree[lvalue].kind else { return None };
        let is_bundle = self.slots.list.iter().any(|slot| slot.is_field && slot.param == id);
        is_bundle.then(|| Code::atom(self.name_of(Object::Variable(id))))
    }

    /// The kernel, and the arrays that a pointer which lost its own may be into.
    pub fn entry(&mut self, id: FuncId) -> (String, Vec<Known>) {
        let Some(body) = self.enter(id, self.slots.names.clone(), true) else {
            return Default::default();
        };
        let (mut parameters, mut arguments, mut lines) = (Vec::new(), Lines::new(), Lines::new());
        for slot in 0..self.slots.list.len() {
            parameters.push(self.take(slot, &mut arguments));
        }
        self.arm(body, Some(Destination::Return), &mut lines);
        let known = self.known_arrays();

        let mut start = Lines::new();
        for (index, slot) in self.slots.list.iter().enumerate() {
            let view = self.with_offset(index).filter(|_| !self.options.is_foreign);
            start.extend(view.map(|view| format!("{} = {view};", slot.name)));
        }
        push_steps(&mut start, std::mem::take(&mut self.objects.entry));
        push_steps(&mut start, std::mem::take(&mut self.frame.hoisted));
        if self.has.state {
            self.start_state(&mut start);
        }
        if self.tracks() {
            self.start_shadows(self.tree[id].location, &mut start);
        }
        start.append(&mut arguments);
        if self.has.record {
            start.push("{".to_owned());
            lines.push("}".to_owned());
            self.report(&mut lines);
        }
        for hidden in self.hidden.clone() {
            let ty = match hidden {
                Hidden::Offset(_)
                | Hidden::Size(_)
                | Hidden::ShadowValue(_)
                | Hidden::FilledStart(_) => "ulong",
                Hidden::Shadow => "global ulong*",
                Hidden::Filled(_) => "global uchar*",
                Hidden::SamplerMode(_) | Hidden::RecordIndex => "uint",
                Hidden::Allocations => "global const ulong*",
                Hidden::Record => "volatile global uint*",
            };
            parameters.push(format!("{ty} {}", self.hidden_name(hidden)));
        }
        let (attributes, name) = (self.attributes(id, &ATTRIBUTES), &self.naming.functions[&id]);
        let head = format!("kernel {attributes}void {name}({}) {{", parameters.join(", "));
        (indent(&[vec![head], start, lines, vec!["}".to_owned()]].concat()), known)
    }

    fn offset_of(&mut self, slot: usize) -> Option<String> {
        let space = self.space_behind(self.slots.list[slot].ty);
        let is_buffer = matches!(space, AddressSpace::Global | AddressSpace::Constant);
        (self.options.takes_offsets && is_buffer).then(|| self.hidden_name(Hidden::Offset(slot)))
    }

    /// A buffer's parameter plus its offset, if it takes one.
    fn with_offset(&mut self, index: usize) -> Option<String> {
        let (slot, offset) = (&self.slots.list[index], self.offset_of(index)?);
        let (ty, space) = (self.types.value(slot.ty, ""), keyword(self.space_behind(slot.ty)));
        Some(format!("({ty})(({space}uchar*){} + {offset})", slot.name))
    }

    /// Declares a slot's parameter, and hands it to the source's variable.
    fn take(&mut self, index: usize, lines: &mut Lines) -> String {
        let (tree, slot) = (self.tree, &self.slots.list[index]);
        let (object, name) = (Object::Variable(slot.param), &slot.name);
        let mut parameter = self.types.object(slot.ty, None, name);
        let is_pointer = pointee(tree, slot.ty).is_some();
        if is_pointer && self.has.bounds {
            self.array_of(Object::Slot(index));
        }
        if slot.is_variable {
            self.objects.names.insert(object, name.clone());
        } else if slot.is_field {
            let whole = pointee(tree, tree[slot.param].ty);
            if index == 0 || self.slots.list[index - 1].param != slot.param {
                let declaration = match whole {
                    Some(record) => {
                        let name = self.name_of(object);
                        Some(self.types.value(record, &name) + " = {}")
                    }
                    None => (self.home(object) == Home::Function).then(|| self.blank(object)),
                };
                self.frame.hoisted.extend(declaration);
            }
            let steps = &slot.path[slot.path.find('.').unwrap_or(0)..];
            let mut field = self.object_text(object).suffix(steps);
            let is_plain = self
                .number(slot.ty)
                .is_some_and(|(scalar, _)| !matches!(scalar, Scalar::Bool | Scalar::Half));
            if !is_pointer && !is_plain {
                let size = self.size_of(slot.ty, tree[slot.param].location);
                let bytes = self.types.bytes(size, align_of(tree, slot.ty));
                parameter = format!("{bytes} {name}");
                field = field.prefix("&").cast(&format!("private {bytes}*")).prefix("*");
            }
            push_steps(lines, field.assign("=", Code::atom(name)).into_steps());
        } else if self.has.bounds && self.is_split(slot.param) {
            let (variable, value) = (self.split(slot.param), self.slot_pointer(index));
            let offset = self.offset_of(index).filter(|_| self.options.is_foreign);
            let value = value.plus(offset.as_deref().unwrap_or("0"));
            self.declare_split(&variable, Some(value), false, lines);
        } else {
            let moved = self.with_offset(index).filter(|_| self.options.is_foreign);
            self.copy_in(slot.param, Code::atom(moved.as_ref().unwrap_or(name)), lines);
        }
        parameter
    }

    fn known_arrays(&mut self) -> Vec<Known> {
        let mut known = Vec::new();
        for (array, (object, _)) in self.objects.arrays.clone().into_iter().enumerate() {
            let (space, home) = (self.space_of(object), self.home(object));
            let ty = self.type_of(object);
            if home == Home::Function
                || !self.support.looks_in(space)
                || matches!(self.tree[ty].kind, TyKind::Opaque(_))
            {
                continue;
            }
            let base = match home {
                Home::File => format!("({}uchar*)&{}", keyword(space), self.name_of(object)),
                _ => {
                    self.objects.shared.insert(array);
                    format!("clinch->array_{array}")
                }
            };
            let size = match object {
                Object::Slot(_) => format!("clinch->size_{array}"),
                _ => super::types::size_of(self.tree, ty).unwrap_or(0).to_string(),
            };
            known.push(Known { array, space, base, size, id: self.objects.id(array) });
        }
        known
    }

    /// Whether pointers may lead into shared virtual memory.
    pub fn follows_allocations(&self) -> bool {
        self.options.is_foreign
            && self.survey.follows_addresses
            && self.support.looks_in(AddressSpace::Global)
    }

    /// Adds a field to the state, and sets it.
    pub fn field(&mut self, lines: &mut Lines, ty: &str, name: &str, value: &str) {
        self.support.fields.push(format!("{ty} {name}"));
        lines.push(format!("clinch->{name} = {value};"));
    }

    fn start_state(&mut self, lines: &mut Lines) {
        if self.support.votes {
            lines.push("local ulong clinch_ballot;".to_owned());
        }
        lines.push("clinch_state clinch_own = {};".to_owned());
        lines.push(format!("{STATE} = &clinch_own;"));
        if self.tracks() {
            let copy = "struct { uint event, site, array, local_array; ulong start, end; }";
            self.support.fields.extend([
                format!("{copy} copies[{}]", self.survey.copies.max(1)),
                "uint events, mark, copied_site, copied_array".to_owned(),
                "ulong copied_at".to_owned(),
            ]);
        }
        if self.support.votes {
            self.field(lines, "volatile local ulong*", "ballot", "&clinch_ballot");
        }
        if self.support.reads_zeros {
            let zeros = format!("(global void*){}", self.hidden_name(Hidden::Record));
            self.field(lines, "global void*", "zeros", &zeros);
        }
        if self.follows_allocations() {
            let name = self.hidden_name(Hidden::Allocations);
            self.field(lines, "global const ulong*", "allocations", &name);
        }
        for array in self.objects.shared.clone() {
            let object = self.objects.arrays[array].0;
            let (ty, name) =
                (format!("{}uchar*", keyword(self.space_of(object))), self.name_of(object));
            let address = if matches!(object, Object::Slot(_)) { "" } else { "&" };
            self.field(lines, &ty, &format!("array_{array}"), &format!("({ty}){address}{name}"));
            if let Object::Slot(slot) = object {
                let size = self.hidden_name(Hidden::Size(slot));
                self.field(lines, "ulong", &format!("size_{array}"), &size);
            }
        }
    }

    fn report(&mut self, lines: &mut Lines) {
        let mut target = format!("{} + {}", self.hidden_name(Hidden::Record), record::WORDS);
        if self.options.is_foreign {
            target += &format!(" * {}", self.hidden_name(Hidden::RecordIndex));
        }
        let waits = if self.copies > 0 { " clinch_end_copies(clinch)" } else { "" };
        lines.extend([format!("{DONE}:{waits};"), "if (clinch->site) {".to_owned()]);
        // A length is looked up only now, so that no register holds it for the report.
        for (slot, sites) in std::mem::take(&mut self.sites_of_slot) {
            let element = super::types::size_of(self.tree, self.type_of(Object::Slot(slot)))
                .unwrap_or(1)
                .max(1);
            let cases: String = sites.iter().map(|site| format!("case {site}: ")).collect();
            let size = self.hidden_name(Hidden::Size(slot));
            lines.push(format!(
                "switch (clinch->site) {{ {cases}clinch->extent = {size} / {element}; }}"
            ));
        }
        lines.push(format!("uint clinch_first = {}(clinch, {target});", self.support.report()));
        if self.finds_races() {
            lines.push(format!(
                "if (!clinch_first && clinch->other) clinch_report_other(clinch, {target} + {});",
                record::DETAIL
            ));
        }
        let is_local = |object: &Object| {
            matches!(object, Object::Variable(_)) && self.space_of(*object) == AddressSpace::Local
        };
        let locals: Vec<Object> =
            self.objects.arrays.iter().map(|array| array.0).filter(is_local).collect();
        if !locals.is_empty() {
            lines.push("if (clinch_first == UINT_MAX) {".to_owned());
            lines.push(
                "// Never run. It keeps the compiler from taking these to be unset.".to_owned(),
            );
            for object in locals {
                lines.push(format!("*(volatile local uchar*)&{} = 1;", self.name_of(object)));
            }
            lines.push("}".to_owned());
        }
        lines.push("}".to_owned());
    }
}
