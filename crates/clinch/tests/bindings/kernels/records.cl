typedef enum { IDLE, RUNNING = 5, ALIAS = 5 } State;
enum sign { MINUS = -1, PLUS = 1 };
enum { SLOTS = 3 };

typedef struct { int id; float4 position; } Point;

typedef struct {
    char tag;
    Point corners[2];
    short grid[2][3];
    bool visible;
    State state;
    struct { uchar low; ulong high; } range;
} Shape;

typedef union { uint bits; float real; uchar bytes[6]; } Word;
typedef union { float3 direction; uchar kind; } Gappy;

typedef struct __attribute__((packed)) { uchar kind; uint length; short2 pair; } Header;

typedef struct {
    char kind;
    union { int whole; struct { short low, high; }; };
    struct { char first; long second; };
} Tagged;

typedef int wide_int __attribute__((aligned(32)));
typedef long loose_long __attribute__((aligned(2)));
typedef struct { char a; wide_int b; } Wide;
typedef struct { char a; loose_long b; } Loose;

typedef struct { uint rows[50250000]; uint last; } Huge;
typedef union { uint rows[100000]; uint first; } HugeUnion;
typedef struct { float unused; float rest[]; } Unreached;

typedef struct { int n; } Lifted __attribute__((aligned(16)));
typedef struct { char before; Lifted lifted; char after; } Odd;

kernel void move(global Point* points, Point by) {
    points[get_global_id(0)].id += by.id;
    points[get_global_id(0)].position += by.position;
}

kernel void reshape(enum sign sign, global Shape* out) {
    Shape shape = out[0];
    out[1] = shape;
    out[1].corners[1].id = sign * shape.grid[1][2];
    out[1].visible = !shape.visible;
    out[1].state = shape.state + 1;
    out[1].range.high += shape.range.low;
}

kernel void overlap(global Word* words, global Header* headers, global Tagged* tagged,
                    global Wide* wide, global Loose* loose) {
    words[1].real = 2.0f * words[0].real;
    headers[1].length = headers[0].length + headers[0].kind;
    headers[1].pair = headers[0].pair.yx;
    tagged[1].low = tagged[0].high;
    tagged[1].second = tagged[0].second + tagged[0].first;
    wide[1].b = wide[0].b + wide[0].a;
    loose[1].b = loose[0].b + loose[0].a;
}

kernel void lift(global Odd* odd) { odd[1].lifted.n = odd[0].lifted.n + odd[0].after; }

kernel void mark(global Huge* huge) { huge->last = huge->rows[7] + 1; }
