#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "vectors.h"

COPY(double)
