#include "sub\step.h"
/// Café: adds STEP.
kernel void add(global int* data) {
    data[get_global_id(0)] += STEP; // naïve
}
