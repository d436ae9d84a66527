#ifndef CL_TARGET_OPENCL_VERSION
#ifdef CL_HPP_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#else
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#endif

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `clinch_launch shape = {{4}}` is meant to leave fields out, and older C compilers only warn of a
 * number that is passed for a buffer. Both settings last to the end of the including file. */
#if defined(__GNUC__) && !defined(CLINCH_KEEP_WARNINGS)
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#ifndef __cplusplus
#pragma GCC diagnostic error "-Wint-conversion"
#endif
#endif

#ifdef __GNUC__
#define CLINCH_EXTENSION __extension__
#define CLINCH_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define CLINCH_FORMAT(at) __attribute__((format(printf, at, at + 1)))
#define CLINCH_FUNCTION static inline __attribute__((unused))
#else
#define CLINCH_EXTENSION
#define CLINCH_ALIGNED(bytes) __declspec(align(bytes))
#define CLINCH_FORMAT(at)
#define CLINCH_FUNCTION static inline
#endif

#ifdef __cplusplus
#define CLINCH_ASSERT(name, holds) static_assert(holds, #name " differs on the host and the device")
extern "C++" {
/* Takes a handle, or an object of opencl.hpp that holds one. */
template <typename Handle> struct clinch_handle {
    Handle handle;
    clinch_handle(Handle given) : handle(given) {}
    template <typename Object, typename = typename Object::cl_type>
    clinch_handle(const Object &object) : handle(object()) {}
    operator Handle() const { return handle; }
};
/* Takes a `cl_event*`, or the address of an event of opencl.hpp, which lets go of what it held. */
struct clinch_event {
    cl_event *place;
    clinch_event(cl_event *given) : place(given) {}
    template <typename Object, typename = typename Object::cl_type>
    clinch_event(Object *object) : place(object ? &(*object = Object())() : NULL) {}
    operator cl_event *() const { return place; }
};
}
#define CLINCH_HANDLE(type) clinch_handle<type>
#define CLINCH_EVENT clinch_event
#else
#define CLINCH_ASSERT(name, holds) extern char clinch_layouts_must_match[(holds) ? 1 : -1]
#define CLINCH_HANDLE(type) type
#define CLINCH_EVENT cl_event *
#endif

/* The work-items of a launch. An unused side is 0. With no local size, one is chosen. */
typedef struct clinch_launch {
    size_t global[3];
    size_t local[3];
    size_t offset[3];
} clinch_launch;

/* The rest of this part is private. */

typedef enum clinch_kind {
    CLINCH_VALUE,
    CLINCH_GLOBAL,
    CLINCH_CONSTANT,
    CLINCH_LOCAL,
    CLINCH_OBJECT
} clinch_kind;

typedef struct clinch_parameter {
    const char *name;
    clinch_kind kind;
    size_t size;      /* of the value, or of one element */
    const char *type; /* for the driver to confirm, if it is built in; else empty */
    int is_measured;  /* whether a check reads its length */
} clinch_parameter;

struct clinch_call;

typedef struct clinch_signature {
    const char *name;
    const char *entry;
    const clinch_parameter *parameters;
    cl_uint count;
    size_t required_group[3];
    cl_ulong local_bytes;
    int is_splittable;
    int needs_local_size;
    cl_int (*check)(struct clinch_call *);
} clinch_signature;

/* One dimension of a launch: a body of groups, and the work-items that are left. */
typedef struct clinch_side {
    size_t group, tail, tail_group;
} clinch_side;

typedef struct clinch_kernel {
    cl_kernel handle;
    size_t safe_group;    /* certain to run */
    size_t largest_group; /* not certain to fail */
    size_t split_global[3];
    clinch_side split[3]; /* of `split_global`, the size that was last launched */
} clinch_kernel;

typedef struct clinch_program {
    cl_program handle;
    size_t smallest_group, largest_shape[3], cpu_cores;
    cl_ulong largest_size, largest_offset, largest_end, local_bytes, constant_bytes;
    char message[4096];
} clinch_program;

typedef struct clinch_argument {
    const void *value;
    size_t length;
} clinch_argument;

typedef struct clinch_call {
    clinch_program *program;
    clinch_kernel *kernel;
    const clinch_signature *signature;
    clinch_argument *arguments;
    cl_uint dimensions;
    size_t global[3], local[3], offset[3];
    int has_local;
    int is_trial; /* while a local size is sought, refusals are not worded */
} clinch_call;

CLINCH_FUNCTION void clinch_append(clinch_program *program, const char *format, va_list values) {
    size_t used = strlen(program->message);
    if (vsnprintf(program->message + used, sizeof program->message - used, format, values) < 0)
        program->message[used] = 0;
}

CLINCH_FUNCTION CLINCH_FORMAT(2) void clinch_say(clinch_program *program, const char *format, ...) {
    va_list values;
    va_start(values, format);
    clinch_append(program, format, values);
    va_end(values);
}

/* Words why a launch is refused, and gives `status` back. */
CLINCH_FUNCTION CLINCH_FORMAT(3) cl_int
clinch_refuse(clinch_call *call, cl_int status, const char *format, ...) {
    va_list values;
    if (call->is_trial) return status;
    call->program->message[0] = 0;
    clinch_say(call->program, "cannot launch `%s`: ", call->signature->name);
    va_start(values, format);
    clinch_append(call->program, format, values);
    va_end(values);
    return status;
}

CLINCH_FUNCTION const char *clinch_status_name(cl_int status) {
#define CLINCH_CASE(name) case name: return #name
    switch (status) {
        CLINCH_CASE(CL_COMPILER_NOT_AVAILABLE);
        CLINCH_CASE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        CLINCH_CASE(CL_OUT_OF_RESOURCES);
        CLINCH_CASE(CL_OUT_OF_HOST_MEMORY);
        CLINCH_CASE(CL_BUILD_PROGRAM_FAILURE);
        CLINCH_CASE(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        CLINCH_CASE(CL_INVALID_VALUE);
        CLINCH_CASE(CL_INVALID_DEVICE);
        CLINCH_CASE(CL_INVALID_CONTEXT);
        CLINCH_CASE(CL_INVALID_COMMAND_QUEUE);
        CLINCH_CASE(CL_INVALID_MEM_OBJECT);
        CLINCH_CASE(CL_INVALID_SAMPLER);
        CLINCH_CASE(CL_INVALID_BUILD_OPTIONS);
        CLINCH_CASE(CL_INVALID_PROGRAM_EXECUTABLE);
        CLINCH_CASE(CL_INVALID_ARG_VALUE);
        CLINCH_CASE(CL_INVALID_ARG_SIZE);
        CLINCH_CASE(CL_INVALID_KERNEL_ARGS);
        CLINCH_CASE(CL_INVALID_WORK_GROUP_SIZE);
        CLINCH_CASE(CL_INVALID_WORK_ITEM_SIZE);
        CLINCH_CASE(CL_INVALID_GLOBAL_WORK_SIZE);
        CLINCH_CASE(CL_INVALID_OPERATION);
    default:
        return "an error";
    }
#undef CLINCH_CASE
}
