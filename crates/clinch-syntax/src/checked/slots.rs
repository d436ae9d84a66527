//! The kernel's slots, found again in the typed tree.

use std::collections::HashMap;

use super::names::Namer;
use super::object::{Home, Object};
use super::survey::{Survey, pointee};
use crate::flow::decayed_array;
use crate::tree::{Conversion, ExprId, ExprKind, FuncId, RecordDefId, Tree, TyId, TyKind, VarId};
use crate::{Kernel, Unit};

pub(super) struct Slot {
    /// The name of its parameter in the rewritten kernel.
    pub name: String,
    /// Its name in the interface, such as `lists.ids`.
    pub path: String,
    pub ty: TyId,
    pub param: VarId,
    /// Whether it is a bundle's field.
    pub is_field: bool,
    /// Whether its parameter serves as the source's variable.
    pub is_variable: bool,
}

#[derive(Default)]
pub(super) struct Slots {
    pub list: Vec<Slot>,
    by_path: HashMap<String, usize>,
    by_field: HashMap<(RecordDefId, u32), Vec<usize>>,
    /// The names in use in the kernel before its body.
    pub names: Namer,
}

impl Slots {
    /// `None` if a slot is not what the tree has.
    pub fn of(
        unit: &Unit,
        kernel: &Kernel,
        id: FuncId,
        survey: &Survey,
        names: Namer,
    ) -> Option<Self> {
        let tree = &unit.tree;
        let mut slots = Self { names, ..Self::default() };
        for (index, slot) in kernel.slots.iter().enumerate() {
            let param = *tree[id].params.get(slot.param)?;
            let steps = slot.name.strip_prefix(&*kernel.params[slot.param].name)?;
            let (mut ty, mut field) = (tree[param].ty, None);
            for step in steps.split(['.', '[']).skip(1) {
                ty = match (step.ends_with(']'), &tree[pointee(tree, ty).unwrap_or(ty)].kind) {
                    (true, &TyKind::Array(element, _)) => element,
                    (false, &TyKind::Record(record)) => {
                        let (record, index) = *field.insert(member(unit, record, step)?);
                        tree[record].members[index as usize].ty
                    }
                    _ => return None,
                };
            }
            let is_changed =
                survey.assigned.contains(&param) || survey.address_taken.contains(&param);
            let is_variable = field.is_none()
                && !(pointee(tree, ty).is_some() && is_changed)
                && Home::of(tree, survey, Object::Variable(param)) == Home::Function;
            let stem = slot.name.replace(['.', '['], "_").replace(']', "");
            let suffix = if is_variable || field.is_some() { "" } else { "_argument" };
            let name = slots.names.fresh(&format!("{stem}{suffix}"));
            slots.by_path.insert(slot.name.clone(), index);
            field
                .into_iter()
                .for_each(|field| slots.by_field.entry(field).or_default().push(index));
            let (path, is_field) = (slot.name.clone(), field.is_some());
            slots.list.push(Slot { name, path, ty, param, is_field, is_variable });
        }
        Some(slots)
    }

    /// The slot that an lvalue of the kernel's own body names, if it is a parameter or a part of one.
    pub fn named_by(&self, unit: &Unit, mut lvalue: ExprId) -> Option<usize> {
        let (tree, mut path) = (&unit.tree, String::new());
        loop {
            lvalue = match tree[lvalue].kind {
                ExprKind::Variable(id) => {
                    path.insert_str(0, unit.names.text(tree[id].name?));
                    return self
                        .by_path
                        .get(&path)
                        .copied()
                        .filter(|&slot| self.list[slot].param == id);
                }
                ExprKind::Member { record, index } => {
                    let &TyKind::Record(id) = tree.kind_of(record) else { return None };
                    if let Some(name) = tree[id].members[index as usize].name {
                        path.insert_str(0, &format!(".{}", unit.names.text(name)));
                    }
                    record
                }
                ExprKind::Index { pointer, index } => {
                    path.insert_str(0, &format!("[{}]", tree.constant(index)?.as_integer()?));
                    decayed_array(tree, pointer)?
                }
                // A bundle behind a pointer.
                ExprKind::Deref(pointer) if path.starts_with('.') => match tree[pointer].kind {
                    ExprKind::Implicit(Conversion::Load, variable)
                        if matches!(tree[variable].kind, ExprKind::Variable(_)) =>
                    {
                        variable
                    }
                    _ => return None,
                },
                _ => return None,
            };
        }
    }

    /// The slots that bundles put in the field that an lvalue is, or is an element of.
    pub fn with_field(&self, tree: &Tree, mut lvalue: ExprId) -> &[usize] {
        while let ExprKind::Index { pointer, .. } = tree[lvalue].kind {
            let Some(array) = decayed_array(tree, pointer) else { return &[] };
            lvalue = array;
        }
        let ExprKind::Member { record, index } = tree[lvalue].kind else { return &[] };
        let &TyKind::Record(id) = tree.kind_of(record) else { return &[] };
        self.by_field.get(&(id, index)).map_or(&[], Vec::as_slice)
    }
}

/// A member by name, which may be within anonymous ones.
fn member(unit: &Unit, record: RecordDefId, name: &str) -> Option<(RecordDefId, u32)> {
    let tree = &unit.tree;
    (tree[record].members.iter().zip(0..)).find_map(|(own, index)| {
        match (own.name, &tree[own.ty].kind) {
            (Some(own), _) => (unit.names.text(own) == name).then_some((record, index)),
            (None, &TyKind::Record(inner)) => member(unit, inner, name),
            (None, _) => None,
        }
    })
}
