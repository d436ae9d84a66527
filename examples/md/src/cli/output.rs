//! Where a run's results go.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clinch_md::system::{Atom, System};
use clinch_md::write::table::Row;
use clinch_md::write::{plot, xyz};
use indicatif::{ProgressBar, ProgressStyle};

use super::draft::{self, Draft};
use super::terminal::{ClosedPipe, print};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Steps between the table's rows [default: a tenth of the run]
    #[arg(long, value_name = "N")]
    report_every: Option<NonZeroU64>,

    /// Print one JSON object, with every digit, in place of the table
    #[arg(long)]
    pub json: bool,

    /// Write the atoms as they move, as extended XYZ
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,

    /// Steps between the trajectory's frames [default: as between rows]
    #[arg(long, value_name = "N", requires = "trajectory")]
    frame_every: Option<NonZeroU64>,

    /// Write the last step alone, as extended XYZ, to go on from later
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// Plot the table's energies as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl OutputOptions {
    pub fn row_interval(&self, steps: u64) -> u64 {
        self.report_every.map_or((steps / 10).max(1), NonZeroU64::get)
    }

    pub fn frame_interval(&self, steps: u64) -> Option<u64> {
        let interval = self.frame_every.map_or(self.row_interval(steps), NonZeroU64::get);
        self.trajectory.is_some().then_some(interval)
    }

    fn writes_files(&self) -> bool {
        self.trajectory.is_some() || self.save.is_some() || self.plot.is_some()
    }

    /// Refuses to write over the input, or to write two things to one file.
    pub fn check_paths(&self, input: Option<&Path>) -> Result<()> {
        let paths = [
            ("the input", input),
            ("--trajectory", self.trajectory.as_deref()),
            ("--save", self.save.as_deref()),
            ("--plot", self.plot.as_deref()),
        ];
        let mut seen: Vec<(&str, PathBuf)> = Vec::new();
        for (name, path) in paths {
            let Some(path) = path.filter(|path| !draft::is_stream(path)) else { continue };
            // A path that leads nowhere gets its error when it is opened.
            let Ok(whole) = draft::resolve(path) else { continue };
            if let Some((other, _)) = seen.iter().find(|(_, taken)| *taken == whole) {
                bail!("{name} would write over {other}, {}; give it another name", path.display());
            }
            seen.push((name, whole));
        }
        Ok(())
    }
}

/// The terminal and the files. Only the first rank's does anything.
pub struct Output<'a> {
    options: &'a OutputOptions,
    is_active: bool,
    last_step: u64,
    pub progress: ProgressBar,
    trajectory: Option<BufWriter<File>>,
    rows: Vec<Row>,
}

impl<'a> Output<'a> {
    pub fn open(options: &'a OutputOptions, is_active: bool, last_step: u64) -> Result<Self> {
        let mut output = Self {
            options,
            is_active,
            last_step,
            progress: ProgressBar::hidden(),
            trajectory: None,
            rows: Vec::new(),
        };
        if is_active {
            // Better to learn of a bad path now than after the run. What is there stays until then.
            for path in [&options.save, &options.plot].into_iter().flatten() {
                // Closing a pipe would end its reader.
                if !draft::is_stream(path) {
                    Draft::new(path).with_context(|| cannot_write(path))?;
                }
            }
            if let Some(path) = &options.trajectory {
                output.trajectory = Some(BufWriter::new(replace(path, |_| Ok(()))?));
            }
            let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left")?;
            output.progress = ProgressBar::new(last_step).with_style(style);
        }
        Ok(output)
    }

    pub fn add_row(&mut self, row: Row) -> Result<()> {
        if self.is_active && !self.options.json {
            let printed = self.progress.suspend(|| match self.rows[..] {
                [] => print(format_args!("{}\n{row}", Row::HEADING)),
                _ => print(row),
            });
            match printed {
                // Nobody reads the table any more, but the files are still wanted.
                Err(error) if error.is::<ClosedPipe>() && self.options.writes_files() => {}
                printed => printed?,
            }
        }
        self.progress.set_position(row.step);
        self.rows.push(row);
        Ok(())
    }

    pub fn add_frame(
        &mut self,
        system: &System,
        atoms: &[Atom],
        step: u64,
        time: f64,
    ) -> Result<()> {
        if let (Some(file), Some(path)) = (&mut self.trajectory, &self.options.trajectory) {
            xyz::frame(file, system, atoms, step, time).with_context(|| cannot_write(path))?;
        }
        if let (true, Some(path)) = (self.is_active && step == self.last_step, &self.options.save) {
            replace(path, |file| xyz::frame(&mut BufWriter::new(file), system, atoms, step, time))?;
        }
        Ok(())
    }

    /// Clears the progress bar, writes the plot, and returns the table.
    pub fn close(self) -> Result<Vec<Row>> {
        self.progress.finish_and_clear();
        if let (true, Some(path)) = (self.is_active, &self.options.plot) {
            let svg = plot::svg(&self.rows)?;
            replace(path, |file| file.write_all(svg.as_bytes()))?;
        }
        Ok(self.rows)
    }
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<File> {
    let replaced = Draft::new(path).and_then(|mut draft| {
        write(&mut draft.file)?;
        draft.commit()
    });
    replaced.with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
