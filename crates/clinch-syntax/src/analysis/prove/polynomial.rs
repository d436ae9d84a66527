//! Polynomials with integer coefficients. An operation that grows too large gives `None`.

const MAX_DEGREE: usize = 4;
const MAX_TERMS: usize = 40;
const MAX_COEFFICIENT: i128 = 1 << 100;

/// An integer that is no sum and no product, by its place in a table, from 1.
pub(super) type Atom = u32;

/// A product of atoms, in falling order and filled up with zeros.
pub(super) type Monomial = [Atom; MAX_DEGREE];

const ONE: Monomial = [0; MAX_DEGREE];

/// Terms in order of their monomials, none with a zero coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(Vec<(Monomial, i128)>);

pub(super) fn factors(monomial: &Monomial) -> impl Iterator<Item = Atom> {
    monomial.iter().copied().take_while(|&atom| atom != 0)
}

pub(super) fn product(atoms: impl IntoIterator<Item = Atom>) -> Option<Monomial> {
    let mut monomial = ONE;
    for (at, atom) in atoms.into_iter().enumerate() {
        *monomial.get_mut(at)? = atom;
    }
    monomial.sort_unstable_by(|a, b| b.cmp(a));
    Some(monomial)
}

fn quotient(mut whole: Monomial, part: &Monomial) -> Option<Monomial> {
    for atom in factors(part) {
        *whole.iter_mut().find(|own| **own == atom)? = 0;
    }
    product(whole)
}

impl Polynomial {
    pub fn constant(value: i128) -> Self {
        Self(if value == 0 { Vec::new() } else { vec![(ONE, value)] })
    }

    pub fn atom(atom: Atom) -> Self {
        let mut monomial = ONE;
        monomial[0] = atom;
        Self(vec![(monomial, 1)])
    }

    pub fn new(terms: impl IntoIterator<Item = (Monomial, i128)>) -> Option<Self> {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable_by_key(|term| term.0);
        let mut is_small =
            terms.iter().all(|term| term.1.unsigned_abs() <= MAX_COEFFICIENT as u128);
        terms.dedup_by(|later, kept| {
            let is_like = later.0 == kept.0;
            kept.1 = kept.1.saturating_add(if is_like { later.1 } else { 0 });
            is_like
        });
        terms.retain(|term| term.1 != 0);
        is_small &= terms.len() <= MAX_TERMS;
        is_small.then_some(Self(terms))
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.0
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|term| factors(&term.0))
    }

    pub fn has(&self, atom: Atom) -> bool {
        self.0.iter().any(|term| term.0.contains(&atom))
    }

    /// Its constant term.
    pub fn offset(&self) -> i128 {
        self.0.first().filter(|term| term.0 == ONE).map_or(0, |term| term.1)
    }

    /// Its terms but the constant.
    pub fn varying(&self) -> &[(Monomial, i128)] {
        &self.0[usize::from(self.offset() != 0)..]
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.varying().is_empty().then(|| self.offset())
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|&(monomial, coefficient)| (monomial, -coefficient)).collect())
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::new(self.0.iter().chain(&other.0).copied())
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.negated())
    }

    pub fn shifted(&self, by: i128) -> Option<Self> {
        self.plus(&Self::constant(by))
    }

    pub fn scaled(&self, by: i128) -> Option<Self> {
        self.times(&Self::constant(by))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut terms = Vec::with_capacity(self.0.len() * other.0.len());
        for (a, b) in self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b))) {
            terms.push((product(factors(&a.0).chain(factors(&b.0)))?, a.1.checked_mul(b.1)?));
        }
        Self::new(terms)
    }

    /// The polynomial as `coefficient * atom + rest`, where the rest does not have the atom.
    pub fn split(&self, atom: Atom) -> Option<(Self, Self)> {
        let factor = Self::atom(atom).0[0].0;
        let with = self.0.iter().filter_map(|term| Some((quotient(term.0, &factor)?, term.1)));
        let without = self.0.iter().filter(|term| !term.0.contains(&atom));
        Some((Self::new(with)?, Self(without.copied().collect())))
    }

    /// The quotient, if nothing remains and the divisor or the quotient is a single term.
    pub fn divided(&self, by: &Self) -> Option<Self> {
        let of = |term: &(Monomial, i128), by: &(Monomial, i128)| {
            Some((quotient(term.0, &by.0)?, (term.1 % by.1 == 0).then(|| term.1 / by.1)?))
        };
        match by.terms() {
            [only] => {
                Self::new(self.0.iter().map(|term| of(term, only)).collect::<Option<Vec<_>>>()?)
            }
            terms => {
                let candidates =
                    self.0.iter().filter_map(|term| Self::new([of(term, terms.last()?)?]));
                candidates.into_iter().find(|factor| factor.times(by).as_ref() == Some(self))
            }
        }
    }

    /// With the common factor of its varying terms taken out. It is negative where it was before.
    pub fn reduced(&self) -> Self {
        fn gcd(a: i128, b: i128) -> i128 {
            if b == 0 { a.abs() } else { gcd(b, a % b) }
        }
        let factor = self.varying().iter().fold(0, |factor, term| gcd(term.1, factor)).max(1);
        let terms = self
            .0
            .iter()
            .map(|&(monomial, coefficient)| (monomial, coefficient.div_euclid(factor)));
        Self(terms.filter(|term| term.1 != 0).collect())
    }
}
