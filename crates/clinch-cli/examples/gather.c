// A plain OpenCL program with a bug that it survives: three of its ids are past the table's end.
//
//     cc -g gather.c -lOpenCL -o gather && clinch sanitize -- ./gather

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENTRIES = 900, ITEMS = 64 };

static const char* SOURCE =
    "kernel void gather(global const float* table, global const int* ids, global float* out) {\n"
    "    int i = get_global_id(0);\n"
    "    out[i] = table[ids[i]];\n"
    "}\n";

static void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(2);
}

static cl_device_id any_device(void) {
    cl_platform_id platforms[16];
    cl_uint count;
    check(clGetPlatformIDs(16, platforms, &count));
    cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_device_id device = NULL;
    for (int type = 0; type < 2; type++)
        for (cl_uint p = 0; p < count && p < 16; p++)
            if (clGetDeviceIDs(platforms[p], types[type], 1, &device, NULL) == CL_SUCCESS) return device;
    check(CL_DEVICE_NOT_FOUND);
    return NULL;
}

int main(void) {
    float table[ENTRIES], out[ITEMS] = {0};
    cl_int ids[ITEMS], status;
    for (int i = 0; i < ENTRIES; i++) table[i] = i;
    for (int i = 0; i < ITEMS; i++) ids[i] = 839 + i;

    cl_device_id device = any_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, &status);
    check(status);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel gather = clCreateKernel(program, "gather", &status);
    check(status);

    void* data[] = {table, ids, out};
    size_t sizes[] = {sizeof table, sizeof ids, sizeof out}, items = ITEMS;
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizes[i], data[i], &status);
        check(status);
        check(clSetKernelArg(gather, i, sizeof(cl_mem), &buffers[i]));
    }
    check(clEnqueueNDRangeKernel(queue, gather, 1, NULL, &items, NULL, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
    printf("gathered %d values, starting with %g\n", ITEMS, out[0]);
    return 0;
}
