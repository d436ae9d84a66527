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
  cells  global Cell*          checked: `len(cells) >= global_size(0)` (inferred)
  table  constant float*       checked: `len(table) >= 4` (contract)
  rows   global const int[2]*  not checked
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
