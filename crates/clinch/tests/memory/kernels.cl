kernel void mix_in(global const uint* from, global uint* to, uint salt) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 3 + from[i] + salt;
}

/// Takes long enough for another queue to overtake it, were it not made to wait.
kernel void churn(global uint* data, uint rounds) {
    uint value = data[get_global_id(0)];
    for (uint round = 0; round < rounds; round++) value = value * 1664525u + (value >> 16) + 1;
    data[get_global_id(0)] = value;
}
