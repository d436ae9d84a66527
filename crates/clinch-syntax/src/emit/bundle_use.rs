//! Checks the uses of a parameter that points to a bundle.
//!
//! The rewritten kernel has the struct in private memory, so the pointer itself must not be seen:
//! only reading `pointer->field` means the same as before.

use std::ops::Range;

use super::rewrite::Bundle;
use super::signature::closing;
use crate::symbol::{Symbol, sym};
use crate::token::Token;
use crate::{Diagnostic, Interface, Severity, Type, Unit};

impl Unit {
    /// Reports the first misuse of each pointer to a bundle.
    pub(crate) fn check_bundle_pointers(&mut self) {
        let mut faults = Vec::new();
        for function in &self.declarations.functions {
            let (Some(kernel), Some(body)) = (function.kernel, &function.body) else {
                continue;
            };
            if self.interface.kernels[kernel].unbindable.is_some() {
                continue;
            }
            for param in &function.params {
                if let Some(bundle) = Bundle::of(&self.interface, &param.declared.ty)
                    && bundle.behind.is_some()
                    && let Some((name, _)) = param.declared.name
                {
                    faults.extend(self.first_misuse(name, &bundle.record, body.clone()));
                }
            }
        }
        self.diagnostics.append(&mut faults);
    }

    fn first_misuse(&self, name: Symbol, record: &Type, body: Range<usize>) -> Option<Diagnostic> {
        let tokens = &self.preprocessed.tokens[..body.end];
        let mut blocks = Vec::new();
        let mut shadowed_to = 0;
        for at in body {
            match tokens[at].text {
                sym::LBRACE => blocks.push(at),
                sym::RBRACE => drop(blocks.pop()),
                _ => {}
            }
            if tokens[at].text != name || at < shadowed_to || is_other_name(tokens, at) {
                continue;
            }
            if let Some(end) = self.scope_declared_at(at, *blocks.last()?) {
                shadowed_to = end;
            } else if let Some(misuse) = misuse(self, tokens, at, record) {
                let name = self.names.text(name);
                let ty = self.interface.type_name(record);
                return Some(Diagnostic {
                    severity: Severity::Error,
                    message: format!("`{name}` points to a struct of buffers, so {misuse}"),
                    location: Some(tokens[at].place()),
                    help: Some(format!(
                        "pass it by value, as `{ty} {name}`, and write `{name}.field`; \
                         a helper can then take `&{name}` as `const {ty}*`. \
                         For many lists, keep one buffer and its offsets, as `Ragged` does"
                    )),
                });
            }
        }
        None
    }

    /// Where the scope ends, if the name at `at` is declared there. `block` is the `{` around it.
    fn scope_declared_at(&self, at: usize, block: usize) -> Option<usize> {
        let tokens = &self.preprocessed.tokens;
        let mut depth = 0;
        let boundary = (block..at).rev().find(|&before| {
            let word = tokens[before].text;
            depth += i32::from(word == sym::RPAREN) - i32::from(word == sym::LPAREN);
            depth < 0 || matches!(word, sym::SEMI | sym::LBRACE | sym::RBRACE)
        })?;
        let before = tokens[..at].iter().rfind(|token| token.text != sym::STAR)?;
        let follows_specifiers = !tokens[boundary..at].iter().any(|t| t.text == sym::ASSIGN);
        if !self.starts_type(&tokens[boundary + 1], at)
            || !follows_specifiers && before.text != sym::COMMA
        {
            return None;
        }
        if tokens[boundary].text != sym::LPAREN {
            return closing(tokens, block);
        }
        (tokens[boundary - 1].text == sym::FOR).then_some(())?;
        let body = closing(tokens, boundary)? + 1;
        let end = (body..tokens.len())
            .find(|&end| matches!(tokens[end].text, sym::SEMI | sym::LBRACE))?;
        Some(closing(tokens, end).unwrap_or(end))
    }
}

fn is_tag_keyword(word: Symbol) -> bool {
    matches!(word, sym::STRUCT | sym::UNION | sym::ENUM)
}

/// Whether the name at `at` is a member, a tag or a label.
fn is_other_name(tokens: &[Token], at: usize) -> bool {
    let before = tokens[at - 1].text;
    let is_label = tokens.get(at + 1).is_some_and(|next| next.text == sym::COLON)
        && matches!(before, sym::SEMI | sym::LBRACE | sym::RBRACE);
    is_label || is_tag_keyword(before) || matches!(before, sym::DOT | sym::ARROW | sym::GOTO)
}

/// What is wrong with the use of the pointer at `at`.
fn misuse(unit: &Unit, tokens: &[Token], at: usize, record: &Type) -> Option<&'static str> {
    let word = |at: usize| tokens.get(at).map_or(sym::EMPTY, |token| token.text);
    // The expression so far, which grows to the right and sheds the parentheses that macros add.
    let (mut start, mut end) = (at, at + 1);
    let mut ty: Option<Type> = None;
    loop {
        let is_grouped = word(start - 1) == sym::LPAREN
            && word(end) == sym::RPAREN
            && !ends_operand(&tokens[start - 2]);
        if is_grouped {
            (start, end) = (start - 1, end + 1);
            continue;
        }
        let member = || tokens.get(end + 1).map(|token| unit.names.text(token.text));
        (ty, end) = match (&ty, word(end)) {
            (None, sym::ARROW) => (Some(field(&unit.interface, record, member()?)?), end + 2),
            (None, sym::SEMI) if unit.names.text(word(start - 2)) == "void" => return None,
            (None, _) => return Some("the kernel can only read its fields with `->`"),
            (Some(Type::Vector(scalar, _)), sym::DOT) => (Some(Type::Scalar(*scalar)), end + 2),
            (Some(outer), sym::DOT) => (Some(field(&unit.interface, outer, member()?)?), end + 2),
            (Some(Type::Array(element, _)), sym::LBRACKET) => {
                (Some((**element).clone()), closing(tokens, end)? + 1)
            }
            (Some(Type::Pointer(_)), sym::LBRACKET | sym::ARROW) => return None,
            _ => break,
        };
    }
    let (before, after) = (word(start - 1), word(end));
    let is_operand_of_size = matches!(unit.names.text(before), "sizeof" | "vec_step")
        || before == sym::LPAREN && word(start - 2) == sym::SIZEOF;
    let is_pointed_to = before == sym::AMP && is_unary(unit, tokens, start - 1)
        || matches!(ty, Some(Type::Array(..))) && !is_operand_of_size && before != sym::STAR;
    let steps = |word| matches!(word, sym::INCREMENT | sym::DECREMENT);
    let is_assigned = unit.names.text(after).ends_with('=')
        && !matches!(after, sym::EQ | sym::NE | sym::LE | sym::GE)
        && before != sym::STAR;
    if is_assigned || steps(before) || steps(after) {
        Some("the kernel cannot change its fields, and the host would not see the change")
    } else {
        is_pointed_to.then_some("the kernel cannot take the address of a field")
    }
}

/// Whether the operator at `at` has no left operand.
fn is_unary(unit: &Unit, tokens: &[Token], at: usize) -> bool {
    if tokens[at - 1].text != sym::RPAREN {
        return !ends_operand(&tokens[at - 1]);
    }
    let open = (1..at).rev().find(|&open| tokens[open].text == sym::LPAREN);
    open.is_some_and(|open| {
        let is_cast =
            unit.starts_type(&tokens[open + 1], at) && tokens[open - 1].text != sym::SIZEOF;
        is_cast && closing(tokens, open) == Some(at - 1)
    })
}

/// Whether an expression ends with this token. A `)` may end a cast, and does not count.
fn ends_operand(token: &Token) -> bool {
    let is_keyword =
        matches!(token.text, sym::RETURN | sym::ELSE | sym::DO | sym::SIZEOF | sym::CASE);
    let is_closer = matches!(token.text, sym::RBRACKET | sym::INCREMENT | sym::DECREMENT);
    !is_keyword && token.kind != crate::token::TokenKind::Punctuator || is_closer
}

/// The type of a member, which may belong to an anonymous struct or union.
fn field(interface: &Interface, ty: &Type, name: &str) -> Option<Type> {
    let Type::Record(id) = ty else { return None };
    let mut fields = interface.records[id.0].fields.iter();
    fields.find_map(|member| match &member.name {
        Some(own) => (own == name).then(|| member.ty.clone()),
        None => field(interface, &member.ty, name),
    })
}
