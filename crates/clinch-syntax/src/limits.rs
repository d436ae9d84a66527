//! Bounds on input, far above real use, that keep time, memory and stack finite.
//! `docs/language.md` lists them.

/// Bytes in all files together.
pub(crate) const SOURCE_BYTES: usize = 32 << 20;
/// Tokens in all files together, as the lexer weighs them; and tokens after preprocessing.
pub(crate) const TOKENS: usize = 12_000_000;
/// Different files.
pub(crate) const FILES: usize = 4096;
/// Includes within includes.
pub(crate) const INCLUDE_DEPTH: usize = 200;
/// Preprocessing steps in all. Moving one token is one step.
pub(crate) const STEPS: usize = 32_000_000;
/// Steps for one macro invocation.
pub(crate) const INVOCATION_STEPS: usize = 4_000_000;
/// Macro arguments, operators or declarators within one another.
pub(crate) const NESTING: usize = 256;
/// Levels in the typed tree, where each link of a chain of operators or of `else if` is one.
pub(crate) const TREE_DEPTH: usize = 20_000;
/// Functions of one name that a call chooses among.
pub(crate) const OVERLOADS: usize = 256;
/// Structs that hold one another.
pub(crate) const RECORD_DEPTH: usize = 64;
/// Bytes in a declared name.
pub(crate) const NAME_BYTES: usize = 1024;
/// Pointer and array levels in one type.
pub(crate) const TYPE_DEPTH: usize = 32;
/// Bytes in one type.
pub(crate) const TYPE_BYTES: u64 = 1 << 47;
/// Arguments of one kernel, with bundles flattened.
pub(crate) const SLOTS: usize = 4096;
/// Errors before the front end gives up, and warnings before it stops listing them.
pub(crate) const FAULTS: usize = 100;
