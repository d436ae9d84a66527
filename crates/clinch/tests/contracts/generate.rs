//! Random kernel bodies that mix the forms that clinch follows with those that must stop it.
//!
//! A body uses the pointer `P`, the integers `N` (signed) and `m` (unsigned), eight values in
//! `data`, and the accumulator `sum`. Only accesses through `P` can be out of bounds, and every
//! loop ends.

use fastrand::Rng;

/// What the bodies use. Oclgrind defines `__SPIR__`, and clinch does not.
pub const HELPERS: &str = "
void zero(int* x) { *x = 0; }
static inline int halve(int x) { return x / 2; }
uchar narrowed(short x) { return x + 1; }
int at_most(int x, int most) { if (x > most) return most; return x; }
#define PEEK(space) \\
    int space##_peek(space const int* from, int i, int n) { if (i >= n) return 0; return from[i]; }
PEEK(global) PEEK(constant) PEEK(local)
#ifdef __SPIR__
#define LEAVE return
#else
#define LEAVE
#endif
";

const TYPES: &[&str] = &[
    "int",
    "int",
    "int",
    "uint",
    "uint",
    "size_t",
    "size_t",
    "long",
    "ulong",
    "uchar",
    "char",
    "short",
    "ptrdiff_t",
];

pub struct Generator<'a> {
    rng: &'a mut Rng,
    space: &'a str,
    /// Each variable in scope, with its type.
    variables: Vec<(String, &'static str)>,
    labels: usize,
}

impl<'a> Generator<'a> {
    pub fn body(rng: &'a mut Rng, space: &'a str) -> String {
        let mut generator = Self { rng, space, variables: Vec::new(), labels: 0 };
        let lanes = format!("int2 lanes = (int2)({}, {});", generator.id(), generator.uniform());
        let start = lanes + &generator.declaration();
        // A short body keeps one mistake of the analysis from hiding behind another access.
        let statements = match generator.rng.u8(..3) {
            0 => generator.block(0),
            _ => generator.trap(),
        };
        let last = match generator.rng.bool() {
            true => generator.access(),
            false => format!("sum += P[{}];", generator.variable().0),
        };
        format!("{{ int sum = 0; {start}\n{statements}\n{last} data[8] = sum; }}")
    }

    /// A change or an exit that only some work-items, or some devices, meet.
    fn trap(&mut self) -> String {
        let (change, condition) = (self.change(), self.condition());
        match self.rng.u8(..12) {
            0 | 1 => change,
            2 | 3 => format!("if ({condition}) {change}"),
            4 => {
                format!("for (int j = 0; j < data[0]; j++) {{ if ({condition}) return; {change} }}")
            }
            5 => format!("if ({condition}) goto over; {change} {} over:;", self.access()),
            6 => format!("if ({condition}) LEAVE;"),
            7 => format!("\n#ifdef __SPIR__\n{change}\n#endif\n"),
            8 => {
                let access = self.access();
                format!("if ({condition}) {{ {access} }} else {{ {} {access} }}", self.statement(3))
            }
            9 => format!("do {{ {} }} while (0);", self.statement(2)),
            10 => {
                let (index, access) = (self.index(), self.pick(&["", " + 1"]));
                format!("if ({index} < {}) sum += P[{index}{access}];", self.uniform())
            }
            _ => format!("if ({condition}) return;"),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn variable(&mut self) -> (String, &'static str) {
        let name = self.variables[self.rng.usize(..self.variables.len())].0.clone();
        let innermost = self.variables.iter().rfind(|(other, _)| *other == name);
        innermost.cloned().unwrap()
    }

    fn id(&mut self) -> String {
        if !self.variables.is_empty() && self.rng.u8(..3) > 0 {
            return self.variable().0;
        }
        let id = self.pick(&[
            "get_global_id(D)",
            "get_global_id(D)",
            "get_global_id(D)",
            "get_local_id(D)",
            "get_group_id(D)",
            "(get_group_id(D) * get_local_size(D) + get_local_id(D))",
        ]);
        id.replace('D', self.pick(&["0", "0", "0", "0", "1", "2"]))
    }

    fn uniform(&mut self) -> &'static str {
        self.pick(&[
            "N",
            "N",
            "N",
            "m",
            "m",
            "0",
            "1",
            "3",
            "2u",
            "5L",
            "-1",
            "(N - 1)",
            "(N / 2)",
            "(m - 2)",
            "(long)N",
            "(uchar)N",
            "get_local_size(0)",
            "get_num_groups(0)",
            "get_global_size(0)",
            "get_global_offset(0)",
            "sizeof(short)",
            "(N > 4 ? m : N)",
        ])
    }

    fn index(&mut self) -> String {
        let (id, uniform) = (self.id(), self.uniform());
        match self.rng.u8(..28) {
            0 | 1 => format!("({id} + {uniform})"),
            2 => format!("({id} - {uniform})"),
            3 => format!("({id} * {uniform} + {})", self.id()),
            4 => format!("({id} {} 2)", self.pick(&["*", "/", "%", "<<", ">>", "&", "^"])),
            5 => format!("({}){id}", self.pick(TYPES)),
            6 => format!("{}((int){id}, (int){uniform})", self.pick(&["min", "max", "mul24"])),
            7 => format!("({} ? {id} : {uniform})", self.comparison()),
            8 => format!("{}({id})", self.pick(&["halve", "narrowed", "convert_uint"])),
            11 => format!("at_most({id}, {uniform})"),
            12 => format!("lanes.{}", self.pick(&["x", "y"])),
            9 => uniform.to_owned(),
            10 => format!("({id} * 0x40000000u)"),
            _ => id,
        }
    }

    fn comparison(&mut self) -> String {
        let op = self.pick(&["<", "<", "<", "<=", ">", ">=", ">=", "==", "!="]);
        match self.rng.u8(..12) {
            0 => format!("data[{} & 7] {op} 1", self.id()),
            1 => format!("{} {op} {}", self.uniform(), self.id()),
            2 => format!("{} {op} {}", self.uniform(), self.uniform()),
            3 => format!("{} {op} {}", self.index(), self.uniform()),
            4 => "get_local_id(0) == 0".to_owned(),
            5 => format!("get_local_id(1) * {} + get_local_id(0) == 0", self.uniform()),
            _ => format!("{} {op} {}", self.id(), self.uniform()),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u8(..10) {
            0 => format!("{} && {}", self.comparison(), self.condition()),
            1 => format!("{} || {}", self.comparison(), self.condition()),
            2 => format!("!({})", self.condition()),
            3 => self.id(),
            _ => self.comparison(),
        }
    }

    fn declaration(&mut self) -> String {
        let (ty, name) = (self.pick(TYPES), self.pick(&["a", "b", "c"]));
        let value = self.index();
        let temporary = format!("t{}", self.label());
        self.variables.push((name.to_owned(), ty));
        // The value may name the variable that is about to be hidden.
        format!("{ty} {temporary} = {value}; {ty} {name} = {temporary};")
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn access(&mut self) -> String {
        let index = self.index();
        match self.rng.u8(..16) {
            0 => format!("sum += {} ? P[{index}] : 0;", self.condition()),
            1 => format!("sum += ({}) {} P[{index}];", self.condition(), self.pick(&["&&", "||"])),
            2 => format!("sum += sizeof(P[{index}]) + (&P[{index}] != 0);"),
            3 => format!("sum += *(P + {index});"),
            4 => format!("sum += (P + {})[{index}];", self.uniform()),
            10 | 11 => format!("sum += {1}_peek(P, {index}, {0});", self.uniform(), self.space),
            12 => format!("sum += (({} const uint*)P)[{index}];", self.space),
            5..10 if self.space != "constant" => {
                format!("P[{index}] {} 1;", self.pick(&["=", "+="]))
            }
            _ => format!("sum += P[{index}];"),
        }
    }

    fn change(&mut self) -> String {
        let (name, ty) = self.variable();
        match self.rng.u8(..9) {
            7 => format!("lanes.{} = {};", self.pick(&["x", "y", "yx"]), self.uniform()),
            0 => format!("{name}--;"),
            1 => format!("{name} {}= 2;", self.pick(&["/", "%", "+", "-", "*", ">>"])),
            2 if ty == "int" => format!("zero(&{name});"),
            3 | 6 => format!("{{ {ty}* at = &{name}; {name} = {}; *at = 0; }}", self.id()),
            4 => format!("m {} {};", self.pick(&["=", "-="]), self.uniform()),
            5 => format!("sum += ({}) && ({name} = 0);", self.condition()),
            _ => format!("{name} = {};", self.index()),
        }
    }

    fn block(&mut self, depth: usize) -> String {
        let outer = self.variables.len();
        let mut text = String::from("{ ");
        if self.rng.u8(..4) == 0 {
            text += &self.declaration();
        }
        for _ in 0..self.rng.usize(1..3) {
            text += &self.statement(depth + 1);
            text += "\n";
        }
        self.variables.truncate(outer);
        text + "}"
    }

    fn statement(&mut self, depth: usize) -> String {
        let label = self.label();
        match self.rng.u8(..if depth < 3 { 24 } else { 12 }) {
            0..5 => self.access(),
            5..8 => self.change(),
            8..11 => format!("if ({}) return;", self.condition()),
            11 => format!("if ({}) LEAVE;", self.condition()),
            12..17 => format!("if ({}) {}", self.condition(), self.block(depth)),
            17 | 18 => {
                let condition = self.condition();
                format!("if ({condition}) {} else {}", self.block(depth), self.block(depth))
            }
            19 => format!("for (int j = 0; j < data[0]; j++) {}", self.block(depth)),
            20 => format!(
                "do {{ if ({}) break; {} }} while (0);",
                self.condition(),
                self.block(depth)
            ),
            21 => format!(
                "switch ((int){}) {{ case 1: break; default: {} }}",
                self.id(),
                self.block(depth)
            ),
            22 => {
                format!("if ({}) goto l{label}; {} l{label}:;", self.condition(), self.block(depth))
            }
            _ => format!("\n#ifdef __SPIR__\n{}\n#endif\n", self.block(depth)),
        }
    }
}
