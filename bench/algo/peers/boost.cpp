// Boost.Compute, on the device that the first argument names.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/random.hpp>
#include <boost/compute/system.hpp>

#include "serve.hpp"

namespace compute = boost::compute;

struct Boost {
    compute::context context;
    compute::command_queue queue;
    compute::vector<uint32_t> input, numbers, output, values, keys;
    compute::vector<double> doubles;
    compute::vector<float> floats;
    compute::default_random_engine engine;
    size_t runs = 0;
    uint32_t sum = 0;
    double double_sum = 0;

    explicit Boost(const compute::device& device)
        : context(device), queue(context, device), input(context), numbers(context),
          output(context), values(context), keys(context), doubles(context), floats(context),
          engine(queue) {}

    template <class T> void upload(compute::vector<T>& device, const std::vector<T>& host) {
        device = compute::vector<T>(host.size(), context);
        compute::copy(host.begin(), host.end(), device.begin(), queue);
    }

    template <class T> std::vector<T> download(const compute::vector<T>& device, size_t count) {
        std::vector<T> host(count);
        compute::copy(device.begin(), device.begin() + count, host.begin(), queue);
        return host;
    }

    void load(const Words& words) {
        for (auto* each : {&input, &output, &values}) upload(*each, words);
        upload(numbers, positions(words.size()));
        upload(doubles, as_doubles(words));
        floats = compute::vector<float>(words.size(), context);
    }

    void divide(const Words& starts) { upload(keys, keys_of(starts)); }

    void reset(const std::string& job) {
        if (job == "sort" || job == "sort_by_key") compute::copy(input.begin(), input.end(), output.begin(), queue);
        if (job == "sort_by_key") compute::copy(numbers.begin(), numbers.end(), values.begin(), queue);
        queue.finish();
    }

    void run(const std::string& job) {
        if (job == "sum") compute::reduce(input.begin(), input.end(), &sum, queue);
        if (job == "sum_into") compute::reduce(input.begin(), input.end(), output.begin(), queue);
        if (job == "sum_f64") compute::reduce(doubles.begin(), doubles.end(), &double_sum, queue);
        if (job == "scan") compute::exclusive_scan(input.begin(), input.end(), output.begin(), queue);
        if (job == "sort") compute::sort(output.begin(), output.end(), queue);
        if (job == "sort_by_key") compute::sort_by_key(output.begin(), output.end(), values.begin(), queue);
        if (job == "uniform")
            compute::uniform_real_distribution<float>().generate(floats.begin(), floats.end(), engine, queue);
        if (job == "normal")
            compute::normal_distribution<float>().generate(floats.begin(), floats.end(), engine, queue);
        if (job == "sum_by_key")
            runs = compute::reduce_by_key(keys.begin(), keys.end(), input.begin(), values.begin(), output.begin(), queue)
                       .first - values.begin();
        queue.finish();
    }

    uint64_t result(const std::string& job) {
        if (job == "sum") return sum;
        if (job == "sum_into") return download(output, 1)[0];
        if (job == "sum_f64") return double_sum;
        if (job == "uniform" || job == "normal") return spread(download(floats, floats.size()));
        if (job == "sum_by_key") return digest(download(output, runs)) ^ digest(download(values, runs));
        const uint64_t of_output = digest(download(output, output.size()));
        return job == "sort_by_key" ? of_output ^ digest(download(values, values.size())) : of_output;
    }
};

int main(int count, char** arguments) {
    for (const auto& device : compute::system::devices()) {
        if (count > 1 && device.name().find(arguments[1]) != std::string::npos) {
            Boost peer(device);
            return serve(peer);
        }
    }
    std::cerr << "no device has the name that was given\n";
    return 1;
}
