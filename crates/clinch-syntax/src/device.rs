//! What a device's compiler predefines, and the program that asks it.

use std::collections::BTreeMap;
use std::fmt::Write;

/// The macros that tell whether a pointer with no address space is generic.
pub(crate) const GENERIC_MACROS: [&str; 2] =
    ["__OPENCL_C_VERSION__", "__opencl_c_generic_address_space"];

/// One device, with one set of compiler options, as far as it has been asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceMacros {
    pub(crate) address_bits: u32,
    pub(crate) has_double: bool,
    /// For each name or test such as `__has_builtin(name)`, its expansion if it is defined. That of
    /// a function-like macro is its name.
    answers: BTreeMap<String, Option<String>>,
}

impl Default for DeviceMacros {
    fn default() -> Self {
        Self::new(64, true)
    }
}

impl DeviceMacros {
    /// A device that has not been asked anything yet.
    pub fn new(address_bits: u32, has_double: bool) -> Self {
        let address_bits = if address_bits == 32 { 32 } else { 64 };
        Self { address_bits, has_double, answers: BTreeMap::new() }
    }

    /// Takes in what a [`Probe`] wrote, or what [`answers`](Self::answers) gave. Returns whether any
    /// of it is new.
    pub fn learn(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        let written = bytes.as_ref().split(|&byte| byte == 0).next().unwrap_or_default();
        let known = self.answers.len();
        for line in String::from_utf8_lossy(written).split_inclusive('\n') {
            let answer = match line.split_once("=(") {
                Some((name, value)) => value.strip_suffix(")\n").map(|value| (name, Some(value))),
                None => line.strip_suffix('\n').map(|name| (name, None)),
            };
            if let Some((name, value)) = answer.filter(|answer| is_question(answer.0)) {
                self.answers.insert(name.to_owned(), value.map(|value| value.trim().to_owned()));
            }
        }
        self.answers.len() > known
    }

    /// Every answer so far, as text to cache.
    pub fn answers(&self) -> String {
        let line = |(name, value): (&String, &Option<String>)| match value {
            Some(value) => format!("{name}=({value})\n"),
            None => format!("{name}\n"),
        };
        self.answers.iter().map(line).collect()
    }

    /// `None` if the device was not asked about this name.
    pub(crate) fn answer(&self, name: &str) -> Option<Option<&str>> {
        self.answers.get(name).map(Option::as_deref)
    }

    /// The macros that are known to be defined, with their expansions.
    pub(crate) fn defined(&self) -> impl Iterator<Item = (&str, &str)> {
        let macros = self.answers.iter().filter(|(name, _)| !name.ends_with(')'));
        macros.filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?)))
    }

    /// `None` if the device was not asked yet.
    pub(crate) fn has_generic(&self) -> Option<bool> {
        let [version, feature] = GENERIC_MACROS.map(|name| self.answer(name));
        Some(version? == Some("200") || feature?.is_some())
    }
}

/// Whether a probe can ask this: a name, or a name with another in parentheses.
pub(crate) fn is_question(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let test = text.strip_suffix(')').and_then(|test| test.split_once('('));
    text.len() <= Probe::LONGEST_NAME
        && test.map_or(is_name(text), |(test, name)| is_name(test) && is_name(name))
}

/// A program that makes a compiler tell its macros.
///
/// Build [`text`](Self::text) with the compiler options of the source that asks. Run its kernel as
/// one work-item on a buffer of [`BYTES`](Self::BYTES), and give that to [`DeviceMacros::learn`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Probe {
    /// The program's source.
    pub text: String,
}

impl Probe {
    /// The name of its kernel, whose one parameter is the buffer.
    pub const KERNEL: &str = "clinch_macros";
    /// The size of the buffer.
    pub const BYTES: usize = 64 << 10;
    /// The answers must fit the least `constant` memory that a device may have.
    const QUESTIONS: usize = 200;
    const LONGEST_NAME: usize = 128;

    /// `None` if there is nothing to ask. Questions that find no room are left to the next probe.
    pub(crate) fn new<'a>(questions: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut lines = String::new();
        for question in questions.into_iter().take(Self::QUESTIONS) {
            let (condition, value) = match question.split_once('(') {
                Some((test, _)) => {
                    let _ = writeln!(lines, "#ifndef {test}\n#define {test}(name) 0\n#endif");
                    (question.to_owned(), "\"(1)\"".to_owned())
                }
                // Compilers refuse to expand their own operators without operands.
                None if ["__has_", "__is_", "__building_", "_Pragma", "__VA_"]
                    .iter()
                    .any(|start| question.starts_with(start)) =>
                {
                    (format!("defined {question}"), format!("\"({question})\""))
                }
                None => (format!("defined {question}"), format!("clinch_expanded({question})")),
            };
            let _ =
                writeln!(lines, "\"{question}\"\n#if {condition}\n\"=\" {value}\n#endif\n\"\\n\"");
        }
        let (kernel, last) = (Self::KERNEL, Self::BYTES - 1);
        (!lines.is_empty()).then(|| Self {
            text: format!(
                "#define clinch_quoted(text) #text\n\
                 #define clinch_expanded(name) clinch_quoted((name))\n\
                 __constant char clinch_text[] =\n{lines};\n\
                 __kernel void {kernel}(__global char* clinch_out) {{\n\
                 int clinch_at = 0;\n\
                 for (; clinch_at < {last} && clinch_text[clinch_at]; clinch_at++)\n\
                 clinch_out[clinch_at] = clinch_text[clinch_at];\n\
                 clinch_out[clinch_at] = 0;\n\
                 }}\n"
            ),
        })
    }
}
