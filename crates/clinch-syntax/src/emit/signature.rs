//! Where each kernel is declared.
//!
//! Besides what the parser saw, a branch that only a device takes may define the kernel again.
//! Such a twin is found in the raw text, and is treated alike if its parameters look alike.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::Unit;
use crate::source::Origin;
use crate::symbol::{Symbol, sym};
use crate::token::Token;
use crate::tree::Declaration;

/// One declaration of a kernel. Ranges and positions index `tokens`.
pub(super) struct Signature<'a> {
    pub tokens: std::borrow::Cow<'a, [Token]>,
    /// Whether `tokens` are a twin's own raw tokens, and not the preprocessor's.
    pub is_raw: bool,
    /// From the first specifier up to the body.
    pub head: Range<usize>,
    pub name: usize,
    /// The parameter list with both parentheses.
    pub list: Range<usize>,
    pub params: Vec<Parameter>,
    /// The body with both braces; empty for a prototype.
    pub body: Range<usize>,
}

pub(super) struct Parameter {
    pub tokens: Range<usize>,
    pub name: Option<usize>,
}

/// Every declaration of one kernel.
pub(super) struct Signatures<'a> {
    /// The one that was parsed, then its twins.
    pub definitions: Vec<Signature<'a>>,
    pub prototypes: Vec<Signature<'a>>,
    /// Whether any branch may call it or declare it apart from its definition.
    pub is_referred_to: bool,
}

impl Signatures<'_> {
    /// Whether a device that has the kernel may give it other attributes than those parsed.
    pub fn has_device_attributes(&self, unit: &Unit) -> bool {
        let has_twins = self.definitions.len() > 1;
        self.prototypes.iter().chain(self.definitions.first()).any(|declaration| {
            let is_dependent = |at: usize| declaration.tokens[at].is_device_dependent();
            (has_twins || !is_dependent(declaration.name))
                && declaration.attributes(unit).into_iter().flatten().any(is_dependent)
        })
    }
}

impl<'a> Signature<'a> {
    fn parsed(unit: &'a Unit, declaration: &Declaration) -> Self {
        let params = declaration
            .params
            .iter()
            .map(|param| Parameter { tokens: param.tokens.clone(), name: param.name_at });
        Self {
            tokens: unit.preprocessed.tokens.as_slice().into(),
            is_raw: false,
            head: declaration.signature.clone(),
            name: declaration.name_at,
            list: declaration.param_list.clone(),
            params: params.collect(),
            body: declaration.body.clone().unwrap_or_default(),
        }
    }

    /// The positions outside the parameter list.
    pub fn around_list(&self) -> impl Iterator<Item = usize> + use<> {
        (self.head.start..self.list.start).chain(self.list.end..self.head.end)
    }

    /// Each `__attribute__((…))` of the kernel itself.
    pub fn attributes(&self, unit: &Unit) -> Vec<Range<usize>> {
        let is_attribute = |at: &usize| {
            let word = unit.names.text(self.tokens[*at].text);
            matches!(word, "__attribute__" | "__attribute")
        };
        let starts = self.around_list().filter(is_attribute);
        let attributes = starts.filter_map(|at| Some(at..closing(&self.tokens, at + 1)? + 1));
        attributes.collect()
    }

    /// Reads `tokens` as a definition whose parameters are like this one's.
    fn twin(&self, tokens: &[Token], type_names: &HashSet<Symbol>) -> Option<Self> {
        let list = 1..closing(tokens, 1)? + 1;
        let ends_head = |token: &Token| matches!(token.text, sym::LBRACE | sym::SEMI);
        let open = list.end + tokens[list.end..].iter().position(ends_head)?;
        let body = open..closing(tokens, open)? + 1;
        let ranges = split_at_commas(tokens, list.start + 1..list.end - 1);
        if ranges.len() != self.params.len().max(1) {
            return None;
        }
        let mut params = Vec::new();
        for (own, range) in self.params.iter().zip(ranges) {
            let find = |word: Symbol| range.clone().rfind(|&at| tokens[at].text == word);
            // The assertions name these types, and must find them declared.
            let mut written = self.tokens[own.tokens.clone()].iter();
            if written
                .any(|t| !t.is_expanded() && type_names.contains(&t.text) && find(t.text).is_none())
            {
                return None;
            }
            let name = own.name.and_then(|at| find(self.tokens[at].text));
            params.push(Parameter {
                name: name.or_else(|| range.clone().rfind(|&at| tokens[at].is_identifier())),
                tokens: range,
            });
        }
        Some(Self {
            tokens: tokens[..body.end].to_vec().into(),
            is_raw: true,
            head: 0..open,
            name: 0,
            list,
            params,
            body,
        })
    }
}

/// The declarations of each of the interface's kernels; without twins if the reading `is_exact`.
pub(super) fn of_kernels(unit: &Unit, is_exact: bool) -> Vec<Signatures<'_>> {
    let tokens = &unit.preprocessed.tokens;
    let (mut all, mut kernels) = (Vec::new(), HashMap::new());
    for function in unit.tree.kernels.iter().map(|&id| &unit.tree[id]) {
        let parsed = function.declarations.iter().map(|own| Signature::parsed(unit, own));
        let (prototypes, definitions) = parsed.partition(|signature| signature.body.is_empty());
        kernels.insert(function.name, all.len());
        all.push(Signatures { definitions, prototypes, is_referred_to: false });
    }
    for at in calls(tokens) {
        if let Some(&kernel) = kernels.get(&tokens[at].text) {
            all[kernel].is_referred_to |= all[kernel].definitions[0].name != at;
        }
    }

    if is_exact {
        return all;
    }
    let declarations = unit.tree.functions.iter().flat_map(|function| &function.declarations);
    let parsed: HashSet<_> = declarations.map(|own| tokens[own.name_at].spelled).collect();
    let type_names = type_names(unit);
    for source in unit.sources.iter().filter(|s| s.origin == Origin::File) {
        let lines = source.tokens.chunk_by(|_, next| !next.starts_line());
        let lines = lines.filter(|line| !line[0].starts_directive());
        let raw = lines.collect::<Vec<_>>().concat();
        for at in calls(&raw) {
            let Some(&kernel) = kernels.get(&raw[at].text) else {
                continue;
            };
            if parsed.contains(&raw[at].spelled) {
                continue;
            }
            let signatures = &mut all[kernel];
            let returns_void = at > 0 && unit.names.text(raw[at - 1].text) == "void";
            let twin =
                returns_void.then(|| signatures.definitions[0].twin(&raw[at..], &type_names));
            match twin.flatten() {
                Some(twin) => signatures.definitions.push(twin),
                None => signatures.is_referred_to = true,
            }
        }
    }
    all
}

/// The last word of each typedef, struct, union and enum that file-scope code can name.
fn type_names(unit: &Unit) -> HashSet<Symbol> {
    let interface = &unit.interface;
    let typedefs = interface.typedefs.iter().map(|typedef| &typedef.name);
    let records = interface.records.iter().flat_map(|r| &r.spelling);
    let enums = interface.enums.iter().flat_map(|e| &e.spelling);
    let spellings = typedefs.chain(records).chain(enums);
    let words = spellings.filter_map(|spelling| unit.names.find(spelling.rsplit(' ').next()?));
    words.collect()
}

/// The positions of the names that a parenthesis follows.
fn calls(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let is_call = |at: &usize| tokens[*at + 1].text == sym::LPAREN && tokens[*at].is_identifier();
    (0..tokens.len().saturating_sub(1)).filter(is_call)
}

/// The position of the bracket that closes the one at `open`.
pub(super) fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let opener = tokens.get(open)?.text;
    let closer = match opener {
        sym::LPAREN => sym::RPAREN,
        sym::LBRACKET => sym::RBRACKET,
        sym::LBRACE => sym::RBRACE,
        _ => return None,
    };
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += i32::from(tokens[at].text == opener) - i32::from(tokens[at].text == closer);
        depth == 0
    })
}

fn split_at_commas(tokens: &[Token], range: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let (mut start, mut at) = (range.start, range.start);
    while at < range.end {
        if tokens[at].text == sym::COMMA {
            parts.push(start..at);
            start = at + 1;
        }
        at = closing(tokens, at).unwrap_or(at) + 1;
    }
    parts.push(start..range.end);
    parts
}
