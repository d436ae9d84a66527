//! Finds where a kernel may read padding as data.
//!
//! A compiler takes the fourth lane of a vector of three, and the gaps in a struct, to be undefined
//! once the whole is stored. A check of such a value could be deleted, so where a union or a cast
//! lets them be seen, reads are volatile.

use std::collections::{BTreeSet, HashMap};

use super::survey::pointee;
use super::types::size_of;
use crate::flow::assigned_target;
use crate::tree::{AddressSpace, Conversion, ExprKind, Node, Tree, TyId, TyKind};

/// The address spaces in which that can happen.
pub(super) fn exposed_spaces(tree: &Tree, nodes: &[Node]) -> BTreeSet<AddressSpace> {
    let mut types = Padded { tree, known: HashMap::new() };
    let space = |ty: TyId| tree[tree.without_arrays(ty)].space.unwrap_or(AddressSpace::Private);
    // A variable's initializer stores to private memory.
    let (mut exposed, mut stored) = (BTreeSet::new(), BTreeSet::from([AddressSpace::Private]));
    for &node in nodes {
        let Node::Expr(expr) = node else { continue };
        let target = assigned_target(tree, node).map(|target| match tree[target].kind {
            ExprKind::Swizzle { vector, .. } | ExprKind::Lane { vector, .. } => tree[vector].ty,
            _ => tree[target].ty,
        });
        stored.extend(target.filter(|&ty| types.has_padding(ty)).map(space));
        match tree[expr].kind {
            ExprKind::Member { record, .. } => {
                let ty = tree[record].ty;
                let is_union = matches!(tree[ty].kind, TyKind::Record(id) if tree[id].is_union);
                exposed.extend((is_union && types.has_padding(ty)).then(|| space(ty)));
            }
            ExprKind::Implicit(Conversion::Null | Conversion::Load | Conversion::Decay, _) => {}
            ExprKind::Implicit(_, from) | ExprKind::Cast(_, from) => {
                let sides = [expr, from].map(|side| pointee(tree, tree[side].ty));
                if sides[0].map(|ty| &tree[ty].kind) != sides[1].map(|ty| &tree[ty].kind) {
                    let sides = sides.into_iter().flatten();
                    exposed.extend(sides.filter(|&ty| types.has_padding(ty)).map(space));
                }
            }
            _ => {}
        }
    }
    if exposed.contains(&AddressSpace::Generic) {
        exposed.extend([AddressSpace::Private, AddressSpace::Local, AddressSpace::Global]);
    }
    exposed.retain(|space| stored.contains(space) || stored.contains(&AddressSpace::Generic));
    if !exposed.is_empty() {
        exposed.insert(AddressSpace::Generic);
    }
    exposed
}

struct Padded<'t> {
    tree: &'t Tree,
    known: HashMap<TyId, bool>,
}

impl Padded<'_> {
    fn has_padding(&mut self, ty: TyId) -> bool {
        let (tree, ty) = (self.tree, self.tree.without_arrays(ty));
        let TyKind::Record(id) = tree[ty].kind else {
            return matches!(tree[ty].kind, TyKind::Vector(_, 3));
        };
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let members = &tree[id].members;
        let mut sizes = members.iter().map(|member| size_of(tree, member.ty));
        let is_full = match tree[id].is_union {
            true => sizes.all(|size| size == size_of(tree, ty)),
            false => sizes.sum::<Option<u64>>() == size_of(tree, ty),
        };
        let found = !is_full || members.iter().any(|member| self.has_padding(member.ty));
        self.known.insert(ty, found);
        found
    }
}
