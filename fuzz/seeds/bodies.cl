#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef float wide __attribute__((aligned(16)));
typedef short pair __attribute__((ext_vector_type(2)));
typedef enum { RED, GREEN = -2, BLUE } Color;
enum { HUGE_ONE = 1UL << 40 };
typedef struct Node {
    const int id;
    union { float weight; struct { uchar low, high; }; };
    struct Node* next;
    float3 corners[2];
} Node;
#pragma pack(push, 2)
typedef struct { char tag; long value; wide w; } Packed;
#pragma pack(pop)
extern constant int TABLE[];
constant int TABLE[] = { [2] = 5, 6, [0] = 'a' };
constant char NAME[] = "a\"b\x01" "c??";
constant struct { int2 size; int cells[2][2]; } SHAPES[] = { (int2)(1, 2), 1, 2, 3, 4, { 5, { { 6 } } } };
constant sampler_t NEAREST = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;

__attribute__((overloadable)) float twice(float x) { return 2 * x; }
__attribute__((overloadable)) long twice(int x) { return x << 1; }
static inline global float* later(global float (*rows)[4], int row);
int old_style(a, b) long a; int b; { return a - -b; }
static inline global float* later(global float (*rows)[4], int row) { return &rows[row][1]; }

float4 vectors(float4 v, int4 mask, uchar16 bytes, float s, half h) {
    float3 three = (float3)(v.zy, 1) * 2;
    pair p = (pair)(1, 2) << 1;
    v.lo.y += three.hi.x + (float4)(1, 2, 3, 4).w + v[mask.x] + (float)(h * h);
    mask = (v > s && !mask) ? mask >> 2 : -1;
    bytes.s0f = ~bytes.even.s12 + (uchar)1;
    v = mask ? 1.0f : s;
    v = select(v, (float4)(s + 1), isless(v, v)) + clamp(v, 0, 1) + fmax(v, 1) + pow(s, 2);
    v.xy = shuffle(v, (uint2)(3, 0)) + convert_float2(p) + as_float2(1L);
    return v * dot(v, v) + abs(mask.x) + upsample(bytes.s0, bytes.s1) + any(mask) + ilogb(s);
}

long scalars(char c, ushort u, uint n, long l, bool b, double d, Color color) {
    const int count = sizeof(Packed) + vec_step(float3) + __builtin_offsetof(Node, high);
    int cells[count], *first = cells, (*whole)[count] = &cells;
    c += d, u <<= l, n /= -c, l %= n, b |= 2;
    d = b ? c : n ? 0.5f : l ?: 0x1p3;
    l = (n - l) * (c + u) - (l - (n >> u)) + (c < n) + !d + - -l + (l, n) + 4000000000 + 0xffffffff;
    1[first] = first + 2 - cells + (first != 0) + (first && d) + (*whole)[0]++ - --*first;
    n = (l * 3ULL >> 64) + (color == GREEN) + HUGE_ONE + twice(c) + twice(1.0f) + true;
    return ({ int n = 2; n * l; }) + sizeof cells / sizeof *cells + (int[]){ 1, 2 }[b] + old_style(1L, 2);
}

kernel __attribute__((reqd_work_group_size(2 * 4, 1, 1), vec_type_hint(float4)))
void memory(global float* restrict out, global const half* halves, volatile global uint* total,
            global Packed* packed, local float4* tile, read_only image2d_t from, write_only image2d_t to) {
#pragma OPENCL FP_CONTRACT OFF
    local int counts[8];
    constant float scale = 2;
    Node node = { .id = 1, .high = 2, 0, { 1, 2 } }, *here = &node;
    size_t id = get_global_id(0);
    float cosine, *nowhere = NULL;
    event_t copy = async_work_group_copy(tile, (global const float4*)out, 8, 0);
    wait_group_events(1, &copy);
    atomic_add(total, 1), atomic_inc(counts + here->low), atomic_xchg(out, 0);
    vstore4(vload_half4(id, halves) * scale, 1, id ? out : later((global float (*)[4])out, 1));
    out[id] = sincos(packed[id].w, &cosine) + (*here).corners[1].z + SHAPES[1].cells[0][0] + NAME[id];
    write_imagef(to, get_image_dim(from), read_imagef(from, NEAREST, (float2)0) + (nowhere ? NAN : INFINITY));
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    (void)printf("%d\n", TABLE[id]);
}

kernel void flow(global int* out, int n) {
    typedef struct Node { char own; } Own;
    Own own = { 1 };
#pragma unroll 2
    for (int i = 0, *p = &i, two[2] = { 0 }; *p < n; ++i, two[0]--)
        if (i & 1) continue;
        else if (i > 5) { if (n) break; }
        else out[i] = own.own;
    do n--; while (n > 3);
    while (n) switch (n--) {
        case RED: case 1 + 1: out[0]++; __attribute__((fallthrough));
        default: { int Own = 2; out[Own] = Own; } break;
        case BLUE: goto done;
    }
    for (;;) { { int n = *out; if (n) break; } ; }
done:
    return;
}
