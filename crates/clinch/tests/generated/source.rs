//! A random kernel with its helpers.

use fastrand::Rng;

use crate::scope::{BODY, Generator, Helper, Pointer, Scope, UNSET};
use crate::values::TYPES;

/// The source of the kernel `k{seed}`. Its slots are those that [`Run`](crate::case::Run) fills.
pub fn source(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (has_barriers, suffix) = (rng.u8(..6) == 0, seed.to_string());
    let (scope, helpers, lines) = Default::default();
    let mut generator =
        Generator { rng, scope, helpers, lines, suffix, signed: "n", has_barriers, names: 0 };
    generator.file();
    generator.lines.join("\n") + "\n"
}

impl Generator {
    fn file(&mut self) {
        let (suffix, input) =
            (self.suffix.clone(), self.pick(&["global const", "global const", "constant"]));
        self.line(format!("typedef struct {{ int first, list[4], last; }} Item{suffix};"));
        self.line(format!("constant int STEPS{suffix}[6] = {{1, 3, 0, 2, 5, 1}};"));
        self.line(format!(
            "int peek{suffix}(const Item{suffix}* item, int at) {{ return item->list[at]; }}"
        ));
        for space in ["global", "global const", "constant", "local const", "private"] {
            self.line(format!(
                "static __attribute__((overloadable)) {space} int* step{suffix}({space} int* p, int by) \
                 {{ return p + by - 1; }}"
            ));
        }
        self.line(format!(
            "static void wait{suffix}(int x) {{ if (x) barrier(CLK_LOCAL_MEM_FENCE); }}"
        ));
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            let spaces = [None, None, Some(input), Some(input), Some("global"), Some("private")];
            let space = self.pick(&spaces);
            self.helper(space);
        }
        let (first, pointer, signed) = match self.rng.u8(..8) {
            0 => (format!("Pair{suffix} pair"), "pair.in", "pair.n"),
            1 => (format!("global const Pair{suffix}* pair"), "pair->in", "pair->n"),
            _ => (format!("{input} int* in, int n"), "in", "n"),
        };
        if pointer != "in" {
            self.line(format!("typedef struct {{ {input} int* in; int n; }} Pair{suffix};"));
        }
        self.line(format!(
            "kernel void k{suffix}({first}, uint m, int w, global const Item{suffix}* items, \
             global int* out, global int* counts, global int* sums, local int* tile) {{ {BODY}"
        ));
        self.signed = signed;
        self.start(true);
        self.scope.pointers = vec![
            Pointer::new("out", "global", true),
            Pointer::new(pointer, input, pointer == "in"),
        ];
        self.memory();
        if self.one_in(4) {
            let ty = self.pick(TYPES);
            self.line(format!("{ty} unset {UNSET};"));
            self.declare("unset", ty, true);
        }
        self.declaration();
        for _ in 0..self.rng.u8(1..4) {
            self.statement(1);
        }
        self.access();
        self.line(
            "sums[(get_global_id(1) - get_global_offset(1)) * get_global_size(0) \
             + get_global_id(0) - get_global_offset(0)] = sum;",
        );
        self.line("}");
    }

    fn start(&mut self, is_kernel: bool) {
        let arrays = vec![(format!("STEPS{}[#]", self.suffix), 6)];
        self.scope = Scope { arrays, is_kernel, ..Scope::default() };
        self.line("uint sum = 0, fuel = 0;");
    }

    fn helper(&mut self, space: Option<&'static str>) {
        let name = format!("{}_{}", self.name("helper"), self.suffix);
        let pointer = space.map_or(String::new(), |space| format!("{space} int* p, "));
        self.line(format!("int {name}({pointer}int x, int y) {{"));
        self.start(false);
        self.declare("x", "int", true);
        self.scope.pointers.extend(space.map(|space| Pointer::new("p", space, true)));
        self.statement(2);
        if space.is_some() {
            self.access();
        }
        let result = if self.one_in(3) { "sum".to_owned() } else { self.integer(1) };
        self.line(format!("return {result};"));
        self.line("}");
        self.helpers.push(Helper { name, space });
    }

    /// Some of the kernel's other kinds of memory, filled before anything reads them.
    fn memory(&mut self) {
        let (id, limit, suffix) = (self.id(), self.limit(), self.suffix.clone());
        let mut array = |form: &str, len| self.scope.arrays.push((form.to_owned(), len));
        let line = match self.rng.u8(..16) {
            0 => {
                array("own[#]", 4);
                format!("int own[4] = {{1, 2, 3, {}}};", self.pick(&["1", &id]))
            }
            1 => {
                array("own[#]", 4);
                self.scope.pointers.push(Pointer::new("own", "private", false));
                format!("int own[4] = {{1, {id}, {limit}}};")
            }
            2 => {
                array("own[$][#]", 2);
                format!("int own[3][2] = {{{{1, 2}}, {{{id}}}}};")
            }
            3 => {
                array("own.list[#]", 4);
                if self.rng.bool() {
                    self.scope.pointers.push(Pointer::new("(own.list + 0)", "private", false));
                }
                self.declare("own.last", "int", true);
                format!("Item{suffix} own = {{2, {{1, 0, 3, 2}}, {id}}};")
            }
            4 | 5 => {
                array("items[$].list[#]", 4);
                self.scope.pointers.push(Pointer::new(
                    "((global const int*)items)",
                    "global const",
                    false,
                ));
                return;
            }
            6 => {
                self.declare("lanes.x", "int", true);
                self.declare("lanes.y", "int", true);
                format!("int2 lanes = (int2)((int){id}, (int){limit}) + {};", self.rng.u8(..2))
            }
            7 => {
                self.scope.pointers.push(Pointer::new("tile", "local const", false));
                "if (get_local_id(0) + get_local_id(1) == 0) for (int j = 0; j < w; j++) tile[j] = j; \
                 barrier(CLK_LOCAL_MEM_FENCE);"
                    .to_owned()
            }
            8 => {
                array("shared[$][#]", 2);
                "local int shared[3][2]; if (get_local_id(0) + get_local_id(1) == 0) \
                 for (int j = 0; j < 6; j++) shared[j / 2][j % 2] = j; barrier(CLK_LOCAL_MEM_FENCE);"
                    .to_owned()
            }
            11 => {
                self.scope.pointers.push(Pointer::new("tile", "local const", false));
                "event_t copied = async_work_group_copy(tile, (global const int*)items, w, 0); \
                 wait_group_events(1, &copied);"
                    .to_owned()
            }
            12 => {
                array("own.list[#]", 4);
                let at = self.index(0, Some(3));
                self.declare("own.first", "int", true);
                format!("Item{suffix} own = items[{at}];")
            }
            9 => {
                array("own[#]", 4);
                format!("int own[4] {UNSET};")
            }
            10 => {
                array("own.list[#]", 4);
                array(&format!("peek{suffix}(&own, #)"), 4);
                format!("Item{suffix} own = {{9, {{1, 0, {limit}, 2}}, 9}};")
            }
            _ => return,
        };
        self.line(line);
    }
}
