//! Random structs and unions, and their layouts as a device reports them.

use std::fmt::Write;

use clinch::{Buffer, Device, Program, Result};
use fastrand::Rng;

const SCALARS: [&str; 9] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"];

const PRELUDE: &str = "\
typedef enum { LOW = -1, HIGH = 1 } Level;
typedef short wide_short __attribute__((aligned(16)));
typedef long loose_long __attribute__((aligned(2)));
typedef float4 loose_float4 __attribute__((aligned(4)));
typedef int int_triple __attribute__((ext_vector_type(3)));
";

/// The types `R0`, `R1` and so on.
pub struct Records {
    pub source: String,
    /// For each type, whether it is a union, and its members.
    pub records: Vec<(bool, Vec<Member>)>,
}

pub struct Member {
    pub name: String,
    /// Whether a C initializer list sets it.
    #[allow(dead_code, reason = "only the compile tests call constructors")]
    pub initialized: bool,
}

/// What the device's compiler says of one type.
#[derive(Debug, PartialEq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// Each member's offset and size.
    pub members: Vec<(u64, u64)>,
}

struct Generator {
    rng: Rng,
    /// The earlier types that hold no other, so that sizes stay small.
    leaves: Vec<usize>,
    members: Vec<Member>,
    is_leaf: bool,
}

impl Records {
    pub fn generate(seed: u64, count: usize) -> Self {
        let rng = Rng::with_seed(seed);
        let mut generator =
            Generator { rng, leaves: Vec::new(), members: Vec::new(), is_leaf: true };
        let (mut source, mut records) = (PRELUDE.to_owned(), Vec::new());
        for index in 0..count {
            let is_union = generator.one_in(6);
            let definition = format!("typedef {} R{index};\n", generator.record(is_union, 0, true));
            source += &match generator.one_in(8).then(|| 1 << generator.rng.u32(0..4)) {
                Some(pack) => {
                    format!("#pragma pack(push, {pack})\n{definition}#pragma pack(pop)\n")
                }
                None => definition,
            };
            if std::mem::replace(&mut generator.is_leaf, true) {
                generator.leaves.push(index);
            }
            records.push((is_union, std::mem::take(&mut generator.members)));
        }
        Self { source, records }
    }

    /// Runs a kernel that writes out every size, alignment and offset.
    pub fn layouts_on(&self, device: &Device) -> Result<Vec<Layout>> {
        let mut terms = Vec::new();
        for (index, (_, members)) in self.records.iter().enumerate() {
            terms.push(format!("sizeof(R{index})"));
            terms.push(format!("__alignof__(R{index})"));
            for Member { name, .. } in members {
                terms.push(format!("__builtin_offsetof(R{index}, {name})"));
                terms.push(format!("sizeof(((global R{index}*)0)->{name})"));
            }
        }
        // A table, because rusticl takes minutes to compile thousands of assignments.
        let source = format!(
            "{}constant ulong TERMS[] = {{ {} }};
             kernel void report(global ulong* out) {{ out[get_global_id(0)] = TERMS[get_global_id(0)]; }}",
            self.source,
            terms.join(",\n")
        );
        // SAFETY: the buffer, the table and the launch have one length.
        let program = unsafe { Program::build(device, &source) }?;
        let mut out = Buffer::<u64>::zeroed(device, terms.len())?;
        program.kernel("report")?.launch(terms.len(), (&mut out,))?;

        let numbers = out.to_vec()?;
        let mut pairs = numbers.chunks(2).map(|pair| (pair[0], pair[1]));
        let layouts = self.records.iter().map(|(_, members)| {
            let (size, align) = pairs.next().unwrap();
            Layout { size, align, members: pairs.by_ref().take(members.len()).collect() }
        });
        Ok(layouts.collect())
    }
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn attribute(&mut self, rarity: u32) -> String {
        let align = 1 << self.rng.u32(0..7);
        match self.rng.u32(..rarity) {
            0 | 1 => " __attribute__((packed))".to_owned(),
            2 => format!(" __attribute__((aligned({align})))"),
            3 => format!(" __attribute__((packed, aligned({align})))"),
            _ => String::new(),
        }
    }

    fn record(&mut self, is_union: bool, depth: u32, initialized: bool) -> String {
        let mut text = if is_union { "union {" } else { "struct {" }.to_owned();
        for position in 0..self.rng.u32(1..6) {
            let initialized = initialized && (position == 0 || !is_union);
            let member = if depth < 2 && self.one_in(8) {
                let is_union = self.rng.bool();
                self.record(is_union, depth + 1, initialized)
            } else {
                self.member(initialized)
            };
            write!(text, " {member};").unwrap();
        }
        format!("{text} }}{}", self.attribute(16))
    }

    fn member(&mut self, initialized: bool) -> String {
        let scalar = self.rng.choice(SCALARS).unwrap();
        let ty = match (self.rng.u32(..10), self.rng.choice(&self.leaves)) {
            (0, Some(leaf)) => {
                self.is_leaf = false;
                format!("R{leaf}")
            }
            (1 | 2, _) => {
                let odd =
                    ["bool", "Level", "wide_short", "loose_long", "loose_float4", "int_triple"];
                self.rng.choice(odd).unwrap().to_owned()
            }
            (3..=5, _) => format!("{scalar}{}", self.rng.choice([2, 3, 4, 8, 16]).unwrap()),
            _ => scalar.to_owned(),
        };
        let name = format!("m{}", self.members.len());
        let mut text = format!("{ty} {name}");
        // C has no arrays of a type that is aligned past its size.
        while ty != "wide_short" && text.matches('[').count() < 2 && self.one_in(4) {
            write!(text, "[{}]", self.rng.u32(1..4)).unwrap();
        }
        self.members.push(Member { name, initialized });
        text + &self.attribute(40)
    }
}
