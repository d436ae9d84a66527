//! What each launch of a kernel can prove, and on which conditions.

use std::collections::{HashMap, HashSet};

use super::Obligation;
use super::prove::Prover;
use super::trace::{Definition, Path, Paths, Site, Subject, Target, Trace};
use super::walk::{PROOF_DEPTH, Shared};
use crate::BinaryOp::{And, Ge, Lt};
use crate::contract::{Condition, Formula, FormulaKind, IdKind};
use crate::tree::{AddressSpace, Body, Callee, ExprId, ExprKind, Node, TyKind, with_stack};
use crate::{SlotKind, Space, Unit, flow};

/// The different comparisons that a launch may have to make. What needs more is not proved.
const MAX_COMPARISONS: usize = 160;

/// The proofs of one kernel.
#[derive(Clone, Debug, Default)]
pub struct Proofs {
    /// What a launch has to test.
    pub requirements: Vec<Requirement>,
    /// The slots that are pointers, in order, and then the arrays that the kernel declares.
    pub arrays: Vec<ArrayProof>,
    /// Each with the classes that it needs.
    obligations: Vec<(Obligation, u64)>,
}

/// What proves some obligations.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// It is met if all these hold, each of the form `a >= b`,
    pub conditions: Vec<Formula>,
    /// or if one of these is false, so that the launch does not get there.
    pub guards: Vec<Formula>,
    /// The bit of its class. Several requirements may share one.
    pub class: u64,
}

/// What is known about the accesses to one array.
#[derive(Clone, Debug)]
pub struct ArrayProof {
    /// The slot's name or the variable's.
    pub name: String,
    /// `None` for a variable.
    pub slot: Option<usize>,
    /// A variable's type, with its address space.
    pub declared: Option<String>,
    /// Whether the kernel may access it.
    pub is_accessed: bool,
    /// Whether the kernel has a write that certainly goes to it.
    pub is_written: bool,
    /// Whether a launch that meets the conditions proves every access.
    pub is_proved: bool,
    /// Those conditions, without the ones that others imply on their face.
    pub conditions: Vec<Formula>,
}

impl Proofs {
    /// The class that every obligation needs: the launch has sizes that proofs allow for.
    pub const ORDINARY: u64 = 1 << 63;

    /// What a launch proves that meets all classes but those whose bits are in `unmet`.
    pub fn proved(&self, unmet: u64) -> HashSet<Obligation> {
        let proved = self.obligations.iter().filter(|(_, classes)| classes & unmet == 0);
        proved.map(|(obligation, _)| *obligation).collect()
    }
}

impl Unit {
    /// The proofs of the kernel with this index. This takes far longer than reading the file.
    pub fn proofs(&self, kernel: usize) -> Proofs {
        let proofs = with_stack(self.tree.depth + PROOF_DEPTH, || {
            let votes = flow::votes(self, *self.tree.kernels.get(kernel)?);
            let mut trace = Shared::new(self).trace(kernel, &votes.conditions);
            if !votes.keeps_proofs {
                trace.sites.iter_mut().for_each(|site| site.goal = 0_i128.into());
            }
            Some(self.prove(kernel, trace))
        });
        proofs.ok().flatten().unwrap_or_default()
    }

    /// For each of a kernel's checks, conditions on which it passes, if some are found. They hold
    /// only for launches of the sizes that proofs allow for.
    pub fn sufficient_conditions(&self, kernel: usize) -> Vec<Option<Vec<Formula>>> {
        let (kernel, definitions) = (&self.interface.kernels[kernel], HashMap::new());
        let mut prover = Prover::new(Paths::default(), &definitions, kernel.required_group, true);
        let conditions = kernel.facts.checks.iter().map(|check| match &check.condition {
            Condition::Written(formula, _) => Some(vec![formula.clone()]),
            Condition::Inferred(access) => {
                let is_own = |guard: &&Formula| {
                    !access.barrier.contains(guard)
                        || !guard.any(
                            &|part| matches!(part, FormulaKind::Id(id) if id.kind != IdKind::Group),
                        )
                };
                let guards = access.guards.iter().filter(is_own);
                let path = guards.fold(Path::default(), |path, guard| prover.extended(path, guard));
                let within = access.last.binary(Lt, access.array.len.clone());
                prover.conditions(&access.first.binary(Ge, 0_i128).binary(And, within), path)
            }
        });
        conditions.collect()
    }

    fn prove(&self, kernel: usize, mut trace: Trace) -> Proofs {
        let (feeding, symbols) = feeding(&trace);
        let required_group = self.interface.kernels[kernel].required_group;
        let mut prover = Prover::new(
            std::mem::take(&mut trace.paths),
            &trace.definitions,
            required_group,
            false,
        );
        prover.find_invariants(&symbols);

        let mut table = Table::default();
        let mut classes: HashMap<Obligation, Option<u64>> = HashMap::new();
        let mut requirements = Vec::new();
        for site in &trace.sites {
            let needed = classes.entry(site.obligation).or_insert(Some(Proofs::ORDINARY));
            let is_wanted = match &site.subject {
                Subject::Number(result) => {
                    site.goal.as_constant().is_some() || feeding.contains(result)
                }
                Subject::Memory { .. } => true,
            };
            let conditions =
                needed.filter(|_| is_wanted).and_then(|_| prover.conditions(&site.goal, site.path));
            let requirement = conditions.and_then(|conditions| match conditions.is_empty() {
                true => Some(None),
                false => table.insert(conditions, prover.launch_guards(site.path)).map(Some),
            });
            *needed =
                needed.zip(requirement).map(|(needed, own)| needed | own.map_or(0, Table::class));
            requirements.push(requirement.flatten());
        }
        let skipped = self.expressions_reached(&trace);
        classes
            .retain(|obligation, needed| needed.is_some() && !skipped.contains(&obligation.expr));

        let sites: Vec<_> = (trace.sites.iter().zip(requirements))
            .map(|(site, own)| (site, classes.contains_key(&site.obligation), own))
            .collect();
        let arrays = self.arrays(kernel, &sites, &table, !trace.skipped.is_empty());
        // What failed in another context needs no test.
        let used: HashSet<_> =
            sites.iter().filter(|site| site.1).filter_map(|site| site.2).collect();
        let requirements = table.requirements.into_iter().enumerate();
        Proofs {
            requirements: requirements
                .filter(|(at, _)| used.contains(at))
                .map(|(_, own)| own)
                .collect(),
            arrays,
            obligations: classes
                .into_iter()
                .filter_map(|(key, needed)| Some((key, needed?)))
                .collect(),
        }
    }

    /// The expressions of the functions that a walk skipped, and of those that they call.
    fn expressions_reached(&self, trace: &Trace) -> HashSet<ExprId> {
        let (mut nodes, mut seen, mut pending) =
            (HashSet::new(), HashSet::new(), trace.skipped.clone());
        while let Some(function) = pending.pop() {
            let (Body::Block(body), true) = (&self.tree[function].body, seen.insert(function))
            else {
                continue;
            };
            for node in self.tree.descendants(Node::Stmt(*body)) {
                let Node::Expr(expr) = node else { continue };
                if let ExprKind::Call(Callee::Function(callee), _) = self.tree[expr].kind {
                    pending.push(callee);
                }
                nodes.insert(expr);
            }
        }
        nodes
    }

    /// Each site comes with whether its obligation can be proved, and with its requirement.
    fn arrays(
        &self,
        kernel: usize,
        sites: &[(&Site, bool, Option<usize>)],
        table: &Table,
        has_gaps: bool,
    ) -> Vec<ArrayProof> {
        let (mut arrays, mut places, mut unknown) = (Vec::new(), HashMap::new(), HashSet::new());
        let array = |name: &str, slot, declared| ArrayProof {
            name: name.to_owned(),
            slot,
            declared,
            is_accessed: false,
            is_written: false,
            is_proved: true,
            conditions: Vec::new(),
        };
        for (index, slot) in self.interface.kernels[kernel].slots.iter().enumerate() {
            if let SlotKind::Buffer(pointer) | SlotKind::Local(pointer) = &slot.kind {
                let space = match pointer.space {
                    Space::Local => AddressSpace::Local,
                    Space::Constant => AddressSpace::Constant,
                    _ => AddressSpace::Global,
                };
                places.insert(Target::Slot(index), arrays.len());
                arrays.push((array(&slot.name, Some(index), None), space));
            }
        }
        for &(site, is_proved, requirement) in sites {
            let Subject::Memory { target, is_write } = site.subject else { continue };
            if let Target::Variable(id) = target
                && let (ty, Some(name)) = (&self.tree[self.tree[id].ty], self.tree[id].name)
                && let (TyKind::Array(..), Some(space), None) =
                    (&ty.kind, ty.space, places.get(&target))
            {
                let declared = format!(
                    "{} {}",
                    space.name(),
                    self.tree.unqualified_name(self.tree[id].ty, &self.names)
                );
                places.insert(target, arrays.len());
                arrays.push((array(self.names.text(name), None, Some(declared)), space));
            }
            if let (Target::Unknown(space), false) = (target, is_proved) {
                unknown.insert(space);
            }
            let Some((array, _)) = places.get(&target).map(|&at| &mut arrays[at]) else { continue };
            array.is_accessed = true;
            array.is_written |= is_write;
            array.is_proved &= is_proved;
            for condition in requirement.iter().flat_map(|&at| &table.requirements[at].conditions) {
                keep_strongest(&mut array.conditions, condition);
            }
        }
        let finish = |(mut array, space): (ArrayProof, _)| {
            if has_gaps || unknown.contains(&space) || unknown.contains(&AddressSpace::Generic) {
                (array.is_accessed, array.is_proved) = (true, false);
            }
            array
        };
        arrays.into_iter().map(finish).collect()
    }
}

impl Formula {
    /// Reads `a + x >= b + y` as `a - b >= y - x`, where `x` and `y` are constants and a side that
    /// is only a constant is `None`.
    pub fn as_difference(&self) -> Option<([Option<&Self>; 2], i128)> {
        let FormulaKind::Binary(op, a, b) = self.kind() else { return None };
        let ([a, b], margin) = match op {
            Ge => ([a, b], 0),
            crate::BinaryOp::Gt => ([a, b], 1),
            crate::BinaryOp::Le => ([b, a], 0),
            Lt => ([b, a], 1),
            _ => return None,
        };
        let [(a, x), (b, y)] =
            [a, b].map(|side| if side.bare() == side { side.split() } else { (Some(side), 0) });
        Some(([a, b], y.checked_sub(x)?.checked_add(margin)?))
    }
}

fn keep_strongest(kept: &mut Vec<Formula>, new: &Formula) {
    let Some((sides, least)) = new.as_difference() else { return };
    match kept.iter_mut().find(|old| old.as_difference().is_some_and(|old| old.0 == sides)) {
        Some(old) if old.as_difference().is_some_and(|old| old.1 < least) => *old = new.clone(),
        Some(_) => {}
        None => kept.push(new.clone()),
    }
}

#[derive(Default)]
struct Table {
    requirements: Vec<Requirement>,
    places: HashMap<(Vec<Formula>, Vec<Formula>), usize>,
    comparisons: HashSet<[Option<Formula>; 2]>,
}

impl Table {
    fn class(index: usize) -> u64 {
        1 << (index % Proofs::ORDINARY.ilog2() as usize)
    }

    fn insert(&mut self, conditions: Vec<Formula>, guards: Vec<Formula>) -> Option<usize> {
        for condition in &conditions {
            let sides = condition.as_difference()?.0.map(|side| side.cloned());
            if self.comparisons.len() >= MAX_COMPARISONS && !self.comparisons.contains(&sides) {
                return None;
            }
            self.comparisons.insert(sides);
        }
        Some(*self.places.entry((conditions, guards)).or_insert_with_key(|(conditions, guards)| {
            let (conditions, guards, index) =
                (conditions.clone(), guards.clone(), self.requirements.len());
            self.requirements.push(Requirement { conditions, guards, class: Self::class(index) });
            index
        }))
    }
}

/// The formulas that addresses and loop conditions are made of, and the symbols among them.
fn feeding(trace: &Trace) -> (HashSet<Formula>, Vec<u32>) {
    let goals = trace.sites.iter().filter(|site| matches!(site.subject, Subject::Memory { .. }));
    let mut pending: Vec<_> = goals.map(|site| &site.goal).chain(&trace.loop_conditions).collect();
    let (mut seen, mut symbols) = (HashSet::new(), Vec::new());
    while let Some(formula) = pending.pop() {
        if !seen.insert(formula.clone()) {
            continue;
        }
        pending.extend(formula.kind().operands().chain(trace.shorthands.get(formula)));
        if let FormulaKind::Symbol(number) = formula.kind() {
            symbols.push(*number);
            match trace.definitions.get(number) {
                Some(Definition::OneOf(cases)) => pending.extend(cases.iter().map(|case| &case.1)),
                Some(Definition::Carried(carried)) => {
                    pending.extend([&carried.start, &carried.next])
                }
                None => {}
            }
        }
    }
    symbols.sort_unstable();
    (seen, symbols)
}
