// For each kernel named on standard input, prints the seconds that one launch takes, and a checksum.
// A launch sets five arguments, and every 250 are waited for; after `NAME+wait`, each one is.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITEMS = 256, LAUNCHES = 250 };

static const char* SOURCE =
    "#define PARAMETERS global const int* table, global const int* ids, global int* out, int by, int n\n"
    "kernel void proved(PARAMETERS) { int i = get_global_id(0); if (i < n) out[i] = table[i] * by + ids[i]; }\n"
    "kernel void checked(PARAMETERS) { int i = get_global_id(0); if (i < n) out[i] = table[ids[i]] * by; }\n";

static void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(2);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

// The argument is the number of a platform.
int main(int argc, char** argv) {
    cl_platform_id platforms[16];
    cl_device_id device;
    cl_int status, values[ITEMS], by = 3, n = ITEMS;
    check(clGetPlatformIDs(16, platforms, NULL));
    check(clGetDeviceIDs(platforms[argc > 1 ? atoi(argv[1]) : 0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, &status);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel proved = clCreateKernel(program, "proved", &status), checked = clCreateKernel(program, "checked", &status);
    cl_mem buffers[3];
    unsigned seed = 1;
    for (int b = 0; b < 3; b++) {
        for (int i = 0; i < ITEMS; i++) values[i] = rand_r(&seed) % ITEMS;
        buffers[b] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    }
    puts("ready");
    for (char line[64]; fflush(stdout), fgets(line, sizeof line, stdin);) {
        cl_kernel kernel = strstr(line, "proved") ? proved : checked;
        size_t items = ITEMS;
        int waits = strstr(line, "+wait") != NULL, sum = 0;
        double start = now();
        for (int launch = 0; launch < LAUNCHES; launch++) {
            for (int b = 0; b < 3; b++) check(clSetKernelArg(kernel, b, sizeof(cl_mem), &buffers[b]));
            check(clSetKernelArg(kernel, 3, sizeof by, &by));
            check(clSetKernelArg(kernel, 4, sizeof n, &n));
            check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
            if (waits) check(clFinish(queue));
        }
        check(clFinish(queue));
        double seconds = (now() - start) / LAUNCHES;
        check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
        for (int i = 0; i < ITEMS; i++) sum += values[i] * i;
        printf("%g %d\n", seconds, sum);
    }
    return 0;
}
