/* The usual OpenCL boilerplate: a device with its context and queue, and buffers. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Ends the program unless `holds`. Unlike `assert`, it stays in a release build. */
#define REQUIRE(holds) ((holds) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #holds), exit(1)))

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static char device_name[256];

/* Opens a device whose name has `name` in it: a GPU, if there is one. */
static inline void open_device(const char *name) {
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_int status;
    clGetPlatformIDs(16, platforms, &count);
    count = count < 16 ? count : 16;
    for (cl_uint turn = 0; turn < 2 * count && !device; turn++) {
        cl_device_id devices[16];
        cl_uint found = 0;
        clGetDeviceIDs(platforms[turn % count], types[turn / count], 16, devices, &found);
        for (cl_uint index = 0; index < found && index < 16 && !device; index++) {
            clGetDeviceInfo(devices[index], CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
            if (strstr(device_name, name)) device = devices[index];
        }
    }
    if (!device) {
        fprintf(stderr, "no OpenCL device has `%s` in its name; `clinch devices` lists them\n", name);
        exit(1);
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    REQUIRE(status == CL_SUCCESS);
    queue = clCreateCommandQueue(context, device, 0, &status);
    REQUIRE(status == CL_SUCCESS);
}

static inline void close_device(void) {
    REQUIRE(clFinish(queue) == CL_SUCCESS);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static inline cl_mem upload(const void *from, size_t bytes) {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, (void *)from, NULL);
    REQUIRE(buffer);
    return buffer;
}

static inline void download(void *to, cl_mem buffer, size_t bytes) {
    REQUIRE(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, to, 0, NULL, NULL) == CL_SUCCESS);
}

#endif
