// What a device does unless it says otherwise.

#include "core/Device.h"

#include "core/Error.h"

using namespace graph::runtime;

Routine::~Routine() = default;
GraphDevice::~GraphDevice() = default;

std::shared_ptr<void> GraphDevice::allocateShared(int64_t bytes) {
  return {::operator new(bytes), [](void *block) { ::operator delete(block); }};
}

/// SplitMix64.
void GraphDevice::drawSeed(void *result) {
  uint64_t bits = seedState += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  bits ^= bits >> 31;
  copy(result, &bits, sizeof bits);
}

void GraphDevice::launch(GraphKernel kernel, void **buffers,
                         const int64_t *parameters, int64_t tasks,
                         int64_t work) {
  kernel(buffers, parameters, 0, tasks);
}

void GraphDevice::launchPtx(const char *ptx, const char *name,
                            std::span<void *> buffers,
                            std::span<const int64_t> parameters,
                            int64_t tasks) {
  fail("kernel '", name, "' is PTX, which only the CUDA device can run");
}

std::unique_ptr<Routine> GraphDevice::prepare(const Descriptor &descriptor) {
  return nullptr;
}
