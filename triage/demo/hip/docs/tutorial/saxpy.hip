#include <hip/hip_runtime.h>

__global__ void saxpy(float a, const float* x, float* y, unsigned size)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= size)
        y[i] = a * x[i] + y[i];
}
