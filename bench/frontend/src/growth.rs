//! Time and memory for generated files of one size and of ten times that size.

use std::io;
use std::path::Path;

use clinch_syntax::{Files, Options, Variant, parse};
use harness::{Race, Result, Table, Target, seconds};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const PARTS: usize = 300;

/// Ten times the size may cost this many times as much. Buffers grow by doubling, and caches miss.
const LINEAR: Target = Target::AtMost(17.0);

/// A kind of file: its name, its start, a part that is repeated with `$` as its number, its end.
const SHAPES: [[&str; 4]; 6] = [
    [
        "kernels with contracts and structs",
        "",
        "/// Item $.\ntypedef struct { float4 pos; int id; } Item$;\n#define SIZE$ ($ + 1)\n\
         /// @clinch len(out) >= n * SIZE$\n\
         kernel void k$(global const Item$* in, global float* out, int n) {\n\
             int i = get_global_id(0);\n    if (i < n) out[i] = in[i].pos.x;\n}\n",
        "",
    ],
    [
        "kernels from a macro, with bundles",
        "typedef struct { global float* x; int n; } List;\n\
         #define KERNEL(id) kernel void k##id(List list) { list.x[get_global_id(0)] = list.n; }\n",
        "KERNEL($)\n",
        "",
    ],
    [
        "one long body",
        "#define STEP(a, s) a = rotate(a + (a ^ s), 7u)\nkernel void k(global uint* p) {\n",
        "uint v$ = p[get_global_id(0) + $]; STEP(v$, $u); if (v$ > 3) { p[$] = v$; }\n",
        "}",
    ],
    [
        "kernels that call helpers",
        "#define CALL(id) f##id(x)\n",
        "int f$(int x) { return x + $; }\nkernel void k$(global int* p, int x) { *p = CALL($) + CALL(0); }\n",
        "",
    ],
    [
        "device-dependent branches",
        "",
        "#ifdef __AMD__\n#define W$ 64\nint f$(void) { return 1; }\n#else\n#define W$ 32\n#endif\n\
         kernel void k$(global int* p) { p[get_global_id(0)] = W$; }\n",
        "",
    ],
    [
        "one wide struct",
        "typedef struct {\n",
        "    float3 member$[2]; // Number $.\n",
        "} Wide;\nkernel void k(global Wide* wide) {}",
    ],
];

struct Text(String);

impl Files for Text {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone().into())
    }
}

pub fn run() -> Result {
    let title = "Reading a file and writing the driver's text, at ten times the size";
    let mut table = Table::new(title, crate::BUILD);
    for [name, start, part, end] in SHAPES {
        let [small, large] = [PARTS, 10 * PARTS].map(|count| {
            let numbered = |index: usize| part.replace('$', &index.to_string());
            Text([start, &(0..count).map(numbered).collect::<String>(), end].concat())
        });
        let race = Race::new(3)
            .self_timed(|| crate::cpu_seconds(|| process(&small)))
            .self_timed(|| crate::cpu_seconds(|| process(&large)));
        let [short, long] = race.medians()?;
        let figure = format!("{} to {}", seconds(short), seconds(long));
        table.ratio(format!("{name}: time"), figure, long / short, LINEAR);
        let (little, much) = (peak_megabytes(&small)?, peak_megabytes(&large)?);
        let figure = format!("{little:.1} MB to {much:.1} MB");
        table.ratio(format!("{name}: heap"), figure, much / little, LINEAR);
    }
    table.print();
    Ok(())
}

fn process(text: &Text) -> Result {
    let unit = parse(Path::new("k.cl"), &Options::default(), text);
    crate::check(&unit)?;
    for entry in unit.driver_source(Variant::Views).entries {
        entry?;
    }
    Ok(())
}

fn peak_megabytes(text: &Text) -> Result<f64> {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    process(text)?;
    Ok((HEAP.peak_usage() - before) as f64 / 1e6)
}
