//! Figures beside their targets, as Markdown.

use std::fmt::{self, Display};

/// What a ratio should be.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// The ratio is only for information.
    None,
    /// No more than this.
    AtMost(f64),
    /// No less than this.
    AtLeast(f64),
}

/// Rows of figures under a heading that names the hardware they came from.
pub struct Table {
    heading: String,
    rows: Vec<[String; 4]>,
}

impl Table {
    /// An empty table of figures from `device`.
    pub fn new(title: impl Display, device: impl Display) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            heading: format!("{title}, on {device} with {cores} host cores"),
            rows: vec![["Case", "Figure", "Ratio", "Target"].map(String::from)],
        }
    }

    /// Adds a figure that stands alone, or that later rows are compared with.
    pub fn figure(&mut self, case: impl Display, figure: impl Display) {
        self.push(case, figure, String::new(), String::new());
    }

    /// Adds a figure with its ratio to another.
    pub fn ratio(&mut self, case: impl Display, figure: impl Display, ratio: f64, target: Target) {
        let verdict = match target {
            Target::None => String::new(),
            Target::AtMost(limit) => verdict(format_args!("≤ {limit}×"), ratio <= limit),
            Target::AtLeast(limit) => verdict(format_args!("≥ {limit}×"), ratio >= limit),
        };
        self.push(case, figure, format!("{ratio:.2}×"), verdict);
    }

    /// Adds a figure whose target is not a ratio.
    pub fn claim(&mut self, case: impl Display, figure: impl Display, target: &str, met: bool) {
        self.push(case, figure, String::new(), verdict(target, met));
    }

    /// Writes it to standard output.
    pub fn print(&self) {
        println!("{self}");
    }

    fn push(&mut self, case: impl Display, figure: impl Display, ratio: String, verdict: String) {
        self.rows.push([case.to_string(), figure.to_string(), ratio, verdict]);
    }
}

fn verdict(target: impl Display, met: bool) -> String {
    format!("{target}: {}", if met { "met" } else { "MISSED" })
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = [0, 1, 2, 3].map(|column| {
            let cells = self.rows.iter().map(|row| row[column].chars().count());
            cells.max().unwrap_or(0)
        });
        let [w0, w1, w2, w3] = widths;
        writeln!(f, "### {}\n", self.heading)?;
        for (index, [case, figure, ratio, verdict]) in self.rows.iter().enumerate() {
            writeln!(f, "| {case:w0$} | {figure:>w1$} | {ratio:>w2$} | {verdict:w3$} |")?;
            if index == 0 {
                let rules = widths.map(|width| "-".repeat(width + 2));
                writeln!(f, "|{}|", rules.join("|"))?;
            }
        }
        Ok(())
    }
}
