#ifdef __INT_MAX__
#define PICK(device, host) device
#else
#define PICK(device, host) host
#endif
typedef PICK(int, float) by_value;
typedef PICK(uint, int) pointee;
typedef global PICK(float2, float4)* pointer;
typedef struct { PICK(int a; int b;, int b; int a;) } Swapped;
struct grown { int a; PICK(int more;, ) };
typedef struct { int a[PICK(3, 4)]; long b; } Shortened;
typedef struct { struct { PICK(int, float) deep; } unnamed[2]; } Nested;
typedef enum { SMALL, LARGE = PICK(0x100000000, 1) } Wide;
typedef struct { global PICK(int, float)* values; global PICK(, const) int* ids; } Bundle;
kernel void a(by_value x, global pointee* p, pointer q) {}
kernel void b(Swapped s, global struct grown* g, constant Shortened* t) {}
kernel void c(global Nested* n, global Wide* w, Bundle b) {}
