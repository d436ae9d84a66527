//! Parsers for the options' values.

use anyhow::{Context, Result, bail, ensure};

/// `--kind NAME=EPSILON,SIGMA[,MASS]`
#[derive(Clone)]
pub struct KindOption {
    pub name: String,
    pub epsilon: f64,
    pub sigma: f64,
    pub mass: Option<f64>,
}

/// `--pair NAME,NAME=EPSILON,SIGMA[,CUTOFF]`
#[derive(Clone)]
pub struct PairOption {
    pub names: [String; 2],
    pub epsilon: f64,
    pub sigma: f64,
    pub cutoff: Option<f64>,
}

pub fn not_negative(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let number = number.with_context(|| format!("`{text}` is not a finite number"))?;
    ensure!(number >= 0.0, "{text} is negative");
    Ok(number)
}

pub fn positive(text: &str) -> Result<f64> {
    let number = not_negative(text)?;
    ensure!(number > 0.0, "{text} is not above 0");
    Ok(number)
}

pub fn cells(text: &str) -> Result<[usize; 3]> {
    let counts =
        text.split([',', 'x']).map(|count| count.trim().parse().ok().filter(|&count| count > 0));
    match counts.collect::<Option<Vec<usize>>>().as_deref() {
        Some(&[n]) => Ok([n; 3]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => bail!("give one whole number above 0, or three, as in 20,20,40"),
    }
}

pub fn share(text: &str) -> Result<(String, f64)> {
    let (kind, share) = text.split_once('=').unwrap_or((text, "1"));
    Ok((name(kind)?, positive(share)?))
}

pub fn kind(text: &str) -> Result<KindOption> {
    let (kind, numbers) = text.split_once('=').context("write it as in Ar=0.0104,3.4")?;
    let (epsilon, sigma, mass) = parameters(numbers)?;
    Ok(KindOption { name: name(kind)?, epsilon, sigma, mass })
}

pub fn pair(text: &str) -> Result<PairOption> {
    let parts =
        text.split_once('=').and_then(|(names, numbers)| Some((names.split_once(',')?, numbers)));
    let ((a, b), numbers) = parts.context("write it as in A,B=1.5,0.8")?;
    let (epsilon, sigma, cutoff) = parameters(numbers)?;
    Ok(PairOption { names: [name(a)?, name(b)?], epsilon, sigma, cutoff })
}

/// Epsilon, sigma, and perhaps a third number.
fn parameters(text: &str) -> Result<(f64, f64, Option<f64>)> {
    let numbers: Vec<&str> = text.split(',').collect();
    ensure!(matches!(numbers.len(), 2 | 3), "give two or three numbers after `=`");
    let third = numbers.get(2).map(|number| positive(number)).transpose()?;
    Ok((not_negative(numbers[0])?, positive(numbers[1])?, third))
}

/// A name that survives being written to a trajectory and read again.
fn name(text: &str) -> Result<String> {
    let name = text.trim();
    let is_word = !name.is_empty() && !name.starts_with('#') && !name.contains(char::is_whitespace);
    ensure!(is_word, "`{text}` cannot name a kind of atom; use one word");
    Ok(name.to_owned())
}
