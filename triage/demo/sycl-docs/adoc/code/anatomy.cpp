#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<int> results{1024};

  q.submit([&](sycl::handler& cgh) {
    sycl::accessor out{results, cgh, sycl::write_only};
    cgh.parallel_for(1024, [&](sycl::id<1> i) { out[i] = i; });
  });

  sycl::host_accessor in{results};
  return in[0];
}
