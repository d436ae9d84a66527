//! Layouts and constant expressions, each confirmed by the device's compiler through a static assertion.

use std::fmt::Write as _;

use clinch_syntax::{Interface, Number, Record, Type};

use crate::{assert_builds, read};

/// A xorshift generator, so that every run sees the same cases.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 20) as usize % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn attribute(&mut self) -> String {
        match self.below(12) {
            0 => "__attribute__((packed))".to_owned(),
            1 | 2 => format!("__attribute__((aligned({})))", 1 << self.below(7)),
            3 => format!("__attribute__((__packed__, __aligned__({})))", 1 << self.below(4)),
            _ => String::new(),
        }
    }

    /// A struct or union, whose members may be of the first `known` generated types.
    fn record(&mut self, known: usize, prefix: &str) -> String {
        let keyword = self.pick(&["struct", "struct", "struct", "union"]);
        let mut text = format!("{keyword} {} {{", self.attribute());
        for index in 0..1 + self.below(5) {
            let name = format!("{prefix}{index}");
            let scalar = self.pick(&["char", "ushort", "int", "ulong", "float", "long", "uchar"]);
            let length = self.pick(&["", "", "", "[3]", "[2][sizeof(short) + 3]"]);
            let (before, after) = (self.attribute(), self.attribute());
            text += &match self.below(8) {
                0 if prefix.len() < 3 => format!("{};", self.record(known, &name)),
                1 if known > 0 => format!("T{} {name} {after};", self.below(known)),
                2 => format!("{} {name} {after};", self.pick(&["Wide", "Narrow", "Small", "bool"])),
                3 | 4 => {
                    format!("{scalar}{} {name}{length};", self.pick(&["2", "3", "4", "8", "16"]))
                }
                _ => format!("{before} {scalar} {name}{length} {after}, {name}_;"),
            };
        }
        text + "} " + &self.attribute()
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            let numbers = "0 1 7 33 255u 0x7fffffff 0x80000000 2147483648 017 5L 3UL 'a' '\\xf0' sizeof(int3) true";
            return self.pick(&numbers.split(' ').collect::<Vec<_>>()).to_owned();
        }
        let [a, b, c] = [(); 3].map(|()| self.expression(depth - 1));
        match self.below(7) {
            0 => format!("{} {a}", self.pick(&["-", "~", "!", "+"])),
            1 => {
                format!("({})({a})", self.pick(&["char", "ushort", "int", "uint", "long", "bool"]))
            }
            2 => format!("({a} ? {b} : {c})"),
            3 => format!("({a}) {} (({b}) & 15 | 1)", self.pick(&["/", "%", "<<", ">>"])),
            _ => format!(
                "{a} {} {b}",
                self.pick(&["+", "-", "*", "&", "|", "^", "<", ">=", "==", "&&", "||"])
            ),
        }
    }
}

fn assert_offsets(
    text: &mut String,
    interface: &Interface,
    name: &str,
    record: &Record,
    start: u64,
) {
    for field in &record.fields {
        let offset = start + field.offset;
        match (&field.name, &field.ty) {
            (None, Type::Record(id)) => {
                assert_offsets(text, interface, name, &interface.records[id.0], offset)
            }
            (member, _) => {
                let member = member.as_ref().unwrap();
                writeln!(
                    text,
                    "_Static_assert(__builtin_offsetof({name}, {member}) == {offset}, \"\");"
                )
                .unwrap();
            }
        }
    }
}

#[test]
fn random_layouts() {
    const COUNT: usize = 600;
    let mut random = Random(0x5eed_1234_5678);
    let mut text = "typedef short Wide __attribute__((aligned(32)));\n\
        typedef float4 Narrow __attribute__((aligned(2)));\n\
        typedef enum __attribute__((packed)) { SMALL = 300 } Small;\n"
        .to_owned();
    let pragmas = [
        "#pragma pack(2)",
        "#pragma pack(push, 1)",
        "#pragma pack(push, label, 4)",
        "#pragma pack(pop)",
        "#pragma pack(pop, label)",
        "_Pragma(\"pack(8)\")",
        "#pragma pack()",
        "#pragma pack()",
        "#pragma pack()",
        "#pragma pack(0)",
        "",
    ];
    for index in 0..COUNT {
        let (pragma, record) = (random.pick(&pragmas), random.record(index.min(20), "m"));
        writeln!(text, "{pragma}\ntypedef {record} T{index} {};", random.attribute()).unwrap();
    }
    let interface = read(&text);
    let named: Vec<_> = interface.records.iter().filter(|r| r.spelling.is_some()).collect();
    assert_eq!(named.len(), COUNT);
    for record in named {
        let (name, layout) = (&record.name, record.layout.as_ref().unwrap());
        let condition =
            format!("sizeof({name}) == {} && _Alignof({name}) == {}", layout.size, layout.align);
        writeln!(text, "_Static_assert({condition}, \"\");").unwrap();
        assert_offsets(&mut text, &interface, name, record, 0);
    }
    assert_builds(text);
}

#[test]
fn random_integer_expressions() {
    const COUNT: usize = 1500;
    let mut random = Random(0xfeed_9876_5432);
    // A recent clang refuses `a < b < c` unless told otherwise.
    let mut text = "#pragma clang diagnostic ignored \"-Wparentheses\"\n".to_owned();
    for index in 0..COUNT {
        writeln!(text, "#define E{index} ({})", random.expression(1 + index % 3)).unwrap();
    }
    let constants = read(&text).constants;
    assert_eq!(constants.len(), COUNT);
    for constant in constants {
        let Number::Integer(value) = constant.value else {
            panic!("{constant:?}");
        };
        let (name, ty, bits) = (constant.name, constant.scalar.name(), value as u64);
        let has_type = format!("__builtin_types_compatible_p(__typeof__({name}), {ty})");
        writeln!(
            text,
            "constant char is_{name}[(ulong){name} == {bits}UL && {has_type} ? 1 : -1] = {{0}};"
        )
        .unwrap();
    }
    assert_builds(text);
}
