#include "vectors.h"

COPY(char) COPY(uchar) COPY(short) COPY(ushort) COPY(int) COPY(uint) COPY(long) COPY(ulong)
COPY(float)

// Pointers to half need no extension.
kernel void double_halves(global const half* input, global half* output) {
    size_t i = get_global_id(0);
    vstore_half(2.0f * vload_half(i, input), i, output);
}
