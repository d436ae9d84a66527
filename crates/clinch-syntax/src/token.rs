//! Tokens, before and after preprocessing.

use crate::Location;
use crate::symbol::Symbol;

/// What a token is. Keywords are identifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Identifier,
    /// A preprocessing number: any integer or floating-point literal, well formed or not.
    Number,
    /// A character literal with its quotes.
    Char,
    /// A string literal with its quotes.
    String,
    Punctuator,
    /// A stray character, or a quote that its line does not close.
    Other,
}

/// One token.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// The constants below, or-ed together.
    pub flags: u8,
    /// Its spelling, without line splices. A digraph has the symbol of what it stands for.
    pub text: Symbol,
    /// Where it is spelled: in a macro's body, in an argument or in plain text. A pasted or
    /// stringified token has the place of its first operand.
    pub spelled: Location,
    /// The whole outermost macro invocation that it came from, from the name to the closing
    /// parenthesis; else the same as `spelled`. Tokens of one invocation have equal sites.
    pub site: Location,
}

impl Token {
    /// It is first on its logical line. Meaningful in a source's raw tokens only.
    pub const STARTS_LINE: u8 = 1;
    /// White space or a comment comes before it.
    pub const SPACE_BEFORE: u8 = 2;
    /// It came out of a macro invocation, from the body or from an argument.
    pub const EXPANDED: u8 = 4;
    /// See [`Token::is_device_dependent`].
    pub const DEVICE_DEPENDENT: u8 = 8;
    /// It named a macro during that macro's own expansion, and is never expanded.
    pub const PAINTED: u8 = 16;

    pub fn starts_line(&self) -> bool {
        self.flags & Self::STARTS_LINE != 0
    }

    pub fn has_space_before(&self) -> bool {
        self.flags & Self::SPACE_BEFORE != 0
    }

    pub fn is_expanded(&self) -> bool {
        self.flags & Self::EXPANDED != 0
    }

    /// Whether some device may see something else here. The token lies under an `#if` that depends
    /// on a name which compilers define differently; or it comes from such a name; or it names, or
    /// comes from, a macro that any branch of such an `#if` defines or undefines.
    pub fn is_device_dependent(&self) -> bool {
        self.flags & Self::DEVICE_DEPENDENT != 0
    }

    pub fn is_identifier(&self) -> bool {
        matches!(self.kind, TokenKind::Identifier)
    }

    /// The place to show to people: its own text if that is in a macro's argument, else its site.
    pub fn place(&self) -> Location {
        match self.site.contains(self.spelled) {
            true => self.spelled,
            false => self.site,
        }
    }

    /// Whether this raw token is the `#` of a directive, which lasts up to the next token that
    /// starts a line.
    pub fn starts_directive(&self) -> bool {
        self.flags & Self::STARTS_LINE != 0 && matches!(self.text, crate::symbol::sym::HASH)
    }
}
