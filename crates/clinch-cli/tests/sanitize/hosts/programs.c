// programs CASE FIRST: the ways in which a program comes by its kernels and its memory.

#include "host.h"
#include <unistd.h>

#define SIGNATURE "kernel void gather(global const int* table, global const int* ids, global int* out)"

static cl_program load(void) {
    static unsigned char binary[1 << 22];
    const unsigned char* start = binary;
    FILE* file = fopen("cache.bin", "rb");
    if (!file) return NULL;
    size_t size = fread(binary, 1, sizeof binary, file);
    fclose(file);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &start, NULL, NULL);
    if (program) OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    else remove("cache.bin");
    printf("%s\n", program ? "loaded" : "refused");
    return program;
}

static cl_program build_and_save(void) {
    size_t size;
    FILE* file = fopen("cache.bin", "wb");
    cl_program program = from_source(GATHER);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char* binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    fwrite(binary, 1, size, file);
    fclose(file);
    return program;
}

static cl_program compile(const char* source, const char* options) {
    const char* name = "lib/pick.h";
    cl_program header = from_source("typedef struct { int at; } Id;\nint pick(global const int*, Id);\n");
    cl_program program = from_source(source);
    OK(clCompileProgram(program, 0, NULL, options, 1, &header, &name, NULL, NULL));
    return program;
}

int main(int argc, char** argv) {
    int first = argc > 2 ? atoi(argv[2]) : 0;
    cl_int status;
    start();

    CASE("cache") {
        cl_program program = load();
        run(kernel_of(program ? program : build_and_save(), "gather"), first);
    }
    CASE("binary") {
        cl_program program = load();
        if (!program) return 5;
        run(kernel_of(program, "gather"), first);
    }
    CASE("link") {
        cl_program parts[] = {
            compile("#include \"lib/pick.h\"\n"
                    "static int shift(int x) { return x + BY; }\n"
                    "int pick(global const int* from, Id id) {\n"
                    "    return shift(from[id.at]);\n"
                    "}\n", "-DBY=100"),
            compile("#include \"lib/pick.h\"\n"
                    "static int shift(int x) { return x * BY; }\n"
                    SIGNATURE "{ Id id = {ids[get_global_id(0)]}; out[get_global_id(0)] = shift(pick(table, id)); }", "-DBY=2"),
        };
        cl_program program = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, &status);
        OK(status);
        run(kernel_of(program, "gather"), first);
    }
    CASE("include") {
        cl_kernel gather = build("#include <body.h>\n", "-Iinc -D SCALE=3 -DPLUS(x)=x+1", "gather");
        remove("inc/body.h");
        OK(chdir("/"));
        cl_mem out = prepare(gather, first);
        size_t one_group = 4;
        OK(clEnqueueNDRangeKernel(queue, gather, 1, NULL, &one_group, &one_group, 0, NULL, NULL));
        show(out, 4);
    }
    CASE("macros") {
        run(build(SIGNATURE "{ int i = get_global_id(0);\n"
                  "#if defined(__clang__) || defined(__NV_CL_C_VERSION)\n"
                  "out[i] = table[ids[i]];\n"
                  "#endif\n}", "", "gather"), first);
    }
    CASE("unreadable") {
        run(build("int elsewhere(int x) { return x ? 1 + elsewhere(x - 1) : 0; }\n"
                  SIGNATURE "{ int i = get_global_id(0); out[i] = elsewhere(ids[i] & 1); }", "", "gather"), first);
        run(build(GATHER, "", "gather"), first);
    }
    CASE("wide") {
        cl_kernel gather = build("kernel void gather(global const size_t* table, global const int* ids, global int* out) {\n"
                                 "    out[get_global_id(0)] = table[ids[get_global_id(0)]]; }", "", "gather");
        run(gather, first);
    }
    CASE("pasted") run(build("#line 40 \"kernels/gather.cl\"\n" GATHER, "", "gather"), first);
    CASE("structs") {
        run(build("typedef struct { int id; int2 place; } Item;\n"
                  "kernel void gather(global const Item* table, global const int* ids, global int* out) {\n"
                  "    out[get_global_id(0)] = table[get_global_id(0)].id; }", "", "gather"), first);
    }
    CASE("cut") {
        run(build("typedef struct { int first, middle[7], last; } Table;\n"
                  "kernel void gather(global const Table* table, global const int* ids, global int* out) {\n"
                  "    out[get_global_id(0)] = table->first;\n"
                  "    if (ids[0]) out[0] = table->last; }", "", "gather"), first);
    }
    CASE("hostile") {
        run(build(SIGNATURE "{ int i = get_global_id(0); out[i] = table[ids[i]]; } // \x1b[2J\a \"}], \xff\n", "", "gather"), first);
    }
    CASE("sub-buffer") {
        cl_kernel gather = build(GATHER, "", "gather");
        cl_mem out = prepare(gather, first);
        cl_buffer_region region = {4096, 8 * sizeof(cl_int)};
        cl_mem part = clCreateSubBuffer(counting(10 - 1024, 2048, 0), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
        OK(status);
        SET(gather, 0, part);
        OK(launch(queue, gather, 4));
        show(out, 4);
    }
    CASE("blank") {
        // The host, a fill and a kernel each fill a part of the table, which leaves its last element.
        cl_kernel gather = build(GATHER, "", "gather");
        cl_kernel put = build("kernel void put(global int* to) { to[4 + get_global_id(0)] = 3; }", "", "put");
        cl_mem out = prepare(gather, first), table = clCreateBuffer(context, 0, 8 * sizeof(cl_int), NULL, NULL);
        cl_int ones[] = {1, 1, 1}, two = 2;
        OK(clEnqueueWriteBuffer(queue, table, CL_TRUE, 0, sizeof ones, ones, 0, NULL, NULL));
        SET(put, 0, table);
        OK(launch(queue, put, 3));
        OK(clEnqueueFillBuffer(queue, table, &two, sizeof two, sizeof ones, sizeof two, 0, NULL, NULL));
        SET(gather, 0, table);
        OK(launch(queue, gather, 4));
        show(out, 3);
    }
    CASE("far") {
        // The host fills eight elements that lie past 2 GiB.
        cl_kernel gather = build(SIGNATURE "{ int i = get_global_id(0); out[i] = table[(1 << 29) + ids[i]]; }", "", "gather");
        size_t far = sizeof(cl_int) << 29;
        cl_mem out = prepare(gather, first), table = clCreateBuffer(context, 0, far + (1 << 20), NULL, &status);
        cl_int values[] = {10, 11, 12, 13, 14, 15, 16, 17};
        OK(status);
        OK(clEnqueueWriteBuffer(queue, table, CL_TRUE, far, sizeof values, values, 0, NULL, NULL));
        SET(gather, 0, table);
        OK(launch(queue, gather, 4));
        show(out, 3);
    }
    CASE("race") {
        cl_kernel gather = build(SIGNATURE "{ int i = get_global_id(0);\n"
                                 "out[ids[i] < 4 ? ids[i] : 3] = table[i]; }", "", "gather");
        run(gather, first), run(gather, first);
    }
    CASE("image") {
        cl_kernel gather = build("kernel void gather(read_only image2d_t table, global const int* ids, global int* out, sampler_t how) {\n"
                                 "    out[get_global_id(0)] = read_imagei(table, HOW (int2)(ids[get_global_id(0)], 0)).x;\n}",
                                 argc > 3 ? "-DHOW=how," : "-DHOW=", "gather");
        cl_int pixels[8][4] = {{10}, {11}, {12}, {13}, {14}, {15}, {16}, {17}};
        cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
        cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 1};
        cl_mem table = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
        cl_mem ids = counting(first, 4, 0), out = counting(0, 4, 0);
        cl_sampler how = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
        SET(gather, 0, table), SET(gather, 1, ids), SET(gather, 2, out), SET(gather, 3, how);
        OK(launch(queue, gather, 4));
        show(out, 4);
    }
    CASE("middle") {
        cl_kernel gather = build(argc > 3 ? SIGNATURE "{ int i = get_global_id(0); out[i] = table[i - 2]; }" : GATHER, "", "gather");
        cl_mem out = prepare(gather, first);
        cl_int values[] = {7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};
        cl_int* whole = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof values, 0);
        OK(clEnqueueSVMMemcpy(queue, CL_TRUE, whole, values, sizeof values, 0, NULL, NULL));
        OK(clSetKernelArgSVMPointer(gather, 0, whole + 3));
        OK(launch(queue, gather, 4));
        show(out, 4);
    }
    CASE("buffer-image") {
        cl_kernel gather = build("int pick(read_only image1d_buffer_t table, int at) { return read_imagei(table, at).x; }\n"
                                 "kernel void gather(read_only image1d_buffer_t table, global const int* ids, global int* out) {\n"
                                 "    out[get_global_id(0)] = pick(table, ids[get_global_id(0)]) + read_imagei(table, 7).x; }", "", "gather");
        cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
        cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 8, .buffer = counting(0, 64, 0)};
        cl_mem table = clCreateImage(context, 0, &format, &shape, NULL, &status);
        cl_mem ids = counting(first, 4, 0), out = counting(0, 4, 0);
        OK(status);
        SET(gather, 0, table), SET(gather, 1, ids), SET(gather, 2, out);
        OK(launch(queue, gather, 4));
        show(out, 4);
    }
    CASE("printf") {
        run(build(SIGNATURE "{ size_t i = get_global_id(0); if (i == 3) printf(\"%d\\n\", i);\n"
                  "out[i] = table[ids[i]]; }", "-w", "gather"), first);
    }
    CASE("shared") {
        cl_kernel gather = build("typedef struct { global int* values; } Table;\n"
                                 "kernel void gather(global Table* table, global const int* ids, global int* out) {\n"
                                 "    out[get_global_id(0)] = table->values[ids[get_global_id(0)]];\n}", "", "gather");
        cl_mem out = prepare(gather, first);
        cl_int values[] = {10, 11, 12, 13, 14, 15, 16, 17};
        void *inner = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof values, 0), *outer = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof inner, 0);
        OK(clEnqueueSVMMemcpy(queue, CL_TRUE, inner, values, sizeof values, 0, NULL, NULL));
        OK(clEnqueueSVMMemcpy(queue, CL_TRUE, outer, &inner, sizeof inner, 0, NULL, NULL));
        OK(clSetKernelArgSVMPointer(gather, 0, outer));
        OK(clSetKernelExecInfo(gather, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof inner, &inner));
        OK(launch(queue, gather, 4));
        show(out, 4);
    }
    return 0;
}
