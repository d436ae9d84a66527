//! A Gaussian process: a guess at a function between the points where it is known, with its doubt.

/// How far apart points must be for their values to say little of each other.
const REACH: f64 = 1.0;

/// The share of the variance that is noise, or too local to learn from.
const NOISE: f64 = 0.02;

pub(super) struct Model<'a> {
    points: Vec<&'a [f64]>,
    /// The rows of the Cholesky factor of the points' correlations.
    factor: Vec<Vec<f64>>,
    /// The values less their mean, divided by that factor.
    weights: Vec<f64>,
    mean: f64,
    deviation: f64,
}

/// Matérn's, with ν = 3/2.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let squares: f64 = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum();
    let distance = (3.0 * squares).sqrt() / REACH;
    (1.0 + distance) * (-distance).exp()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl<'a> Model<'a> {
    /// `known` is not empty.
    pub fn fit(known: &[(&'a [f64], f64)]) -> Self {
        let count = known.len() as f64;
        let mean = known.iter().map(|(_, value)| value).sum::<f64>() / count;
        let squares: f64 = known.iter().map(|(_, value)| (value - mean).powi(2)).sum();
        let deviation = (squares / count).sqrt().max(0.05);
        let mut model = Self { points: vec![], factor: vec![], weights: vec![], mean, deviation };
        for &(point, value) in known {
            let mut row = model.row_for(point);
            let diagonal = (1.0 + NOISE - dot(&row, &row)).sqrt();
            model.weights.push((value - mean - dot(&row, &model.weights)) / diagonal);
            row.push(diagonal);
            model.factor.push(row);
            model.points.push(point);
        }
        model
    }

    fn row_for(&self, point: &[f64]) -> Vec<f64> {
        let mut row = Vec::with_capacity(self.points.len() + 1);
        for (known, own) in self.points.iter().zip(&self.factor) {
            row.push((correlation(point, known) - dot(&row, own)) / own[row.len()]);
        }
        row
    }

    /// The value's mean and standard deviation at `point`.
    pub fn predict(&self, point: &[f64]) -> (f64, f64) {
        let row = self.row_for(point);
        let doubt = (1.0 + NOISE - dot(&row, &row)).sqrt();
        (self.mean + dot(&row, &self.weights), self.deviation * doubt)
    }
}
