//! Which ranges of tokens a device may see differently.

use std::ops::Range;

use super::Typer;
use crate::preprocess::Gap;
use crate::token::Token;

pub(super) struct Dependence {
    /// For each position, the device-dependent tokens and the gaps at earlier positions. It is
    /// empty if there are none at all.
    before: Vec<u32>,
}

impl Dependence {
    pub fn new(tokens: &[Token], mut gaps: &[Gap]) -> Self {
        let mut first = 0;
        while first < tokens.len() && tokens[first].flags & Token::DEVICE_DEPENDENT == 0 {
            first += 1;
        }
        if first == tokens.len() && gaps.is_empty() {
            return Self { before: Vec::new() };
        }
        let mut before = vec![0; tokens.len() + 1];
        let (counts, mut i) = (before.as_mut_slice(), 0);
        while i < tokens.len() {
            counts[i + 1] = counts[i] + (tokens[i].flags & Token::DEVICE_DEPENDENT != 0) as u32;
            while let [gap, rest @ ..] = gaps
                && gap.before <= i
            {
                counts[i + 1] += 1;
                gaps = rest;
            }
            i += 1;
        }
        Self { before }
    }

    /// The device-dependent tokens in a range, and the gaps within it or right before it.
    #[inline(always)]
    pub fn count(&self, tokens: &Range<usize>) -> u32 {
        let before = self.before.as_slice();
        if tokens.end < before.len() { before[tokens.end] - before[tokens.start] } else { 0 }
    }
}

impl<'a> Typer<'a> {
    /// The gaps that come right before the tokens of a range.
    pub(super) fn gaps(&self, tokens: &Range<usize>) -> &'a [Gap] {
        let gaps = if self.faults.is_some() { &self.input.preprocessed.gaps[..] } else { &[] };
        let before = |position| gaps.partition_point(|gap| gap.before < position);
        &gaps[before(tokens.start)..before(tokens.end)]
    }

    /// Whether a device may see part of a declaration differently. Whole declarations that it may
    /// see before it do not count.
    pub(super) fn is_dependent_text(&self, tokens: &Range<usize>) -> bool {
        let count = self.dependence.count(tokens) as usize;
        count > 0 && {
            let ahead = self.gaps(&(tokens.start..tokens.start + 1));
            count > ahead.iter().take(64).filter(|gap| gap.is_complete).count()
        }
    }
}
