//! Inferred lengths.

use crate::{Launch, Subject, kernel};

const PRELUDE: &str = "
typedef struct { int a; float4 v; int list[4]; } Item;
typedef struct { int first; uint count; } Config;
enum { THREE = 3 };
#define GID get_global_id(0)
void touch(int* x) { *x = 0; }
int opaque(int x) { return x * 0.5f; }
void leave(void) { asm(\"exit;\"); }
#ifdef __NV_CL_C_VERSION
typedef uchar narrow;
#define BAIL return
#else
typedef int narrow;
#define BAIL
#endif
";

fn with_body(body: &str) -> Subject {
    kernel(&format!(
        "{PRELUDE} kernel void k(global int* p, global const int* q, local int* s, global Item* items,
            int n, uint m, Config config, int2 size) {{\n{body}\n}}"
    ))
}

#[track_caller]
fn assert_facts(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (body, expected) in cases {
        let found = with_body(body).checks();
        if found != *expected {
            wrong.push(format!("{body}\n  gives `{found}`, not `{expected}`"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const ALL: &str = "len(p) >= global_size(0)";
const UP_TO_N: &str = "len(p) >= min(global_size(0), n)";

#[test]
fn an_id_as_the_index() {
    assert_facts(&[
        ("p[GID] = 0;", ALL),
        (
            "__private float x = M_PI * M_E_F + FLT_MAX + DBL_MAX + INFINITY + NAN; p[GID] = INT_MAX;",
            ALL,
        ),
        ("__global int* __restrict a = NULL; unsigned int i = GID; p[i] = 0;", ALL),
        ("int i = GID; p[i] = 0;", ALL),
        ("const uint i = GID; p[i]++;", ALL),
        ("size_t i = GID, j = i; p[j] += 1;", ALL),
        ("int i; i = GID; *(p + i) = 0;", ALL),
        ("global int* mine = p + GID; *mine = 0;", ALL),
        ("p += GID; p[0] = 0;", ALL),
        ("ptrdiff_t i = GID; uintptr_t j = i; p[convert_int(j)] = 0;", ALL),
        ("do { p[GID] = 0; } while (0);", ALL),
        ("int2 at = (int2)(GID, get_global_id(1)); p[at.x] = 0;", ALL),
        ("const uint2 at = { 0, GID }; p[at.s1] = 0;", ALL),
        ("atomic_inc((volatile global uint*)p + GID);", ALL),
        ("atomic_inc(&items[GID].a);", "len(items) >= global_size(0)"),
        ("atomic_inc(&p[GID]);", ALL),
        ("int x = opaque(p[GID]);", ALL),
        ("p[GID] = p[GID] + p[0];", ALL),
        ("int i = GID; p[i] = 0; i = 0;", ALL),
        ("p[get_global_id(1)] = 0;", "len(p) >= global_size(1)"),
        ("s[get_local_id(0)] = 0;", "len(s) >= local_size(0)"),
        ("p[get_group_id(0)] = 0;", "len(p) >= num_groups(0)"),
        ("p[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 0;", ALL),
        ("items[GID].v.x = 0;", "len(items) >= global_size(0)"),
        ("items[GID].list[3] = 0;", "len(items) >= global_size(0)"),
        ("items->a = 0;", "len(items) >= 1"),
        ("p[THREE] = 0;", "len(p) >= 4"),
    ]);
}

#[test]
fn a_computed_index() {
    assert_facts(&[
        ("p[GID] = p[GID + 1];", "len(p) > global_id(0) + 1"),
        ("p[3 * GID] = p[3 * GID + 2];", "len(p) > 3 * global_id(0) + 2"),
        ("vstore2(size, GID, p);", "len(p) > global_id(0) * 2 + 1"),
        ("((global int4*)(p + 4))[GID] = 0;", "len(p) > 4 + global_id(0) * 4 + 3"),
        ("int4 v = vload4(GID, q);", "len(q) > global_id(0) * 4 + 3"),
        (
            "p[mad24((int)get_global_id(1), n, (int)GID)] = 0;",
            "len(p) > global_id(1) * n + global_id(0)",
        ),
        (
            "int x = GID, y = get_global_id(1); if (x >= size.x || y >= size.y) return; p[y * size.x + x] = 0;",
            "len(p) > global_id(1) * size.x + global_id(0) where global_id(0) < size.x && global_id(1) < size.y",
        ),
        ("for (int j = q[GID]; j < q[GID + 1]; j++) p[j] = 0;", "len(q) > global_id(0) + 1"),
    ]);
}

#[test]
fn changed_variables_and_casts() {
    assert_facts(&[
        ("int i = GID; i--; p[i] = 0;", "len(p) > global_id(0) - 1"),
        ("int i = GID; { enum { j, i }; p[i] = 0; }", "len(p) >= 2"),
        ("int i = GID; p[i] = 0; touch(&i);", ALL),
        ("n--; if (GID < n) p[GID] = 0;", "len(p) >= min(global_size(0), n - 1)"),
        (
            "config.count /= 2; if (GID < config.count) p[GID] = 0;",
            "len(p) >= min(global_size(0), config.count / 2)",
        ),
        ("int2 at = (int2)(GID, 0); at[0] = 0; p[at.x] = 0;", "len(p) >= 1"),
        ("int2 at = (int2)((GID, 0)), other = (GID, 0); p[at.x] = p[other.x];", "len(p) >= 1"),
        ("{ int own[4]; int* p = own; p[GID] = 0; }", "len(own) >= global_size(0)"),
        ("((global int3*)p)[GID] = 0;", "len(p) > global_id(0) * 4 + 2"),
        ("((global int4*)p)[GID].x = 0;", "len(p) > global_id(0) * 4"),
        ("((global char*)p)[GID] = 0;", "len(p) > global_id(0) >> 2"),
    ]);
}

#[test]
fn loops() {
    assert_facts(&[
        ("for (int j = 0; j < n; j++) p[GID] = 0;", "len(p) >= global_size(0) where j < n"),
        ("for (uint j = 0; j <= m; j += 2) p[j] = 0;", "len(p) > j where j <= m"),
        // Only the first turn of these is certain.
        ("for (int j = 0; j < n; j++) { if (p[j]) break; }", "len(p) >= 1 where 0 < n"),
        ("for (int j = 3; j != n; j++) p[j] = 0;", "len(p) >= 4 where 3 != n"),
        ("int i = GID; while (p[i]) i++;", ALL),
        ("for (int j = 0; j < n; j++) { if (opaque(j)) continue; p[j] = 0; }", ""),
    ]);
}

#[test]
fn guards() {
    assert_facts(&[
        ("int i = GID; if (i < n) p[i] = 0;", UP_TO_N),
        ("int i = GID; if (n > i) { p[i] = 0; }", UP_TO_N),
        ("int i = GID; if (i >= n) return; p[i] = 0;", UP_TO_N),
        ("int i = GID; if (!(i < n)) { return; } p[i] = 0;", UP_TO_N),
        ("int i = GID; if (i >= n) {} else p[i] = 0;", UP_TO_N),
        ("int i = GID; bool inside = i < n; if (inside) p[i] = 0;", UP_TO_N),
        ("int i = GID; int x = i < n ? p[i] : 0;", UP_TO_N),
        ("int i = GID; if (i < n && p[i]) s[i] = 0;", UP_TO_N),
        ("int i = GID; if (i < 0 || i > n - 1) return; p[i] = 0;", UP_TO_N),
        (
            "int i = GID; if (__builtin_expect((i < 0) | (i >= n), 0)) return; p[i] = 0;",
            "len(p) >= min(global_size(0), n)",
        ),
        ("do { if (GID >= n) return; } while (0); p[GID] = 0;", UP_TO_N),
        ("if (get_local_id(0) < 1) p[get_group_id(0)] = 0;", "len(p) >= num_groups(0)"),
        (
            "if (get_local_id(1) * get_local_size(0) + get_local_id(0) == 0) p[get_group_id(1)] = 0;",
            "len(p) >= num_groups(1)",
        ),
        ("if (GID > n) return; p[GID] = 0;", "len(p) >= min(global_size(0), n + 1)"),
        ("if (GID < config.count) p[GID] = 0;", "len(p) >= min(global_size(0), config.count)"),
        ("if (m) p[GID] = 0;", "len(p) >= global_size(0) where m != 0"),
        ("if (GID == 0) *p = 0;", "len(p) >= 1 where global_id(0) == 0"),
        ("if (!get_local_id(0)) p[get_group_id(0)] = 0;", "len(p) >= num_groups(0)"),
    ]);
}

#[test]
fn an_access_on_both_sides_of_a_branch() {
    assert_facts(&[
        ("if (opaque(n)) p[GID] = 0; else p[GID] = 1;", ALL),
        ("if (GID < n) p[GID] = 0; else p[GID] = 1;", ALL),
        ("if (GID == 0 || GID == n) p[GID] = 0; else p[GID] = 1;", ALL),
        ("int x = opaque(n) ? p[GID] : -p[GID];", ALL),
        (
            "if (GID < n) { if (opaque(0)) p[GID] = 0; else if (opaque(1)) p[GID] = 1; else p[GID] = 2; }",
            UP_TO_N,
        ),
        ("if (opaque(n)) p[GID] = 0; else p[GID + 1] = 1;", ""),
        ("if (opaque(n)) p[GID] = 0; else s[GID] = 1;", ""),
        ("if (opaque(n)) p[GID] = 0; else if (opaque(m)) p[GID] = 1;", ""),
        ("if (opaque(n)) p[GID] = 0; else if (m) p[GID] = 1;", ""),
        ("if (opaque(n)) p[GID] = 0; else { if (m) return; p[GID] = 1; }", ""),
    ]);
}

#[test]
fn a_reduction() {
    assert_facts(&[(
        "int lid = get_local_id(0);
         s[lid] = GID < m ? q[GID] : 0;
         #pragma unroll
         for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
             barrier(CLK_LOCAL_MEM_FENCE);
             if (lid >= step) continue;
             s[lid] += s[lid + step];
         }
         if (lid == 0) p[get_group_id(0)] = s[0];",
        "len(p) >= num_groups(0); len(q) >= min(global_size(0), m); len(s) >= local_size(0); \
         len(s) > local_id(0) + local_size(0) / 2 where local_size(0) / 2 > 0 && local_id(0) < local_size(0) / 2",
    )]);
}

#[test]
fn what_is_not_certain_gives_no_check() {
    let bodies = [
        "global int* a = &p[GID];",
        "global int* a = items[GID].list;",
        "global float4* a = &items[GID].v;",
        "items[GID].list[n] = 0;",
        "int x = sizeof(p[GID]) + sizeof p[GID] + vec_step(p[GID]);",
        "typeof(p[GID]) x = 0;",
        "(void)p[GID];",
        "prefetch(p + GID, 1);",
        "if (0) p[GID] = 0;",
        "return; p[GID] = 0;",
        "int x = 0 && p[GID];",
        "if (items[n * opaque(0)].a) p[GID] = 0;",
        "if (opaque(n)) return; p[GID] = 0;",
        "if (GID % 2) return; p[GID] = 0;",
        "if (GID < n && opaque(n)) p[GID] = 0;",
        "goto end; p[GID] = 0; end:;",
        "while (opaque(n)) { if (m) return; } p[GID] = 0;",
        "switch (n) { case 0: p[GID] = 0; }",
        "switch (n) { default: return; case 1: break; } p[GID] = 0;",
        "int x = ({ if (opaque(n)) return; 1; }); p[GID] = 0;",
        "int i = GID; if (i >= n) i = 0; p[i] = 0;",
        "int i = GID; for (; i >= n; i -= n); p[i] = 0;",
        "int i = GID; i %= n; p[i] = 0;",
        "int i = GID; touch(&i); p[i] = 0;",
        "int i; int* a = &i; i = GID; *a = 0; p[i] = 0;",
        "int i = GID; p[i] = (touch(&i), 0);",
        "int i = GID; { int i = opaque(0); p[i] = 0; }",
        "volatile int i = GID; p[i] = 0;",
        "local int i; i = GID; p[i] = 0;",
        "float i = GID; p[(int)i] = 0;",
        "if (n) p = 0; p[GID] = 0;",
        "size.xy = 0; if (GID < size.x) p[GID] = 0;",
        "int2 at = (int2)(GID, 0); at.x = n / 0.5f; p[at.x] = 0;",
        "int2 at = (int2)(GID, 0); at.xy.x--; p[at.x] = 0;",
        "do { if (opaque(n)) break; p[GID] = 0; } while (0);",
        "p[get_global_id(m)] = 0;",
        "vendor_check(p[GID]); p[GID] = 0;",
        "leave(); p[GID] = 0;",
        "asm volatile(\"exit;\"); p[GID] = 0;",
        "narrow i = GID; p[i] = 0;",
        "BAIL; p[GID] = 0;",
        "#ifdef __AMD__\n return;\n#endif\n p[GID] = 0;",
        "#ifndef __AMD__\n p[GID] = 0;\n#endif",
        "p[GID\n#ifdef __AMD__\n / 2\n#endif\n] = 0;",
        "p[GID] = 0; int (^block)(void) = ^{ return 1; };",
    ];
    assert_facts(&bodies.map(|body| (body, "")));
}

#[test]
fn a_program_may_define_a_built_in_name() {
    let source = "int min(int a, int b) { return 0; }
        kernel void k(global int* p, int n) { p[min((int)get_global_id(0), n)] = 0; }";
    assert!(kernel(source).facts.checks.is_empty());
}

#[test]
fn bundle_fields() {
    let types = "typedef struct { global int* rows[2]; } Inner;
        typedef struct { global const uint* ids; Inner inner; uint n; } Lists;
        void change(Lists* l) { l->n = 0; }
        void hand_on(const Lists* l) { change((Lists*)l); }
        void unseen(Lists* volatile l) { l->n = 0; }
        uint look(const Lists* l) { return l->n; }";
    let facts = |parameter: &str, body: &str| -> Vec<String> {
        let source =
            format!("{types} kernel void k({parameter}) {{ uint i = get_global_id(0); {body} }}");
        kernel(&source).facts.checks.iter().map(|check| check.text.clone()).collect()
    };
    let expected = [
        "len(l.ids) >= min(global_size(0), l.n)",
        "len(l.inner.rows[1]) >= min(global_size(0), l.n)",
    ];
    let body = "if (i < l.n) { l.inner.rows[1][i] = 0; l.inner.rows[i & 1][i] = l.ids[i]; }";
    assert_eq!(facts("Lists l", body), expected);
    assert_eq!(facts("global const Lists* l", &body.replace("l.", "l->")), expected);
    assert_eq!(facts("Lists l", &format!("look(&l); {body}")), expected);
    for change in
        ["change(&l);", "hand_on(&l);", "unseen(&l);", "global int** r = l.inner.rows; r[1] = 0;"]
    {
        assert!(facts("Lists l", &format!("{change} {body}")).is_empty(), "{change}");
    }
}

/// The shortest `p` that the launch is allowed with.
fn needed(body: &str, (offset, global, local): (usize, usize, usize), n: i128) -> i128 {
    let kernel = with_body(body);
    let (mut refused, mut allowed) = (-1, 1 << 50);
    while allowed - refused > 1 {
        let len = (refused + allowed) / 2;
        let slots = [("p", len), ("n", n)];
        let mut launch = Launch::new(&kernel, global, local, &slots);
        launch.offset[0] = offset;
        *(if launch.refusal().is_none() { &mut allowed } else { &mut refused }) = len;
    }
    allowed
}

#[test]
fn the_length_needed_is_exact() {
    let guarded = "int i = GID; if (i < n) p[i] = 0;";
    let cases = [
        ("p[GID] = 0;", (0, 100, 1), 0, 100),
        ("p[GID] = 0;", (7, 100, 1), 0, 107),
        ("p[GID] = 0;", (7, 0, 1), 0, 0),
        ("p[GID] = 0;", (0, 1 << 40, 1), 0, 1 << 40),
        ("p[get_global_id(2)] = 0;", (7, 100, 1), 0, 1),
        ("p[0] = 0;", (0, 0, 1), 0, 0),
        (guarded, (0, 128, 1), 100, 100),
        (guarded, (0, 64, 1), 100, 64),
        (guarded, (100, 64, 1), 100, 0),
        (guarded, (0, 64, 1), -1, 0),
        // Beside an unsigned id, -1 is the greatest value.
        ("if (GID < n) p[GID] = 0;", (0, 64, 1), -1, 64),
        ("uint i = GID; if (i < n) p[i] = 0;", (0, 64, 1), -1, 64),
        ("uchar i = GID; p[i] = 0;", (0, 1000, 1), 0, 256),
        ("uchar i = GID; p[i] = 0;", (256, 10, 1), 0, 10),
        ("ushort i = GID; p[i] = 0;", (0, 100_000, 1), 0, 1 << 16),
        ("uint i = GID; p[i] = 0;", (0, 1 << 33, 1), 0, 1 << 32),
        ("uint i = GID; p[i * 0x80000000u] = 0;", (0, 3, 1), 0, (1 << 31) + 1),
        ("p[GID + n] = 0;", (3, 7, 1), -3, 7),
        ("p[(GID + 1) * n - 1] = 0;", (2, 10, 1), 3, 36),
        ("if (GID < n) p[GID * n + GID] = 0;", (0, 64, 1), 5, 25),
        ("p[(uint)((int)GID - 20)] = 0;", (0, 10, 1), 0, (1 << 32) - 10),
        ("p[2 * GID + 1] = 0;", (0, 10, 1), 0, 20),
        ("int i = GID; if (i + 1 < n) p[i + 1] = 0;", (0, 64, 1), 10, 10),
        ("int i = GID; if (i > 70) p[i] = 0;", (0, 64, 1), 0, 0),
        ("int i = GID; if (i == 0 || i == n - 1) return; p[i] = 0;", (0, 10, 1), 10, 9),
        ("int i = GID * 4; if (i < n) p[i] = 0;", (0, 64, 1), 10, 9),
        ("int i = GID; if (4 * i + 3 < n) vstore4(0, i, p);", (0, 64, 1), 11, 8),
        ("int i = GID << 1; if (i <= n) p[i] = 0;", (0, 64, 1), 7, 7),
        (
            "int i = get_group_id(0) * 16 + get_local_id(0); if (i < n) p[i] = 0;",
            (0, 64, 16),
            41,
            41,
        ),
        (
            "int i = get_group_id(0) * 32 + get_local_id(0); if (i < n) p[i + 1] = 0;",
            (0, 64, 16),
            60,
            49,
        ),
        ("p[n - GID] = 0;", (0, 10, 1), 20, 21),
        ("for (int j = 0; j <= n; j++) p[j] = 0;", (0, 1, 1), 1000, 1001),
        ("for (int j = GID; j < n; j += get_global_size(0)) p[j] = 0;", (0, 64, 1), 128, 128),
        ("for (int j = n; j >= 0; j--) p[GID * 10 + j] = 0;", (0, 4, 1), 9, 40),
        ("uint i = GID; if (i < (uint)n - 1) p[i + 1] = 0;", (0, 64, 1), 0, 65),
        ("int i = GID; if (i >= n) return; barrier(1); p[i] = 0;", (0, 64, 8), 19, 24),
        (
            "int i = GID; if (i >= n) return; for (int j = 0; j < n; j++) barrier(1); p[i] = 0;",
            (0, 64, 8),
            19,
            24,
        ),
        ("int i = GID; if (i >= n) return; if (m) barrier(1); p[i] = 0;", (0, 64, 8), 19, 19),
        ("int i = GID; barrier(1); if (i >= n) return; p[i] = 0;", (0, 64, 8), 19, 19),
        ("p[min((int)GID, n)] = 0;", (0, 64, 1), 9, 10),
        ("if (GID < n) p[get_local_id(0)] = 0;", (0, 64, 16), 20, 16),
        ("if (GID < n) p[get_local_id(0)] = 0;", (0, 64, 16), 5, 5),
        ("if (GID < n && get_local_id(0) == 0) p[get_group_id(0)] = 0;", (0, 64, 16), 33, 3),
        ("if (get_local_id(0) == 31) p[get_group_id(0)] = 0;", (0, 64, 16), 0, 0),
        (
            "if (get_local_id(0) == get_local_size(0) - 1) p[get_group_id(0)] = 0;",
            (9, 64, 16),
            0,
            4,
        ),
        (
            "int i = get_local_id(0) + get_local_size(0) * get_group_id(0); if (i < n) p[i] = 0;",
            (9, 64, 16),
            50,
            50,
        ),
    ];
    for (body, shape, n, expected) in cases {
        assert_eq!(needed(body, shape, n), expected, "{body} with {shape:?} and n = {n}");
    }
}

#[test]
fn a_guard_on_an_index_of_two_dimensions() {
    for index in ["y * get_global_size(0) + x", "x * get_global_size(1) + y"] {
        let kernel = with_body(&format!(
            "int x = GID, y = get_global_id(1), i = {index}; if (i < n) p[i] = 0;"
        ));
        for (len, n, is_refused) in
            [(50, 50, false), (49, 50, true), (80, 99, false), (79, 99, true)]
        {
            let slots = [("p", len), ("n", n)];
            let mut launch = Launch::new(&kernel, 16, 1, &slots);
            launch.global[1] = 5;
            assert_eq!(launch.refusal().is_some(), is_refused, "{index} with {slots:?}");
        }
    }
}

#[test]
fn an_index_before_the_start_or_far_past_the_end() {
    let refusal = |body, global, n| {
        Launch::new(&with_body(body), global, 1, &[("p", 10), ("n", n), ("m", n)])
            .refusal()
            .unwrap_or_default()
    };
    assert_eq!(
        refusal("int i = GID; p[i + n] = 1;", 4, -1),
        "work-item 0 would access `p[-1]`, before its start (inferred: `global_id(0) + n >= 0`, with n = -1). \
         Change the arguments or the launch so that no index is negative"
    );
    for (body, global, n, access) in [
        ("p[GID + n] = 1;", 4, -1, "work-item 0 would access `p[-1]`"),
        ("p[GID] = p[GID - 1];", 4, 0, "work-item 0 would access `p[-1]`"),
        ("if (GID > 0) p[GID] = p[GID - 2];", 4, 0, "work-item 1 would access `p[-1]`"),
        ("p[n - (int)GID] = 1;", 4, 2, "work-item 3 would access `p[-1]`"),
        ("for (int j = n; j >= -1; j--) p[j] = 1;", 1, 5, "work-item 0 would access `p[-1]`"),
        ("p[GID * m] = 1;", 3, 1 << 31, "work-item 2 would access `p[4294967296]`"),
        ("int i = GID; p[i * n] = 1;", 5, 1 << 30, "work-item 1 would access `p[1073741824]`"),
    ] {
        assert!(refusal(body, global, n).contains(access), "{body}: {}", refusal(body, global, n));
    }
    assert_eq!(refusal("(p + 1)[GID - 1] = 1;", 4, 0), "");
}

#[test]
fn a_refusal_names_a_work_item() {
    let kernel = with_body("if (GID < n) p[get_global_id(1) * n + GID] = 0;");
    let mut launch = Launch::new(&kernel, 16, 1, &[("p", 39), ("n", 10)]);
    launch.global[1] = 4;
    assert_eq!(
        launch.refusal().unwrap(),
        "`p` has 39 elements but needs 40: work-item (9, 3) would access `p[39]` (inferred: \
         `len(p) > global_id(1) * n + global_id(0) where global_id(0) < n`, with n = 10). \
         Pass a buffer of at least 40 elements, or launch fewer work-items"
    );
}
