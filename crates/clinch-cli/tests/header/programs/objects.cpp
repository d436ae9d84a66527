#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

extern "C" {
#include "shift.h"
}

namespace plain {
#include "device.h"
}

int main(int count, char **words) {
    plain::open_device(words[count - 1]);
    cl::Device device(plain::device);
    cl::Context context(device);
    cl::CommandQueue queue(context, device);
    std::vector<cl_int> numbers = {1, 2, 3, 4};
    const cl::Buffer src(context, numbers.begin(), numbers.end(), true);
    cl::Buffer result(context, CL_MEM_READ_WRITE, 4 * sizeof(cl_float));

    shift_kernels k;
    REQUIRE(shift_load(&k, context, device) == CL_SUCCESS);
    cl::Event done;
    REQUIRE(shift_subtract(&k, queue, {{4}}, src, 100, result, &done) == CL_SUCCESS);
    REQUIRE(done.wait() == CL_SUCCESS);
    done = cl::Event();
    REQUIRE(shift_subtract(&k, queue, {{4}}, src, 100, result, &done()) == CL_SUCCESS);
    REQUIRE(done.wait() == CL_SUCCESS);
    REQUIRE(shift_subtract(&k, queue(), {{4}}, nullptr, 0, result(), nullptr) == CL_INVALID_BUFFER_SIZE);
    shift_release(&k);

    std::vector<cl_float> shifted(4);
    REQUIRE(cl::copy(queue, result, shifted.begin(), shifted.end()) == CL_SUCCESS);
    printf("%g %g\n", shifted[0], shifted[3]);
}
