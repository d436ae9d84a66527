// NVIDIA's CUB, with its scratch allocated beforehand.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "serve.hpp"

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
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
    int count = 0;
    uint32_t *input{}, *numbers{}, *output{};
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
        // More than any job needs; CUB would refuse less.
        scratch_bytes = words.size() * sizeof(uint32_t) + (1 << 20);
        check(cudaFree(scratch));
        check(cudaMalloc(&scratch, scratch_bytes));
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

        if (job == "sum") on_host = download(output, 1)[0];
        else if (job == "sum_f64") on_host = download(double_sum, 1)[0];
        else check(cudaDeviceSynchronize());
    }

    uint64_t result(const std::string& job) {
        if (job == "sum_into") return download(output, 1)[0];
        if (job == "scan") return digest(download(output, count));
        if (job == "sort") return digest(download(keys.Current(), count));
        if (job == "sort_by_key") return result("sort") ^ digest(download(values.Current(), count));
        return on_host;
    }
};

int main() {
    Cub peer;
    return serve(peer);
}
