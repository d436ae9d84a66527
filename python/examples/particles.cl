#define GRAVITY -10.0f

typedef struct { int id; float3 position; float3 velocity; } Particle;

/// Moves each particle on by `seconds`, and notes its height.
kernel void fall(global Particle* particles, float seconds, global float* heights) {
    global Particle* particle = &particles[get_global_id(0)];
    particle->position += particle->velocity * seconds;
    particle->velocity.z += GRAVITY * seconds;
    heights[get_global_id(0)] = particle->position.z;
}

kernel void look_up(global const float* table, global const int* ids, global float* out) {
    size_t i = get_global_id(0);
    out[i] = table[ids[i]];
}
