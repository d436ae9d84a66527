#define SCALE 2.5f
#define COUNT 3

typedef enum { OFF, ON = 5 } Mode;
typedef struct { int id; float3 velocity; } Particle;
typedef struct { char tag; Particle pair[2]; float3 corners[2]; Mode mode; } Nested;
typedef union { float real; uint bits; } Either;
typedef struct { global const float* weights; global float* values; uint n; } Lists;
typedef struct { Lists inner[2]; global const int* extra; } Outer;

/// Takes `value` from each element.
kernel void subtract(global const int* src, const int value, global float* result) {
    int i = get_global_id(0);
    result[i] = src[i] - value;
}

kernel void add(global const float* in, float lambda, global float* out) {
    size_t i = get_global_id(0);
    out[i] = in[i] + lambda;
}

kernel void exclusive(global const float* restrict a, global float* restrict b) {
    b[get_global_id(0)] = a[get_global_id(0)];
}

kernel void gather(global const float* table, global const int* ids, global float* out) {
    size_t i = get_global_id(0);
    out[i] = table[ids[i]];
}

kernel void numbers(char c, uchar uc, short s, uint u, long l, ulong ul, float f, global long* out) {
    out[0] = c, out[1] = uc, out[2] = s, out[3] = u, out[4] = l, out[5] = ul, out[6] = as_int(f);
}

kernel void values(float3 v, Particle p, Either e, Mode mode, global float* out) {
    out[0] = v.z, out[1] = p.id, out[2] = p.velocity.y, out[3] = e.real, out[4] = mode;
}

kernel void fall(global Particle* particles) {
    global Particle* p = &particles[get_global_id(0)];
    p->velocity.z += p->id;
}

kernel void nested(global Nested* all) {
    all->tag = sizeof(Nested) / 16, all->pair[1].velocity.z = 1, all->corners[1].y = 2, all->mode = ON;
}

kernel void rows(global float3* triples, global float2* pairs, global const uchar* mask) {
    size_t i = get_global_id(0);
    if (mask[i]) triples[i] = triples[i].zyx, pairs[i] = pairs[i].yx;
}

kernel void weigh(Lists lists) {
    size_t i = get_global_id(0);
    if (i < lists.n) lists.values[i] *= lists.weights[i];
}

kernel void outer(Outer all) {
    all.inner[1].values[0] = all.inner[0].weights[0] + (all.extra ? all.extra[0] : -1);
}

kernel void ids(global int* out, local int* scratch) {
    scratch[get_local_id(0)] = get_global_id(0) + 100 * get_global_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    const size_t x = get_global_id(0) - get_global_offset(0);
    out[x + get_global_size(0) * get_global_id(1)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void types(global int* out) { *out = COUNT; }

kernel void spin(global volatile uint* state, ulong steps) {
    for (ulong step = 0; step < steps; step++) *state = *state * 1664525u + 1013904223u;
}
