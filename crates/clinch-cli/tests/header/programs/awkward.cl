// Names that are ordinary in OpenCL C and not in C++, and layouts that C's usual rules do not give.

typedef enum { OFF, ON = 5 } State;
typedef struct { char class; float3 new; uchar errno; State linux; short this[4]; } Plain;
typedef struct __attribute__((packed)) { uchar kind; uint length; short2 pair; } Packed;
typedef struct { char a; int b __attribute__((aligned(32))); Packed c; } Spaced;
typedef struct { char kind; union { int whole; struct { short low, high; }; }; int grid[2][3]; } Tagged;
// No kernel takes this, since rusticl 22.3 ends the process on one that does.
typedef struct { char kind; long rest[]; } Flexible;
typedef struct { global const int* rows[2]; local int* tile; bool flip; } Inner;
typedef struct { Inner inner; struct { global int* out; }; short weights[2]; Plain plain; } Bundle;

kernel void delete(global int* out, int queue, int N, int size_t_, int cl_mem, int a$b, int and) {
    out[0] = queue + 10 * N + 100 * size_t_ + 1000 * cl_mem + 10000 * a$b + 100000 * and;
}

kernel void load(global int* out) { out[0] = 1; }
kernel void load_(global int* out) { out[0] = 2; }
kernel void step(global int* out) { out[0] = 3; }
kernel void nothing(void) {}

kernel void layouts(global int* out, Plain plain, global Spaced* spaced, global Tagged* tagged, int8 wide) {
    out[0] = plain.class + (int)plain.new.z + plain.errno + plain.linux + plain.this[2];
    out[1] = spaced[1].b + spaced[1].c.length + spaced[1].c.pair.y;
    out[2] = tagged->high + tagged->grid[1][2] + wide.s7;
}

kernel void bundle(Bundle all, constant Inner* again) {
    all.inner.tile[1] = all.inner.rows[all.inner.flip][0] * all.weights[1];
    all.out[0] = all.inner.tile[1] + all.plain.class + again->rows[0][0];
}

kernel void pixel(read_only image2d_t image, sampler_t sampler, global int* out) {
    out[0] = read_imagei(image, sampler, (int2)(9, 0)).y;
}
