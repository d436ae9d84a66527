#include <errno.h>
#define N 0
#include "awkward.h"

#include "device.h"

static awkward_kernels k;
static const clinch_launch one = {{1}};
static cl_int results[3];
static cl_mem out;

static cl_int result(cl_int status) {
    if (status != CL_SUCCESS) puts(awkward_last_error(&k));
    REQUIRE(status == CL_SUCCESS);
    download(results, out, sizeof results);
    return results[0];
}

static void names(void) {
    REQUIRE(result(awkward_delete(&k, queue, one, out, 1, 2, 3, 4, 5, 6, NULL)) == 654321);
    REQUIRE(result(awkward_load__(&k, queue, one, out, NULL)) == 1);
    REQUIRE(result(awkward_load_(&k, queue, one, out, NULL)) == 2);
    REQUIRE(result(awkward_step(&k, queue, one, out, NULL)) == 3);
    REQUIRE(result(awkward_nothing(&k, queue, one, NULL)) == 3);
}

static void layouts_and_bundles(void) {
    awkward_Plain plain = {1, {{0, 0, 20}}, 1, awkward_ON, {0, 0, 300, 0}};
    static awkward_Spaced spaced[2];
    static awkward_Tagged tagged;
    cl_int8 wide = {{0, 0, 0, 0, 0, 0, 0, 80}};
    REQUIRE(plain.class_ + plain.new_.s[2] + plain.errno_ + plain.linux_ + plain.this_[2] == 327);
    REQUIRE(sizeof(awkward_Flexible) == 8);
    spaced[1].b = 4;
    spaced[1].c.length = 50;
    spaced[1].c.pair.s[1] = 600;
    tagged.high = 3;
    tagged.grid[1][2] = 4;
    cl_mem all_spaced = upload(spaced, sizeof spaced), one_tagged = upload(&tagged, sizeof tagged);
    REQUIRE(result(awkward_layouts(&k, queue, one, out, plain, all_spaced, one_tagged, wide, NULL)) == 327);
    REQUIRE(results[1] == 654 && results[2] == 87);

    cl_int rows[2] = {1000, 20};
    awkward_Inner inner = {{upload(rows, 4), upload(rows + 1, 4)}, 2, 1};
    awkward_Bundle all = {inner, out, {0, 3}, plain};
    REQUIRE(result(awkward_bundle(&k, queue, one, all, inner, NULL)) == 1061);
}

static void images(void) {
    cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
    static cl_image_desc size;
    cl_int pixel[4] = {1, 2, 3, 4};
    size.image_type = CL_MEM_OBJECT_IMAGE2D;
    size.image_width = size.image_height = 1;
    cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &size, pixel, NULL);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    REQUIRE(result(awkward_pixel(&k, queue, one, image, sampler, out, NULL)) == 2);
}

int main(int count, char **words) {
    open_device(words[count - 1]);
    out = upload(results, sizeof results);
    result(awkward_load(&k, context, device));
    names();
    layouts_and_bundles();
    images();
    awkward_release(&k);
    awkward_release(&k);
    close_device();
    return 0;
}
