// Names that are ordinary in C and awkward in Rust, and comments that are awkward in rustdoc.

typedef struct { int type, self, self_, _pad0; long fn; } Kernels;
typedef struct { int Ok; } Result;
typedef struct { int Some; } Option;
typedef struct { char f32; } Self;
typedef struct { int a; } Default, Box, Into, Clone, Debug;
typedef struct { int b; } core, clinch;
typedef union { int new, x, set_x, from_x, into; } Clash;
typedef uchar u8;
typedef float f32;
typedef short u32;
typedef float real;

struct twin { char tag; };
typedef struct { long name; } twin;

enum mode { match, crate };

/** Fills out[i] with <n> * 2, as https://example.org/a_b says.

        this_is_not(rust);

    ```
    nor is this
    ```
 */
kernel void on(global int* out, int self, int launch, int type, int None, int a$b, int _) {
    out[0] = self + 10 * launch + 100 * type + 1000 * None + 10000 * a$b + 100000 * _;
}

kernel void on_(global int* out) { out[0] = 1; }
kernel void clone(global int* out) { out[0] = 2; }
kernel void into(global int* out) { out[0] = 3; }
kernel void load(global int* out, enum mode mode, int LATER) { out[0] = mode + LATER; }
kernel void self(global int* out, struct twin tag, twin name) { out[0] = tag.tag + name.name; }

kernel void loop(global int* out, Kernels k, Result r, Option o, Self s, Clash c, u32 small) {
    out[0] = k.type + k.self + k.self_ + k._pad0 + k.fn + r.Ok + o.Some + s.f32 + c.x + small;
}

#define LATER 7
#define load_with 8
#define device 9
#define options 10
#define other 11
#define f 12
#define value 13
#define queue 14
#define module 15
#define state 16

/// The [largest] value.
#define BIG 0xFFFFFFFFFFFFFFFFul
#define SMALLEST (-2147483647 - 1)
#define MASK (1u << 31)
#define PI_ISH 3.14159265f
#define TINY -1e-300
#define ENDLESS (1.0f / 0.0f)
#define NOT_A_NUMBER "text"
