typedef struct { float values[4]; } Weights;

kernel void sum(ulong n, uchar twice, const int value, __constant float8* table, Weights weights,
                global float* data) {
    data[0] = (n + value + table[0].s7 + weights.values[3]) * (twice ? 2 : 1);
}
