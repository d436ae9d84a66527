// Lennard-Jones molecular dynamics in a periodic box. The host defines
//   REAL    double or float
//   KINDS   how many kinds of atom there are
#include "state.h"

#include "neighbours.cl"
#include "verlet.cl"
#include "slab.cl"
