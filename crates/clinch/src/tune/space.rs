//! All the candidates, each with a number.

use std::collections::HashSet;

use super::Choice;
use crate::Result;
use crate::error::error;

const MOST_CANDIDATES: usize = 1_000_000_000;

/// The last axis changes fastest. That is the group size, which needs no new build.
#[derive(Default)]
pub(super) struct Space {
    macros: Vec<(String, Vec<String>)>,
    locals: Option<Vec<Vec<usize>>>,
    /// For each axis and each of its values, a point that is near those of similar values.
    points: Vec<Vec<Vec<f64>>>,
}

impl Space {
    pub fn define(&mut self, name: &str, values: impl Iterator<Item = String>) {
        let values = distinct(values);
        let numbers: Option<Vec<f64>> = values.iter().map(|value| value.parse().ok()).collect();
        let points = match numbers {
            Some(numbers) => ranks(&numbers).into_iter().map(|rank| vec![rank]).collect(),
            // Words have no order, so each is equally far from the others.
            None => (0..values.len())
                .map(|own| (0..values.len()).map(|i| f64::from(i == own) / 2.0).collect())
                .collect(),
        };
        self.points.insert(self.macros.len(), points);
        self.macros.push((name.to_owned(), values));
    }

    pub fn local(&mut self, sizes: impl Iterator<Item = Vec<usize>>) {
        let sizes = distinct(self.locals.take().into_iter().flatten().chain(sizes));
        let sides = [0, 1, 2].map(|d| {
            ranks(&Vec::from_iter(sizes.iter().map(|size| *size.get(d).unwrap_or(&1) as f64)))
        });
        self.points.truncate(self.macros.len());
        self.points.push((0..sizes.len()).map(|i| sides.iter().map(|d| d[i]).collect()).collect());
        self.locals = Some(sizes);
    }

    pub fn count(&self) -> usize {
        self.points.iter().map(Vec::len).fold(1, usize::saturating_mul)
    }

    pub fn require_usable(&self) -> Result<()> {
        let names = self.macros.iter().map(|(name, _)| name.as_str()).chain(["local"]);
        let mut seen = HashSet::new();
        for (name, values) in names.zip(&self.points) {
            if values.is_empty() {
                return Err(error!(Argument, "`{name}` has no value to try; give at least one"));
            }
            if !seen.insert(name) {
                return Err(error!(Argument, "`{name}` is tried twice; give its values together"));
            }
        }
        match self.count() {
            ..=MOST_CANDIDATES => Ok(()),
            _ => Err(error!(Range, "there are over 10⁹ candidates; try fewer values")),
        }
    }

    /// For each axis: the place of the value that `index` has, and how far apart its places are.
    fn places(&self, index: usize) -> impl Iterator<Item = (usize, usize)> {
        self.points.iter().scan(self.count(), move |stride, values| {
            *stride /= values.len();
            Some((index / *stride % values.len(), *stride))
        })
    }

    pub fn choice(&self, index: usize) -> Choice {
        let mut places = self.places(index).map(|(place, _)| place);
        let macros = self.macros.iter().zip(&mut places);
        let defines = macros.map(|((name, values), i)| (name.clone(), values[i].clone())).collect();
        let local = self.locals.as_ref().zip(places.next()).map(|(sizes, i)| sizes[i].clone());
        Choice { defines, local }
    }

    pub fn point(&self, index: usize) -> Vec<f64> {
        let places = self.places(index).zip(&self.points);
        places.flat_map(|((place, _), points)| &points[place]).copied().collect()
    }

    /// Those that differ from `index` on one axis, by a few places.
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        self.places(index).zip(&self.points).flat_map(move |((place, stride), values)| {
            let near = place.saturating_sub(4)..values.len().min(place + 5);
            near.map(move |other| index - place * stride + other * stride)
        })
    }
}

fn distinct<T: Clone + Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    values.filter(|value| seen.insert(value.clone())).collect()
}

/// Where each number stands among the distinct ones, from 0 to 1.
fn ranks(numbers: &[f64]) -> Vec<f64> {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.dedup();
    let last = sorted.len().saturating_sub(1).max(1) as f64;
    let rank = |number: &f64| sorted.partition_point(|other| other < number) as f64 / last;
    numbers.iter().map(rank).collect()
}
