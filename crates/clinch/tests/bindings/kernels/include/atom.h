#pragma once

#ifndef MASS
#define MASS float
#endif

typedef enum { LIGHT, HEAVY } Kind;
typedef struct { MASS mass; float3 position; Kind kind; } Atom;
typedef struct { Atom ends[2]; } Bond;
typedef struct { global const Atom* atoms; uint n; } Atoms;
