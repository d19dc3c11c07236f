//! Limits on the input, well above real use. `docs/limits.md` lists them.

/// Bytes of source, with every inclusion counted.
pub const SOURCE_BYTES: usize = 32 << 20;
pub const INCLUDE_DEPTH: usize = 64;
pub const INCLUSIONS: usize = 10_000;
/// Tokens of one source, counting those that macro expansion makes on the way.
pub const TOKENS: usize = 4_000_000;
/// Statements, declarations and blocks of one source. Each takes many times a token's memory.
pub const STATEMENTS: usize = 1_000_000;
/// Macro calls in the arguments of macro calls, and parentheses in `#if`.
pub const MACRO_DEPTH: usize = 256;
/// The depth of the syntax tree. Each operator of a chain counts as a level.
pub const NESTING: usize = 4_096;
/// The longest name in GLSL ES, and the longest token that `##` makes.
pub const NAME_BYTES: usize = 1_024;
/// Checking stops after this many errors.
pub const ERRORS: usize = 200;
