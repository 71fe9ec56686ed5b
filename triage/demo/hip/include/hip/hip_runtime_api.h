#pragma once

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
