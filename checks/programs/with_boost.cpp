// Boost.Compute's algorithms, on small inputs.

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/accumulate.hpp>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/count.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/algorithm/reverse.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <iostream>

namespace compute = boost::compute;
using compute::lambda::_1;

static void show(const char* name, const compute::vector<int>& result) {
    std::vector<int> values(result.size());
    compute::copy(result.begin(), result.end(), values.begin());
    unsigned sum = 0;
    for (int value : values) sum = sum * 31 + value;
    std::cout << name << ' ' << sum << '\n';
}

int main() {
    std::vector<int> host(3001);
    for (int& value : host) value = rand() % 1000;
    compute::vector<int> keys(host.begin(), host.end()), out(host.size());
    compute::transform(keys.begin(), keys.end(), out.begin(), _1 * 3 + 1), show("transform", out);
    compute::exclusive_scan(keys.begin(), keys.end(), out.begin()), show("scan", out);
    compute::copy_if(keys.begin(), keys.end(), out.begin(), _1 > 500), show("copy_if", out);
    compute::reverse(out.begin(), out.end()), show("reverse", out);
    std::cout << compute::accumulate(keys.begin(), keys.end(), 0) << ' ' << compute::count(keys.begin(), keys.end(), 7)
              << ' ' << *compute::max_element(keys.begin(), keys.end()) << '\n';
    // The sort that a GPU gets, whatever the device.
    compute::detail::radix_sort(out.begin(), out.end(), compute::system::default_queue()), show("radix sort", out);
    compute::sort(keys.begin(), keys.end()), show("sort", keys);
}
