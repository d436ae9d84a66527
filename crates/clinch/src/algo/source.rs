//! Putting a program together: the user's code, the host's definitions, then the kernel files.

use std::fmt::{Display, Write};

use super::Expr;
use super::inputs::{Column, NAMES};
use super::tuning::Tiling;
use crate::element::{Shape, Type};
use crate::error::error;
use crate::{DeviceInfo, Result};

macro_rules! files {
    ($($name:ident = $path:literal,)+) => {
        /// A file under `kernels/`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum File {
            $($name,)+
        }

        impl File {
            fn text(self) -> &'static str {
                match self {
                    $(Self::$name => include_str!(concat!("kernels/", $path)),)+
                }
            }
        }
    };
}

files! {
    Common = "common.cl",
    EmitScan = "emit_scan.cl",
    EmitSelect = "emit_select.cl",
    Gather = "gather.cl",
    Histogram = "histogram.cl",
    Map = "map.cl",
    Pairwise = "pairwise.cl",
    Random = "random.cl",
    Reduce = "reduce.cl",
    ScanTotals = "scan_totals.cl",
    Segments = "segments.cl",
    SortCount = "sort_count.cl",
    CpuReduce = "cpu/reduce.cl",
    CpuScan = "cpu/scan.cl",
    CpuSegments = "cpu/segments.cl",
    CpuSort = "cpu/sort.cl",
    NvidiaLookBack = "nvidia/look_back.cl",
    NvidiaRuns = "nvidia/runs.cl",
    NvidiaScan = "nvidia/scan.cl",
    NvidiaSort = "nvidia/sort.cl",
    NvidiaSortCount = "nvidia/sort_count.cl",
    NvidiaWarp = "nvidia/warp.cl",
    PortableReduce = "portable/reduce.cl",
    PortableScan = "portable/scan.cl",
    PortableSegments = "portable/segments.cl",
    PortableSort = "portable/sort.cl",
    PortableSortSmall = "portable/sort_small.cl",
    PortableSortTile = "portable/sort_tile.cl",
}

/// All that decides a program. It is made on every call, and is the key to the built ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub tiling: Tiling,
    definitions: Vec<String>,
    functions: String,
    /// They follow the user's code, whose names they would otherwise replace.
    macros: String,
    files: Vec<File>,
}

impl Source {
    pub fn new(tiling: Tiling, files: &[File]) -> Self {
        let (definitions, functions) = Default::default();
        Self {
            tiling,
            definitions,
            functions,
            macros: String::with_capacity(512),
            files: files.into(),
        }
    }

    /// `head` is a macro's name, with its parameters if it has any.
    pub fn define(&mut self, head: &str, body: impl Display) -> &mut Self {
        let _ = writeln!(self.macros, "#define {head} {body}");
        self
    }

    fn function(&mut self, head: std::fmt::Arguments<'_>, expr: &Expr) {
        for text in &expr.definitions {
            if !self.definitions.contains(text) {
                self.definitions.push(text.clone());
            }
        }
        // On a line of its own, the expression may end in a comment, and a log quotes it alone.
        let _ = writeln!(self.functions, "static inline {head} {{ return (\n{}\n); }}", expr.text);
    }

    /// Defines `T`, and `COMBINE` as `expr` of two of them.
    pub fn operator(&mut self, element: &Type, expr: &Expr) -> Result<&mut Self> {
        let name = c_name(element)?;
        self.function(format_args!("{name} clinch_combine({name} a, {name} b)"), expr);
        Ok(self.define("T", name).define("COMBINE", "clinch_combine"))
    }

    /// Defines `READ_ONCE`, which marks memory that changes while a value read from it is still in
    /// use. It is `volatile` for a compiler that would read it again after a barrier.
    pub fn read_once(&mut self, device: &DeviceInfo) -> &mut Self {
        let keeps_loads = device.quirks.keeps_loads_across_barriers;
        self.define("READ_ONCE", if keeps_loads { "" } else { "volatile" })
    }

    /// Defines `T` and `COMBINE` for adding counts.
    pub fn counts(&mut self) -> &mut Self {
        self.define("T", "uint").define("COMBINE(a, b)", "((a) + (b))")
    }

    /// Defines `INPUTS`, the kernel parameters for `columns`, and `ITEM(i)` as `expr` of them.
    pub fn items(
        &mut self,
        columns: &[Column<'_>],
        result: &Type,
        expr: &Expr,
    ) -> Result<&mut Self> {
        let (mut parameters, mut inputs, mut arguments) =
            (String::new(), String::new(), String::new());
        for (column, name) in columns.iter().zip(NAMES) {
            let element = c_name(column.element)?;
            let (before, pointer, index) =
                if column.array.is_some() { ("global const ", "*", "[i]") } else { ("", "", "") };
            let _ = write!(parameters, ", {element} {name}");
            let _ = write!(inputs, ", {before}{element}{pointer} input_{name}");
            let _ = write!(arguments, ", input_{name}{index}");
        }
        self.function(format_args!("{} clinch_item(ulong i{parameters})", c_name(result)?), expr);
        self.define("INPUTS", inputs.trim_start_matches(", "));
        Ok(self.define("ITEM(i)", format_args!("clinch_item(i{arguments})")))
    }

    pub fn text(&self) -> String {
        let mut text = String::from(ENABLE_DOUBLE);
        for definition in &self.definitions {
            let _ = writeln!(text, "{definition}");
        }
        text += &self.functions;
        // The user's macros end here, so that names such as `TILE` or `n` are free on both sides.
        for name in self.definitions.iter().flat_map(|text| macro_names(text)) {
            let _ = writeln!(text, "#undef {name}");
        }
        let Tiling { group, items, launched, .. } = self.tiling;
        let _ = writeln!(
            text,
            "#define GROUP {group}\n#define ITEMS {items}\n#define LAUNCHED {launched}"
        );
        text += &self.macros;
        text.extend([File::Common].iter().chain(&self.files).map(|file| file.text()));
        text
    }
}

const ENABLE_DOUBLE: &str =
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";

/// The names that `text` gives to `#define`.
fn macro_names(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("define")?;
        let name = rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
        name.filter(|name| !name.is_empty())
    })
}

pub(super) fn c_name(element: &Type) -> Result<&'static str> {
    match element.shape {
        Shape::Array(..) => Err(error!(
            Argument,
            "an expression cannot take or give the array `{element}`; use a vector or a struct"
        )),
        _ => Ok(element.name),
    }
}
