typedef struct clinch_text {
    char text[72];
} clinch_text;

/* A size as people write it: `64`, or `16 x 16`. */
CLINCH_FUNCTION const char *clinch_show(clinch_text *shown, const size_t *size) {
    const char *format = size[2] > 1 ? "%zu x %zu x %zu" : size[1] > 1 ? "%zu x %zu" : "%zu";
    snprintf(shown->text, sizeof shown->text, format, size[0], size[1], size[2]);
    return shown->text;
}

/* Fills the sides that the launch leaves unused. With no work-items, `dimensions` is 0. */
CLINCH_FUNCTION cl_int clinch_read_shape(clinch_call *call, const clinch_launch *shape) {
    const clinch_program *program = call->program;
    cl_uint dimensions = shape->global[2] ? 3 : shape->global[1] ? 2 : 1;
    size_t items = 1;
    call->dimensions = 0;
    call->has_local = (shape->local[0] | shape->local[1] | shape->local[2]) != 0;
    if (!shape->global[0] || !shape->global[dimensions / 2]) return CL_SUCCESS;
    for (cl_uint d = 0; d < 3; d++) {
        size_t length = call->global[d] = d < dimensions ? shape->global[d] : 1;
        size_t offset = call->offset[d] = shape->offset[d];
        call->local[d] = clinch_greater(shape->local[d], 1);
        if (d >= dimensions && !offset) continue;
        if (d >= dimensions || offset > program->largest_offset)
            return clinch_refuse(call, CL_INVALID_GLOBAL_OFFSET,
                                 "the offset is %zu in dimension %u, where at most %llu is possible", offset,
                                 (unsigned)d, d < dimensions ? (unsigned long long)program->largest_offset : 0);
        if (length > program->largest_size || offset > program->largest_end ||
            length > program->largest_end - offset || (d > 0 && length > (size_t)-1 / items))
            return clinch_refuse(call, CL_INVALID_GLOBAL_WORK_SIZE,
                                 "it has more work-items, or higher ids, than the device can count; look for a "
                                 "size that wrapped around below zero");
        if (call->has_local && !shape->local[d] && length > 1)
            return clinch_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                                 "the local size has no side in dimension %u; give it as many as the global size",
                                 (unsigned)d);
        items *= length;
    }
    call->dimensions = dimensions;
    return CL_SUCCESS;
}

CLINCH_FUNCTION cl_int clinch_check_group(clinch_call *call) {
    const size_t *required = call->signature->required_group, *local = call->local;
    size_t largest = call->kernel->largest_group;
    clinch_text a, b;
    if (required[0]) {
        if (call->has_local && memcmp(local, required, sizeof call->local))
            return clinch_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                                 "the local size is %s, but its `reqd_work_group_size` is %s; use that, or give none",
                                 clinch_show(&a, local), clinch_show(&b, required));
        memcpy(call->local, required, sizeof call->local);
        call->has_local = 1;
    }
    if (!call->has_local) return CL_SUCCESS;
    if ((local[0] | local[1] | local[2]) >> 20 || (cl_ulong)local[0] * local[1] * local[2] > largest)
        return clinch_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                             "the local size is %s, but the device runs it in groups of at most %zu work-items; "
                             "use a smaller local size",
                             clinch_show(&a, local), largest);
    for (int d = 0; d < 3; d++) {
        if (local[d] == 1) continue;
        if (local[d] > call->program->largest_shape[d])
            return clinch_refuse(call, CL_INVALID_WORK_ITEM_SIZE,
                                 "the local size is %s, but the longest sides that the device allows are %s",
                                 clinch_show(&a, local), clinch_show(&b, call->program->largest_shape));
        if (call->global[d] % local[d])
            return clinch_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                                 "the local size %s does not divide the global size %s; give none, or round the "
                                 "global size up if the kernel skips the work-items past its data",
                                 clinch_show(&a, local), clinch_show(&b, call->global));
    }
    return CL_SUCCESS;
}

/* Finds a buffer's length. The driver is asked each time, since it reuses a released handle. */
CLINCH_FUNCTION cl_int clinch_measure(clinch_call *call, cl_uint index) {
    const clinch_parameter *parameter = &call->signature->parameters[index];
    size_t bytes = 0;
    cl_mem buffer;
    cl_int status;
    memcpy(&buffer, call->arguments[index].value, sizeof buffer);
    status = buffer ? clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return clinch_refuse(call, status, "`%s` is not a live buffer: clGetMemObjectInfo gave %s (%d)",
                             parameter->name, clinch_status_name(status), (int)status);
    if (parameter->kind == CLINCH_CONSTANT && bytes > call->program->constant_bytes)
        return clinch_refuse(call, CL_INVALID_BUFFER_SIZE,
                             "`%s` is a `constant` buffer of %zu bytes, but the device allows %llu; declare it "
                             "`global const`, or call the header's `allow_large_constants` if this driver copes",
                             parameter->name, bytes, (unsigned long long)call->program->constant_bytes);
    call->arguments[index].length = bytes / parameter->size;
    return CL_SUCCESS;
}

CLINCH_FUNCTION cl_int clinch_set_arguments(clinch_call *call) {
    const clinch_signature *signature = call->signature;
    cl_ulong local_bytes = signature->local_bytes, limit = call->program->local_bytes;
    if (local_bytes > limit)
        return clinch_refuse(call, CL_OUT_OF_RESOURCES, "its `local` variables take %llu bytes, but the device has %llu",
                             (unsigned long long)local_bytes, (unsigned long long)limit);
    for (cl_uint index = 0; index < signature->count; index++) {
        const clinch_parameter *parameter = &signature->parameters[index];
        const void *value = call->arguments[index].value;
        size_t size = parameter->kind == CLINCH_VALUE ? parameter->size : sizeof(cl_mem);
        cl_int status;
        if (parameter->kind == CLINCH_LOCAL) {
            size_t length = call->arguments[index].length = *(const size_t *)value;
            if (length > (limit - local_bytes) / parameter->size)
                return clinch_refuse(call, CL_OUT_OF_RESOURCES,
                                     "`%s` is %zu elements of %zu bytes, but %llu of the device's %llu bytes of local "
                                     "memory are left; pass a smaller count, of elements and not of bytes",
                                     parameter->name, length, parameter->size,
                                     (unsigned long long)(limit - local_bytes), (unsigned long long)limit);
            local_bytes += length * parameter->size;
            /* Drivers refuse an empty array. */
            size = clinch_greater(length, 1) * parameter->size;
            value = NULL;
        } else if (parameter->is_measured || parameter->kind == CLINCH_CONSTANT) {
            status = clinch_measure(call, index);
            if (status != CL_SUCCESS) return status;
        }
        status = clSetKernelArg(call->kernel->handle, index, size, value);
        if (status != CL_SUCCESS)
            return clinch_refuse(call, status, "the driver refuses `%s`: clSetKernelArg gave %s (%d)", parameter->name,
                                 clinch_status_name(status), (int)status);
    }
    return CL_SUCCESS;
}

/* The part of a split launch that is the tail in the dimensions whose bits are set in `tails`, and
 * the body in the others. Says whether it has work-items. */
CLINCH_FUNCTION int clinch_part(const clinch_call *call, unsigned tails, clinch_launch *part) {
    for (int d = 0; d < 3; d++) {
        const clinch_side *side = &call->kernel->split[d];
        size_t body = call->global[d] - side->tail;
        /* NVIDIA keeps a launch's offset in an `int`, so a far tail goes first instead. */
        int is_tail = tails >> d & 1, tail_leads = call->offset[d] + call->global[d] > CL_INT_MAX;
        part->global[d] = is_tail ? side->tail : body;
        part->local[d] = is_tail ? side->tail_group : side->group;
        part->offset[d] = call->offset[d] + (is_tail == tail_leads ? 0 : is_tail ? body : side->tail);
        if (part->global[d] == 0) return 0;
    }
    return 1;
}

/* The body runs last and waits for the tails, so its event stands for the whole on any queue. */
CLINCH_FUNCTION cl_int clinch_enqueue_parts(clinch_call *call, cl_command_queue queue, cl_event *event) {
    clinch_launch parts[8];
    cl_event tails[8];
    cl_uint count = 0, waits = 0;
    cl_int status = CL_SUCCESS;
    if (memcmp(call->global, call->kernel->split_global, sizeof call->global)) clinch_split(call);
    for (unsigned which = 0; which < 1u << call->dimensions; which++)
        count += (cl_uint)clinch_part(call, which, &parts[count]);
    while (status == CL_SUCCESS && count-- > 0) {
        const clinch_launch *part = &parts[count];
        cl_uint after = count ? 0 : waits;
        status = clEnqueueNDRangeKernel(queue, call->kernel->handle, call->dimensions, part->offset, part->global,
                                        part->local, after, after ? tails : NULL, count && event ? &tails[waits] : event);
        waits += status == CL_SUCCESS && count && event;
    }
    while (waits > 0) clReleaseEvent(tails[--waits]);
    return status;
}

CLINCH_FUNCTION cl_int clinch_check_call(clinch_call *call) {
    cl_int status = clinch_check_group(call);
    if (status == CL_SUCCESS) status = clinch_set_arguments(call);
    if (status != CL_SUCCESS || !call->signature->check) return status;
    if (call->signature->needs_local_size && !call->has_local) return clinch_choose_group(call);
    return call->signature->check(call);
}

CLINCH_FUNCTION cl_int clinch_run(clinch_program *program, clinch_kernel *kernel, const clinch_signature *signature,
                                  cl_command_queue queue, const clinch_launch *shape, clinch_argument *arguments,
                                  cl_event *event) {
    clinch_call call;
    cl_int status;
    call.program = program;
    call.kernel = kernel;
    call.signature = signature;
    call.arguments = arguments;
    call.is_trial = 0;
    if (!kernel->handle)
        return clinch_refuse(&call, CL_INVALID_KERNEL, "%s",
                             program->handle ? "an `#if` leaves it out on this device, or the driver cannot run it"
                                             : "the kernels were released, or their load failed");
    status = clinch_read_shape(&call, shape);
    if (status == CL_SUCCESS && call.dimensions) status = clinch_check_call(&call);
    if (status != CL_SUCCESS) return status;
    if (!call.dimensions)
        status = event ? clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : CL_SUCCESS;
    else if (signature->is_splittable && !call.has_local)
        status = clinch_enqueue_parts(&call, queue, event);
    else
        status = clEnqueueNDRangeKernel(queue, kernel->handle, call.dimensions, call.offset, call.global,
                                        call.has_local ? call.local : NULL, 0, NULL, event);
    if (status == CL_SUCCESS) return status;
    return clinch_refuse(&call, status, "the driver gave %s (%d)", clinch_status_name(status), (int)status);
}
