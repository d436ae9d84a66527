typedef struct {
    flaot first;
} Pair;
