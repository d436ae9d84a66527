//! What a launch proves.

use clinch_check::BoundsOptions;
use clinch_syntax::Unit;
use clinch_syntax::checked::{CheckedOptions, Checks, Legend};

use crate::{Launch, Subject};

const PROVE: BoundsOptions = BoundsOptions { prove: true, guarded: false };

const PRELUDE: &str = "
#define GID get_global_id(0)
#define LID get_local_id(0)
typedef struct { int a; float4 v; int list[4]; } Item;
typedef struct { global int* values; uint count; } List;
constant int STEPS[4] = {1, 3, 0, 2};
int at(int x, int y, int width) { return y * width + x; }
int reflect(int x, int n) { if (x < 0) return -x; if (x >= n) return 2 * n - 2 - x; return x; }
void put(global int* to, int i) { to[i] = 0; }
void fill(int* to, int n) { for (int j = 0; j < n; j++) to[j] = 0; }
int get(const List* list, uint i) { return i < list->count ? list->values[i] : 0; }
void grow(List* list) { list->count++; }
typedef struct { int x; } One;
typedef struct { One two[2]; One next; } Three;
typedef struct { int n, tail[1]; } Open;
int of_one(const One* one) { return one->x; }
int of_tail(const Open* open, int i) { return open->tail[i]; }
int wait_for(global const int* flag) { again: if (*flag) return 1; goto again; }
int* dangling(void) { int own[2]; return own; }
";

fn subject(body: &str) -> Subject {
    let parameters = "global int* p, global const int* data, local int* s, global Item* items, List list, int n, uint m";
    Subject::new(
        &format!("{PRELUDE} kernel void k({parameters}) {{ int i = GID, lid = LID;\n{body}\n}}"),
        PROVE,
    )
}

/// Whether 64 work-items in groups of 16 prove all accesses with `p` and `s` so long, `n` 50 and `m` 10.
fn is_proved(kernel: &Subject, len: i128) -> bool {
    let slots = [
        ("p", len),
        ("s", len),
        ("items", len),
        ("list.values", len),
        ("data", 1000),
        ("n", 50),
        ("m", 10),
        ("list.count", 50),
    ];
    let verdict = Launch::new(kernel, 64, 16, &slots).verdict();
    verdict.is_ok_and(|unproved| unproved.is_empty())
        && kernel.bounds.proofs().unwrap().arrays.iter().all(|array| array.is_proved)
}

#[test]
fn the_shortest_array_that_is_safe_is_proved() {
    let cases = [
        ("p[i] = 0;", 64),
        ("if (i + 1 < n) p[i] = p[i + 1];", 50),
        ("if (i > 0 && i < n) p[i - 1] = 0;", 49),
        ("if (i == 0 || i == 63) return; p[i - 1] = p[i + 1];", 64),
        ("uint j = GID - 3; if (j < m) p[j] = 0;", 10),
        ("int j = at(i, get_global_id(1), 64); if (j < n) p[j] = 0;", 50),
        ("p[i < n ? i : 0] = 0;", 50),
        ("if (i >= n) i = n - 1; p[i] = 0;", 50),
        ("p[min(i + 1, n - 1)] = p[max(i - 20, 0)];", 50),
        ("p[clamp(i - 2, 0, n - 1)] = 0;", 50),
        ("p[(i + n - 1) % n] = 0;", 50),
        ("p[(uint)data[i] % m] = 0;", 10),
        ("p[(uint)i * 2654435761u % m] = 0;", 10),
        ("p[data[i] & 31] = p[(uint)data[i] >> 27];", 32),
        ("p[(uchar)data[i]] = 0;", 256),
        ("int j = data[i]; if (j >= 0 && j < n) p[j] = 0;", 50),
        ("p[i / 8 * n + i % 8] = 0;", 358),
        ("p[i / m * m + i % m] = 0;", 70),
        ("p[mad24(i, n, 3)] = 0;", 3154),
        ("int2 v = (int2)(i, lid) + 1; v = min(v, (int2)(n, 4)); p[v.x + v.y] = 0;", 55),
        ("p[STEPS[i & 3]] = 0;", 4),
        ("p[reflect(i - 3, n)] = 0;", 50),
        ("for (int t = 0; t + lid < n; t += 16) p[t + lid] = 0;", 50),
        ("for (size_t j = 0; j + 1 < m; j += 2) p[j + 1] = 0;", 10),
        ("for (int d = 1; 2 * d <= n; d *= 2) p[2 * d - 1] = 0;", 50),
        ("int j = 0; again: if (GID < m) p[GID] += j; if (++j < n) goto again;", 10),
        ("if (i >= n) goto done; p[i] = 0; done: if (i < 20) p[i] = 1;", 50),
        ("for (int j = lid; j < n * m; j += 16) p[j / m] = p[j % m];", 50),
        ("int x = i % 8, y = i / 8; p[x * 8 + y] = 0;", 64),
        ("for (int a = 0; a < n; a++) for (int b = 0; b <= a; b++) p[a - b] = 0;", 50),
        ("int a = i * 4, b = min(a + 4, n); for (int j = a; j < b; j++) p[j] = 0;", 50),
        (
            "for (int d = -1; d <= 1; d++) { int j = i + d; if (j < 0 || j >= n) continue; p[j] = 0; }",
            50,
        ),
        ("int j = i == 0 ? n - 1 : i - 1; if (i < n) p[j] = 0;", 50),
        ("if (i < n) p[i + 1 == n ? 0 : i + 1] = 0;", 50),
        (
            "for (uint d = 1; d < 16; d *= 2) { if (2 * d * lid < 16) s[2 * d * lid] = 0; barrier(1); }",
            16,
        ),
        ("uint j = data[i]; if (j >= m) return; p[j] = 0;", 10),
        ("put(p, i); put(p + 3, i);", 67),
        ("get(&list, i);", 50),
        ("global int* row = p + i * 4; row += 1; row[2] = 0;", 256),
        ("vstore4(vload4(i, p), i, p);", 256),
        ("((global int4*)p)[i] = 0;", 256),
        ("atomic_inc(p + i); items[i].list[i & 3] = 0;", 64),
        ("async_work_group_copy(s, data, n, 0);", 50),
        ("for (int j = 0; j < n; j++) p[j] = 0;", 50),
        ("for (int j = n - 1; j >= 0; j -= 2) p[j] = 0;", 50),
        ("for (int j = n; j-- > 0;) p[j] = 0;", 50),
        ("for (size_t j = GID; j < m; j += get_global_size(0)) p[j] = 0;", 10),
        ("for (int t = 0; t < n; t += 16) p[t + lid] = 0;", 64),
        ("for (int a = 0, b = 0; a < n; a += 10, b += 3) p[b] = 0;", 13),
        ("for (int j = 0; j < n; j++, p += 2) *p = 0;", 99),
        ("int j = 0; for (; j + 4 <= n; j += 4) p[j + 3] = 0; for (; j < n; j++) p[j] = 0;", 50),
        ("for (int j = 0;; j++) { if (j >= n) break; p[j] = 0; }", 50),
        (
            "for (int d = get_local_size(0) / 2; d > 0; d >>= 1) { if (lid < d) s[lid] += s[lid + d]; barrier(1); }",
            16,
        ),
        (
            "for (uint d = 1; d < get_local_size(0); d *= 2) { if (lid >= d) s[lid] += s[lid - d]; barrier(1); }",
            16,
        ),
        (
            "int a = 0, b = n; while (a < b) { int c = (a + b) / 2; if (p[c]) a = c + 1; else b = c; }",
            50,
        ),
        ("switch (i) { case 3: p[i] = 0; break; case 5: p[i + 1] = 0; }", 7),
        ("int own[8]; fill(own, 8); local int t[16][4]; t[lid][3] = own[i & 7];", 0),
        ("if (m > 20) p[i] = 0;", 0),
    ];
    let mut wrong = Vec::new();
    for (body, shortest) in cases {
        let kernel = subject(body);
        let found = (0..4000).find(|&len| is_proved(&kernel, len));
        wrong.extend(
            (found != Some(shortest)).then(|| format!("{body}\n  needs {found:?}, not {shortest}")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_may_fail_is_not_proved() {
    for body in [
        "p[data[i]] = 0;",
        "p[data[i] % n] = 0;",
        "int j = data[i]; if (j < n) p[j] = 0;",
        "if (data[0]) p[i - 1] = 0;",
        "if (data[0]) ((global int*)data)[0] = 0;",
        "if (data[0]) *(global int4*)(p + 1) = 0;",
        "if (data[0]) items[0].list[i] = 0;",
        "int own[4]; if (data[0]) fill(own, 5);",
        "put(p, i); put(p, data[0]);",
        "List own = list; grow(&own); get(&own, data[0]);",
        "int j = i; int* to = &j; *to = data[0]; p[j] = 0;",
        "int j = 0; while (data[0]) p[j++] = 0;",
        "int j = data[0]; while (j < 0 || j >= n) {} p[j] = 0;",
        "int j = 0; again: p[j] = 0; j = data[0]; if (j) goto again;",
        "int j = data[0]; if (j) goto inside; if (j >= 0 && j < n) { inside: p[j] = 0; }",
        "int j = 0; switch (data[0]) { case 0: j = data[1]; case 1: p[j] = 0; }",
        "int j = data[i]; if (j < 0 || j >= n) return; barrier(1); p[j] = 0;",
        "p[clamp(data[i], n, 3)] = 0;",
        "p[(int)as_float(data[i])] = 0;",
        "*dangling() = 0;",
        "int j = 0; if (data[0]) { j = -1; goto out; } j = 1; out: p[j] = 0;",
        "if (data[0]) { int j = 1; in: p[j - 1] = 0; return; } goto in;",
        "if (data[0]) goto out; int j = 1; out: p[j - 1] = 0;",
        "for (int j = 0; j + 4 <= data[0]; j += 4) p[j] = 0;",
    ] {
        assert!(!is_proved(&subject(body), 1 << 20), "{body}");
    }
}

/// An access that fails its check goes on with other values than the source could give.
#[test]
fn no_proof_rests_on_an_access_that_may_fail() {
    for body in [
        "int own[2] = {0, 0}; p[(own[data[0]] += 3) - 3] = 0;",
        "int own[2] = {5, 5}; p[++own[data[0]] - 1] = 0;",
        "int own[2] = {5, 5}; p[own[data[0]] - 5] = 0;",
        "Three own = {{{0}, {1}}, {1 << 30}}; p[of_one(&own.two[data[0]])] = 0;",
        "struct { Open open; int more; } own = {{0, {1}}, 1 << 30}; p[of_tail(&own.open, data[0])] = 0;",
        "p[wait_for(data + data[0]) - 1] = 0;",
        "int2 all = (bool)n; p[all.x] = 0;",
    ] {
        assert!(!subject(body).bounds.proofs().unwrap().arrays[0].is_proved, "{body}");
    }
}

/// The arrays that each kernel still checks, once for each place, in a launch that proves all it can.
fn left_to_the_device(unit: &Unit) -> Vec<String> {
    let options = CheckedOptions { checks: Checks::SAFETY, ..Default::default() };
    let of_kernel = |index| {
        let source = unit.checked_source(index, &options, &unit.proofs(index).proved(0));
        let Legend { kernel, sites, .. } = source.unwrap().legend;
        let names =
            sites.into_iter().map(|site| site.subject.unwrap_or(format!("{:?}", site.kind)));
        let names = Vec::from_iter(names);
        (!names.is_empty()).then(|| format!("{kernel}: {}", names.join(" ")))
    };
    (0..unit.interface.kernels.len()).filter_map(of_kernel).collect()
}

#[test]
fn twelve_kinds_of_kernel_leave_only_their_data_to_the_device() {
    let unit = crate::parse(include_str!("../../../../bench/checked/kernels/twelve.cl"));
    assert_eq!(
        left_to_the_device(&unit),
        [
            "gather: table",
            "sparse: values columns x",
            "histogram: bins",
            "lennard_jones: neighbours atoms"
        ]
    );
}

#[test]
fn a_huge_launch_proves_nothing() {
    let kernel = subject("p[GID] = 0;");
    let verdict = |global| Launch::new(&kernel, global, 1, &[]).verdict().unwrap();
    assert!(verdict(1 << 30).is_empty() && !kernel.bounds.proved(verdict(1 << 30)).is_empty());
    assert!(kernel.bounds.proved(verdict(1 << 31)).is_empty());
}
