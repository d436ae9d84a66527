// with_clblast [SIDE ROUNDS]: some routines of each level of CLBlast, on whole numbers.
// The variable PLATFORM has the number of the platform to use.

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;

static cl_mem numbers(size_t length) {
    float* values = malloc(length * sizeof(float));
    for (size_t i = 0; i < length; i++) values[i] = rand() % 5 - 2;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, length * sizeof(float), values, NULL);
    free(values);
    return buffer;
}

static void show(const char* name, int status, cl_mem buffer, size_t length) {
    float* values = malloc(length * sizeof(float));
    if (status || clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, length * sizeof(float), values, 0, NULL, NULL)) exit(2);
    double sum = 0;
    for (size_t i = 0; i < length; i++) sum += values[i] * (double)(i % 7 + 1);
    printf("%s %.17g\n", name, sum);
    free(values);
}

#define RUN(result, length, routine, ...) \
    status = 0; \
    for (int round = 0; round < rounds; round++) status |= CLBlast##routine(__VA_ARGS__, &queue, NULL); \
    show(#routine, status, result, length)

int main(int argc, char** argv) {
    size_t n = argc > 2 ? atoi(argv[1]) : 67;
    int rounds = argc > 2 ? atoi(argv[2]) : 1, status;
    cl_platform_id platforms[16];
    cl_device_id device;
    if (clGetPlatformIDs(16, platforms, NULL)) return 2;
    if (clGetDeviceIDs(platforms[getenv("PLATFORM") ? atoi(getenv("PLATFORM")) : 0], CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem a = numbers(n * n), b = numbers(n * n), c = numbers(n * n), x = numbers(n), y = numbers(n);
    const CLBlastLayout rows = CLBlastLayoutRowMajor;
    const CLBlastTranspose plain = CLBlastTransposeNo, transposed = CLBlastTransposeYes;

    RUN(c, n * n, Saxpy, n * n, 2, a, 0, 1, c, 0, 1);
    RUN(y, 1, Sdot, n * n, y, 0, a, 0, 1, b, 0, 1);
    RUN(y, n, Sgemv, rows, plain, n, n, 1, a, 0, n, x, 0, 1, 0, y, 0, 1);
    RUN(c, n * n, Sger, rows, n, n, 1, x, 0, 1, y, 0, 1, c, 0, n);
    RUN(c, n * n, Somatcopy, rows, transposed, n, n, 1, a, 0, n, c, 0, n);
    RUN(c, n * n, Sgemm, rows, plain, transposed, n, n, n, 1, a, 0, n, b, 0, n, 0, c, 0, n);
    RUN(c, n * n, Ssyrk, rows, CLBlastTriangleUpper, plain, n, n, 1, a, 0, n, 0, c, 0, n);
    return 0;
}
