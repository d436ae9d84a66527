#include <clinch/random.h>

kernel void draw(global uint4* bits, global float4* uniform, global float4* normal, ulong seed,
                 ulong stream, ulong first) {
    const size_t i = get_global_id(0);
    bits[i] = clinch_random_bits(seed, stream, first + i);
    uniform[i] = clinch_random_uniform(seed, stream, first + i);
    normal[i] = clinch_random_normal(seed, stream, first + i);
}
