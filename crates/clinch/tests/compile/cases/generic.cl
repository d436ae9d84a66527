#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define IS_WIDE_double 1

typedef struct { int n; REAL step; } Params;
typedef struct {
    REAL x;
#if !JOIN(IS_WIDE_, REAL)
    REAL spare;
#endif
} Padded;

kernel void scale(global REAL* x, Params params) { x[0] *= params.step; }
kernel void padded(global Padded* p) {}
#if JOIN(IS_WIDE_, REAL)
kernel void wide(global REAL* x) {}
#endif
#ifdef NARROW
#if JOIN(IS_WIDE_, REAL)
#error too wide
#endif
#endif
