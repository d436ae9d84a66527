#define JOIN(a, b) a##b
#define TEXT(x) #x
#define PARAMS(T, ...) global T* out __VA_OPT__(,) __VA_ARGS__
#define FILL(T) kernel void JOIN(fill_, T)(PARAMS(T, T value)) { out[get_global_id(0)] = value; }
#define SCALE (0x1.8p1f * 'a' / (1 << 3)) // A constant.
#if defined(cl_khr_fp64) && __OPENCL_VERSION__ >= 120
FILL(double)
#elif __has_include(TEXT(b.h))
FILL(half)
#else
#error no type
#endif
FILL(int)
