/* The kernels, built for one device. Its fields are private. One thread may use it at a time. */
typedef struct PREFIX_kernels {
    clinch_program program;
    clinch_kernel entries[COUNT];
} PREFIX_kernels;

/* Builds the kernels with these options for the device's compiler, such as "-cl-fast-relaxed-math". */
CLINCH_FUNCTION cl_int PREFIX_load_with(PREFIX_kernels *kernels, CLINCH_HANDLE(cl_context) context,
    CLINCH_HANDLE(cl_device_id) device, const char *options) {
    memset(kernels, 0, sizeof *kernels);
    return clinch_load(&kernels->program, kernels->entries, clinch_of_PREFIX_source(), context, device, options);
}

/* Builds the kernels. After a failure there is a message, and nothing to release. */
CLINCH_FUNCTION cl_int PREFIX_load(PREFIX_kernels *kernels, CLINCH_HANDLE(cl_context) context,
    CLINCH_HANDLE(cl_device_id) device) {
    return PREFIX_load_with(kernels, context, device, NULL);
}

/* Releases the kernels. Launches that are queued still run. */
CLINCH_FUNCTION void PREFIX_release(PREFIX_kernels *kernels) {
    clinch_release(&kernels->program, kernels->entries, COUNT);
}

/* Why the last call that failed did so, or "". The text lies in `kernels`. */
CLINCH_FUNCTION const char *PREFIX_last_error(const PREFIX_kernels *kernels) {
    return kernels->program.message;
}

/* Lets `constant` buffers exceed the limit that the device states. Call it after loading. */
CLINCH_FUNCTION void PREFIX_allow_large_constants(PREFIX_kernels *kernels) {
    kernels->program.constant_bytes = CL_ULONG_MAX;
}
