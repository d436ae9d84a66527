//! What the text of a random function may name, and its lines so far.

use fastrand::Rng;

/// What every write to `out` stores, so that the result does not depend on the order of work-items.
pub const MARK: &str = "0x07070707";

/// Comments that stand where C leaves the result undefined. See [`as_defined`].
pub const NONZERO: &str = "/* or 1 */";
pub const UNSET: &str = "/* = 0 */";
/// Ends the line on which a kernel's body starts.
pub const BODY: &str = "/* body */";

/// The source for Oclgrind to judge. It spells out what a checked kernel does in place of undefined
/// behaviour, and its body is behind a test of the data, so that clinch refuses no launch.
pub fn as_defined(source: &str) -> String {
    let source = source.replace(NONZERO, "OR_ONE").replace(UNSET, "= {0}");
    source.replace(BODY, "if (*counts < 0) return;")
}

/// The one line that [`as_defined`] needs before it.
pub const DEFINITIONS: &str = "#define OR_ONE(x) ((x) ? (x) : 1)\n";

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: &'static str,
    /// False for a counter that alone ends its loop.
    pub is_free: bool,
}

#[derive(Clone)]
pub struct Pointer {
    pub name: String,
    /// Its address space, and `const` if it is only read. All point to `int`.
    pub space: &'static str,
    pub is_variable: bool,
}

impl Pointer {
    pub fn new(name: &str, space: &'static str, is_variable: bool) -> Self {
        Self { name: name.to_owned(), space, is_variable }
    }
}

/// A function of two integers, after a pointer of this space if it takes one.
#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub space: Option<&'static str>,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub pointers: Vec<Pointer>,
    /// Arrays with their lengths, as text with `#` for an index and `$` for a row of three.
    pub arrays: Vec<(String, usize)>,
    /// Whether this is the kernel, and not a helper.
    pub is_kernel: bool,
    pub is_in_loop: bool,
}

pub struct Generator {
    pub rng: Rng,
    pub scope: Scope,
    pub helpers: Vec<Helper>,
    pub lines: Vec<String>,
    /// Ends each name at file scope, so that many kernels can share a program.
    pub suffix: String,
    /// How the kernel spells its signed parameter.
    pub signed: &'static str,
    pub has_barriers: bool,
    pub names: usize,
}

impl Generator {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }

    pub fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}", self.names)
    }

    pub fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn declare(&mut self, name: &str, ty: &'static str, is_free: bool) {
        self.scope.variables.push(Variable { name: name.to_owned(), ty, is_free });
    }

    /// One that passes `test`. The latest are the likeliest.
    pub fn variable(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let all = self.scope.variables.iter().filter(|variable| test(variable)).cloned();
        self.recent(all.collect())
    }

    pub fn pointer(&mut self, test: impl Fn(&Pointer) -> bool) -> Option<Pointer> {
        let all = self.scope.pointers.iter().filter(|pointer| test(pointer)).cloned();
        self.recent(all.collect())
    }

    fn recent<T>(&mut self, mut all: Vec<T>) -> Option<T> {
        let last = all.len().checked_sub(1)?;
        let at = if self.one_in(3) { last } else { self.rng.usize(..=last) };
        Some(all.swap_remove(at))
    }
}
