// Random numbers inside a kernel, from the generator of `clinch::algo::Random`. OpenCL C 1.2.
//
//     uint4   clinch_random_bits(ulong seed, ulong stream, ulong block)
//     float4  clinch_random_uniform(ulong seed, ulong stream, ulong block)
//     float4  clinch_random_normal(ulong seed, ulong stream, ulong block)
//     double2 clinch_random_uniform_double(ulong seed, ulong stream, ulong block)
//     double2 clinch_random_normal_double(ulong seed, ulong stream, ulong block)
//
// There is no state. A seed has 2^64 streams of 2^64 blocks, and each block is 128 independent
// bits. Use a block for one call only: for instance, the stream for a particle and the block for a
// step. Uniform values are in [0, 1). Normal ones have mean 0 and variance 1.

#ifndef CLINCH_RANDOM_H
#define CLINCH_RANDOM_H

#define CLINCH_RANDOM_FUNCTION(T) static inline __attribute__((unused)) T

// Every name has a prefix, so that a macro such as `seed` does not replace it.

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The seed is the key. The counter is the
// block and then the stream, each with its low word first.
CLINCH_RANDOM_FUNCTION(uint4)
clinch_random_bits(ulong clinch_seed, ulong clinch_stream, ulong clinch_block) {
    uint clinch_a = (uint)clinch_block, clinch_b = (uint)(clinch_block >> 32);
    uint clinch_c = (uint)clinch_stream, clinch_d = (uint)(clinch_stream >> 32);
#pragma unroll
    for (uint clinch_round = 0; clinch_round < 10; clinch_round++) {
        const ulong clinch_p = (ulong)clinch_a * 0xD2511F53u;
        const ulong clinch_q = (ulong)clinch_c * 0xCD9E8D57u;
        clinch_a = (uint)(clinch_q >> 32) ^ clinch_b ^
                   ((uint)clinch_seed + clinch_round * 0x9E3779B9u);
        clinch_c = (uint)(clinch_p >> 32) ^ clinch_d ^
                   ((uint)(clinch_seed >> 32) + clinch_round * 0xBB67AE85u);
        clinch_b = (uint)clinch_q;
        clinch_d = (uint)clinch_p;
    }
    return (uint4)(clinch_a, clinch_b, clinch_c, clinch_d);
}

// The top 24 bits of each word. Nothing is rounded, so every device gives the same values.
CLINCH_RANDOM_FUNCTION(float4)
clinch_random_uniform(ulong clinch_seed, ulong clinch_stream, ulong clinch_block) {
    const uint4 clinch_bits = clinch_random_bits(clinch_seed, clinch_stream, clinch_block);
    return convert_float4(clinch_bits >> 8) * 0x1p-24f;
}

// Box and Muller's method. The first word is never taken as zero. With the ranges known, fitted
// polynomials do the work of `log`, `sinpi` and `cospi` in a fraction of the time.
CLINCH_RANDOM_FUNCTION(float2) clinch_random_pair(uint clinch_a, uint clinch_b) {
    // -2 log(u) for u = (1 + x) * 2^e, with 1 + x between the square roots of 1/2 and 2.
    const int clinch_u = as_int((float)clinch_a * 0x1p-32f + 0x1p-33f);
    const int clinch_e = (clinch_u - 0x3f3504f3) & -0x800000;
    const float clinch_x = as_float(clinch_u - clinch_e) - 1.0f;
    float clinch_p = -0.180042952f * clinch_x + 0.285147548f;
    clinch_p = clinch_p * clinch_x - 0.296137035f;
    clinch_p = clinch_p * clinch_x + 0.33150205f;
    clinch_p = clinch_p * clinch_x - 0.399461687f;
    clinch_p = clinch_p * clinch_x + 0.500032187f;
    clinch_p = clinch_p * clinch_x - 0.666673183f;
    clinch_p = clinch_p * clinch_x + 0.999999881f;
    clinch_p = clinch_p * clinch_x - 2.0f;
    const float clinch_size = sqrt(clinch_p * clinch_x - 0x1.62e43p-23f * (float)clinch_e);

    // The angle is t half turns, from -1/2 to 1/2, and one more that changes the sign.
    const float clinch_t = (float)as_int(clinch_b << 1) * 0x1p-32f, clinch_z = clinch_t * clinch_t;
    const float clinch_radius =
        as_float(as_uint(clinch_size) ^ ((clinch_b ^ clinch_b << 1) & 0x80000000u));
    float clinch_s = 0.0776576623f * clinch_z - 0.598291278f;
    clinch_s = clinch_s * clinch_z + 2.55007744f;
    clinch_s = clinch_s * clinch_z - 5.1677103f;
    clinch_s = clinch_s * clinch_z + 3.14159274f;
    float clinch_c = -0.0246275105f * clinch_z + 0.235074565f;
    clinch_c = clinch_c * clinch_z - 1.33524001f;
    clinch_c = clinch_c * clinch_z + 4.05871153f;
    clinch_c = clinch_c * clinch_z - 4.93480206f;
    return clinch_radius * (float2)(clinch_c * clinch_z + 1.0f, clinch_s * clinch_t);
}

CLINCH_RANDOM_FUNCTION(float4)
clinch_random_normal(ulong clinch_seed, ulong clinch_stream, ulong clinch_block) {
    const uint4 clinch_bits = clinch_random_bits(clinch_seed, clinch_stream, clinch_block);
    return (float4)(clinch_random_pair(clinch_bits.s0, clinch_bits.s1),
                    clinch_random_pair(clinch_bits.s2, clinch_bits.s3));
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The top 53 bits of each two words, of which the first is the low one.
CLINCH_RANDOM_FUNCTION(double2)
clinch_random_uniform_double(ulong clinch_seed, ulong clinch_stream, ulong clinch_block) {
    const ulong4 clinch_bits =
        convert_ulong4(clinch_random_bits(clinch_seed, clinch_stream, clinch_block));
    return convert_double2((clinch_bits.odd << 32 | clinch_bits.even) >> 11) * 0x1p-53;
}

CLINCH_RANDOM_FUNCTION(double2)
clinch_random_normal_double(ulong clinch_seed, ulong clinch_stream, ulong clinch_block) {
    const double2 clinch_u = clinch_random_uniform_double(clinch_seed, clinch_stream, clinch_block);
    const double clinch_radius = sqrt(-2 * log(clinch_u.x + 0x1p-53));
    return clinch_radius * (double2)(cospi(2 * clinch_u.y), sinpi(2 * clinch_u.y));
}
#endif

#endif
