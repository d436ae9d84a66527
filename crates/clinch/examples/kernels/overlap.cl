/// Moves each random-number generator `steps` steps on.
kernel void advance(global uint* states, uint multiplier, uint steps) {
    size_t i = get_global_id(0);
    uint state = states[i];
    for (uint step = 0; step < steps; step++)
        state = state * multiplier + 1;
    states[i] = state;
}
