#define GRAVITY -9.75f

/// A point in free fall. A `float3` is aligned to 16 bytes, so 12 bytes of padding follow `id`.
typedef struct {
    int id;
    float3 position;
    float3 velocity;
} Particle;

/// Moves each particle on by `dt` seconds.
kernel void advance(global Particle* particles, float3 wind, float dt) {
    size_t i = get_global_id(0);
    particles[i].position += (particles[i].velocity + wind) * dt;
    particles[i].velocity.z += GRAVITY * dt;
}
