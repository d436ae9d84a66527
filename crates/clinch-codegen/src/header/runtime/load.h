typedef struct clinch_source {
    const char *name;
    const char *const *text;
    cl_uint pieces;
    const char *standard;   /* the option that chooses the language version, or empty */
    const char *double_use; /* where the source needs `double`, or NULL */
    const clinch_signature *signatures;
    cl_uint count;
} clinch_source;

/* What `clinch_load` needs to know of a device, beside what the program keeps. */
typedef struct clinch_device {
    char name[256], platform[256];
    size_t largest_group;
    int has_double;
} clinch_device;

CLINCH_FUNCTION int clinch_is(const clinch_device *device, const char *platform) {
    return strstr(device->platform, platform) != NULL;
}

/* Reads the device's limits, with those that its driver has and does not state. */
CLINCH_FUNCTION cl_int clinch_read_device(clinch_program *program, cl_device_id id, clinch_device *device) {
    cl_platform_id platform = NULL;
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_uint cores = 0, address_bits = 0;
    size_t shape[16] = {0};
    cl_int status = CL_SUCCESS;
    memset(device, 0, sizeof *device);
#define CLINCH_ASK(what, place) \
    if (status == CL_SUCCESS) status = clGetDeviceInfo(id, what, sizeof(place), &(place), NULL)
    CLINCH_ASK(CL_DEVICE_PLATFORM, platform);
    CLINCH_ASK(CL_DEVICE_NAME, device->name);
    CLINCH_ASK(CL_DEVICE_TYPE, type);
    CLINCH_ASK(CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    CLINCH_ASK(CL_DEVICE_MAX_COMPUTE_UNITS, cores);
    CLINCH_ASK(CL_DEVICE_ADDRESS_BITS, address_bits);
    CLINCH_ASK(CL_DEVICE_MAX_WORK_ITEM_SIZES, shape);
    CLINCH_ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, device->largest_group);
    CLINCH_ASK(CL_DEVICE_LOCAL_MEM_SIZE, program->local_bytes);
    CLINCH_ASK(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, program->constant_bytes);
#undef CLINCH_ASK
    if (status == CL_SUCCESS)
        status = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device->platform, device->platform, NULL);

    device->has_double = doubles != 0;
    memcpy(program->largest_shape, shape, sizeof program->largest_shape);
    program->cpu_cores = (type & CL_DEVICE_TYPE_CPU) ? cores : 0;
    /* PoCL miscompiles groups of one or two work-items. */
    program->smallest_group = clinch_is(device, "Portable Computing Language") ? 3 : 1;
    program->largest_end = address_bits == 32 ? CL_UINT_MAX : (size_t)-1;
    program->largest_size = program->largest_offset = program->largest_end;
    /* These drivers cut a size, or an offset, to 32 bits. */
    if (clinch_is(device, "AMD")) program->largest_size = CL_UINT_MAX;
    if (clinch_is(device, "Intel") && clinch_is(device, "Graphics")) program->largest_end = CL_UINT_MAX;
    if (clinch_is(device, "NVIDIA")) program->largest_offset = CL_INT_MAX - device->largest_group;
    return status;
}

CLINCH_FUNCTION void clinch_release(clinch_program *program, clinch_kernel *kernels, cl_uint count) {
    for (cl_uint index = 0; index < count; index++) {
        if (kernels[index].handle) clReleaseKernel(kernels[index].handle);
        kernels[index].handle = NULL;
    }
    if (program->handle) clReleaseProgram(program->handle);
    program->handle = NULL;
}

CLINCH_FUNCTION cl_int clinch_failed(clinch_program *program, const char *function, cl_int status) {
    clinch_say(program, "%s gave %s (%d)", function, clinch_status_name(status), (int)status);
    return status;
}

CLINCH_FUNCTION void clinch_say_log(clinch_program *program, cl_device_id id) {
    size_t bytes = 0;
    char *text;
    if (clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes)) return;
    text = (char *)calloc(bytes + 1, 1);
    if (text && !clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, bytes, text, NULL)) {
        /* The message has little room, which warnings must not take from the first error. */
        const char *start = strstr(text, "error");
        while (start && start > text && start[-1] != '\n') start--;
        clinch_say(program, "\n%s", start ? start : text);
    }
    free(text);
}

CLINCH_FUNCTION cl_int clinch_build(clinch_program *program, const clinch_source *source, cl_context context,
                                    cl_device_id id, const clinch_device *device, const char *options) {
    const char *describe = " -cl-kernel-arg-info ";
    cl_int status;
    char *all;
    /* NVIDIA's assembler fails on the description of a kernel with no parameters. */
    for (cl_uint index = 0; index < source->count; index++)
        if (source->signatures[index].count == 0 && clinch_is(device, "NVIDIA")) describe = " ";
    program->handle = clCreateProgramWithSource(context, source->pieces, (const char **)source->text, NULL, &status);
    if (status != CL_SUCCESS) return clinch_failed(program, "clCreateProgramWithSource", status);
    all = (char *)malloc(strlen(source->standard) + strlen(describe) + strlen(options) + 1);
    if (!all) return clinch_failed(program, "malloc", CL_OUT_OF_HOST_MEMORY);
    strcat(strcat(strcpy(all, source->standard), describe), options);
    status = clBuildProgram(program->handle, 1, &id, all, NULL, NULL);
    free(all);
    if (status == CL_SUCCESS) return status;
    clinch_failed(program, "clBuildProgram", status);
    clinch_say_log(program, id);
    return status;
}

/* Whether a type's name is that of a scalar or a vector. A driver leaves a typedef's unresolved. */
CLINCH_FUNCTION int clinch_is_built_in(const char *type) {
    static const char *const scalars[] = {"char", "short", "int", "long", "half", "float", "double"};
    static const char *const lanes[] = {"", "2", "3", "4", "8", "16"};
    for (size_t index = 0; index < 7 * 6; index++) {
        const char *scalar = scalars[index / 6], *rest = type + (*type == 'u');
        if (!strncmp(rest, scalar, strlen(scalar)) && !strcmp(rest + strlen(scalar), lanes[index % 6])) return 1;
    }
    return 0;
}

/* Whether the device's compiler read the signature as the header has it. It confirmed the layouts
 * while it built. */
CLINCH_FUNCTION int clinch_confirms(clinch_program *program, cl_kernel kernel, const clinch_signature *signature) {
    static const cl_kernel_arg_address_qualifier spaces[] = {
        CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT,
        CL_KERNEL_ARG_ADDRESS_LOCAL};
    cl_uint count = signature->count;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != signature->count) {
        clinch_say(program, "`%s` has %u parameters on the device, but %u in the header", signature->name,
                   (unsigned)count, (unsigned)signature->count);
        return 0;
    }
    for (cl_uint index = 0; index < count; index++) {
        const clinch_parameter *parameter = &signature->parameters[index];
        cl_kernel_arg_address_qualifier space;
        char type[32];
        if (parameter->kind == CLINCH_OBJECT ||
            clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) ||
            clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL))
            continue;
        type[strcspn(type, "* ")] = 0;
        if (space != spaces[parameter->kind]) {
            clinch_say(program, "`%s` of `%s` has another address space on the device", parameter->name,
                       signature->name);
            return 0;
        }
        if (*parameter->type && clinch_is_built_in(type) && strcmp(type, parameter->type)) {
            clinch_say(program, "`%s` of `%s` is of type `%s` on the device, but `%s` in the header",
                       parameter->name, signature->name, type, parameter->type);
            return 0;
        }
    }
    return 1;
}

/* A kernel that the device lacks does not take the others with it: only its launch fails. */
CLINCH_FUNCTION cl_int clinch_find(clinch_program *program, clinch_kernel *kernel, const clinch_signature *signature,
                                   cl_device_id id, const clinch_device *device) {
    cl_int status;
    kernel->handle = clCreateKernel(program->handle, signature->entry, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        /* PoCL renames the built-in functions with macros, and so a kernel called `step` too. */
        char renamed[64] = "_cl_";
        kernel->handle = clCreateKernel(program->handle, strncat(renamed, signature->entry, 59), &status);
    }
    if (status == CL_INVALID_KERNEL_NAME || status == CL_INVALID_KERNEL_DEFINITION) return CL_SUCCESS;
    if (status != CL_SUCCESS) return clinch_failed(program, "clCreateKernel", status);
    if (!clinch_confirms(program, kernel->handle, signature)) {
        clinch_say(program, ". An `#if` on a macro of the device's own is the usual cause: choose that branch "
                            "with `clinch header -D`");
        return CL_INVALID_KERNEL_DEFINITION;
    }
    status = clGetKernelWorkGroupInfo(kernel->handle, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof kernel->safe_group,
                                      &kernel->safe_group, NULL);
    if (status != CL_SUCCESS) return clinch_failed(program, "clGetKernelWorkGroupInfo", status);
    if (kernel->safe_group == 0) kernel->safe_group = 1;
    /* These drivers run larger groups than they report. */
    kernel->largest_group = kernel->safe_group;
    if ((clinch_is(device, "NVIDIA") || clinch_is(device, "rusticl")) && device->largest_group > kernel->safe_group)
        kernel->largest_group = device->largest_group;
    return CL_SUCCESS;
}

CLINCH_FUNCTION cl_int clinch_try_load(clinch_program *program, clinch_kernel *kernels, const clinch_source *source,
                                       cl_context context, cl_device_id id, const char *options) {
    clinch_device device;
    cl_int status = clinch_read_device(program, id, &device);
    clinch_say(program, "cannot build `%s` on %s: ", source->name, *device.name ? device.name : "this device");
    if (status != CL_SUCCESS) return clinch_failed(program, "clGetDeviceInfo", status);
    if (!strncmp(options, "-D", 2) || strstr(options, " -D") || strstr(options, "-cl-std")) {
        clinch_say(program, "a macro or a language version could change what the header checks; give it to "
                            "`clinch header`, with `-D` or `--std`");
        return CL_INVALID_BUILD_OPTIONS;
    }
    if (source->double_use && !device.has_double) {
        clinch_say(program, "it uses %s, but the device has no double precision; use `float`, or another device",
                   source->double_use);
        return CL_BUILD_PROGRAM_FAILURE;
    }
    status = clinch_build(program, source, context, id, &device, options);
    for (cl_uint index = 0; status == CL_SUCCESS && index < source->count; index++)
        status = clinch_find(program, &kernels[index], &source->signatures[index], id, &device);
    return status;
}

/* `program` and `kernels` start as zeros. After a failure they hold only the message. */
CLINCH_FUNCTION cl_int clinch_load(clinch_program *program, clinch_kernel *kernels, const clinch_source *source,
                                   cl_context context, cl_device_id id, const char *options) {
    cl_int status = clinch_try_load(program, kernels, source, context, id, options ? options : "");
    if (status == CL_SUCCESS) program->message[0] = 0;
    else clinch_release(program, kernels, source->count);
    return status;
}
