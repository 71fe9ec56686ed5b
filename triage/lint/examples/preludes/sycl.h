// What SYCL's examples take for granted.
#include <sycl/sycl.hpp>

#include <cassert>
#include <iostream>
#include <numeric>
#include <vector>
