#include "common/atom.h"

kernel void clear(global Atom* atoms) { atoms[get_global_id(0)].id = 0; }
