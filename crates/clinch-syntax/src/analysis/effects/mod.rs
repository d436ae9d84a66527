//! What a function does to its variables, which the walk must know before it enters a loop.

mod scan;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::tree::{Body, Conversion, ExprId, ExprKind, FuncId, StmtId, Tree, TyKind, VarId};

#[derive(Clone, Copy, Default)]
pub(super) struct VariableUse {
    /// Its address is taken, so a write through a pointer may change it.
    pub is_escaped: bool,
    /// Its address goes to functions that only read it.
    pub is_lent: bool,
    /// An expression changes it and uses it, in an order that the compiler may choose.
    pub is_unordered: bool,
    /// It is a pointer that is used for more than to read the struct that it points to.
    pub is_leaked: bool,
}

/// A loop, a `switch` or a whole function.
#[derive(Default)]
pub(super) struct Extent {
    /// The variables that it changes, in order of their ids.
    pub changed: Vec<Change>,
    /// Whether a jump from outside may land in it.
    pub has_label: bool,
    pub has_break: bool,
    pub has_continue: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Change {
    pub variable: VarId,
    /// Whether it only ever has something added or subtracted.
    pub is_moved: bool,
    pub in_condition: bool,
    pub in_body: bool,
}

/// The effects of the functions that have been scanned.
pub(super) struct Effects<'a> {
    tree: &'a Tree,
    variables: Vec<VariableUse>,
    /// Whether each scan has ended.
    scanned: HashMap<FuncId, bool>,
    /// By loop, `switch` and function body; a body has one only if it has a `goto`.
    extents: HashMap<StmtId, Rc<Extent>>,
    /// The `&x` that go to functions which only read `x`.
    loans: HashSet<ExprId>,
}

impl<'a> Effects<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let variables = vec![VariableUse::default(); tree.variables.len()];
        let (scanned, extents, loans) = Default::default();
        Self { tree, variables, scanned, extents, loans }
    }

    pub fn of(&self, variable: VarId) -> VariableUse {
        self.variables[variable.0 as usize]
    }

    pub fn extent(&self, stmt: StmtId) -> Option<Rc<Extent>> {
        self.extents.get(&stmt).cloned()
    }

    pub fn is_loan(&self, address: ExprId) -> bool {
        self.loans.contains(&address)
    }

    /// Scans a function unless that was done. False while its scan is under way.
    pub fn scan(&mut self, function: FuncId, depth: usize) -> bool {
        let Body::Block(body) = self.tree[function].body else { return false };
        if let Some(&is_done) = self.scanned.get(&function) {
            return is_done;
        }
        self.scanned.insert(function, false);
        scan::function(self, body, depth);
        self.scanned.insert(function, true);
        true
    }
}

/// The array with a length, if there is one, that a subscript's `pointer` is the start of.
pub(super) fn subscripted(tree: &Tree, pointer: ExprId) -> Option<(ExprId, u64)> {
    let ExprKind::Implicit(Conversion::Decay, array) = tree[pointer].kind else { return None };
    if let TyKind::Array(_, Some(len)) = *tree.kind_of(array) { Some((array, len)) } else { None }
}
