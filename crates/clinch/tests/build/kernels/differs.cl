#ifdef __INT_MAX__
typedef float real;
#else
typedef double real;
#endif

typedef struct {
    real mass;
    int id;
} Body;

kernel void weigh(global Body* bodies) { bodies[get_global_id(0)].mass *= 2; }
