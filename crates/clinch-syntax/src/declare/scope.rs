//! What each name means at file scope.

use super::attributes::Attributes;
use super::{Declared, Value};
use crate::symbol::{Names, Symbol, SymbolMap};
use crate::{EnumId, ImageAccess, ImageKind, Layout, RecordId, Scalar, Space, Type};

/// A keyword that declarations use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Typedef,
    Static,
    Kernel,
    Const,
    Volatile,
    Restrict,
    /// A specifier that changes nothing here, such as `inline`.
    Ignored,
    Space(Space),
    Access(ImageAccess),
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
    Atomic,
    Asm,
    StaticAssert,
    Sizeof,
    Alignof,
    VecStep,
    Offsetof,
}

impl Word {
    pub fn is_specifier(self) -> bool {
        use Word::*;
        !matches!(self, Asm | StaticAssert | Sizeof | Alignof | VecStep | Offsetof)
    }
}

const WORDS: &[(Word, &[&str])] = &[
    (Word::Typedef, &["typedef"]),
    (Word::Static, &["static"]),
    (Word::Kernel, &["kernel", "__kernel"]),
    (Word::Const, &["const", "__const", "__const__"]),
    (Word::Volatile, &["volatile", "__volatile", "__volatile__"]),
    (Word::Restrict, &["restrict", "__restrict", "__restrict__"]),
    (Word::Ignored, &["extern", "register", "auto", "inline", "__inline", "__inline__"]),
    (Word::Ignored, &["_Noreturn", "__extension__", "__forceinline", "_Nonnull", "_Nullable"]),
    (Word::Space(Space::Global), &["global", "__global"]),
    (Word::Space(Space::Constant), &["constant", "__constant"]),
    (Word::Space(Space::Local), &["local", "__local"]),
    (Word::Space(Space::Private), &["private", "__private"]),
    // A generic pointer is no more use to the host than one with no address space.
    (Word::Ignored, &["__generic"]),
    (Word::Access(ImageAccess::ReadOnly), &["read_only", "__read_only"]),
    (Word::Access(ImageAccess::WriteOnly), &["write_only", "__write_only"]),
    (Word::Access(ImageAccess::ReadWrite), &["read_write", "__read_write"]),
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
    (Word::Typeof, &["__typeof__", "__typeof"]),
    (Word::Atomic, &["_Atomic"]),
    (Word::Asm, &["__asm__", "__asm"]),
    (Word::StaticAssert, &["_Static_assert"]),
    (Word::Sizeof, &["sizeof"]),
    (Word::Alignof, &["_Alignof", "__alignof", "__alignof__"]),
    (Word::VecStep, &["vec_step"]),
    (Word::Offsetof, &["__builtin_offsetof"]),
];

/// The types that have vectors.
pub(super) const NUMBERS: [Scalar; 11] = {
    use Scalar::*;
    [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double]
};

pub(super) const LANES: [u8; 5] = [2, 3, 4, 8, 16];

/// The types that are as wide as a device's addresses.
pub(super) const ADDRESS_SIZED: &[&str] = &["size_t", "uintptr_t", "ptrdiff_t", "intptr_t"];

const OPAQUE: &[&str] = &[
    "event_t",
    "queue_t",
    "clk_event_t",
    "reserve_id_t",
    "ndrange_t",
    "memory_order",
    "memory_scope",
    "kernel_enqueue_flags_t",
    "clk_profiling_info",
    "atomic_flag",
    "atomic_size_t",
    "atomic_intptr_t",
    "atomic_uintptr_t",
    "atomic_ptrdiff_t",
    "image1d_buffer_t",
    "image2d_depth_t",
    "image2d_array_depth_t",
    "image2d_msaa_t",
    "image2d_array_msaa_t",
    "image2d_msaa_depth_t",
    "image2d_array_msaa_depth_t",
];

/// What an ordinary identifier stands for.
#[derive(Debug)]
pub(super) enum Entity {
    Type(Declared),
    /// An enum's constant, or a variable; with its value if that is a known constant.
    Object(Declared, Option<Value>),
}

/// What follows `struct`, `union` or `enum`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tag {
    Record(RecordId),
    Enum(EnumId),
    /// An enum with a value that could not be worked out.
    UnknownEnum,
}

/// What the parser keeps for each of `Interface::records`.
#[derive(Debug, Default)]
pub(super) struct RecordState {
    pub tag: Option<Symbol>,
    /// Whether its `{` was reached.
    pub is_defined: bool,
    /// Its own layout, whatever alignment a typedef gives it.
    pub layout: Option<Layout>,
    /// Those of earlier declarations.
    pub attributes: Attributes,
    /// How many records and arrays of them lie within one another, from this one down.
    pub depth: usize,
    /// A member, at any depth, that a kernel cannot take by value: its name and its type's.
    pub forbidden_member: Option<(String, String)>,
    /// The first typedef of the record itself, and the alignment that it gives.
    pub typedef: Option<(Symbol, Option<u64>)>,
    /// The first typedef of the record with qualifiers.
    pub qualified_typedef: Option<Symbol>,
    /// Whether it is declared in a parameter list, out of reach of other code.
    pub is_hidden: bool,
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    pub words: SymbolMap<Option<Word>>,
    /// An index into `entities`.
    ordinary: SymbolMap<Option<u32>>,
    /// Each with the position of its declaration; `None` if it is built in.
    entities: Vec<(Entity, Option<usize>)>,
    /// Each with the position of its first mention.
    pub tags: SymbolMap<Option<(Tag, usize)>>,
    pub records: Vec<RecordState>,
    /// Whether a prototype of this name said `kernel`.
    pub is_kernel: SymbolMap<bool>,
    /// Whether it is `double` or one of its vectors.
    pub is_double: SymbolMap<bool>,
}

impl Scope {
    pub fn new(names: &mut Names) -> Self {
        let mut scope = Self::default();
        for &(word, spellings) in WORDS {
            for spelling in spellings {
                *scope.words.entry(names.intern(spelling)) = Some(word);
            }
        }
        *scope.is_double.entry(names.intern("double")) = true;
        let mut add = |name: &str, ty: Type| {
            let name = names.intern(name);
            *scope.is_double.entry(name) |= matches!(ty, Type::Vector(Scalar::Double, _));
            scope.declare(name, Entity::Type(Declared::plain(ty)), None);
        };
        for scalar in NUMBERS {
            let name = scalar.name();
            if name.starts_with('u') {
                add(name, Type::Scalar(scalar));
            }
            // An atomic type is laid out as its plain type.
            if scalar.size() >= 4 {
                add(&format!("atomic_{name}"), Type::Scalar(scalar));
            }
            for lanes in LANES {
                add(&format!("{name}{lanes}"), Type::Vector(scalar, lanes));
            }
        }
        for kind in ImageKind::ALL {
            add(kind.name(), Type::Image(kind, ImageAccess::ReadOnly));
        }
        add("cl_mem_fence_flags", Type::Scalar(Scalar::Uint));
        add("sampler_t", Type::Sampler);
        for name in ADDRESS_SIZED.iter().chain(OPAQUE) {
            add(name, Type::Opaque((*name).to_owned()));
        }
        scope
    }

    pub fn declare(&mut self, name: Symbol, entity: Entity, position: Option<usize>) {
        *self.ordinary.entry(name) = Some(self.entities.len() as u32);
        self.entities.push((entity, position));
    }

    pub fn entity_mut(&mut self, name: Symbol) -> Option<&mut Entity> {
        Some(&mut self.entities[self.ordinary.get(name)? as usize].0)
    }

    /// Whether specifiers can start with this token at the position `horizon`.
    pub fn starts_type(&self, text: Symbol, horizon: usize) -> bool {
        match self.words.get(text) {
            Some(word) => word.is_specifier(),
            None => matches!(self.lookup(text, horizon), Some((Entity::Type(_), _))),
        }
    }

    /// What `name` means, if it was declared before the position `horizon`, and where.
    pub fn lookup(&self, name: Symbol, horizon: usize) -> Option<&(Entity, Option<usize>)> {
        let found = &self.entities[self.ordinary.get(name)? as usize];
        found.1.is_none_or(|position| position < horizon).then_some(found)
    }
}
