// NVIDIA's CUB and cuRAND, with CUB's scratch allocated beforehand.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <curand.h>

#include "serve.hpp"

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

static void check(curandStatus_t status) {
    if (status != CURAND_STATUS_SUCCESS) throw std::runtime_error("cuRAND failed");
}

template <class T> static void upload(T*& device, const std::vector<T>& host) {
    check(cudaFree(device));
    check(cudaMalloc(&device, host.size() * sizeof(T)));
    check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyDefault));
}

template <class T> static std::vector<T> download(const T* device, size_t count) {
    std::vector<T> host(count);
    check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDefault));
    return host;
}

struct Cub {
    int count = 0, segments = 0;
    uint32_t *input{}, *numbers{}, *output{}, *starts{}, *segment_keys{}, *runs{};
    curandGenerator_t generator{};
    double *doubles{}, *double_sum{};
    cub::DoubleBuffer<uint32_t> keys, values;
    void* scratch{};
    size_t scratch_bytes = 0;
    uint64_t on_host = 0;

    void load(const Words& words) {
        count = words.size();
        for (auto* each : {&input, &output, &keys.d_buffers[0], &keys.d_buffers[1],
                           &values.d_buffers[0], &values.d_buffers[1]})
            upload(*each, words);
        upload(numbers, positions(count));
        upload(doubles, as_doubles(words));
        upload(double_sum, {0.0});
        upload(runs, {0u});
        if (!generator) check(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
        // More than any job needs; CUB would refuse less.
        scratch_bytes = words.size() * sizeof(uint32_t) + (1 << 20);
        check(cudaFree(scratch));
        check(cudaMalloc(&scratch, scratch_bytes));
    }

    void divide(const Words& host_starts) {
        segments = host_starts.size() - 1;
        upload(starts, host_starts);
        upload(segment_keys, keys_of(host_starts));
    }

    void reset(const std::string& job) {
        const size_t bytes = count * sizeof(uint32_t);
        if (job == "sort" || job == "sort_by_key")
            check(cudaMemcpy(keys.Current(), input, bytes, cudaMemcpyDefault));
        if (job == "sort_by_key") check(cudaMemcpy(values.Current(), numbers, bytes, cudaMemcpyDefault));
        check(cudaDeviceSynchronize());
    }

    void run(const std::string& job) {
        size_t bytes = scratch_bytes;
        if (job == "sum" || job == "sum_into") check(cub::DeviceReduce::Sum(scratch, bytes, input, output, count));
        if (job == "sum_f64") check(cub::DeviceReduce::Sum(scratch, bytes, doubles, double_sum, count));
        if (job == "scan") check(cub::DeviceScan::ExclusiveSum(scratch, bytes, input, output, count));
        if (job == "sort") check(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, count));
        if (job == "sort_by_key") check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count));
        if (job == "uniform") check(curandGenerateUniform(generator, (float*)output, count));
        if (job == "normal") check(curandGenerateNormal(generator, (float*)output, count, 0, 1));
        if (job == "sum_by_key")
            check(cub::DeviceReduce::ReduceByKey(scratch, bytes, segment_keys, keys.Current(), input, output, runs,
                                                 cuda::std::plus<>{}, count));
        if (job == "segmented_sum")
            check(cub::DeviceSegmentedReduce::Sum(scratch, bytes, input, output, segments, starts, starts + 1));

        if (job == "sum") on_host = download(output, 1)[0];
        else if (job == "sum_f64") on_host = download(double_sum, 1)[0];
        else if (job == "sum_by_key") on_host = download(runs, 1)[0];
        else check(cudaDeviceSynchronize());
    }

    uint64_t result(const std::string& job) {
        if (job == "sum_into") return download(output, 1)[0];
        if (job == "scan") return digest(download(output, count));
        if (job == "sort") return digest(download(keys.Current(), count));
        if (job == "sort_by_key") return result("sort") ^ digest(download(values.Current(), count));
        if (job == "uniform" || job == "normal") return spread(download((float*)output, count));
        if (job == "sum_by_key") return digest(download(output, on_host)) ^ digest(download(keys.Current(), on_host));
        if (job == "segmented_sum") return digest(download(output, segments));
        return on_host;
    }
};

int main() {
    Cub peer;
    return serve(peer);
}
