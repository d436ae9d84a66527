//! `clinch inspect`, which needs no driver.

use serde_json::{Value, json};

use crate::support::Folder;

fn folder(source: &str) -> Folder {
    Folder::with(source).env("CLINCH_OPENCL_LIBRARY", "no-such-library")
}

const SOURCE: &str = "
typedef float real;
typedef struct { char tag; union { int i; real f; }; real4 v; short last; } Cell;
/// Gathers.
/// @clinch len(table) >= 4, n > 0
kernel void gather(global Cell* cells, constant real* table, global const int (*rows)[2], local void* spare, uint n) {
    cells[get_global_id(0)].f = table[rows[cells[get_global_id(0)].i][0]];
}";

#[test]
fn people_see_checks_and_padding() {
    assert_eq!(
        folder(SOURCE).out("inspect k.cl -D real4=float4"),
        "\
kernel gather
  // Gathers.
  cells  global Cell*          proved at each launch if `len(cells) >= global_size(0)`
  table  constant float*       checked on the device; only stated: `len(table) >= 4`
  rows   global const int[2]*  checked on the device
  spare  local void*           never accessed
  n      uint
  also checked: `n > 0`

struct Cell: 48 bytes, aligned to 16
  offset  size  field      type
       0     1  tag        char
       1     3  (padding)
       4     4  i          int
       4     4  f          float
       8     8  (padding)
      16    16  v          float4
      32     2  last       short
      34    14  (padding)
"
    );
}

#[test]
fn a_contract_is_no_proof() {
    let source = "
        /// @clinch len(x) >= n
        kernel void loop_le(global const float* x, global float* out, uint n) {
            float s = 0;
            for (uint k = 0; k <= n; k++) s += x[k];
            out[0] = s;
        }
        /// @clinch len(x) <= 1000000
        kernel void upper(global float* x, global const uint* ids) { x[ids[get_global_id(0)]] = 1; }
        kernel void tile(global float* v) { local float t[64]; v[0] = t[get_local_id(0)]; }
        /// @clinch len(p) >= 1
        kernel void foreign(global int* p, global int* q) { vendor_fill(p, q); }";
    let shown = folder(source).out("inspect k.cl");
    let lines: Vec<_> =
        shown.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "x global const float* proved at each launch if `len(x) >= n + 1`; only stated: `len(x) >= n`",
        "x global float* checked on the device; only stated: `len(x) <= 1000000`",
        "t local float[64] proved at each launch if `64 >= local_size(0)`",
        "p global int* only stated: `len(p) >= 1`",
        "q global int* not checked",
    ] {
        assert!(lines.iter().any(|line| line == expected), "{expected} is not in\n{shown}");
    }
    assert!(shown.contains("cannot be checked: ") && shown.contains("vendor_fill"), "{shown}");
}

#[test]
fn a_checked_kernel_has_checks_only_for_what_is_not_proved() {
    let folder = folder(SOURCE);
    let [least, most] = ["", "--no-proofs"]
        .map(|flag| folder.out(&format!("inspect k.cl -Dreal4=float4 --checked gather {flag}")));
    assert!(least.contains("kernel void") && least.contains("table"), "{least}");
    assert!(least.len() < most.len(), "{least}\n{most}");
    let unknown = folder.fault("inspect k.cl -Dreal4=float4 --checked gahter");
    assert!(unknown.contains("`gahter`") && unknown.contains("`gather`"), "{unknown}");
}

#[test]
fn json_has_signatures_and_layouts() {
    let printed: Value =
        serde_json::from_str(&folder(SOURCE).json("inspect k.cl -Dreal4=float4")).unwrap();
    let param = |name, space, constant, ty| json!({"name": name, "space": space, "pointer": space != "private", "const": constant, "type": ty});
    let fields = [("tag", 0), ("i", 4), ("f", 4), ("v", 16), ("last", 32)];
    let fields = fields.map(|(name, offset)| json!({"name": name, "offset": offset}));
    let params = [
        param("cells", "global", false, "Cell"),
        param("table", "constant", true, "float"),
        param("rows", "global", true, "int[2]"),
        param("spare", "local", false, "void"),
        param("n", "private", false, "uint"),
    ];
    assert_eq!(
        printed,
        json!({
            "kernels": [{"name": "gather", "params": params}],
            "structs": [{"name": "Cell", "size": 48, "align": 16, "fields": fields}],
        })
    );
}

#[test]
fn rust_is_the_generated_module() {
    let rust = folder(SOURCE).out("inspect k.cl -Dreal4=float4 --rust");
    for item in ["pub mod k {", "pub struct Cell", "pub fn gather("] {
        assert!(rust.contains(item), "{item} is not in {rust}");
    }
}

#[test]
fn a_kernel_that_cannot_be_bound_has_its_reason() {
    let folder = folder("kernel void a(read_only pipe int p) {}\nkernel void b(int n) {}");
    let shown = folder.out("inspect k.cl --std CL2.0");
    let (first, second) = shown.split_once("\n\n").unwrap();
    assert!(
        first.contains("cannot be called from the host: ") && first.contains("pipe"),
        "{first}"
    );
    assert_eq!(second, "kernel b\n  n  int\n");
}
