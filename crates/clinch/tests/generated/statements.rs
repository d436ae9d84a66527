//! Random statements, each on a line of its own. Every loop ends, and nothing races.

use crate::scope::{Generator, MARK, Pointer};
use crate::values::TYPES;

const MAX_DEPTH: u8 = 3;
const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

impl Generator {
    pub fn statements(&mut self, depth: u8) {
        for _ in 0..self.rng.u8(1..3) {
            self.statement(depth);
        }
    }

    /// `head {`, some statements, and `tail`.
    fn block(&mut self, depth: u8, head: &str, tail: &str) {
        let outer = self.scope.clone();
        self.line(head);
        self.statements(depth + 1);
        self.line(tail);
        self.scope = outer;
    }

    pub fn statement(&mut self, depth: u8) {
        if self.has_barriers && self.scope.is_kernel && self.one_in(5) {
            let call = format!("wait{}({});", self.suffix.clone(), self.limit());
            let barrier = self.pick(&[&call, BARRIER, BARRIER]);
            return self.line(barrier);
        }
        let condition = self.condition();
        match self.rng.u8(..if depth < MAX_DEPTH { 34 } else { 19 }) {
            0..7 => self.access(),
            7..10 => self.change(),
            10 | 11 => self.declaration(),
            12 | 13 => self.pointer_declaration(),
            14 | 15 => self.guarded_access(),
            16..19 => {
                let jump = self.jump();
                self.line(format!("if ({condition}) {jump};"));
            }
            19..22 => self.block(depth, &format!("if ({condition}) {{"), "}"),
            22 | 23 => {
                self.block(depth, &format!("if ({condition}) {{"), "}");
                self.block(depth, "else {", "}");
            }
            24..30 => self.repeat(depth),
            30 => self.sweep(depth),
            31 => {
                let value = self.id();
                let tail = self.pick(&["} break;", "}"]);
                self.block(depth, &format!("switch ((int){value}) {{ case 1: {{"), tail);
                self.block(depth, "case 3: {", "} break;");
                self.block(depth, "default: {", "} }");
            }
            32 => {
                let label = self.name("over");
                let head = format!("if ({condition}) goto {label}; {{");
                self.block(depth, &head, &format!("}} {label}:;"));
            }
            _ => {
                let (label, inner) = (self.name("label"), self.condition());
                if self.rng.bool() {
                    let tail = format!("}} if (({inner}) && fuel++ < 9) goto {label};");
                    self.block(depth, &format!("{label}: {{"), &tail);
                } else {
                    let head = format!("if ({condition}) goto {label}; if ({inner}) {{ {label}:;");
                    self.block(depth, &head, "}");
                }
            }
        }
    }

    fn jump(&mut self) -> String {
        match self.rng.u8(..5) {
            0..4 if self.scope.is_in_loop => self.pick(&["break", "continue"]).to_owned(),
            _ if self.scope.is_kernel => "return".to_owned(),
            _ => format!("return {}", self.integer(1)),
        }
    }

    pub fn declaration(&mut self) {
        let (ty, name, depth) = (self.pick(TYPES), self.name("v"), self.rng.u8(..3));
        let value = self.integer(depth);
        self.line(format!("{ty} {name} = {value};"));
        self.declare(&name, ty, true);
    }

    fn pointer_declaration(&mut self) {
        let Some(from) = self.pointer(|_| true) else { return };
        let (name, space) = (self.name("p"), from.space);
        let other = self.pointer(|other| other.space == space).unwrap_or(from.clone());
        let value = match self.rng.u8(..6) {
            0 => format!("{} ? {} : {}", self.condition(), from.name, self.moved(&other.name)),
            1 | 2 => format!("{} + ({})", from.name, self.index(1, None)),
            3 => format!("&({} + 0)[{}]", from.name, self.id()),
            _ => self.moved(&from.name),
        };
        self.line(format!("{space} int* {name} = {value};"));
        self.scope.pointers.push(Pointer::new(&name, space, true));
    }

    fn change(&mut self) {
        if let Some(pointer) = self.pointer(|pointer| pointer.is_variable)
            && self.one_in(3)
        {
            let other = self.pointer(|other| other.space == pointer.space);
            let change = match (self.rng.u8(..5), other) {
                (0, Some(other)) => format!(" = {}", other.name),
                (1, _) => format!(" += {}", self.id()),
                (2, _) => format!(" += {}", self.positive()),
                _ => self.pick(&["++", "++", "--"]).to_owned(),
            };
            return self.line(format!("{}{change};", pointer.name));
        }
        let Some(variable) = self.variable(|variable| variable.is_free) else { return };
        let (name, ty, value) = (&variable.name, variable.ty, self.integer(1));
        let line = match self.rng.u8(..12) {
            0 | 1 => format!("{name}{};", self.pick(&["--", "++"])),
            2 | 3 => format!("{name} {}= 2;", self.pick(&["/", "%", "+", "-", "*", ">>"])),
            4 => format!("{name} += {};", self.positive()),
            5 if !name.contains("lanes") => {
                format!("{{ {ty}* at = &{name}; {name} = {}; *at = {value}; }}", self.id())
            }
            6 => format!("sum += ({}) && ({name} = {value});", self.condition()),
            7 => format!("if ({name} >= {0}) {name} = {0} - 1;", self.limit()),
            8 if self.scope.is_kernel => format!("m {} {};", self.pick(&["=", "-="]), self.limit()),
            9 => match self.element(0, "own") {
                Some(element) if !name.contains("own") => format!("{name} = ({element} += 3) - 3;"),
                _ => format!("{name} = {value};"),
            },
            _ => format!("{name} = {value};"),
        };
        self.line(line);
    }

    pub fn access(&mut self) {
        let depth = self.rng.u8(..3);
        let line = match self.rng.u8(..16) {
            0 => format!("sum += {} ? {} : 0;", self.condition(), self.read(depth)),
            1 => format!("sum += ({}) && {};", self.condition(), self.read(depth)),
            2 => format!("sum += sizeof({});", self.read(depth)),
            3 | 4 if !self.helpers.is_empty() => format!("sum += {};", self.call(depth)),
            5 if self.scope.is_kernel => {
                format!("atomic_inc(counts + ({}));", self.index(depth, None))
            }
            6 if self.scope.arrays.iter().any(|array| array.0.starts_with("own")) => {
                let (element, value) = (self.element(1, "own").unwrap(), self.id());
                format!("{element} {} {value};", self.pick(&["=", "+="]))
            }
            7..11 => self.write(depth),
            _ => format!("sum = sum * 3 + {};", self.read(depth)),
        };
        self.line(line);
    }

    fn write(&mut self, depth: u8) -> String {
        // A helper that changed its caller's variables would make the order of operands matter.
        let is_kernel = self.scope.is_kernel;
        let is_writable = |to: &Pointer| to.space == "global" || to.space == "private" && is_kernel;
        let Some(pointer) = self.pointer(is_writable) else {
            return format!("sum += {};", self.read(depth));
        };
        let start = self.moved(&pointer.name);
        if pointer.space == "private" {
            return format!("{start}[{}] = {};", self.index(depth, Some(3)), self.id());
        }
        let index = self.index(depth, None);
        match self.rng.u8(..10) {
            0 => format!("((global uchar*){start})[{index}] = 7;"),
            1 => format!("((global int2*){start})[{index}] = {MARK};"),
            2 => format!("vstore3((int3)({MARK}), {index}, {start});"),
            3 => format!("{start}[{index}] |= {MARK};"),
            4 if pointer.is_variable => format!("*{}++ = {MARK};", pointer.name),
            _ => format!("{start}[{index}] = {MARK};"),
        }
    }

    /// An access under a test of its index, which may be right, or one off, or of one end alone.
    fn guarded_access(&mut self) {
        let Some(pointer) = self.pointer(|_| true) else { return };
        let (x, limit) = (self.integer(1), self.limit());
        let test = match self.rng.u8(..6) {
            0 => format!("{x} < {limit}"),
            1 => format!("{x} > 0 && {x} <= {limit}"),
            2 => format!("(uint){x} < (uint){limit}"),
            3 => format!("{x} != 0 && {x} + 1 < {limit}"),
            _ => format!("{x} >= 0 && {x} < {limit}"),
        };
        let element = format!("{}[{x}{}]", pointer.name, self.pick(&["", "", "", " + 1", " - 1"]));
        self.line(match pointer.space {
            "global" => format!("if ({test}) {element} = {MARK};"),
            _ => format!("if ({test}) sum += {element};"),
        });
    }

    /// A loop that counts with a pointer.
    fn sweep(&mut self, depth: u8) {
        let Some(from) = self.pointer(|_| true) else { return };
        let (outer, at, len) = (self.scope.clone(), self.name("p"), self.positive());
        let head = format!(
            "for ({} int *{at} = {}, *{at}_end = {at} + {len}; {at} != {at}_end; {at}++) {{",
            from.space, from.name
        );
        self.scope.pointers.push(Pointer::new(&at, from.space, false));
        self.scope.is_in_loop = true;
        self.block(depth, &head, "}");
        self.scope = outer;
    }

    fn repeat(&mut self, depth: u8) {
        let (outer, j) = (self.scope.clone(), self.name("j"));
        let (end, by) = (self.positive(), self.positive());
        let (ty, limit, start) = (self.pick(TYPES), self.limit(), self.integer(1));
        let (form, first) = (self.rng.u8(..16), self.pick(&["0", "0", "1", "get_local_id(0)"]));
        let head = match form {
            0..3 => format!("for (int {j} = {first}; {j} < {end}; {j}++) {{"),
            3 => format!("for (int {j} = {first}; {j} <= {end}; {j} += {by}) {{"),
            4 => format!("for (int {j} = {end}; {j}-- > 0;) {{"),
            5 => format!("for (int {j} = {end}; {j} > 0; {j} >>= 1) {{"),
            6 => format!("for (int {j} = 1; {j} < {end}; {j} *= 2) {{"),
            // These may wrap, or have their counters changed, so `fuel` ends them.
            7..11 => {
                let (op, from) = (self.pick(&["<", "<", "<=", "!="]), self.pick(&[first, &start]));
                let more =
                    self.pick(&["", "", "", " + 1", " + 4", " * 2", " + (int)get_local_id(0)"]);
                let step = if self.one_in(5) { "*= 2".to_owned() } else { format!("+= {by}") };
                let head =
                    format!("for ({ty} {j} = {from}; {j}{more} {op} {limit}; {j} {step}) {{");
                head + " if (fuel++ > 9) break;"
            }
            11 => format!("for ({ty} {j} = {limit}; {j} >= 0 && fuel++ < 9; {j}--) {{"),
            12 => format!("{ty} {j} = {first}; while ({j} < {limit} && fuel++ < 9) {{"),
            13 => format!("{ty} {j} = {first}; for (; fuel++ < 9 && {j} < {limit}; {j}++) {{"),
            14 => format!("{ty} {j} = {start}; do {{"),
            _ => format!(
                "int {j} = 0, {j}_end = {limit}; while ({j} < {j}_end && fuel++ < 9) {{ \
                 int {j}_mid = ({j} + {j}_end) / 2;"
            ),
        };
        let tail = match form {
            12 => format!("{j} += {by}; }}"),
            14 => format!("}} while (++{j} < {limit} && fuel++ < 9);"),
            15 => format!("if (sum & 1) {j} = {j}_mid + 1; else {j}_end = {j}_mid; }}"),
            _ => "}".to_owned(),
        };
        let (ty, is_free) = if matches!(form, 7..15) { (ty, true) } else { ("int", false) };
        self.declare(&if form == 15 { format!("{j}_mid") } else { j.clone() }, ty, is_free);
        self.scope.is_in_loop = true;
        self.block(depth, &head, &tail);
        self.scope = outer;
        if form >= 12 {
            self.declare(&j, ty, true);
        }
    }
}
