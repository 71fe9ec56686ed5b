#include "stream.hpp"

hipError_t hipStreamDestroy(hipStream_t stream) {
  Stream* queue = Stream::from(stream);
  queue->finish();
  delete queue;
  return hipSuccess;
}
