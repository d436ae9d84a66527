#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define IS_WIDE_float 0
#define IS_WIDE_double 1
#define IS_WIDE JOIN(IS_WIDE_, REAL)

typedef REAL real;
typedef JOIN(REAL, 3) real3;
#if IS_WIDE
typedef ulong bits;
#define as_bits as_ulong
#define TOLERANCE 1e-15
#else
typedef uint bits;
#define as_bits as_uint
#define TOLERANCE 1e-6f
#endif
#define ORDER 2
#define PER_LINE (int)(16 / sizeof(real))

typedef enum { FIXED, OPEN } Edge;
typedef struct { int width, height; } Size;
// Only `double` needs padding here.
typedef struct { int steps; real speed; Edge edge; } Params;
typedef struct { real x, y; } Point;
typedef struct { char tag; Params params[2]; real3 at; real line[PER_LINE]; bits mask; Size size; } Probe;
typedef union { real value; bits raw; uchar first; } Word;
typedef union { real value; ulong raw; } Wide;
typedef struct __attribute__((packed)) { uchar kind; real length; } Packed;
typedef struct __attribute__((aligned(4 * sizeof(real)))) { int id; } Aligned;
typedef struct { global const real* from; global real3* to; local real* scratch; Point shift; } Job;

kernel void scale(global const real* x, global real* y, Params params, real shift) {
    size_t i = get_global_id(0);
    y[i] = params.edge == OPEN ? x[i] * params.speed * params.steps + shift : 0;
}

kernel void layouts(global ulong* sizes) {
    ulong all[] = {sizeof(Params), sizeof(Point), sizeof(Probe), sizeof(Word),
                   sizeof(Wide), sizeof(Packed), sizeof(Aligned)};
    for (int i = 0; i < 7; i++) sizes[i] = all[i];
}

kernel void probe(global Probe* probes, global const Word* word, global const Packed* packed,
                  global const Wide* wide, global const Aligned* aligned) {
    global Probe* it = probes + 1;
    it->at.z = it->params[1].speed + it->line[PER_LINE - 1] + packed[1].length + wide->value;
    it->mask = word->raw;
    it->size.height = it->tag + it->params[1].edge + aligned[1].id;
}

kernel void spread(Job job) {
    size_t i = get_global_id(0), own = get_local_id(0);
    job.scratch[own] = job.from[i];
    job.to[i] = (real3)(job.scratch[own] + job.shift.x, job.shift.y, 0);
}
