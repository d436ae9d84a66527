// The names are those that a generic module would like for itself.
typedef T Self;
typedef struct { T value; } T_;

kernel void twice(global T* x, T_ more) {
    size_t i = get_global_id(0);
    x[i] = x[i] + x[i] + more.value;
}
