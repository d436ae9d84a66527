typedef struct { int id; float3 position; } Atom;
