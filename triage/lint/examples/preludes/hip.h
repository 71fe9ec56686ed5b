// What HIP's examples take for granted. The runtime's API comes from the headers that are kept with the docs. The
// device side is in another repository, ROCm/clr, so without its headers the little that we need of it is declared here.
#define __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_HCC__
#define HIP_VERSION_MAJOR 6

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __forceinline__ inline
#define __launch_bounds__(...)

struct hipChannelFormatDesc;
template <typename T> hipChannelFormatDesc hipCreateChannelDesc();

#if __has_include(<hip/hip_runtime_api.h>)
#include <hip/hip_runtime_api.h>
#else
struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1);
};
int hipConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void* stream = 0);
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void* stream = 0);
#endif
#if __has_include(<hip/hiprtc.h>)
#include <hip/hiprtc.h>
#endif

typedef int hipLaunchParm;
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  do { kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__); } while (0)
