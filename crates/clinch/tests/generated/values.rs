//! Random expressions, with no effect on variables.
//!
//! Their undefined behaviour is a bad access, a division by zero, or a signed overflow, which Oclgrind
//! and the checks both wrap. No index nears 2^46, from where Oclgrind's addresses name other buffers.

use crate::scope::{Generator, NONZERO};

pub const TYPES: &[&str] = &[
    "int", "int", "int", "int", "int", "uint", "uint", "size_t", "long", "uchar", "char", "short",
    "ushort",
];

impl Generator {
    /// A variable or an id.
    pub fn id(&mut self) -> String {
        if let Some(variable) = self.variable(|_| true).filter(|_| !self.one_in(4)) {
            return variable.name;
        }
        let id = self.pick(&[
            "get_global_id(D)",
            "get_global_id(D)",
            "(int)get_global_id(D)",
            "get_local_id(D)",
            "(int)get_local_id(D)",
            "get_group_id(D)",
            "(get_group_id(D) * get_local_size(D) + get_local_id(D))",
        ]);
        id.replace('D', self.pick(&["0", "0", "0", "0", "1", "2"]))
    }

    /// An `int` from 1 to 8.
    pub fn positive(&mut self) -> String {
        match self.rng.u8(..6) {
            0..3 if self.scope.is_kernel => "w".to_owned(),
            3 => "(int)get_local_size(0)".to_owned(),
            _ => self.rng.u8(1..9).to_string(),
        }
    }

    /// A value that all work-items share; in a helper, it may be a parameter.
    pub fn limit(&mut self) -> String {
        if self.one_in(3) {
            let sizes = ["get_local_size(0)", "get_num_groups(0)", "get_global_size(0)"];
            let odd = ["0", "1", "2u", "5L", "-1", "sizeof(short)", "get_global_offset(0)"];
            return match self.rng.u8(..3) {
                0 => self.positive(),
                1 => self.pick(&sizes).to_owned(),
                _ => self.pick(&odd).to_owned(),
            };
        }
        let (signed, other) = if self.scope.is_kernel { (self.signed, "m") } else { ("y", "y") };
        let forms = ["N", "N", "N", "N", "M", "M", "(N - 1)", "(N / 2)", "(M - 2)", "(long)N"];
        let rare = ["(uchar)N", "(N > 4 ? M : N)", "(N % 3)", "(M >> 1)", "max(N, 2)", "(N * N)"];
        let form = if self.one_in(6) { self.pick(&rare) } else { self.pick(&forms) };
        form.replace('N', signed).replace('M', other)
    }

    /// Any integer that is no constant.
    pub fn integer(&mut self, depth: u8) -> String {
        if depth == 0 {
            return self.id();
        }
        let (x, limit, by) = (self.integer(depth - 1), self.limit(), self.positive());
        match self.rng.u8(..46) {
            0..4 => format!("({x} + {limit})"),
            4 | 5 => format!("({x} + {})", self.id()),
            6 => format!("({x} - {})", self.pick(&["1", &limit])),
            7 => format!("({limit} - {x})"),
            8..11 => format!("({x} * {by} + {})", self.id()),
            11 | 12 => format!("({x} {} {by})", self.pick(&["/", "%"])),
            13 | 14 => format!("({x} {} 2)", self.pick(&["*", "<<", ">>", "&", "^", "|"])),
            15 => format!("((int){x} {} {})", self.pick(&["&", "^", "|", ">>"]), self.id()),
            16 | 17 => format!("({}){x}", self.pick(TYPES)),
            18 | 19 => format!("{}((int){x}, (int){limit})", self.pick(&["min", "max"])),
            20 => format!("({} ? {x} : {limit})", self.comparison(depth - 1)),
            21 => format!("mad24((int)get_local_id(0), {by}, (int)(char){x})"),
            22 => {
                let functions = ["abs", "convert_uint", "convert_uchar_sat", "as_uint", "-", "~"];
                format!("({}((int){x}))", self.pick(&functions))
            }
            23 => {
                let huge = ["* 0x40000000u", "* 0x40000000", "+ 0x7ffffffe", "+ 0xfffffffeu"];
                format!("((int){x} {})", self.pick(&huge))
            }
            24 => format!("(1 << ({x} & 3))"),
            25 => format!("sub_sat((uint){x}, (uint){limit})"),
            26 => format!("({})", self.comparison(depth - 1)),
            27 => format!("(int)((uchar){x} * 0.5f)"),
            34 => {
                format!("({x} {} {NONZERO}({}))", self.pick(&["/", "%"]), self.pick(&[&limit, &by]))
            }
            35 => format!("((int){x} {} {NONZERO}({}))", self.pick(&["/", "%"]), self.id()),
            36 => format!("clamp((int){x}, {}, {by})", self.pick(&["0", "1", "-1"])),
            37 => format!("(((int){x} + {by} - 1) / {by})"),
            38..41 => self.unusual(&x, &limit, &by),
            28..31 => self.read(depth - 1),
            31..34 if !self.helpers.is_empty() => self.call(depth - 1),
            _ => x,
        }
    }

    /// The less common ways to write an integer.
    fn unusual(&mut self, x: &str, limit: &str, by: &str) -> String {
        let form = self.pick(&[
            "({ int inner = @x; inner + @b; })",
            "((int[3]){1, (int)@x, @b})[(uint)@l % 3]",
            "((int4)((int)@x, (int)@l, 1, @b) * 2).wzyx[@b & 3]",
            "((int2)((int)@x, 1) < (int2)((int)@l)).x",
            "({ int2 inner = (bool)@x; inner.y + 1; })",
            "min((uchar2)((uchar)@x) + (uchar)@b, (uchar2)(9)).y",
            "((int2)((int)@x) > 2 ? (int2)(@b) : (int2)(0)).x",
            "(((int2)(bool)@x).x + ((int2)((bool)@x)).y * 2 + ((int2)1 + (bool)@l).x)",
            "(@x ?: @b)",
            "(@l, (bool)@x)",
            "((uint)@x << @b >> (@b + 32))",
            "select((int)@x, @b, (int)@l)",
            "hadd((int)@x, @b)",
            "add_sat((char)@x, (char)@l)",
            "popcount((uint)@x)",
            "(31 - clz((int)@x))",
            "mul24((int)(short)@x, @b)",
            "(@x & -@b)",
        ]);
        form.replace("@l", limit).replace("@b", by).replace("@x", x)
    }

    /// An index that mostly lies below `len`, where that is known, and is otherwise small.
    pub fn index(&mut self, depth: u8, len: Option<usize>) -> String {
        let x = self.integer(depth);
        let end = match len {
            Some(len) => (len + usize::from(self.one_in(12))).to_string(),
            None => self.positive(),
        };
        match self.rng.u8(..if len.is_some() { 8 } else { 14 }) {
            0 | 1 => format!("(uint){x} % {end}"),
            2 => format!("{x} % {end}"),
            3 => format!("{x} & ({end} - 1)"),
            4 => format!("clamp((int){x}, 0, {end} - 1)"),
            5 => format!("min((uint){x}, (uint){end} - 1)"),
            6 => format!("{x} >= 0 && {x} < {end} ? {x} : 0"),
            _ => x,
        }
    }

    pub fn call(&mut self, depth: u8) -> String {
        let helper = self.pick(&self.helpers.clone());
        let numbers = format!("(int){}, (int){}", self.integer(depth), self.limit());
        let Some(space) = helper.space else { return format!("{}({numbers})", helper.name) };
        match self.pointer(|pointer| pointer.space == space) {
            Some(pointer) => format!("{}({}, {numbers})", helper.name, self.moved(&pointer.name)),
            None => self.id(),
        }
    }

    /// A pointer, or now and then one near it.
    pub fn moved(&mut self, pointer: &str) -> String {
        match self.rng.u8(..10) {
            0 => format!("({pointer} + {})", self.id()),
            1 => format!("({pointer} + {})", self.limit()),
            2 => format!("({pointer} + {} - {})", self.positive(), self.positive()),
            3 if self.one_in(2) => {
                format!("step{}({pointer}, {})", self.suffix.clone(), self.positive())
            }
            _ => pointer.to_owned(),
        }
    }

    /// An element of one of the arrays that are known by name.
    pub fn element(&mut self, depth: u8, start: &str) -> Option<String> {
        let arrays = self.scope.arrays.iter().filter(|array| array.0.starts_with(start));
        let arrays = Some(Vec::from_iter(arrays.cloned())).filter(|all| !all.is_empty())?;
        let (form, len) = self.pick(&arrays);
        let form = form.replace('$', &self.index(0, Some(3)));
        Some(form.replace('#', &self.index(depth, Some(len))))
    }

    /// A value from memory that no other work-item writes.
    pub fn read(&mut self, depth: u8) -> String {
        if let Some(element) = self.element(depth, "").filter(|_| self.one_in(4)) {
            return element;
        }
        let Some(pointer) = self.pointer(|pointer| pointer.space != "global") else {
            return self.id();
        };
        let (space, start) = (pointer.space, self.moved(&pointer.name));
        let index = self.index(depth, (space == "private").then_some(3));
        match self.rng.u8(..16) {
            0 | 1 => format!("*({start} + ({index}))"),
            2 => format!("(({space} {}*){start})[{index}]", self.pick(&["uchar", "short", "uint"])),
            // Only a buffer's alignment is the same on every device.
            3 if space == "global const" => {
                format!("(({space} {}*){start})[{index}].y", self.pick(&["int2", "int4"]))
            }
            4 if space != "private" => format!("vload{}({index}, {start}).y", self.rng.u8(2..5)),
            5 => format!("*{start}"),
            _ => format!("{start}[{index}]"),
        }
    }

    fn comparison(&mut self, depth: u8) -> String {
        let op = self.pick(&["<", "<", "<", "<=", ">", ">=", ">=", "==", "!="]);
        match self.rng.u8(..12) {
            0 => format!("{} {op} {}", self.limit(), self.id()),
            1 => format!("{} {op} {}", self.limit(), self.limit()),
            2 | 3 => format!("{} {op} {}", self.integer(depth), self.limit()),
            4 => format!("{} {op} {}", self.id(), self.id()),
            5 => self
                .pick(&["get_local_id(0) == 0", "get_local_id(1) * 4 + get_local_id(0) == 0"])
                .to_owned(),
            _ => format!("{} {op} {}", self.id(), self.limit()),
        }
    }

    pub fn condition(&mut self) -> String {
        match self.rng.u8(..12) {
            0 => format!("{} && ({})", self.comparison(1), self.condition()),
            1 => format!("{} || ({})", self.comparison(1), self.condition()),
            2 => format!("!({})", self.condition()),
            3 => self.id(),
            _ => self.comparison(1),
        }
    }
}
