/* Prints for each launch of cases.h whether the header refuses it, and whether it overruns. */
#include "k.h"

typedef struct {
    int kernel;
    void (*body)(int n, int m);
    size_t len;
    cl_int n, m;
    clinch_launch shape;
} Case;

static const Case *running;
static size_t place[2];
static int overruns;

#define get_global_id(d) (place[d] + running->shape.offset[d])
#define get_local_id(d) (place[d] % running->shape.local[d])
#define get_group_id(d) (place[d] / running->shape.local[d])
#define get_global_size(d) running->shape.global[d]
#define get_local_size(d) running->shape.local[d]
#define TOUCH(i) overruns |= (size_t)(i) >= running->len
#include "cases.h"

/* The check alone is called, since a launch that it lets through may overrun. */
static int is_refused(const Case *it) {
    const clinch_signature *signature = &clinch_of_k_source()->signatures[it->kernel];
    clinch_argument arguments[] = {{NULL, it->len}, {&it->n, 0}, {&it->m, 0}};
    clinch_call call = {.signature = signature, .arguments = arguments, .is_trial = 1};
    memcpy(call.global, it->shape.global, sizeof call.global);
    memcpy(call.local, it->shape.local, sizeof call.local);
    memcpy(call.offset, it->shape.offset, sizeof call.offset);
    return signature->check && signature->check(&call) != CL_SUCCESS;
}

int main(void) {
    for (running = cases; running < cases + sizeof cases / sizeof *cases; running++) {
        overruns = 0;
        for (place[1] = 0; place[1] < running->shape.global[1]; place[1]++)
            for (place[0] = 0; place[0] < running->shape.global[0]; place[0]++) running->body(running->n, running->m);
        printf("%d %d\n", is_refused(running), overruns);
    }
    return 0;
}
