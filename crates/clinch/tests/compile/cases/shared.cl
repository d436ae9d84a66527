#ifndef REAL
#define REAL float
#endif

typedef struct { REAL low, high; } Range;
typedef enum { OFF, ON } Switch;
