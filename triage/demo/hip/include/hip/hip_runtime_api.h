#pragma once
#include <hip/hip_types.h>

/**
 * @brief Copies data between host and device, and returns when the copy is complete.
 *
 * @param[out] dst Destination address
 * @param[in] src Source address
 * @param[in] sizeBytes Number of elements to copy
 * @param[in] kind Direction of the transfer
 *
 * @returns #hipSuccess, #hipErrorInvalidValue
 */
hipError_t hipMemcpy(void* dst, const void* src, size_t sizeBytes, hipMemcpyKind kind);

/**
 * @brief Makes a device the current device of the calling thread.
 *
 * @param[in] deviceId Index of the device, from 0 to the device count
 *
 * @returns #hipSuccess, #hipErrorInvalidDevice
 */
hipError_t hipSetDevice(int deviceId);

/**
 * @brief Returns the last error of the calling thread.
 *
 * @returns The error code of an earlier runtime call
 */
hipError_t hipGetLastError(void);

hipError_t hipMalloc(float** ptr, size_t size);
hipError_t hipMallocManaged(void** ptr, size_t size);
hipError_t hipHostMalloc(void** ptr, size_t size);
hipError_t hipFree(void* ptr);
hipError_t hipMemset(void* dst, int value, size_t size);
hipError_t hipMemcpyAsync(void* dst, const void* src, size_t size, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemPrefetchAsync(const void* ptr, size_t size, int device, hipStream_t stream);
hipError_t hipStreamCreate(hipStream_t* stream);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipEventElapsedTime(float* time, hipEvent_t start, hipEvent_t stop);
hipError_t hipGetDeviceCount(int* count);
