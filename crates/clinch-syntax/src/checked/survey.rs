//! What must be known of a whole kernel before any of it is written, and why some cannot be.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{CheckedOptions, Checks, printf, refusal};
use crate::builtins::Role;
use crate::flow::{self, Intervals, Votes};
pub(super) use crate::print::types::align_of;
use crate::tree::{
    AddressSpace, Body, Callee, Conversion, ExprId, ExprKind, FuncId, Node, StmtKind, Storage,
    Tree, TyId, TyKind, VarId,
};
use crate::{BinaryOp, Diagnostic, Location, Unit};

/// More than a GPU gives a work-item, and enough to overflow a CPU driver's stack.
const PRIVATE_BYTES: u64 = 512 << 10;

#[derive(Default)]
pub(super) struct Survey {
    /// Each after those that it calls, and so the kernel last.
    pub functions: Vec<FuncId>,
    pub votes: Votes,
    /// Known only if races are looked for.
    pub intervals: Intervals,
    /// The variables that the functions and the initializers of file-scope variables name.
    pub variables: BTreeSet<VarId>,
    pub address_taken: HashSet<VarId>,
    pub assigned: HashSet<VarId>,
    /// The variables to which a copy may pass an unset value on.
    pub copy_targets: HashSet<VarId>,
    /// Names that the device may know, which no variable may hide.
    pub foreign_names: Vec<String>,
    /// The widest alignment that a pointer may claim without having it; 0 if none can.
    pub widest_cast: u64,
    /// Whether a member is less aligned than its type.
    pub has_packed: bool,
    /// The spaces in which padding can be read as data.
    pub exposed_padding: BTreeSet<AddressSpace>,
    /// Whether a pointer to private memory can outlive the function that it points into.
    pub private_escapes: bool,
    /// Whether a pointer is read from `global` memory, or made from an integer.
    pub follows_addresses: bool,
    /// How many asynchronous copies it starts, in its text.
    pub copies: usize,
    /// Conversions from floating point whose result is an index, with nothing to keep it positive.
    pub bare_indices: HashSet<ExprId>,
    /// The size of a work-item's variables.
    pub private_bytes: u64,
}

impl Survey {
    pub fn of(unit: &Unit, kernel: FuncId, options: &CheckedOptions) -> Result<Self, Diagnostic> {
        let tree = &unit.tree;
        let reached = flow::reachable(tree, kernel);
        if let Some(call) = reached.recursion {
            let help = "OpenCL C has no recursion: write a loop";
            return Err(refusal("it is recursive", tree[call].location, help));
        }
        let mut survey = Self::default();
        for &function in &reached.functions {
            survey.note_function(unit, function)?;
        }
        let mut nodes: Vec<Node> = reached.nodes(tree).collect();
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            next += 1;
            match node {
                Node::Expr(expr) => {
                    if let ExprKind::Variable(id) = tree[expr].kind
                        && survey.variables.insert(id)
                        && tree[id].storage == Storage::File
                    {
                        let init = tree[id].init.into_iter();
                        nodes.extend(init.flat_map(|init| tree.descendants(Node::Expr(init))));
                    }
                    survey.note_expression(unit, expr, options)?;
                }
                Node::Stmt(stmt) => match &tree[stmt].kind {
                    StmtKind::Declare(variables) => survey.variables.extend(variables),
                    StmtKind::Asm(asm) => {
                        let mut operands = asm.outputs.iter().chain(&asm.inputs);
                        if !options.is_foreign
                            || operands.any(|o| holds_pointer(tree, tree[o.1].ty))
                        {
                            let help = "write it in OpenCL C, or load the kernel unchecked";
                            return Err(refusal("it has `asm`", tree[stmt].location, help));
                        }
                        let outputs = asm.outputs.iter().map(|output| output.1);
                        survey
                            .assigned
                            .extend(outputs.filter_map(|o| flow::root_variable(tree, o)));
                    }
                    _ => {}
                },
            }
            let target = flow::assigned_target(tree, node);
            survey.assigned.extend(target.and_then(|target| flow::root_variable(tree, target)));
            target.into_iter().for_each(|target| survey.note_stored_pointer(tree, target, target));
        }
        if options.is_foreign && options.takes_offsets {
            // As if the kernel began by adding the offsets.
            let pointers =
                tree[kernel].params.iter().filter(|&&id| pointee(tree, tree[id].ty).is_some());
            survey.assigned.extend(pointers);
        }
        survey.check_sizes(tree, &nodes)?;
        survey.exposed_padding = super::padding::exposed_spaces(tree, &nodes);
        survey.address_taken = flow::address_taken(tree, nodes.iter().copied());
        for &id in &survey.address_taken {
            // A pointer variable whose address is taken is in memory too.
            if let Some(target) = pointee(tree, tree[id].ty) {
                survey.widest_cast = survey.widest_cast.max(align_of(tree, target));
                survey.private_escapes |= may_be_private(tree, tree[id].ty);
            }
        }
        survey.bare_indices = bare_indices(unit, &nodes, &survey.assigned);
        if options.is_foreign {
            survey.copy_targets = super::carry::copy_targets(tree, &nodes);
        }
        survey.votes = flow::votes(unit, kernel);
        if options.checks.contains(Checks::RACES) {
            survey.intervals = Intervals::of(unit, &reached.functions);
        }
        for &function in &reached.functions {
            super::order::check(tree, function, survey.votes.functions.contains(&function))?;
        }
        survey.functions = reached.functions;
        Ok(survey)
    }

    fn note_function(&mut self, unit: &Unit, id: FuncId) -> Result<(), Diagnostic> {
        let (tree, function) = (&unit.tree, &unit.tree[id]);
        let name = unit.names.text(function.name);
        self.variables.extend(&function.params);
        self.private_escapes |= may_be_private(tree, function.result);
        match &function.body {
            Body::Unread(reason) => Err(Diagnostic {
                severity: crate::Severity::Error,
                message: format!("clinch cannot read `{name}`: {}", reason.message),
                location: reason.location.or(Some(function.location)),
                help: reason.help.clone(),
            }),
            Body::Missing => {
                let help = "put its definition in this source";
                Err(refusal(format!("`{name}` has no body"), function.location, help))
            }
            Body::Block(_) if function.is_variadic => Err(refusal(
                format!("`{name}` is variadic"),
                function.location,
                "name its parameters",
            )),
            Body::Block(_) => Ok(()),
        }
    }

    fn note_expression(
        &mut self,
        unit: &Unit,
        expr: ExprId,
        options: &CheckedOptions,
    ) -> Result<(), Diagnostic> {
        let (tree, location) = (&unit.tree, unit.tree[expr].location);
        let is_unknown = |id: ExprId| matches!(tree.kind_of(id), TyKind::Unknown);
        if let ExprKind::Call(Callee::Builtin(_), arguments) = &tree[expr].kind {
            let assumed =
                arguments.iter().filter_map(|&argument| assumed_alignment(tree, argument));
            self.widest_cast = assumed.fold(self.widest_cast, u64::max);
        }
        match tree[expr].kind {
            ExprKind::UnknownName(name) => self.foreign_names.push(unit.names.text(name).into()),
            ExprKind::Call(Callee::Unknown(name), ref arguments) => {
                let name = unit.names.text(name);
                let reaches_memory = |&id: &ExprId| {
                    holds_pointer(tree, tree[id].ty)
                        || matches!(tree.kind_of(id), TyKind::Opaque(_))
                };
                if name.starts_with("__builtin_") || arguments.iter().any(reaches_memory) {
                    let problem = format!("clinch does not know what `{name}` does with memory");
                    let help = "use a function of OpenCL C, or load the kernel unchecked";
                    return Err(refusal(problem, location, help));
                }
                self.foreign_names.push(name.into());
            }
            ExprKind::Call(Callee::Builtin(name), ref arguments) => match flow::role_of(unit, expr)
            {
                Some(Role::AsyncCopy { .. }) => self.copies += 1,
                Some(Role::Printf) => printf::check(unit, expr, arguments, options.is_foreign)?,
                Some(Role::Pipe | Role::Enqueue) | None => {
                    let problem = format!("`{}` cannot be checked", unit.names.text(name));
                    return Err(refusal(problem, location, "load the kernel unchecked"));
                }
                Some(Role::VectorAccess(access)) if access.align > 1 => {
                    self.widest_cast = self.widest_cast.max(2 * u64::from(access.align));
                }
                Some(_) => {}
            },
            ExprKind::Deref(pointer) | ExprKind::Index { pointer, .. } if is_unknown(pointer) => {
                let help = "assign it to a pointer variable first";
                return Err(refusal("clinch does not know this pointer's type", location, help));
            }
            ExprKind::Member { record, index } => {
                if let &TyKind::Record(id) = tree.kind_of(record) {
                    let member = &tree[id].members[index as usize];
                    let natural = tree.layout(member.ty).map_or(1, |layout| layout.align);
                    let outer = tree.layout(tree[record].ty).map_or(1, |layout| layout.align);
                    if member.align.min(outer) < natural {
                        self.widest_cast = self.widest_cast.max(natural);
                        self.has_packed = true;
                    }
                }
                self.note_stored_pointer(tree, expr, expr);
            }
            ExprKind::Implicit(conversion, operand) | ExprKind::Cast(conversion, operand) => {
                self.note_conversion(tree, expr, conversion, operand);
            }
            _ => {}
        }
        Ok(())
    }

    fn note_conversion(&mut self, tree: &Tree, expr: ExprId, conversion: Conversion, from: ExprId) {
        let Some(target) = pointee(tree, tree[expr].ty) else { return };
        match conversion {
            Conversion::Null | Conversion::Decay => {}
            Conversion::Load => self.note_stored_pointer(tree, expr, from),
            _ => {
                let source = pointee(tree, tree[from].ty);
                if align_of(tree, target) > source.map_or(0, |source| align_of(tree, source)) {
                    self.widest_cast = self.widest_cast.max(align_of(tree, target));
                }
                self.private_escapes |= source.is_none() && may_be_private(tree, tree[expr].ty);
                self.follows_addresses |= source.is_none();
            }
        }
    }

    /// What is read from memory may have been stored as any type.
    fn note_stored_pointer(&mut self, tree: &Tree, value: ExprId, lvalue: ExprId) {
        let Some(target) = pointee(tree, tree[value].ty) else { return };
        if !matches!(tree[lvalue].kind, ExprKind::Variable(_)) {
            self.widest_cast = self.widest_cast.max(align_of(tree, target));
            self.private_escapes |= may_be_private(tree, tree[value].ty);
            self.follows_addresses |= flow::root_variable(tree, lvalue).is_none();
        }
    }

    fn check_sizes(&mut self, tree: &Tree, nodes: &[Node]) -> Result<(), Diagnostic> {
        // A literal is a variable with no name. A struct that is a value may be copied into one, and
        // has a zero beside it. Small ones stay in registers.
        for &node in nodes {
            let Node::Expr(expr) = node else { continue };
            let size = tree.layout(tree[expr].ty).map_or(0, |layout| layout.size);
            let more = match (&tree[expr].kind, tree.kind_of(expr)) {
                (ExprKind::Compound(_), _) => size,
                (
                    ExprKind::Call(..) | ExprKind::Implicit(Conversion::Load, _),
                    TyKind::Record(_),
                ) if size > 256 => size.saturating_mul(2),
                _ => continue,
            };
            self.add_private(more, tree[expr].location)?;
        }
        for id in self.variables.clone() {
            let (variable, ty) = (&tree[id], &tree[tree[id].ty]);
            let is_opaque = matches!(ty.kind, TyKind::Opaque(_));
            if ty.space == Some(AddressSpace::Global) && !ty.is_const && !is_opaque {
                let problem = "it uses a `global` variable, which lasts from launch to launch";
                return Err(refusal(problem, variable.location, "pass a buffer instead"));
            }
            if ty.space == Some(AddressSpace::Private) {
                let size = tree.layout(variable.ty).map_or(0, |layout| layout.size);
                self.add_private(size, variable.location)?;
            }
        }
        Ok(())
    }

    fn add_private(&mut self, bytes: u64, location: Location) -> Result<(), Diagnostic> {
        self.private_bytes = self.private_bytes.saturating_add(bytes);
        if self.private_bytes <= PRIVATE_BYTES {
            return Ok(());
        }
        let problem = format!("its variables take more than {} KiB", PRIVATE_BYTES >> 10);
        Err(refusal(problem, location, "keep large arrays in a buffer"))
    }
}

/// The alignment that a built-in assumes of a pointer, if a typedef lets the pointer have less.
pub(super) fn assumed_alignment(tree: &Tree, pointer: ExprId) -> Option<u64> {
    let target = pointee(tree, tree[pointer].ty)?;
    let is_number = matches!(tree[target].kind, TyKind::Scalar(_) | TyKind::Vector(..));
    let size = tree.layout(target)?.size;
    (is_number && align_of(tree, target) < size).then_some(size)
}

pub(super) fn pointee(tree: &Tree, ty: TyId) -> Option<TyId> {
    match tree[ty].kind {
        TyKind::Pointer(target) => Some(target),
        _ => None,
    }
}

fn may_be_private(tree: &Tree, ty: TyId) -> bool {
    let space = pointee(tree, ty).and_then(|target| tree[target].space);
    matches!(space, Some(AddressSpace::Private | AddressSpace::Generic))
}

pub(super) fn holds_pointer(tree: &Tree, ty: TyId) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop() {
        match tree[tree.without_arrays(ty)].kind {
            TyKind::Pointer(_) => return true,
            TyKind::Record(id) if seen.insert(id) => {
                pending.extend(tree[id].members.iter().map(|member| member.ty));
            }
            _ => {}
        }
    }
    false
}

/// Devices disagree about an integer made from a number that is out of range: x86 gives the most
/// negative one, and GPUs the nearest. Where the first would be out of bounds, every device is
/// given it, so that the fault shows wherever the kernel is tried.
fn bare_indices(unit: &Unit, nodes: &[Node], assigned: &HashSet<VarId>) -> HashSet<ExprId> {
    let tree = &unit.tree;
    let (mut uses, mut pending) = (HashMap::<VarId, usize>::new(), Vec::new());
    for &node in nodes {
        let Node::Expr(expr) = node else { continue };
        match tree[expr].kind {
            ExprKind::Variable(id) => *uses.entry(id).or_default() += 1,
            ExprKind::Index { index, .. } => pending.push(index),
            _ => {}
        }
    }
    let mut found = HashSet::new();
    while let Some(expr) = pending.pop() {
        match tree[expr].kind {
            ExprKind::Implicit(Conversion::Arithmetic | Conversion::Load, operand)
            | ExprKind::Cast(Conversion::Arithmetic, operand) => match tree.kind_of(operand) {
                TyKind::Scalar(scalar) if scalar.is_float() => _ = found.insert(expr),
                _ => pending.push(operand),
            },
            ExprKind::Binary(BinaryOp::Add, left, right) => pending.extend([left, right]),
            ExprKind::Call(Callee::Builtin(name), ref both) if unit.names.text(name) == "min" => {
                pending.extend(both);
            }
            ExprKind::Variable(id) if !assigned.contains(&id) => {
                let others = uses.entry(id).or_insert(1);
                *others = others.saturating_sub(1);
                pending.extend(tree[id].init.filter(|_| *others == 0));
            }
            _ => {}
        }
    }
    found
}
