#define I get_global_id(0)
typedef struct { global int* values; uint n; } List;
typedef struct { char tag; short rows; } Config;

// Each takes a buffer and two numbers, so that one table can try them all.
kernel void each(global int* p, int n, int m) { p[I] = 0; }
kernel void guarded(global int* p, int n, int m) { int i = I; if (i < n) p[i] = 0; }
kernel void strided(global int* p, int n, int m) { vstore2((int2)0, I, p + 1); }
kernel void flagged(global int* p, int n, int m) { if (m) p[3] = 0; }
kernel void narrow(global int* p, int n, int m) { uchar i = I; p[i] = 0; }
kernel void inner(global int* p, int n, int m) { int i = I; if (i == 0 || i == n - 1) return; p[i] = 0; }
kernel void per_group(global int* p, int n, int m) { if (get_local_id(0) == 0) p[get_group_id(0)] = 0; }
kernel void per_item(global int* p, int n, int m) { if (I < n) p[get_local_id(0)] = 0; }
kernel void looped(global int* p, int n, int m) { for (int j = 0; j < m; j++) p[I * m + j] = 0; }
kernel void nested(global int* p, int n, int m) {
    for (int y = 1; y <= m; y++) for (int x = 0; x < n; x += 2) p[y * n + x] = 0;
}
kernel void falling(global int* p, int n, int m) { for (int j = n; j > m; j--) p[I * 8 + j] = 0; }
kernel void grid_stride(global int* p, int n, int m) { for (int i = I; i < n; i += get_global_size(0)) p[i] = 0; }
kernel void flat(global int* p, int n, int m) { int i = get_global_id(1) * m + I; if (i < n) p[i] = 0; }
kernel void before(global int* p, int n, int m) { int i = I; p[i - m] = 0; }
kernel void wraps(global int* p, int n, int m) { uint i = I; p[i - 1] = 0; }
kernel void plane(global int* p, int n, int m) {
    int x = I, y = get_global_id(1);
    if (x < n && y < m) p[y * n + x] = 0;
}

/// @clinch len(p) >= (n + 3) / 4 * m, len(p) > 10 / m
kernel void stated(global int* p, int n, int m) {}

/// @clinch len(list.values) >= list.n * config.rows * big, big % 2 == 1 || config.rows < 0
kernel void parts(List list, Config config, ulong big) {}

kernel void limits(constant uchar* table, local float4* scratch) {}

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(global int* p) { p[I] = 0; }
