#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "vectors.h"

COPY(half)
