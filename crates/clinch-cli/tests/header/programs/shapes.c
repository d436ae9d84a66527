#include "shapes.h"

#include "device.h"

static shapes_kernels k;
static cl_int zeros[1 << 14], counts[1 << 14];

/* The event must stand for every part, even on a queue that keeps no order. */
static void run(cl_command_queue on, clinch_launch shape) {
    cl_uint4 start = {{shape.offset[0], shape.offset[1], shape.offset[2]}};
    cl_uint4 size = {{shape.global[0], shape.global[1] + !shape.global[1], shape.global[2] + !shape.global[2]}};
    size_t items = size.s[0] * size.s[1] * size.s[2];
    cl_mem out = upload(zeros, sizeof zeros);
    cl_event done;
    REQUIRE(shapes_count(&k, on, shape, out, 4, start, size, &done) == CL_SUCCESS);
    REQUIRE(clWaitForEvents(1, &done) == CL_SUCCESS && clReleaseEvent(done) == CL_SUCCESS);
    download(counts, out, sizeof counts);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) REQUIRE(counts[i] == (i < items ? 6 : 0));
    clReleaseMemObject(out);
}

static int chosen_group(size_t items, size_t scratch) {
    cl_mem out = upload(zeros, sizeof zeros);
    REQUIRE(shapes_grouped(&k, queue, (clinch_launch){{items}}, out, 4, scratch, NULL) == CL_SUCCESS);
    download(counts, out, sizeof counts);
    clReleaseMemObject(out);
    REQUIRE(counts[items - 1] % 6 == 0);
    return counts[items - 1] / 6;
}

/* Plans seeded sizes for a GPU and for PoCL without running them, since each new group costs a build. */
static void plan_many(void) {
    static clinch_program limits = {.largest_shape = {1024, 1024, 64}};
    clinch_kernel kernel = {.safe_group = 1024};
    srand(18);
    for (int turn = 0; turn < 20000; turn++) {
        clinch_call call = {.program = &limits, .kernel = &kernel, .dimensions = 1 + rand() % 3, .global = {1, 1, 1}};
        size_t planned = 0, in_narrow_groups = 0, longest = 0;
        limits.cpu_cores = turn % 2 * 16;
        limits.smallest_group = turn % 2 ? 3 : 1;
        for (cl_uint d = 0; d < call.dimensions; d++) {
            call.global[d] = 1 + rand() % (2 << rand() % (24 / call.dimensions));
            longest = clinch_greater(longest, call.global[d]);
        }
        clinch_split(&call);
        for (unsigned tails = 0; tails < 8; tails++) {
            clinch_launch part;
            if (!clinch_part(&call, tails, &part)) continue;
            for (int d = 0; d < 3; d++)
                REQUIRE(part.global[d] % part.local[d] == 0 && part.local[d] <= limits.largest_shape[d] &&
                        part.offset[d] + part.global[d] <= call.global[d]);
            REQUIRE(clinch_items(part.local) <= kernel.safe_group);
            REQUIRE(clinch_items(part.local) >= limits.smallest_group || longest < limits.smallest_group);
            planned += clinch_items(part.global);
            in_narrow_groups += clinch_items(part.local) < 16 ? clinch_items(part.global) : 0;
        }
        REQUIRE(planned == clinch_items(call.global));
        REQUIRE(planned < 100000 || in_narrow_groups <= planned / 10);
    }
}

int main(int count, char **words) {
    open_device(words[count - 1]);
    REQUIRE(shapes_load(&k, context, device) == CL_SUCCESS);
    cl_command_queue unordered = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    run(queue, (clinch_launch){{0}});
    run(queue, (clinch_launch){{4097}});
    run(unordered ? unordered : queue, (clinch_launch){.global = {4099}, .offset = {7}});
    run(queue, (clinch_launch){.global = {521, 3}, .offset = {0, 2}});
    run(queue, (clinch_launch){{5, 7, 131}});
    /* rusticl states a limit of groups of 32. */
    int has_room = k.entries[1].safe_group >= 128;
    REQUIRE(chosen_group(1024, 100) == (has_room ? 64 : 32));
    REQUIRE(chosen_group(2 * 101, 150) == (has_room ? 101 : 2));
    plan_many();
    shapes_release(&k);
    close_device();
    return 0;
}
