//! Interned token text, so that tokens are `Copy` and compare as integers.

/// One spelling. Those in [`sym`] are the same in every unit, and work as `match` patterns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(pub u32);

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        const KNOWN: &[&str] = &[$($text),*];

        /// The punctuators and keywords.
        #[allow(dead_code, reason = "the table is complete, whichever entries have a use")]
        pub(crate) mod sym {
            use super::{Known, Symbol};
            $(pub(crate) const $name: Symbol = Symbol(Known::$name as u32);)*
        }
    };
}

known_symbols! {
    EMPTY ""
    LPAREN "(" RPAREN ")" LBRACKET "[" RBRACKET "]" LBRACE "{" RBRACE "}" COMMA "," SEMI ";"
    COLON ":" QUESTION "?" DOT "." ARROW "->" ELLIPSIS "..." HASH "#" HASH_HASH "##"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" AMP "&" PIPE "|" CARET "^" TILDE "~" BANG "!"
    SHL "<<" SHR ">>" LT "<" GT ">" LE "<=" GE ">=" EQ "==" NE "!=" AND "&&" OR "||"
    INCREMENT "++" DECREMENT "--" ASSIGN "=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*="
    SLASH_ASSIGN "/=" PERCENT_ASSIGN "%=" AMP_ASSIGN "&=" PIPE_ASSIGN "|=" CARET_ASSIGN "^="
    SHL_ASSIGN "<<=" SHR_ASSIGN ">>="
    ZERO "0" ONE "1"
    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case"
    DEFAULT "default" BREAK "break" CONTINUE "continue" RETURN "return" GOTO "goto"
    SIZEOF "sizeof" STRUCT "struct" UNION "union" ENUM "enum" TYPEDEF "typedef"
    TRUE "true" FALSE "false"
    DEFINE "define" UNDEF "undef" INCLUDE "include" INCLUDE_NEXT "include_next" IFDEF "ifdef"
    IFNDEF "ifndef" ELIF "elif" ELIFDEF "elifdef" ELIFNDEF "elifndef" ENDIF "endif"
    PRAGMA "pragma" ERROR "error" WARNING "warning" LINE "line" DEFINED "defined"
    PRAGMA_OPERATOR "_Pragma" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__"
    GENERIC "generic" PIPE_WORD "pipe" TYPEOF "typeof" ASM "asm"
}

/// The text of every symbol in a unit.
#[derive(Debug)]
pub(crate) struct Names {
    texts: Vec<Box<str>>,
    hashes: Vec<u32>,
    /// Open addressing over `texts`. `HashMap` takes most of the lexer's time in a debug build.
    table: Vec<u32>,
}

const VACANT: u32 = u32::MAX;

impl Default for Names {
    fn default() -> Self {
        let mut names = Self { texts: Vec::new(), hashes: Vec::new(), table: vec![VACANT; 4096] };
        for text in KNOWN {
            names.intern(text);
        }
        names
    }
}

impl Names {
    /// The symbol's spelling.
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }

    /// The symbol that was added last. Later ones are greater.
    pub fn newest(&self) -> Symbol {
        Symbol(self.texts.len() as u32 - 1)
    }

    /// The symbol with this spelling, if any token has it.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        let index = self.table[self.slot(text.as_bytes(), 0, text.len()).0];
        (index != VACANT).then_some(Symbol(index))
    }

    /// The symbol with this spelling.
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.intern_range(text, 0, text.len())
    }

    /// The symbol for `text[start..end]`, which is sliced only if it is new.
    pub fn intern_range(&mut self, text: &str, start: usize, end: usize) -> Symbol {
        let (slot, hash) = self.slot(text.as_bytes(), start, end);
        let found = self.table.as_slice()[slot];
        if found != VACANT {
            return Symbol(found);
        }
        let index = self.texts.len() as u32;
        self.table[slot] = index;
        self.texts.push(text[start..end].into());
        self.hashes.push(hash);
        if self.texts.len() * 2 > self.table.len() {
            self.grow();
        }
        Symbol(index)
    }

    /// Where `bytes[start..end]` is or belongs in the table, and its hash.
    #[inline(always)]
    fn slot(&self, bytes: &[u8], start: usize, end: usize) -> (usize, u32) {
        let hash = hash(bytes, start, end);
        let (table, texts) = (self.table.as_slice(), self.texts.as_slice());
        let mask = table.len() - 1;
        let mut slot = hash as usize & mask;
        while table[slot] != VACANT {
            let known = texts[table[slot] as usize].as_bytes();
            if known.len() == end - start {
                let mut i = start;
                while i < end && bytes[i] == known[i - start] {
                    i += 1;
                }
                if i == end {
                    break;
                }
            }
            slot = (slot + 1) & mask;
        }
        (slot, hash)
    }

    fn grow(&mut self) {
        self.table = vec![VACANT; self.table.len() * 4];
        let mask = self.table.len() - 1;
        for (index, &hash) in self.hashes.iter().enumerate() {
            let mut slot = hash as usize & mask;
            while self.table[slot] != VACANT {
                slot = (slot + 1) & mask;
            }
            self.table[slot] = index as u32;
        }
    }
}

/// FNV-1a, with the high bits folded into the low ones that pick a slot.
#[inline(always)]
fn hash(bytes: &[u8], start: usize, end: usize) -> u32 {
    let mut hash = 0x811c_9dc5_u32;
    let mut i = start;
    while i < end {
        hash = ((hash ^ bytes[i] as u32) as u64 * 0x0100_0193) as u32;
        i += 1;
    }
    hash ^ (hash >> 15)
}

/// A value for each symbol: the default, unless it was set.
#[derive(Debug, Default)]
pub(crate) struct SymbolMap<T>(Vec<T>);

impl<T: Copy + Default> SymbolMap<T> {
    pub fn get(&self, symbol: Symbol) -> T {
        let values = self.0.as_slice();
        if (symbol.0 as usize) < values.len() { values[symbol.0 as usize] } else { T::default() }
    }

    /// The values up to the last that was set, for loops that cannot afford a call to `get`.
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    pub fn entry(&mut self, symbol: Symbol) -> &mut T {
        let index = symbol.0 as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, T::default());
        }
        &mut self.0[index]
    }
}
