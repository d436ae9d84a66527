typedef struct { int steps; REAL retained; } Params;

kernel void damp(global REAL* heights, Params params) {
    heights[get_global_id(0)] *= pown(params.retained, params.steps);
}
