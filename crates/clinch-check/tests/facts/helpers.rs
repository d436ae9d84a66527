//! What is inferred through calls to the program's own functions.

use crate::kernel;

const HELPERS: &str = "
typedef struct { global int* values; uint count; } List;
static inline size_t id(void) { return get_global_id(0); }
__attribute__((always_inline)) int at(int x, int y, int width) { return y * width + x; }
uchar low(int x) { return x; }
int capped(int x) { if (x > 3) return 3; return x; }
void put(global int* to, int i) { to[i] = 0; }
void put_below(global int* to, int i, int n) { if (i >= n) return; put(to, i); }
void put_moved(global int* to, int i) { i %= 2; to[i] = 0; }
void later(global int* to);
int first(List list) { return list.values[id()]; }
int inner(const List* list) { return id() < list->count ? list->values[id()] : 0; }
int outer(const List* list) { return inner(list); }
__attribute__((overloadable)) void either(global int* to, int i) { to[i] = 0; }
#ifdef __AMD__
void by_device(global int* to) {}
#else
void by_device(global int* to) { to[id()] = 0; }
#endif
";

fn checks(body: &str) -> String {
    kernel(&format!(
        "{HELPERS} kernel void k(global int* p, List list, int n) {{ {body} }}
         void later(global int* to) {{ to[id()] = 0; }}"
    ))
    .checks()
}

#[test]
fn helpers_are_followed() {
    let all = "len(p) >= global_size(0)";
    for (body, expected) in [
        ("p[id()] = 0;", all),
        ("put(p, id());", all),
        ("later(p);", all),
        ("either(p, id());", all),
        ("p[low(300)] = 0;", "len(p) >= 45"),
        ("for (int j = 0; j < n; j++) put(p, j);", "len(p) > j where j < n"),
        ("int i = id(); put_below(p, i, n); p[i] = 1;", all),
        ("put_below(p, id(), n);", "len(p) >= min(global_size(0), n)"),
        ("put(p + 2, 1);", "len(p) >= 4"),
        ("p[at(id(), 2, n)] = 0;", "len(p) > 2 * n + global_id(0)"),
        ("first(list);", "len(list.values) >= global_size(0)"),
        ("outer(&list);", "len(list.values) >= min(global_size(0), list.count)"),
    ] {
        assert_eq!(checks(body), expected, "{body}");
    }
}

#[test]
fn what_a_helper_leaves_open_gives_no_check() {
    for body in ["p[capped(id())] = 0;", "put_moved(p, id());", "by_device(p);"] {
        assert_eq!(checks(body), "", "{body}");
    }
}
