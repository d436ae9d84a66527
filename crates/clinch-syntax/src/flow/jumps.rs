//! Where a function's barriers are, and which of its jumps can pass one by.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use crate::symbol::Symbol;
use crate::tree::{ExprId, Node, StmtId, StmtKind, Tree};

/// Where a jump leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Out of this loop or `switch`.
    After(StmtId),
    /// To the next round of this loop.
    NextRound(StmtId),
    Return,
    Label(Symbol),
}

/// One function, with its statements numbered in source order.
pub(super) struct Outline<'t> {
    tree: &'t Tree,
    spans: HashMap<StmtId, Range<usize>>,
    parents: HashMap<StmtId, StmtId>,
    labels: HashMap<Symbol, StmtId>,
    barriers: BTreeMap<usize, ExprId>,
    with_barriers: HashSet<ExprId>,
    /// By position.
    jumps: Vec<(usize, StmtId)>,
    /// The positions of the jumps that all of a group must take alike.
    skipping: BTreeSet<usize>,
}

impl<'t> Outline<'t> {
    pub fn new(tree: &'t Tree, body: StmtId, is_barrier: &dyn Fn(ExprId) -> bool) -> Self {
        let mut outline = Self {
            tree,
            spans: HashMap::new(),
            parents: HashMap::new(),
            labels: HashMap::new(),
            barriers: BTreeMap::new(),
            with_barriers: HashSet::new(),
            jumps: Vec::new(),
            skipping: BTreeSet::new(),
        };
        outline.number(Node::Stmt(body), None, &mut 0, is_barrier);
        // A vote is a barrier too, so one jump can make another matter.
        loop {
            let before = outline.skipping.len();
            for (position, jump) in outline.jumps.clone().into_iter().rev() {
                if !outline.skipping.contains(&position) && outline.can_skip(jump) {
                    outline.skipping.insert(position);
                }
            }
            if outline.skipping.len() == before {
                return outline;
            }
        }
    }

    fn number(
        &mut self,
        node: Node,
        mut parent: Option<StmtId>,
        next: &mut usize,
        is_barrier: &dyn Fn(ExprId) -> bool,
    ) {
        let start = *next;
        *next += 1;
        if let Node::Stmt(stmt) = node {
            self.parents.extend(parent.replace(stmt).map(|parent| (stmt, parent)));
            match self.tree[stmt].kind {
                StmtKind::Label(label, _) => drop(self.labels.insert(label, stmt)),
                StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => {
                    self.jumps.push((start, stmt));
                }
                _ => {}
            }
        }
        self.tree.for_each_child(node, |child| self.number(child, parent, next, is_barrier));
        match node {
            Node::Stmt(stmt) => drop(self.spans.insert(stmt, start..*next)),
            Node::Expr(expr) => {
                self.barriers.extend(is_barrier(expr).then_some((start, expr)));
                if self.barriers.range(start..).next().is_some() {
                    self.with_barriers.insert(expr);
                }
            }
        }
    }

    pub fn has_barrier(&self, node: Node) -> bool {
        match node {
            Node::Expr(expr) => self.with_barriers.contains(&expr),
            Node::Stmt(stmt) => self.barriers.range(self.span(stmt)).next().is_some(),
        }
    }

    /// Whether it holds a barrier, or a jump that its group must agree on.
    pub fn holds_meeting(&self, stmt: StmtId) -> bool {
        self.synchronizes(self.span(stmt))
    }

    /// As `has_barrier`, but not for one in the condition of branches that have no meeting.
    pub fn governs_barrier(&self, stmt: StmtId) -> bool {
        let governs = match self.tree[stmt].kind {
            StmtKind::If { then, otherwise, .. } => {
                [then].into_iter().chain(otherwise).any(|arm| self.holds_meeting(arm))
            }
            StmtKind::Switch { body, .. } => self.holds_meeting(body),
            _ => true,
        };
        governs && self.has_barrier(Node::Stmt(stmt))
    }

    /// The first barrier in a statement, or else the next one after it.
    pub fn barrier_from(&self, stmt: StmtId) -> Option<ExprId> {
        let start = self.span(stmt).start;
        let is_loop = |&id: &StmtId| matches!(self.tree[id].kind, StmtKind::Loop(_));
        let around = self.ancestors(stmt).find(is_loop).map_or(0..usize::MAX, |id| self.span(id));
        let mut found =
            self.barriers.range(start..around.end).chain(self.barriers.range(around.start..));
        found.next().map(|(_, &barrier)| barrier)
    }

    pub fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// Whether work-items that disagree about this jump would disagree about a barrier.
    pub fn skips_barrier(&self, jump: StmtId) -> bool {
        self.skipping.contains(&self.span(jump).start)
    }

    pub fn encloses(&self, outer: StmtId, inner: StmtId) -> bool {
        self.span(outer).contains(&self.span(inner).start)
    }

    /// `None` unless the statement is a jump.
    pub fn destination(&self, jump: StmtId) -> Option<Destination> {
        let is_loop = |&id: &StmtId| matches!(self.tree[id].kind, StmtKind::Loop(_));
        let is_switch = |&id: &StmtId| matches!(self.tree[id].kind, StmtKind::Switch { .. });
        let mut around = self.ancestors(jump);
        match self.tree[jump].kind {
            StmtKind::Return(_) => Some(Destination::Return),
            StmtKind::Goto(label) => Some(Destination::Label(label)),
            StmtKind::Continue => around.find(is_loop).map(Destination::NextRound),
            StmtKind::Break => {
                around.find(|id| is_loop(id) || is_switch(id)).map(Destination::After)
            }
            _ => None,
        }
    }

    /// The jumps in a statement that lead out of it.
    pub fn jumps_out_of(&self, stmt: StmtId) -> Vec<(StmtId, Destination)> {
        let span = self.span(stmt);
        let first = self.jumps.partition_point(|&(position, _)| position < span.start);
        let within = self.jumps[first..].iter().take_while(|(position, _)| span.contains(position));
        let jumps = within.filter_map(|&(_, jump)| Some((jump, self.destination(jump)?)));
        jumps.filter(|&(_, destination)| self.leaves(stmt, destination)).collect()
    }

    /// Whether a jump from within a statement leads out of it.
    pub fn leaves(&self, stmt: StmtId, destination: Destination) -> bool {
        let target = match destination {
            Destination::After(target) | Destination::NextRound(target) => Some(target),
            Destination::Label(label) => self.labels.get(&label).copied(),
            Destination::Return => None,
        };
        target.is_none_or(|target| !self.encloses(stmt, target))
    }

    pub fn parent(&self, stmt: StmtId) -> Option<StmtId> {
        self.parents.get(&stmt).copied()
    }

    fn span(&self, stmt: StmtId) -> Range<usize> {
        self.spans.get(&stmt).cloned().unwrap_or(0..0)
    }

    fn ancestors(&self, stmt: StmtId) -> impl Iterator<Item = StmtId> {
        std::iter::successors(self.parent(stmt), |&stmt| self.parent(stmt))
    }

    fn synchronizes(&self, span: Range<usize>) -> bool {
        self.barriers.range(span.clone()).next().is_some()
            || self.skipping.range(span).next().is_some()
    }

    fn can_skip(&self, jump: StmtId) -> bool {
        // Jumps within a statement that has no barrier are over by its end.
        let is_free = |&stmt: &StmtId| !self.has_barrier(Node::Stmt(stmt));
        let segment = self.ancestors(jump).take_while(is_free).last().unwrap_or(jump);
        let is_case_end = |switch: StmtId| matches!(self.tree[switch].kind, StmtKind::Switch { body, .. } if self.parent(jump) == Some(body));
        match self.destination(jump) {
            // All that get this far take it.
            Some(Destination::After(switch)) if is_case_end(switch) => false,
            Some(destination) if !self.leaves(segment, destination) => false,
            Some(Destination::Label(label)) => {
                self.labels.get(&label).is_none_or(|&label| self.goto_skips(segment, label))
            }
            Some(destination) => self.barrier_follows(segment, destination),
            None => false,
        }
    }

    fn goto_skips(&self, from: StmtId, label: StmtId) -> bool {
        let (source, target) = (self.span(from), self.span(label).start);
        let between = if target < source.start { target..source.start } else { source.end..target };
        let governs = |stmt: StmtId| {
            self.has_barrier(Node::Stmt(stmt))
                && matches!(
                    self.tree[stmt].kind,
                    StmtKind::If { .. } | StmtKind::Loop(_) | StmtKind::Switch { .. }
                )
        };
        let enters = (self.ancestors(label).chain([label]))
            .any(|part| self.parent(part).is_some_and(governs) && !self.encloses(part, from));
        let leaves_loop = self.ancestors(from).any(|around| {
            let is_loop = matches!(self.tree[around].kind, StmtKind::Loop(_));
            is_loop && governs(around) && !self.encloses(around, label)
        });
        enters || leaves_loop || self.synchronizes(between)
    }

    /// Whether going on after `from` can meet a barrier before it meets `destination`.
    fn barrier_follows(&self, mut from: StmtId, destination: Destination) -> bool {
        while let Some(parent) = self.parent(from) {
            match &self.tree[parent].kind {
                StmtKind::Loop(_) if destination == Destination::NextRound(parent) => return false,
                StmtKind::Loop(_) => return true,
                StmtKind::Switch { .. } if destination == Destination::After(parent) => {
                    return false;
                }
                StmtKind::Block(items) => {
                    let end = self.span(from).end;
                    let later = &items[items.partition_point(|&id| self.span(id).start < end)..];
                    for &item in later {
                        match self.destination(item) {
                            Some(same)
                                if same == destination && !self.has_barrier(Node::Stmt(item)) =>
                            {
                                return false;
                            }
                            _ if self.synchronizes(self.span(item)) => return true,
                            Some(Destination::After(_)) => break,
                            _ => {}
                        }
                    }
                }
                // The rest of an expression that holds statements.
                StmtKind::Expr(_) | StmtKind::Declare(_) | StmtKind::Return(_) => return true,
                _ => {}
            }
            from = parent;
        }
        // A `goto` on the way that leads back to a barrier is a skipping jump, and was met above.
        false
    }
}
