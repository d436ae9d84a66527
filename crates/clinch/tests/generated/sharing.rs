//! Random kernels whose work-items share memory. They stay in bounds and reach every barrier, but may
//! race, or read what nothing wrote.
//!
//! Oclgrind reports an unset value only where it reaches `global` memory, so each read is added to
//! the work-item's sum at once. It keeps one written value for a byte, so in one kernel either all
//! work-items write the same value or each writes its own.

use fastrand::Rng;

use crate::scope::MARK;

/// The `int`s of each array. No group has more than 4 work-items, and no launch more than 12.
pub const LEN: usize = 32;

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

#[derive(Clone, Copy)]
struct Array {
    name: &'static str,
    space: &'static str,
    /// An index that no other work-item has.
    own: &'static str,
}

const ARRAYS: [Array; 4] = [
    Array { name: "data", space: "global", own: "me" },
    Array { name: "shared", space: "local", own: "lid" },
    Array { name: "tile", space: "local", own: "lid" },
    Array { name: "mine", space: "private", own: "lid" },
];

struct Generator {
    rng: Rng,
    seed: u64,
    lines: Vec<String>,
    arrays: Vec<Array>,
    /// What every plain write stores.
    value: &'static str,
    is_in_loop: bool,
}

/// The source of the kernel `k{seed}`.
pub fn source(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let arrays = rng.choose_multiple(ARRAYS, 1 + usize::from(seed.is_multiple_of(3)));
    let value = if rng.u8(..5) == 0 { MARK } else { "(me + 1) * 0x01010101" };
    let mut generator =
        Generator { rng, seed, lines: Vec::new(), arrays, value, is_in_loop: false };
    generator.file();
    generator.lines.join("\n") + "\n"
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }

    fn file(&mut self) {
        let seed = self.seed;
        self.lines.push(format!("typedef struct {{ int a, b; }} Two{seed};"));
        self.lines.push(format!("void meet{seed}(int x) {{ if (x) {BARRIER} }}"));
        for space in ["global", "local", "private"] {
            self.lines.extend([
                format!("void put_{space}{seed}({space} int* to, int at, int value) {{ to[at] = value; }}"),
                format!("void add_{space}{seed}(global uint* sum, {space} int* from) {{ *sum += *from; }}"),
            ]);
        }
        self.lines.extend([
            format!("kernel void k{seed}(global int* data, global uint* sums, local int* tile, int n) {{"),
            "int size = get_local_size(0) * get_local_size(1), group = get_group_id(0) + get_group_id(1);".into(),
            "int lid = get_local_id(1) * get_local_size(0) + get_local_id(0), me = group * size + lid;".into(),
            format!("local int shared[{LEN}]; int mine[{LEN}], single; int2 lanes; Two{seed} two;"),
        ]);
        for Array { name, space, .. } in self.arrays.clone() {
            let (value, end) = (self.value, self.pick(&[LEN, LEN, LEN, LEN, 4, 3, 0]));
            self.lines.push(match space {
                "global" => continue,
                "local" => format!(
                    "for (int j = lid; j < {end}; j += size) {name}[j] = {value}; barrier(CLK_LOCAL_MEM_FENCE);"
                ),
                _ => format!("for (int j = 0; j < {end}; j++) {name}[j] = {value};"),
            });
        }
        self.phases(0);
        self.lines.push("}".into());
    }

    /// Accesses, with barriers between most of them.
    fn phases(&mut self, depth: u8) {
        for _ in 0..self.rng.u8(1..4) {
            if depth < 2 && self.one_in(4) {
                self.block(depth);
                continue;
            }
            for _ in 0..self.rng.u8(1..3) {
                let access = if self.one_in(8) { self.variable_access() } else { self.access() };
                let guard = self.guard();
                self.lines.push(format!("{guard}{access};"));
            }
            let barrier = match self.rng.u8(..10) {
                0 => "barrier(CLK_LOCAL_MEM_FENCE);".to_owned(),
                1 => "barrier(CLK_GLOBAL_MEM_FENCE);".to_owned(),
                2 => format!("if ({}) {BARRIER}", self.pick(&["n > 1", "group == 0"])),
                3 => self
                    .pick(&["", "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"])
                    .to_owned(),
                4 => format!("meet{1}({0});", self.pick(&["1", "n"]), self.seed),
                5 if self.is_in_loop => {
                    format!("if (j == 1) {}; {BARRIER}", self.pick(&["break", "continue"]))
                }
                _ => BARRIER.to_owned(),
            };
            self.lines.push(barrier);
        }
    }

    /// Phases under a loop, a branch or a jump that all of a group takes alike.
    fn block(&mut self, depth: u8) {
        let forms = [
            ("for (int j = 0; j < n; j++) {", "}"),
            ("for (int j = 1; j < size; j *= 2) {", "}"),
            ("{ int j = 0; do {", "} while (++j < n); }"),
            ("if (n & 1) {", "}"),
            ("switch (n) { case 0: break; case 1: BARRIER default: {", "} }"),
            ("if (n == 2) goto LABEL; {", "} LABEL:;"),
        ];
        let (at, was_in_loop) = (self.rng.usize(..forms.len()), self.is_in_loop);
        let label = format!("past{}", self.lines.len());
        let [head, tail] = [forms[at].0, forms[at].1]
            .map(|text| text.replace("LABEL", &label).replace("BARRIER", BARRIER));
        self.lines.push(head);
        self.is_in_loop |= at < 3;
        self.phases(depth + 1);
        self.is_in_loop = was_in_loop;
        self.lines.push(tail);
    }

    fn guard(&mut self) -> String {
        let tests =
            ["lid == 0", "me == 0", "lid == size - 1", "lid & 1", "lid < n", "group == 0", "n > 1"];
        if self.one_in(3) { format!("if ({}) ", self.pick(&tests)) } else { String::new() }
    }

    /// An index below 16.
    fn index(&mut self, array: Array) -> String {
        let forms =
            ["(lid + 1) % size", "size - 1 - lid", "lid / 2", "lid ^ 1", "lid + 1", "n", "0"];
        let within = match self.rng.u8(..8) {
            0..4 => return array.own.to_owned(),
            4 if self.is_in_loop => self.pick(&["j", "(lid + j) % size"]),
            _ => self.pick(&forms),
        };
        let is_by_group = array.space == "global" && !self.one_in(4);
        format!("{}({within})", if is_by_group { "group * size + " } else { "" })
    }

    fn access(&mut self) -> String {
        let array = self.pick(&self.arrays.clone());
        let (Array { name, space, .. }, at) = (array, self.index(array));
        let (seed, value, member) = (self.seed, self.value, self.pick(&["a", "b"]));
        let element = match self.rng.u8(..12) {
            0 => format!("(({space} uchar*){name})[{at}]"),
            1 => format!("(({space} ushort*){name})[{at}]"),
            2 => format!("(({space} Two{seed}*){name})[{at}].{member}"),
            3 => format!("*({name} + {at})"),
            _ => format!("{name}[{at}]"),
        };
        let is_own_value = value != MARK;
        match self.rng.u8(..16) {
            0..4 => format!("{element} = {value}"),
            4 => format!("put_{space}{seed}({name}, {at}, {value})"),
            5 => format!("add_{space}{seed}(sums + me, &{name}[{at}])"),
            6 if is_own_value => format!("sums[me] += {element}, {element} += me + 1"),
            7..10 if is_own_value && space != "private" => {
                format!("sums[me] += atomic_inc(&{name}[{at}])")
            }
            10 => format!("vstore2((int2)({value}), {at}, {name})"),
            11 => format!("sums[me] += vload2({at}, {name}).x + vload2({at}, {name}).y"),
            _ => format!("sums[me] += {element}"),
        }
    }

    /// A write of a variable that starts unset, perhaps a read too.
    fn variable_access(&mut self) -> String {
        let names = self.pick(&[["single"; 2], ["two.a", "two.b"], ["lanes.x", "lanes.y"]]);
        let (written, guard) = (self.pick(&names), self.guard());
        let write = match self.rng.u8(..4) {
            0 if written == "single" => format!("put_private{}(&single, 0, n)", self.seed),
            _ => format!("{written} = n"),
        };
        let read = if self.one_in(4) { self.pick(&names) } else { written };
        format!("{write};\n{guard}sums[me] += {read}")
    }
}
