#pragma once

typedef struct {
    global const uint* ids;
    global float* values;
    uint n;
} Lists;
