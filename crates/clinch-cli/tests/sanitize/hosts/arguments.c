// arguments CASE: one mistake in an otherwise correct launch. It prints the statuses that it gets.

#include "host.h"

#define TRY(call) printf("%d\n", call)

static const char* SOURCE =
    "typedef struct { int count; float4 weights; } Params;\n"
    "typedef struct { global int* values; } List;\n"
    "kernel void scale(global int* restrict in, global int* restrict out, int n, float by,\n"
    "                  ulong seed, Params params, local int* scratch, global List* list) {\n"
    "    int i = get_global_id(0);\n"
    "    if (i < n) out[i] = in[i + params.count] * by;\n"
    "}\n";

int main(int argc, char** argv) {
    (void)argc;
    start();
    cl_kernel scale = build(SOURCE, "", "scale");
    // The kernel only reads `in`, though it does not say so.
    cl_mem in = counting(0, 8, CL_MEM_READ_ONLY), out = counting(0, 8, 0), list = counting(0, 2, 0);
    cl_int n = 8;
    cl_float by = 2;
    cl_ulong seed = 1;
    size_t items = 8, group = 4;
    // An old handle in the padding means nothing.
    union { struct { cl_int count; cl_float4 weights; } fields; cl_mem words[4]; } params = {.words = {NULL, in}};
    SET(scale, 0, in), SET(scale, 1, out), SET(scale, 2, n), SET(scale, 3, by), SET(scale, 5, params);
    SET(scale, 7, list);
    OK(clSetKernelArg(scale, 6, 16, NULL));
    if (!strstr(argv[1], "unset")) SET(scale, 4, seed);

    CASE("pointer-size") TRY(clSetKernelArg(scale, 2, sizeof(void*), &seed));
    CASE("array-size") TRY(clSetKernelArg(scale, 2, sizeof(float) << 20, &n));
    CASE("array-size-for-buffer") TRY(clSetKernelArg(scale, 0, sizeof(float) << 20, &seed));
    CASE("queue-for-buffer") TRY(clSetKernelArg(scale, 0, sizeof queue, &queue));
    CASE("unset-for-its-size") clSetKernelArg(scale, 4, sizeof n, &n);
    CASE("scalar-for-buffer") TRY(clSetKernelArg(scale, 0, sizeof n, &n));
    CASE("host-pointer") TRY(clSetKernelArg(scale, 0, sizeof argv, &argv));
    CASE("wide-scalar") TRY(clSetKernelArg(scale, 0, sizeof seed, &seed));
    CASE("no-address") TRY(clSetKernelArg(scale, 0, sizeof(cl_mem), in));
    CASE("buffer-for-scalar") SET(scale, 4, in);
    CASE("buffer-for-local") TRY(clSetKernelArg(scale, 6, sizeof in, &in));
    CASE("index") TRY(clSetKernelArg(scale, 8, sizeof n, &n));
    CASE("integer-for-float") SET(scale, 3, n);
    CASE("struct-size") {
        struct { int count; float weights[4]; } packed = {0};
        clSetKernelArg(scale, 5, sizeof packed, &packed);
    }
    CASE("handle-in-value") {
        params.words[2] = in;
        SET(scale, 5, params);
    }
    CASE("handle-in-buffer") OK(clEnqueueWriteBuffer(queue, list, CL_TRUE, 0, sizeof in, &in, 0, NULL, NULL));
    CASE("released") OK(clReleaseMemObject(in));
    CASE("read-only") {
        out = counting(0, 8, CL_MEM_READ_ONLY);
        SET(scale, 1, out);
    }
    CASE("read-only-unused") SET(scale, 1, in), n = 0, SET(scale, 2, n);
    CASE("mapped") clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, NULL);
    CASE("correct") {
        void* mapped = clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, NULL);
        OK(clEnqueueUnmapMemObject(queue, out, mapped, 0, NULL, NULL));
    }
    CASE("restrict") SET(scale, 0, out);
    CASE("halves") {
        params.fields.count = n = 4;
        SET(scale, 0, out), SET(scale, 2, n), SET(scale, 5, params);
    }
    CASE("shifted") {
        out = counting(0, 12, 0), params.fields.count = 4;
        SET(scale, 0, out), SET(scale, 1, out), SET(scale, 5, params);
    }
    CASE("short") {
        in = counting(0, 6, 0);
        SET(scale, 0, in);
    }
    CASE("local-memory") clSetKernelArg(scale, 6, 1 << 30, NULL);
    CASE("undivided") group = 3;

    cl_int status = clEnqueueNDRangeKernel(queue, scale, 1, NULL, &items, &group, 0, NULL, NULL);
    if (status) TRY(status);
    else show(out, 3);
    return 0;
}
