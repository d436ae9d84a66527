// What the test programs share. Each is an ordinary OpenCL program that knows nothing of clinch.

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) ok(call, __LINE__)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define CASE(name) if (!strcmp(argv[1], name))

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void ok(cl_int status, int line) {
    if (status == CL_SUCCESS) return;
    printf("error %d at line %d\n", status, line);
    exit(9);
}

// Takes the first device whose name has the text of the variable DEVICE.
static void start(void) {
    cl_platform_id platforms[16];
    cl_uint count;
    cl_int status;
    char name[1024];
    setvbuf(stdout, NULL, _IOLBF, 0);
    OK(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint p = 0; p < count; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 1, &device, NULL)) continue;
        OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        if (!strstr(name, getenv("DEVICE"))) continue;
        context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
        OK(status);
        queue = clCreateCommandQueue(context, device, 0, &status);
        OK(status);
        return;
    }
    OK(CL_DEVICE_NOT_FOUND);
}

static inline cl_program from_source(const char* source) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    OK(status);
    return program;
}

static inline cl_kernel kernel_of(cl_program program, const char* name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    OK(status);
    return kernel;
}

static inline cl_kernel build(const char* source, const char* options, const char* name) {
    cl_program program = from_source(source);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = kernel_of(program, name);
    OK(clReleaseProgram(program));
    return kernel;
}

// A buffer of the `int`s from `first` on.
static inline cl_mem counting(int first, int length, cl_mem_flags flags) {
    cl_int status, *values = malloc(length * sizeof(cl_int));
    for (int i = 0; i < length; i++) values[i] = first + i;
    cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, length * sizeof(cl_int), values, &status);
    OK(status);
    free(values);
    return buffer;
}

static inline cl_int launch(cl_command_queue on, cl_kernel kernel, size_t items) {
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

static inline void show(cl_mem buffer, int length) {
    cl_int values[16];
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, length * sizeof(cl_int), values, 0, NULL, NULL));
    for (int i = 0; i < length; i++) printf("%d%c", values[i], i + 1 < length ? ' ' : '\n');
}

#define GATHER \
    "kernel void gather(global const int* table, global const int* ids, global int* out) {\n" \
    "    int i = get_global_id(0);\n" \
    "    out[i] = table[ids[i]];\n" \
    "}\n"

// Gives `gather` a table of 10 to 17, and four ids from `first` on. From 5 on, that is a fault.
static inline cl_mem prepare(cl_kernel gather, int first) {
    cl_mem table = counting(10, 8, 0), ids = counting(first, 4, 0), out = counting(0, 4, 0);
    SET(gather, 0, table);
    SET(gather, 1, ids);
    SET(gather, 2, out);
    return out;
}

static inline void run(cl_kernel gather, int first) {
    cl_mem out = prepare(gather, first);
    OK(launch(queue, gather, 4));
    show(out, 4);
}
