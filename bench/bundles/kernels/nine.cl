// One job in five forms. Most work-items use two arrays, and every 64th group uses all nine.

#define AT(array, size) (i < (size) ? (array)[i] : 0)
#define NEEDS_ALL (get_group_id(0) % 64 == 0)

#define COMBINE(IN)                                                                     \
    uint i = get_global_id(0);                                                          \
    uint sum = AT(IN a, IN na);                                                         \
    if (NEEDS_ALL) {                                                                    \
        sum += AT(IN b, IN nb) + AT(IN c, IN nc) + AT(IN d, IN nd) + AT(IN e, IN ne)    \
             + AT(IN f, IN nf) + AT(IN g, IN ng) + AT(IN h, IN nh);                     \
    }                                                                                   \
    if (i < IN nout) IN out[i] = sum;

kernel void by_hand(global const uint* a, global const uint* b, global const uint* c,
                    global const uint* d, global const uint* e, global const uint* f,
                    global const uint* g, global const uint* h, global uint* out,
                    uint na, uint nb, uint nc, uint nd, uint ne, uint nf, uint ng, uint nh,
                    uint nout) {
    COMBINE()
}

typedef struct {
    global const uint *a, *b, *c, *d, *e, *f, *g, *h;
    global uint* out;
    uint na, nb, nc, nd, ne, nf, ng, nh, nout;
} Fields;

kernel void by_value(Fields all) { COMBINE(all.) }

kernel void by_pointer(global const Fields* all) { COMBINE(all->) }

typedef struct {
    global const uint* inputs[8];
    global uint* out;
    uint sizes[9];
} Arrays;

kernel void by_arrays(Arrays all) {
    uint i = get_global_id(0);
    uint sum = AT(all.inputs[0], all.sizes[0]);
    if (NEEDS_ALL) {
        #pragma unroll
        for (int k = 1; k < 8; k++) sum += AT(all.inputs[k], all.sizes[k]);
    }
    if (i < all.sizes[8]) all.out[i] = sum;
}

// An index that the compiler cannot know puts the struct in private memory.
kernel void by_index(Arrays all, int count) {
    uint i = get_global_id(0);
    uint sum = AT(all.inputs[0], all.sizes[0]);
    if (NEEDS_ALL) {
        for (int k = 1; k < count; k++) sum += AT(all.inputs[k], all.sizes[k]);
    }
    if (i < all.sizes[8]) all.out[i] = sum;
}
