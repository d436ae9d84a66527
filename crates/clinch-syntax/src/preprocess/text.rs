//! Expanding text that is no part of the program: contracts, and the values of macros.

use super::macros::Kind;
use super::{Preprocessor, Texts};
use crate::Location;
use crate::diagnostic::Faults;
use crate::lexer::lex;
use crate::source::Origin;
use crate::symbol::Symbol;
use crate::token::{Token, TokenKind};

/// The steps that one macro's value may take, and that all may take beyond a few each.
const STEPS_FOR_ONE_VALUE: usize = 20_000;
const STEPS_FOR_ALL_VALUES: usize = 4_000_000;
const STEPS_FOR_ANY_VALUE: usize = 200;

/// An object-like macro that is in force at the end of the file.
pub(crate) struct MacroValue {
    pub name: Symbol,
    /// The `#` of its definition.
    pub location: Location,
    /// Its full expansion.
    pub tokens: Vec<Token>,
}

impl Preprocessor<'_> {
    /// Expands tokens on their own in at most `steps` steps. A fault is returned, not reported.
    pub(super) fn try_expanding(
        &mut self,
        tokens: &[Token],
        steps: usize,
    ) -> Result<Vec<Token>, String> {
        let limit = std::mem::replace(&mut self.step_limit, self.steps + steps);
        let was_halted = self.is_halted;
        self.trial = Some(None);
        let expanded = self.expand_list(tokens);
        let is_too_long = self.steps > self.step_limit;
        (self.step_limit, self.is_halted) = (limit, was_halted);
        match self.trial.take().flatten() {
            Some(_) if is_too_long => Err("its macros expand to too much text".to_owned()),
            Some(diagnostic) => Err(diagnostic.message),
            None => Ok(expanded),
        }
    }
}

impl Texts<'_> {
    /// Expands `text` with the macros as they stood at position `at`.
    pub fn expand(self, text: &str, at: usize) -> Result<Vec<Token>, String> {
        let toggle = |mut tokens: Vec<Token>| {
            tokens.iter_mut().for_each(|token| token.flags ^= Token::EXPANDED);
            tokens
        };
        let tokens = toggle(lex(text, 0, self.names).tokens);
        self.out.macros.seek(at);
        let steps = STEPS_FOR_ONE_VALUE + 8 * tokens.len();
        Preprocessor::new(self, None, &mut Faults::default())
            .try_expanding(&tokens, steps)
            .map(toggle)
    }

    /// The user's macros that may be numbers, in the order of their definitions.
    pub fn macro_values(self) -> Vec<MacroValue> {
        self.out.macros.seek(usize::MAX);
        let mut faults = Faults::default();
        let mut preprocessor = Preprocessor::new(self, None, &mut faults);
        let mut values = Vec::new();
        for index in 0..preprocessor.out.macros.list.len() {
            let macros = &preprocessor.out.macros;
            let definition = &macros.list[index];
            let (name, location) = (definition.name, definition.location);
            if definition.kind != Kind::Object
                || definition.pieces.is_empty()
                || macros.binding(name).id as usize != index + 1
                || preprocessor.sources[location.file as usize].origin == Origin::BuiltIn
            {
                continue;
            }
            let token = Token {
                kind: TokenKind::Identifier,
                flags: 0,
                text: name,
                spelled: location,
                site: location,
            };
            let steps =
                match preprocessor.steps < STEPS_FOR_ALL_VALUES + index * STEPS_FOR_ANY_VALUE {
                    true => STEPS_FOR_ONE_VALUE,
                    false => STEPS_FOR_ANY_VALUE,
                };
            if let Ok(tokens) = preprocessor.try_expanding(&[token], steps)
                && !tokens.iter().any(|token| preprocessor.is_place_macro(token))
            {
                values.push(MacroValue { name, location, tokens });
            }
        }
        values
    }
}

impl Preprocessor<'_> {
    /// Whether a number came from `__LINE__` or `__COUNTER__`, and so differs at each use.
    fn is_place_macro(&self, token: &Token) -> bool {
        let source = &self.sources[token.spelled.file as usize];
        token.kind == TokenKind::Number
            && matches!(source.slice(token.spelled), "__LINE__" | "__COUNTER__")
    }
}
