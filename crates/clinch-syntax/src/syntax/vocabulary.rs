//! The keywords, the built-in types, and which names are types at the parser's position.

use std::sync::LazyLock;

use crate::number::{LANES, Scalar};
use crate::symbol::{Names, Symbol, SymbolMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

impl AddressSpace {
    /// The keyword, without its underscores.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Generic => "generic",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A keyword with several spellings, or one that declarations use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Typedef,
    Static,
    Extern,
    Inline,
    Kernel,
    Const,
    Volatile,
    Restrict,
    /// A specifier that changes nothing, such as `register`.
    Ignored,
    Space(AddressSpace),
    Access(Access),
    Void,
    Scalar(Scalar),
    Signed,
    Unsigned,
    Complex,
    Int128,
    Struct,
    Union,
    Enum,
    Attribute,
    Alignas,
    Typeof,
    Asm,
    StaticAssert,
    Sizeof,
    Alignof,
    VecStep,
    Offsetof,
    TypesCompatible,
    Extension,
}

impl Word {
    pub fn is_specifier(self) -> bool {
        use Word::*;
        !matches!(
            self,
            Asm | StaticAssert
                | Sizeof
                | Alignof
                | VecStep
                | Offsetof
                | TypesCompatible
                | Extension
        )
    }
}

const WORDS: &[(Word, &[&str])] = &[
    (Word::Typedef, &["typedef"]),
    (Word::Static, &["static"]),
    (Word::Extern, &["extern"]),
    (Word::Inline, &["inline", "__inline", "__inline__", "__forceinline"]),
    (Word::Kernel, &["kernel", "__kernel"]),
    (Word::Const, &["const", "__const", "__const__"]),
    (Word::Volatile, &["volatile", "__volatile", "__volatile__"]),
    (Word::Restrict, &["restrict", "__restrict", "__restrict__"]),
    (Word::Ignored, &["register", "auto", "_Noreturn", "_Nonnull", "_Nullable"]),
    (Word::Space(AddressSpace::Global), &["global", "__global"]),
    (Word::Space(AddressSpace::Constant), &["constant", "__constant"]),
    (Word::Space(AddressSpace::Local), &["local", "__local"]),
    (Word::Space(AddressSpace::Private), &["private", "__private"]),
    (Word::Space(AddressSpace::Generic), &["__generic"]),
    (Word::Access(Access::ReadOnly), &["read_only", "__read_only"]),
    (Word::Access(Access::WriteOnly), &["write_only", "__write_only"]),
    (Word::Access(Access::ReadWrite), &["read_write", "__read_write"]),
    (Word::Void, &["void"]),
    (Word::Scalar(Scalar::Bool), &["bool", "_Bool"]),
    (Word::Scalar(Scalar::Char), &["char"]),
    (Word::Scalar(Scalar::Short), &["short"]),
    (Word::Scalar(Scalar::Int), &["int"]),
    (Word::Scalar(Scalar::Long), &["long"]),
    (Word::Scalar(Scalar::Half), &["half", "__fp16"]),
    (Word::Scalar(Scalar::Float), &["float"]),
    (Word::Scalar(Scalar::Double), &["double"]),
    (Word::Signed, &["signed", "__signed", "__signed__"]),
    (Word::Unsigned, &["unsigned"]),
    (Word::Complex, &["_Complex", "__complex__"]),
    (Word::Int128, &["__int128"]),
    (Word::Struct, &["struct"]),
    (Word::Union, &["union"]),
    (Word::Enum, &["enum"]),
    (Word::Attribute, &["__attribute__", "__attribute"]),
    (Word::Alignas, &["_Alignas"]),
    (Word::Typeof, &["__typeof__", "__typeof", "_Atomic"]),
    (Word::Asm, &["__asm__", "__asm"]),
    (Word::StaticAssert, &["_Static_assert"]),
    (Word::Sizeof, &["sizeof"]),
    (Word::Alignof, &["_Alignof", "__alignof", "__alignof__"]),
    (Word::VecStep, &["vec_step"]),
    (Word::Offsetof, &["__builtin_offsetof"]),
    (Word::TypesCompatible, &["__builtin_types_compatible_p"]),
    (Word::Extension, &["__extension__"]),
];

/// A type that every source can name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BuiltInType {
    Scalar(Scalar),
    Vector(Scalar, u8),
    Atomic(Scalar),
    /// As wide as the device's addresses.
    AddressSized {
        is_signed: bool,
        is_atomic: bool,
    },
    Image,
    Opaque,
}

const IMAGES: &str = "1d 1d_array 1d_buffer 2d 2d_array 3d 2d_depth 2d_array_depth 2d_msaa \
    2d_array_msaa 2d_msaa_depth 2d_array_msaa_depth";
const OPAQUE: &str = "sampler_t event_t queue_t clk_event_t reserve_id_t ndrange_t memory_order \
    memory_scope kernel_enqueue_flags_t clk_profiling_info";

/// The built-in types that are no keywords.
pub(crate) fn built_in_types() -> &'static [(String, BuiltInType)] {
    static TYPES: LazyLock<Vec<(String, BuiltInType)>> = LazyLock::new(list_types);
    &TYPES
}

/// Whether `name` is a keyword of declarations, or a built-in type.
pub(crate) fn is_reserved(name: &str) -> bool {
    WORDS.iter().any(|(_, spellings)| spellings.contains(&name))
        || built_in_types().iter().any(|(text, _)| text == name)
}

fn list_types() -> Vec<(String, BuiltInType)> {
    let mut types = Vec::new();
    for scalar in Scalar::NUMBERS {
        let name = scalar.name();
        if name.starts_with('u') {
            types.push((name.to_owned(), BuiltInType::Scalar(scalar)));
        }
        if scalar.size() >= 4 {
            types.push((format!("atomic_{name}"), BuiltInType::Atomic(scalar)));
        }
        types.extend(LANES.map(|n| (format!("{name}{n}"), BuiltInType::Vector(scalar, n))));
    }
    for (name, is_signed) in
        [("size_t", false), ("uintptr_t", false), ("ptrdiff_t", true), ("intptr_t", true)]
    {
        types.push((name.to_owned(), BuiltInType::AddressSized { is_signed, is_atomic: false }));
        types.push((
            format!("atomic_{name}"),
            BuiltInType::AddressSized { is_signed, is_atomic: true },
        ));
    }
    types.push(("atomic_flag".to_owned(), BuiltInType::Atomic(Scalar::Int)));
    types.push(("cl_mem_fence_flags".to_owned(), BuiltInType::Scalar(Scalar::Uint)));
    types.extend(IMAGES.split(' ').map(|kind| (format!("image{kind}_t"), BuiltInType::Image)));
    types.extend(OPAQUE.split(' ').map(|name| (name.to_owned(), BuiltInType::Opaque)));
    types
}

/// What an identifier is to the parser.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Meaning {
    #[default]
    Undeclared,
    Word(Word),
    /// A variable, a function or an enum's constant.
    Object,
    /// A typedef from the position `since` on. A vector type in parentheses starts a literal.
    Type {
        is_vector: bool,
        since: u32,
    },
}

/// The default has no keywords and no types, as in `#if`.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    pub(super) meanings: SymbolMap<Meaning>,
    /// What the declarations of the open scopes hide.
    hidden: Vec<(Symbol, Meaning)>,
}

impl Vocabulary {
    pub fn new(names: &mut Names) -> Self {
        let mut meanings = SymbolMap::default();
        for &(word, spellings) in WORDS {
            for spelling in spellings {
                *meanings.entry(names.intern(spelling)) = Meaning::Word(word);
            }
        }
        for (name, ty) in built_in_types() {
            let is_vector = matches!(ty, BuiltInType::Vector(..));
            *meanings.entry(names.intern(name)) = Meaning::Type { is_vector, since: 0 };
        }
        Self { meanings, hidden: Vec::new() }
    }

    /// The keyword that `symbol` is.
    pub fn word(&self, symbol: Symbol) -> Option<Word> {
        match self.meanings.get(symbol) {
            Meaning::Word(word) => Some(word),
            _ => None,
        }
    }

    pub(super) fn declare(&mut self, name: Symbol, meaning: Meaning) {
        let hidden = std::mem::replace(self.meanings.entry(name), meaning);
        self.hidden.push((name, hidden));
    }

    /// Opens a scope, which [`leave`](Self::leave) closes.
    pub fn enter(&self) -> usize {
        self.hidden.len()
    }

    pub fn leave(&mut self, scope: usize) {
        while self.hidden.len() > scope
            && let Some((name, hidden)) = self.hidden.pop()
        {
            *self.meanings.entry(name) = hidden;
        }
    }

    /// Makes `name` no type until the scope is left.
    pub fn declare_object(&mut self, name: Symbol) {
        self.declare(name, Meaning::Object);
    }
}
