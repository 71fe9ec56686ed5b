#pragma once

#include <stddef.h>

typedef enum {
    hipSuccess,
    hipErrorInvalidDevice,
    hipErrorInvalidHandle,
    hipErrorInvalidValue,
    hipErrorNotReady
} hipError_t;

typedef enum { hipMemcpyHostToDevice, hipMemcpyDeviceToHost } hipMemcpyKind;

typedef struct Stream* hipStream_t;
typedef struct Event* hipEvent_t;
