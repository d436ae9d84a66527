/* The five questions of docs/c.md. Its one optional argument is part of a device's name. */
#include "lists.h"
#include "particles.h"
#include "shift.h"
#include "sums.h"

#include "device.h"

static void pass_an_array(void) {
    cl_int numbers[4] = {1, 2, 3, 4};
    cl_float shifted[4] = {0};
    cl_mem src = upload(numbers, sizeof numbers), result = upload(shifted, sizeof shifted);

    shift_kernels k;
    cl_int status = shift_load(&k, context, device);
    clinch_launch shape = {{4}};
    if (status == CL_SUCCESS) status = shift_subtract(&k, queue, shape, src, 100, result, NULL);
    if (status != CL_SUCCESS) fprintf(stderr, "%s\n", shift_last_error(&k));
    shift_release(&k);

    download(shifted, result, sizeof shifted);
    REQUIRE(status == CL_SUCCESS && shifted[0] == -99 && shifted[3] == -96);
    printf("%s: [1, 2, 3, 4] - 100 = [%g, %g, %g, %g]\n", device_name, shifted[0], shifted[1], shifted[2], shifted[3]);
    clReleaseMemObject(src);
    clReleaseMemObject(result);
}

static void mix_arrays_and_scalars(void) {
    enum { N = 4099 };
    static cl_int numbers[N];
    static cl_float shifted[N];
    for (int i = 0; i < N; i++) numbers[i] = i;
    cl_mem src = upload(numbers, sizeof numbers), result = upload(shifted, sizeof shifted);
    shift_kernels k;
    REQUIRE(shift_load(&k, context, device) == CL_SUCCESS);

    cl_event done;
    REQUIRE(shift_subtract(&k, queue, (clinch_launch){{N}}, src, 7, result, &done) == CL_SUCCESS);
    clWaitForEvents(1, &done);

    download(shifted, result, sizeof shifted);
    for (int i = 0; i < N; i++) REQUIRE(shifted[i] == i - 7);
    clReleaseEvent(done);
    shift_release(&k);
    clReleaseMemObject(src);
    clReleaseMemObject(result);
}

static void share_a_struct(void) {
    particles_kernels k;
    REQUIRE(particles_load(&k, context, device) == CL_SUCCESS);

    particles_Particle all[2] = {{7, {{1, 0, 0}}}, {.id = 8}};
    cl_mem buffer = upload(all, sizeof all);
    REQUIRE(particles_fall(&k, queue, (clinch_launch){{2}}, buffer, 0.5f, NULL) == CL_SUCCESS);
    download(all, buffer, sizeof all);
    REQUIRE(all[1].id == 8 && all[1].velocity.s[2] == particles_GRAVITY * 0.5f);

    REQUIRE(sizeof all[0] == 32 && all[0].velocity.s[0] == 1);
    particles_release(&k);
    clReleaseMemObject(buffer);
}

static void pass_a_struct_of_arrays(void) {
    cl_float factors[5] = {9, 9, 9, 2, 3}, numbers[5] = {1, 1, 1, 1, 1};
    cl_mem weights = upload(factors, sizeof factors), values = upload(numbers, sizeof numbers);
    lists_kernels k;
    REQUIRE(lists_load(&k, context, device) == CL_SUCCESS);

    lists_Lists lists = {.weights = weights, .values = values, .n = 5};
    clinch_launch from_3_on = {.global = {2}, .offset = {3}};
    REQUIRE(lists_weigh(&k, queue, from_3_on, lists, NULL) == CL_SUCCESS);

    download(numbers, values, sizeof numbers);
    REQUIRE(numbers[2] == 1 && numbers[3] == 2 && numbers[4] == 3);
    lists_release(&k);
    clReleaseMemObject(weights);
    clReleaseMemObject(values);
}

static void use_other_lengths(void) {
    cl_float twos[1000], terms[sums_TERMS] = {1, 0, 1}, totals[16] = {0}, total = 0;
    for (int i = 0; i < 1000; i++) twos[i] = 2;
    cl_mem x = upload(twos, sizeof twos), coefficients = upload(terms, sizeof terms);
    cl_mem partial = upload(totals, sizeof totals);
    sums_kernels k;
    REQUIRE(sums_load(&k, context, device) == CL_SUCCESS);

    clinch_launch shape = {.global = {1024}, .local = {64}};
    REQUIRE(sums_partial_sums(&k, queue, shape, x, coefficients, partial, 64, 1000, NULL) == CL_SUCCESS);
    REQUIRE(sums_partial_sums(&k, queue, shape, x, coefficients, partial, 32, 1000, NULL) == CL_INVALID_BUFFER_SIZE);
    puts(sums_last_error(&k));

    download(totals, partial, sizeof totals);
    for (int group = 0; group < 16; group++) total += totals[group];
    REQUIRE(total == 5000);
    sums_release(&k);
    clReleaseMemObject(x);
    clReleaseMemObject(coefficients);
    clReleaseMemObject(partial);
}

int main(int count, char **words) {
    open_device(count > 1 ? words[1] : "");
    pass_an_array();
    mix_arrays_and_scalars();
    share_a_struct();
    pass_a_struct_of_arrays();
    use_other_lengths();
    close_device();
    return 0;
}
