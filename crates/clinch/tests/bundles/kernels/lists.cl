#include "lists.h"
#include "lists.h"

/// @clinch len(lists.ids) >= lists.n
kernel void scale(Lists lists, float factor) {
    uint i = get_global_id(0);
    if (i < lists.n) lists.values[lists.ids[i]] *= factor;
}

kernel void scale_global(global const Lists* lists, float factor) {
    uint i = get_global_id(0);
    if (i < lists->n) lists->values[lists->ids[i]] *= factor;
}

kernel void scale_constant(float factor, constant Lists* lists) {
    uint i = get_global_id(0);
    if (i < lists->n) lists->values[lists->ids[i]] *= factor;
}

float by_value(Lists lists, uint i) { return lists.values[lists.ids[i]]; }
void by_pointer(const Lists* lists, uint i, float value) { lists->values[lists->ids[i]] = value; }

kernel void transfer(const Lists from, Lists to) {
    uint i = get_global_id(0);
    by_pointer(&to, i, by_value(from, i));
}

typedef enum { FLAT, STEEP } Slope;
typedef struct { char tag; float3 direction; } Ray;
typedef struct { bool on; short gain; } Switch;

typedef struct {
    char small;
    Lists inner[2];
    constant int* table;
    global const int* rows[2][2];
    int3 vector;
    Ray ray;
    Slope slope;
    bool flag;
    Switch toggle;
    const long big;
    short weights[3];
    struct { uchar x; int y; } unnamed;
    struct { global long* const restrict out; };
} Everything;

kernel void report(Everything all) {
    global long* out = all.out;
    *out++ = all.small;
    for (int i = 0; i < 2; i++) *out++ = all.inner[i].values[all.inner[i].ids[0]] + all.inner[i].n;
    *out++ = all.table[1];
    for (int i = 0; i < 4; i++) *out++ = all.rows[i / 2][i % 2][0];
    *out++ = all.vector.z;
    *out++ = all.ray.tag + all.ray.direction.y;
    *out++ = all.slope;
    *out++ = all.flag;
    *out++ = all.toggle.on ? all.toggle.gain : 0;
    *out++ = all.big;
    for (int i = 0; i < 3; i++) *out++ = all.weights[i];
    *out++ = all.unnamed.x + all.unnamed.y;
}

typedef struct { global const float* optional; global int* out; half scale; } Maybe;

kernel void probe(Maybe maybe) {
    maybe.out[0] = maybe.optional != 0;
    maybe.out[1] = vload_half(0, &maybe.scale);
}
