#include "broken.h"
kernel void k(global Pair* pairs) {}
