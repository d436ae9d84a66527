//! What a function reaches, through calls, macros and typedefs, in any `#if` branch.
//!
//! This reads tokens, not trees, so it also covers text that the preprocessor skipped. Each name is
//! a node of a graph that is explored on demand, and the text behind a name is scanned once.

use std::collections::{HashMap, HashSet};
use std::ops::{BitAnd, BitOr, BitOrAssign, Range};

use crate::builtins::{self, Role, WorkItem};
use crate::preprocess::Definition;
use crate::symbol::{Symbol, SymbolMap, sym};
use crate::token::Token;
use crate::tree::{AddressSpace, Declaration, Tree, TyId, TyKind};
use crate::{Location, Unit};

/// A set of things that text may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Traits(u8);

impl Traits {
    pub const NONE: Self = Self(0);
    /// It depends on the size of the launch or on its groups.
    pub const GROUPED: Self = Self(1);
    /// It names the `local` address space.
    pub const LOCAL: Self = Self(2);
    /// It has `asm` or an unknown call, and so may do anything, even end the work-item.
    pub const UNKNOWN: Self = Self(4);
    const ALL: Self = Self(7);
    /// What counts in text that the driver is not expected to see as it stands. A macro's call of
    /// its own parameter, say, is not an unknown call where the expansion is at hand.
    const NAMED: Self = Self(3);

    pub fn has(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl BitOr for Traits {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Traits {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[derive(Clone, Copy)]
enum Text<'a> {
    Function(&'a Declaration),
    Macro(&'a Definition),
    Typedef(TyId),
    /// Raw text that some device may see.
    Skipped(Location),
}

#[derive(Default)]
struct Node<'a> {
    /// Taken when the node is explored.
    texts: Vec<Text<'a>>,
    traits: Traits,
    /// The nodes that name this one, and which of its traits they take on.
    users: Vec<(usize, Traits)>,
}

/// What is known about one spelling.
#[derive(Clone, Copy, Default)]
struct Word {
    node: Option<u32>,
    has_body: bool,
    is_macro: bool,
    /// Its traits wherever it stands, once they have been looked up.
    alone: Option<Traits>,
    /// The same for a call, if the program has no function of this name.
    called: Option<Traits>,
}

/// The node for all skipped text, where another definition of a function may lie.
const ALL_GAPS: usize = 0;

pub(super) struct Reach<'a> {
    unit: &'a Unit,
    words: SymbolMap<Word>,
    nodes: Vec<Node<'a>>,
    /// The node of each file that skipped text includes.
    included: HashMap<u32, usize>,
    unexplored: Vec<usize>,
    typedefs: HashSet<Symbol>,
}

impl<'a> Reach<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let gaps = unit.preprocessed.gaps.iter();
        let mut reach = Self {
            unit,
            words: SymbolMap::default(),
            nodes: Vec::new(),
            included: HashMap::new(),
            unexplored: Vec::new(),
            typedefs: unit.tree.typedefs.iter().map(|typedef| typedef.name).collect(),
        };
        reach.add_node(gaps.map(|gap| Text::Skipped(gap.location)).collect());
        for function in &unit.tree.functions {
            for declaration in &function.declarations {
                reach.add(function.name, Text::Function(declaration)).has_body |=
                    declaration.body.is_some();
            }
        }
        for definition in &unit.preprocessed.definitions {
            reach.add(definition.name, Text::Macro(definition)).is_macro = true;
        }
        for typedef in &unit.tree.typedefs {
            reach.add(typedef.name, Text::Typedef(typedef.ty));
        }
        reach
    }

    fn add_node(&mut self, texts: Vec<Text<'a>>) -> usize {
        self.nodes.push(Node { texts, ..Node::default() });
        self.nodes.len() - 1
    }

    fn add(&mut self, name: Symbol, text: Text<'a>) -> &mut Word {
        let node = match self.words.get(name).node {
            Some(node) => node as usize,
            None => self.add_node(Vec::new()),
        };
        self.nodes[node].texts.push(text);
        let word = self.words.entry(name);
        word.node = Some(node as u32);
        word
    }

    /// The traits of the function called `name` and of all that it reaches.
    pub fn of_function(&mut self, name: Symbol) -> Traits {
        match self.words.get(name).node {
            Some(node) => self.explore(node as usize),
            None => Traits::UNKNOWN,
        }
    }

    /// The same without the function's signature.
    pub fn of_body(&mut self, function: &Declaration) -> Traits {
        let node = self.add_node(Vec::new());
        self.scan_function(node, function, function.body.clone().unwrap_or_default());
        self.explore(node)
    }

    /// Whether the source text of these tokens has a directive in it.
    pub fn has_directives(&self, range: &Range<usize>) -> bool {
        let raw = self.raw_tokens(self.location_of(range));
        raw.iter().any(Token::starts_directive)
    }

    fn explore(&mut self, root: usize) -> Traits {
        self.unexplored.push(root);
        while let Some(node) = self.unexplored.pop() {
            for text in std::mem::take(&mut self.nodes[node].texts) {
                match text {
                    Text::Function(function) => {
                        let end = function.body.as_ref().unwrap_or(&function.signature).end;
                        self.scan_function(node, function, function.signature.start..end);
                    }
                    Text::Macro(definition) => self.scan_macro(node, definition),
                    Text::Typedef(ty) => self.mark(node, of_type(&self.unit.tree, ty)),
                    Text::Skipped(location) => self.scan_skipped(node, location),
                }
            }
        }
        self.nodes[root].traits
    }

    /// Gives `traits` to a node and to all that use it. A node changes at most once per trait.
    fn mark(&mut self, node: usize, traits: Traits) {
        if self.nodes[node].traits & traits == traits {
            return;
        }
        let mut pending = vec![(node, traits)];
        while let Some((node, traits)) = pending.pop() {
            let node = &mut self.nodes[node];
            if node.traits & traits != traits {
                node.traits |= traits;
                pending.extend(node.users.iter().map(|&(user, mask)| (user, traits & mask)));
            }
        }
    }

    fn link(&mut self, user: usize, used: usize, mask: Traits) {
        let node = &mut self.nodes[used];
        if node.users.last() != Some(&(user, mask)) {
            node.users.push((user, mask));
            let traits = node.traits & mask;
            self.unexplored.push(used);
            self.mark(user, traits);
        }
    }

    /// Where a range of preprocessed tokens is in the user's text.
    fn location_of(&self, range: &Range<usize>) -> Location {
        let tokens = self.unit.preprocessed.tokens.get(range.clone()).unwrap_or(&[]);
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Location::default();
        };
        let end = if last.site.file == first.site.file { last.site.end } else { 0 };
        Location { end: end.max(first.site.end), ..first.site }
    }

    fn raw_tokens(&self, location: Location) -> &'a [Token] {
        let source = self.unit.sources.get(location.file as usize);
        source.map_or(&[], |source| source.tokens_in(location))
    }

    fn scan_function(&mut self, node: usize, function: &Declaration, range: Range<usize>) {
        let tokens = &self.unit.preprocessed.tokens;
        if (tokens.get(function.name_at)).is_some_and(Token::is_device_dependent) {
            self.link(node, ALL_GAPS, Traits::ALL);
        }
        // An attribute may stand in skipped text just before the first token.
        let gaps = &self.unit.preprocessed.gaps;
        let gaps = gaps[gaps.partition_point(|gap| gap.before < range.start)..].iter();
        for gap in gaps.take_while(|gap| gap.before == range.start).filter(|gap| !gap.is_complete) {
            self.scan_skipped(node, gap.location);
        }
        self.scan_expanded(node, &range);
        self.scan(node, self.raw_tokens(self.location_of(&range)), Traits::NAMED, true);
    }

    fn scan_expanded(&mut self, node: usize, range: &Range<usize>) {
        let unit = self.unit;
        let tokens = unit.preprocessed.tokens.get(range.clone()).unwrap_or(&[]);
        self.scan(node, tokens, Traits::ALL, false);
        let mut last_site = None;
        for token in tokens {
            if token.is_device_dependent() && last_site.replace(token.site) != Some(token.site) {
                self.scan(node, self.raw_tokens(token.site), Traits::ALL, true);
            }
        }
        for gap in unit.gaps_within(range) {
            self.scan_skipped(node, gap.location);
        }
    }

    fn scan_macro(&mut self, node: usize, definition: &Definition) {
        let tokens = self.raw_tokens(definition.body);
        self.scan(node, tokens, Traits::ALL, true);
        // The arguments of a call may follow the invocation.
        if let Some(last) = tokens.last().filter(|last| last.is_identifier()) {
            let traits = self.call(last, true);
            self.mark(node, traits);
        }
    }

    fn scan_skipped(&mut self, node: usize, location: Location) {
        let tokens = self.raw_tokens(location);
        self.scan(node, tokens, Traits::ALL, true);
        if !tokens.iter().any(Token::starts_directive) {
            return;
        }
        for include in &self.unit.preprocessed.includes {
            let directive = include.directive;
            if directive.file != location.file
                || !(location.start..location.end).contains(&directive.start)
            {
                continue;
            }
            let Some(file) = include.target else {
                continue;
            };
            let included = self.included.get(&file).copied().unwrap_or_else(|| {
                let (start, end) = (0, u32::MAX);
                self.add_node(vec![Text::Skipped(Location { file, start, end })])
            });
            self.included.insert(file, included);
            self.link(node, included, Traits::ALL);
        }
    }

    /// Marks `node` with what `tokens` do, and links it to the names in them.
    fn scan(&mut self, node: usize, tokens: &[Token], mask: Traits, is_raw: bool) {
        let mut traits = Traits::NONE;
        let mut attribute_end = 0;
        let mut in_directive = false;
        let mut next = 0;
        while next < tokens.len() {
            let token = &tokens[next];
            next += 1;
            if is_raw && token.starts_line() {
                in_directive = token.starts_directive();
            }
            if in_directive || !token.is_identifier() {
                if !in_directive && matches!(token.text, sym::HASH_HASH) {
                    traits |= Traits::UNKNOWN;
                }
                continue;
            }
            let word = self.words.get(token.text);
            if let Some(used) = word.node {
                // What is left of a macro's name after expansion is not that macro.
                let is_stale = word.is_macro && !is_raw && !word.has_body;
                self.link(node, used as usize, if is_stale { mask & Traits::NAMED } else { mask });
            }
            traits |= match word.alone {
                Some(traits) => traits,
                None => self.look_up(token.text),
            };
            if next < tokens.len() && matches!(tokens[next].text, sym::LPAREN) {
                let name = self.unit.names.text(token.text);
                if next < attribute_end {
                    if name.contains("group_size") {
                        traits |= Traits::GROUPED;
                    }
                } else if name.starts_with("__attribute") {
                    attribute_end = after_group(tokens, next).unwrap_or(tokens.len());
                } else {
                    traits |= self.call(token, is_raw);
                }
            }
        }
        self.mark(node, traits & mask);
    }

    fn look_up(&mut self, symbol: Symbol) -> Traits {
        let traits = match self.unit.names.text(symbol) {
            "local" | "__local" => Traits::LOCAL,
            "asm" | "__asm" | "__asm__" => Traits::UNKNOWN,
            name if name.starts_with("get_") => of_builtin(name) & Traits::GROUPED,
            _ => Traits::NONE,
        };
        self.words.entry(symbol).alone = Some(traits);
        traits
    }

    /// The traits of `name(`, apart from those of the program's own text for that name.
    fn call(&mut self, name: &Token, is_raw: bool) -> Traits {
        let (word, text) = (self.words.entry(name.text), self.unit.names.text(name.text));
        let traits = *word.called.get_or_insert_with(|| of_builtin(text));
        let is_no_call = || {
            (is_raw && word.is_macro)
                || is_keyword(text)
                || crate::syntax::is_reserved(text)
                || self.unit.scope.vocabulary.word(name.text).is_some()
                || self.typedefs.contains(&name.text)
        };
        match traits {
            // The program's own may be a stand-in, for the devices that lack the real one.
            _ if word.has_body => traits & Traits::GROUPED,
            Traits::UNKNOWN if is_no_call() => Traits::NONE,
            _ => traits,
        }
    }
}

fn of_type(tree: &Tree, ty: TyId) -> Traits {
    match tree[ty].kind {
        _ if tree[ty].space == Some(AddressSpace::Local) => Traits::LOCAL,
        TyKind::Pointer(inner) | TyKind::Array(inner, _) => of_type(tree, inner),
        _ => Traits::NONE,
    }
}

/// The traits of a call of a name that the program does not define.
fn of_builtin(name: &str) -> Traits {
    match builtins::lookup(name).map(|builtin| builtin.role) {
        Some(Role::WorkItem(WorkItem::GlobalId | WorkItem::WorkDim)) => Traits::NONE,
        Some(
            Role::WorkItem(_)
            | Role::Barrier(_)
            | Role::Collective(_)
            | Role::NonUniform
            | Role::AsyncCopy { .. }
            | Role::WaitEvents,
        ) => Traits::GROUPED,
        None if name.contains("sub_group_") || name.starts_with("work_group_") => Traits::GROUPED,
        None
        | Some(
            Role::Pipe | Role::Enqueue | Role::Assumption | Role::ToSpace(AddressSpace::Local),
        ) => Traits::UNKNOWN,
        Some(_) => Traits::NONE,
    }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "return" | "_Pragma"
    )
}

/// The position after the parenthesis that closes the one at `open`.
fn after_group(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0_isize;
    let is_end = |token: &Token| {
        depth += isize::from(token.text == sym::LPAREN) - isize::from(token.text == sym::RPAREN);
        depth == 0
    };
    Some(open + tokens[open..].iter().position(is_end)? + 1)
}
