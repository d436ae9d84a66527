kernel void count(size_t n, bool twice) {}
kernel void scalar(__global const int value) {}
kernel void table(__const double8* table) {}
kernel void nowhere(float* data) {}
kernel void array(__private float weights[4]) {}
