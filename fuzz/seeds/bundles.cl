#include "a.h"
#ifdef __AMD__
#include <b.h>
#endif
kernel void inner(Lists l);
#define SIGNATURE kernel void inner(Lists l)
SIGNATURE { l.values[get_global_id(0)] = l.n; }
kernel void outer(Lists l, global const Rows* r) { l.n = r->rows[1][0]; inner(l); }
#pragma once
#include "b.h"
typedef struct { global float* values; Rows rows; uint n; bool on; } Lists;
#ifndef B_H
#define B_H
typedef struct { constant int* rows[2]; } Rows;
#endif
