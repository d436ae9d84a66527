#include "checks.h"

#include "device.h"

static checks_kernels k;

static cl_mem integers(size_t count) {
    return count ? clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(cl_int), NULL, NULL) : NULL;
}

static int refused(cl_int status, cl_int expected, const char *words) {
    fprintf(stderr, "%d: %s\n", status, checks_last_error(&k));
    return status == expected && strstr(checks_last_error(&k), words);
}

/* Each launch runs with the length that it needs, and is refused with one element fewer. */
static void lengths(void) {
    const struct {
        cl_int (*kernel)(checks_kernels *, CLINCH_HANDLE(cl_command_queue), clinch_launch, CLINCH_HANDLE(cl_mem),
                         cl_int, cl_int, CLINCH_EVENT);
        clinch_launch shape;
        cl_int n, m;
        size_t needed;
    } cases[] = {
        {checks_each, {{8}, {4}}, 0, 0, 8},
        {checks_each, {{8}, {4}, {5}}, 0, 0, 13},
        {checks_guarded, {{8}, {4}}, 5, 0, 5},
        {checks_guarded, {{8}, {4}}, 50, 0, 8},
        {checks_guarded, {{8}, {4}}, -1, 0, 0},
        {checks_guarded, {{8}, {4}, {5}}, 5, 0, 0},
        {checks_strided, {{8}, {4}}, 0, 0, 17},
        {checks_flagged, {{4}, {4}}, 0, 1, 4},
        {checks_flagged, {{4}, {4}}, 0, 0, 0},
        {checks_narrow, {{512}, {4}}, 0, 0, 256},
        {checks_inner, {{8}, {4}}, 8, 0, 7},
        {checks_per_group, {{12}, {4}}, 0, 0, 3},
        {checks_per_item, {{12}, {4}}, 9, 0, 4},
        {checks_looped, {{4}, {4}}, 0, 3, 12},
        {checks_looped, {{4}, {4}}, 0, 0, 0},
        {checks_nested, {{4}, {4}}, 6, 2, 17},
        {checks_nested, {{4}, {4}}, 6, 0, 0},
        {checks_falling, {{4}, {4}}, 6, 2, 31},
        {checks_falling, {{4}, {4}}, 6, 6, 0},
        {checks_grid_stride, {{8}, {4}}, 21, 0, 21},
        {checks_grid_stride, {{8}, {4}}, 3, 0, 3},
        {checks_grid_stride, {{8}, {4}}, 0, 0, 0},
        {checks_flat, {{8, 4}, {4, 1}}, 19, 8, 19},
        {checks_flat, {{8, 4}, {4, 1}}, 99, 8, 32},
        {checks_before, {{4}, {4}, {2}}, 0, 2, 4},
        {checks_plane, {{8, 4}, {4, 1}}, 5, 3, 15},
        {checks_stated, {{4}, {4}}, 9, 4, 12},
        {checks_stated, {{4}, {4}}, 1, 2, 6},
        {checks_stated, {{4}, {4}}, 1, 0, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t needed = cases[i].needed;
        char words[32];
        fprintf(stderr, "case %zu\n", i);
        REQUIRE(!cases[i].kernel(&k, queue, cases[i].shape, integers(needed), cases[i].n, cases[i].m, NULL));
        if (!needed) continue;
        cl_int status = cases[i].kernel(&k, queue, cases[i].shape, integers(needed - 1), cases[i].n, cases[i].m, NULL);
        snprintf(words, sizeof words, "but needs %zu ", needed);
        REQUIRE(refused(status, CL_INVALID_BUFFER_SIZE, words));
    }
    clinch_launch four = {{4}};
    REQUIRE(refused(checks_before(&k, queue, four, integers(9), 0, 1, NULL), CL_INVALID_BUFFER_SIZE, "at -1 "));
    REQUIRE(refused(checks_wraps(&k, queue, four, integers(9), 0, 0, NULL), CL_INVALID_BUFFER_SIZE, "4294967296 "));
    REQUIRE(refused(checks_falling(&k, queue, four, integers(99), 3, -3, NULL), CL_INVALID_BUFFER_SIZE, "at -2 "));
    REQUIRE(refused(checks_each(&k, queue, four, integers(3), 0, 0, NULL), CL_INVALID_BUFFER_SIZE,
                    "cannot launch `each`: `p` has 3 elements but needs 4 (inferred: `len(p) >= global_size(0)` at "));
}

static void contracts(void) {
    clinch_launch one = {{1}};
    checks_List list = {integers(30), 2};
    checks_Config config = {0, 3};
    REQUIRE(checks_parts(&k, queue, one, list, config, 5, NULL) == CL_SUCCESS);
    REQUIRE(refused(checks_parts(&k, queue, one, list, config, 7, NULL), CL_INVALID_BUFFER_SIZE,
                    "`list.values` has 30 elements but needs 42"));
    REQUIRE(refused(checks_parts(&k, queue, one, list, config, 4, NULL), CL_INVALID_ARG_VALUE,
                    "`big` is 4, `config.rows` is 3"));
#ifdef __SIZEOF_INT128__
    REQUIRE(refused(checks_parts(&k, queue, one, list, config, CL_ULONG_MAX, NULL), CL_INVALID_BUFFER_SIZE, "64 bits"));
#endif
    config.rows = -3;
    REQUIRE(checks_parts(&k, queue, one, list, config, CL_ULONG_MAX - 1, NULL) == CL_SUCCESS);
}

static void limits(void) {
    cl_ulong constant_bytes, local_bytes;
    clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof constant_bytes, &constant_bytes, NULL);
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
    clinch_launch one = {{1}}, empty = {{0}};
    cl_mem small = integers(8), large = integers(constant_bytes / 4 + 1);
    REQUIRE(checks_limits(&k, queue, one, small, 0, NULL) == CL_SUCCESS);
    REQUIRE(checks_limits(&k, queue, one, small, local_bytes / 32, NULL) == CL_SUCCESS);
    REQUIRE(refused(checks_limits(&k, queue, one, small, local_bytes / 16 + 1, NULL), CL_OUT_OF_RESOURCES, "`scratch`"));
    REQUIRE(refused(checks_limits(&k, queue, one, small, (size_t)1 << 60, NULL), CL_OUT_OF_RESOURCES, "`scratch`"));
    REQUIRE(refused(checks_limits(&k, queue, one, large, 1, NULL), CL_INVALID_BUFFER_SIZE, "`table` is a `constant`"));
    checks_allow_large_constants(&k);
    REQUIRE(refused(checks_limits(&k, queue, one, large, (size_t)-1, NULL), CL_OUT_OF_RESOURCES, "`scratch`"));
    REQUIRE(checks_fixed(&k, queue, empty, NULL, NULL) == CL_SUCCESS);

    const struct {
        clinch_launch shape;
        cl_int status;
        const char *words;
    } cases[] = {
        {{{10}, {4}}, CL_INVALID_WORK_GROUP_SIZE, "the local size 4 does not divide the global size 10"},
        {{{8}, {4, 2}}, CL_INVALID_WORK_GROUP_SIZE, "the local size 4 x 2 does not divide the global size 8"},
        {{{8, 8}, {4}}, CL_INVALID_WORK_GROUP_SIZE, "no side in dimension 1"},
        {{{512, 512}, {512, 512}}, CL_INVALID_WORK_GROUP_SIZE, "in groups of at most"},
        {{{8}, {0}, {0, 1}}, CL_INVALID_GLOBAL_OFFSET, "the offset is 1 in dimension 1"},
        {{{(size_t)-1}, {0}, {2}}, CL_INVALID_GLOBAL_WORK_SIZE, "wrapped around"},
        {{{1u << 31, 1u << 31, 4}}, CL_INVALID_GLOBAL_WORK_SIZE, "wrapped around"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        REQUIRE(refused(checks_limits(&k, queue, cases[i].shape, small, 1, NULL), cases[i].status, cases[i].words));

    clinch_launch eight = {{8}}, pairs = {{8}, {2}};
    REQUIRE(checks_fixed(&k, queue, eight, small, NULL) == CL_SUCCESS);
    REQUIRE(refused(checks_fixed(&k, queue, pairs, small, NULL), CL_INVALID_WORK_GROUP_SIZE, "is 4; use that"));
    REQUIRE(refused(checks_fixed(&k, NULL, eight, small, NULL), CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE"));
}

int main(int count, char **words) {
    open_device(words[count - 1]);
    REQUIRE(checks_load(&k, context, device) == CL_SUCCESS);
    limits();
    lengths();
    contracts();
    checks_release(&k);
    close_device();
    return 0;
}
