/* Choosing work-groups for a launch that names none. Left to itself a driver picks a divisor of
 * the global size, which for a prime is one work-item a group. */

enum { CLINCH_PREFERRED_GROUP = 256, CLINCH_WARP = 32, CLINCH_SMALL_LAUNCH = 1 << 20 };

CLINCH_FUNCTION size_t clinch_lesser(size_t a, size_t b) { return a < b ? a : b; }
CLINCH_FUNCTION size_t clinch_greater(size_t a, size_t b) { return a < b ? b : a; }
CLINCH_FUNCTION size_t clinch_items(const size_t *size) { return size[0] * size[1] * size[2]; }

/* The largest power of two that is at most `most`, or 1. */
CLINCH_FUNCTION size_t clinch_power_within(size_t most) {
    size_t power = 1;
    while (power <= most / 2) power *= 2;
    return power;
}

/* The largest multiple of `step` from `least` to `most` that divides `length`, or 0. */
CLINCH_FUNCTION size_t clinch_divisor(size_t length, size_t least, size_t most, size_t step) {
    for (size_t size = most - most % step; size >= least && size > 0; size -= step)
        if (length % size == 0) return size;
    return 0;
}

/* The most that dimension `d` should get of `room`, leaving some for the later ones. */
CLINCH_FUNCTION size_t clinch_share(const clinch_call *call, int d, size_t room, size_t row) {
    size_t later = call->global[1] * call->global[2];
    if (d == 0 && later > 1) room = clinch_lesser(clinch_greater(room / later, row), room);
    return clinch_greater(clinch_lesser(room, call->program->largest_shape[d]), 1);
}

/* Sets the local size to a divisor of the global size, of at most `room` work-items. */
CLINCH_FUNCTION void clinch_divide(clinch_call *call, size_t room) {
    for (int d = 0; d < 3; d++) {
        size_t length = call->global[d];
        size_t cap = clinch_lesser(clinch_share(call, d, room, CLINCH_WARP / 2), length);
        /* Tree reductions expect a power of two, so one is taken wherever it is of a useful size. */
        size_t power = clinch_lesser(length & (0 - length), clinch_power_within(cap));
        int is_useful = power >= clinch_lesser(CLINCH_WARP, (cap + 1) / 2);
        call->local[d] = is_useful ? power : clinch_divisor(length, 1, cap, 1);
        room /= call->local[d];
    }
}

/* Whether the local size passes the kernel's checks, and is or is not one that may be miscompiled. */
CLINCH_FUNCTION int clinch_suits(clinch_call *call, int is_small) {
    for (int d = 0; d < 3; d++)
        if (call->local[d] > call->program->largest_shape[d] || call->global[d] % call->local[d]) return 0;
    return (clinch_items(call->local) < call->program->smallest_group) == is_small &&
           call->signature->check(call) == CL_SUCCESS;
}

/* The preferred size, the smaller ones, then the larger. */
CLINCH_FUNCTION size_t clinch_next_size(size_t size, size_t preferred) {
    return size > preferred ? size * 2 : size > 1 ? size / 2 : preferred * 2;
}

CLINCH_FUNCTION int clinch_find_group(clinch_call *call, size_t preferred, int is_small) {
    size_t largest = call->kernel->largest_group, *local = call->local;
    for (size_t size = preferred; size <= largest; size = clinch_next_size(size, preferred)) {
        clinch_divide(call, size);
        if (clinch_suits(call, is_small)) return 1;
    }
    for (size_t size = preferred; size <= largest; size = clinch_next_size(size, preferred)) {
        size_t power = clinch_power_within(size);
        for (local[0] = power; local[0] > 0; local[0] /= 2)
            for (local[1] = power / local[0]; local[1] > 0; local[1] /= 2) {
                local[2] = power / local[0] / local[1];
                if (clinch_suits(call, is_small)) return 1;
            }
    }
    return 0;
}

CLINCH_FUNCTION int clinch_find_row(clinch_call *call) {
    size_t *local = call->local;
    for (int d = 0; d < 3; d++) {
        local[0] = local[1] = local[2] = 1;
        for (local[d] = clinch_lesser(call->global[d], call->kernel->largest_group); local[d] > 1; local[d]--)
            if (clinch_suits(call, 0)) return 1;
    }
    return 0;
}

/* Chooses a local size that passes the kernel's checks, or says why the usual one does not. A
 * group that the driver may miscompile is the last resort. */
CLINCH_FUNCTION cl_int clinch_choose_group(clinch_call *call) {
    size_t preferred = clinch_lesser(CLINCH_PREFERRED_GROUP, call->kernel->safe_group);
    int is_found;
    call->has_local = call->is_trial = 1;
    is_found = clinch_find_group(call, preferred, 0) ||
               (call->program->smallest_group > 1 && (clinch_find_row(call) || clinch_find_group(call, preferred, 1)));
    call->is_trial = 0;
    if (is_found) return CL_SUCCESS;
    clinch_divide(call, preferred);
    return call->signature->check(call);
}

/* A divisor of `length` that is near enough to `cap` to be better than a tail, or else `cap`. */
CLINCH_FUNCTION size_t clinch_body_group(size_t length, size_t cap, int is_small_launch) {
    size_t most = clinch_lesser(cap, CLINCH_PREFERRED_GROUP), group;
    if (length <= cap || length % cap == 0) return clinch_lesser(length, cap);
    group = clinch_divisor(length, (cap + 1) / 2, cap, CLINCH_WARP);
    /* A second launch costs a small one more than odd-sized groups do. */
    if (is_small_launch) group = clinch_greater(group, clinch_divisor(length, most - most / CLINCH_WARP, most, 1));
    if (is_small_launch && !group) group = clinch_divisor(length, (cap + 2) / 3, most, 1);
    return group ? group : cap;
}

/* Runs the tail in groups of `unit`, which is 1 or odd. It takes groups from the body until `unit`
 * divides it, and those are kept to a small share of the work. */
CLINCH_FUNCTION void clinch_share_tail(clinch_side *side, size_t length, size_t unit) {
    size_t most = unit == 1 ? side->group : clinch_lesser(side->group, clinch_greater(length / 32, 4));
    size_t group = clinch_power_within(most), tail = length % group;
    if (group < unit) return;
    while (tail % unit) tail += group;
    if (tail > length) return;
    side->group = group;
    side->tail = tail;
    side->tail_group = unit;
}

/* Adds a group to a tail that is shorter than `smallest`. Halving the groups makes room. */
CLINCH_FUNCTION void clinch_widen_tail(clinch_side *side, size_t length, size_t smallest) {
    if (side->tail >= smallest || side->group / 2 < smallest) return;
    side->group /= 2;
    side->tail = length % side->group;
    if (side->tail < smallest) side->tail += side->group;
    side->tail_group = side->tail;
}

/* Plans a body of full groups and small tails, for a kernel that cannot tell which groups it gets. */
CLINCH_FUNCTION void clinch_split(clinch_call *call) {
    clinch_kernel *kernel = call->kernel;
    size_t items = clinch_items(call->global), cores = call->program->cpu_cores;
    size_t smallest = call->program->smallest_group, room = CLINCH_PREFERRED_GROUP, row;
    int is_wide_enough = 0;
    /* A core runs a group as one loop, so long rows are fastest while every core gets one. */
    if (cores) room = clinch_power_within(clinch_lesser(clinch_greater(items / cores, 64), 4096));
    room = clinch_lesser(room, kernel->safe_group);
    row = cores ? room : (size_t)CLINCH_WARP;
    for (int d = 0; d < 3; d++) {
        clinch_side *side = &kernel->split[d];
        size_t length = kernel->split_global[d] = call->global[d];
        side->group = clinch_body_group(length, clinch_share(call, d, room, row), items < CLINCH_SMALL_LAUNCH);
        side->tail = side->tail_group = length % side->group;
        room /= side->group;
        /* A CPU's driver compiles a kernel for each local size, so the tails of rows share one. */
        if (side->tail && cores && length == items) clinch_share_tail(side, length, smallest);
        else if (side->tail && !is_wide_enough) clinch_widen_tail(side, length, smallest);
        is_wide_enough |= length >= smallest;
    }
}
