#define GRAVITY -10.0f

typedef struct { int id; float3 velocity; } Particle;

kernel void fall(global Particle* particles, float seconds) {
    particles[get_global_id(0)].velocity.z += GRAVITY * seconds;
}
