/* A launch through `clinch header` beside one written by hand. Its one optional argument is part of a device's name. */
#define _POSIX_C_SOURCE 199309L
#include <time.h>

#include "launch.h"

#include "device.h"

enum { ITEMS = 256, GROUP = 64, BATCH = 250, ROUNDS = 200, ROUND = 1 << 24, PRIME = 16777213, LARGE_ROUNDS = 31 };

static launch_kernels k;
static cl_kernel plain;
static cl_mem total, a, b;
static cl_uint *host_a, *host_b, factor;

/* `local` may be 0. */
typedef cl_int (*Launcher)(size_t global, size_t local);

static cl_int by_hand(size_t global, size_t local) {
    cl_uint n = (cl_uint)global;
    cl_int status = clSetKernelArg(plain, 0, sizeof total, &total);
    status |= clSetKernelArg(plain, 1, sizeof a, &a);
    status |= clSetKernelArg(plain, 2, sizeof b, &b);
    status |= clSetKernelArg(plain, 3, sizeof factor, &factor);
    status |= clSetKernelArg(plain, 4, sizeof n, &n);
    return status | clEnqueueNDRangeKernel(queue, plain, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL);
}

static cl_int by_header(size_t global, size_t local) {
    clinch_launch shape = {{global}, {local}};
    return launch_five(&k, queue, shape, total, a, b, factor, (cl_uint)global, NULL);
}

typedef struct {
    const char *name;
    Launcher launch;
    size_t sizes[2], local; /* the two sizes take turns */
    double target, times[ROUNDS];
} Entry;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int ascending(const void *x, const void *y) {
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

/* Every launch adds to `total`, so one that went missing shows. */
static void check(const Entry *entries, int count, size_t len, cl_uint turns) {
    cl_uint *sums = (cl_uint *)malloc(len * sizeof *sums);
    download(sums, total, len * sizeof *sums);
    for (size_t i = 0; i < len; i++) {
        cl_uint launches = 0;
        for (int e = 0; e < count; e++) launches += turns * ((i < entries[e].sizes[0]) + (i < entries[e].sizes[1]));
        REQUIRE(sums[i] == launches * (host_a[i] * factor + host_b[i]));
    }
    free(sums);
}

/* Times the entries in turn, after one round to warm up, and prints medians beside the first one's. */
static void race(const char *title, Entry *entries, int count, size_t len, int rounds, int batch) {
    cl_uint *zeros = (cl_uint *)calloc(len, sizeof *zeros);
    total = upload(zeros, len * sizeof *zeros);
    a = upload(host_a, len * sizeof *zeros);
    b = upload(host_b, len * sizeof *zeros);
    free(zeros);
    for (int round = 0; round <= rounds; round++)
        for (int turn = 0; turn < count; turn++) {
            Entry *entry = &entries[(round + turn) % count];
            double start = now();
            for (int i = 0; i < batch; i++) REQUIRE(entry->launch(entry->sizes[i % 2], entry->local) == CL_SUCCESS);
            clFinish(queue);
            if (round > 0) entry->times[round - 1] = (now() - start) / batch;
        }
    check(entries, count, len, (rounds + 1) * batch / 2);
    printf("### %s, on %s\n\n| Case | Figure | Ratio | Target |\n|---|---|---|---|\n", title, device_name);
    for (Entry *entry = entries; entry < entries + count; entry++) {
        qsort(entry->times, rounds, sizeof(double), ascending);
        double median = entry->times[rounds / 2], ratio = median / entries->times[rounds / 2];
        printf("| %s | %.2f µs | %.2f× | ", entry->name, median * 1e6, ratio);
        if (entry->target > 0) printf("≤ %g×: %s ", entry->target, ratio <= entry->target ? "met" : "MISSED");
        puts("|");
    }
    puts("");
    clReleaseMemObject(total);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
}

int main(int count, char **words) {
    static Entry small[] = {
        {"by hand", by_hand, {ITEMS, ITEMS}, GROUP},
        {"header", by_header, {ITEMS, ITEMS}, GROUP, 1.05},
    };
    static Entry changing[] = {
        {"by hand", by_hand, {ITEMS, ITEMS - GROUP}, 0},
        {"header", by_header, {ITEMS, ITEMS - GROUP}, 0, 1.05},
    };
    static Entry large[] = {
        {"by hand, a round size", by_hand, {ROUND, ROUND}, 0},
        {"header, a round size", by_header, {ROUND, ROUND}, 0, 1.05},
        {"header, a prime size", by_header, {PRIME, PRIME}, 0, 1.1},
        {"by hand, a prime size", by_hand, {PRIME, PRIME}, 0},
    };
    open_device(count > 1 ? words[1] : "");
    REQUIRE(launch_load(&k, context, device) == CL_SUCCESS);
    REQUIRE(plain = clCreateKernel(k.program.handle, "five", NULL));
    host_a = (cl_uint *)malloc(2 * sizeof *host_a * ROUND);
    host_b = host_a + ROUND;
    srand((unsigned)time(NULL));
    for (size_t i = 0; i < 2 * ROUND; i++) host_a[i] = (cl_uint)rand();
    factor = (cl_uint)rand();

    race("A launch with five arguments", small, 2, ITEMS, ROUNDS, BATCH);
    race("With changing sizes and no local size", changing, 2, ITEMS, ROUNDS, BATCH);
    race("About 2^24 work-items", large, 4, ROUND, LARGE_ROUNDS, 4);
    launch_release(&k);
    close_device();
    return 0;
}
