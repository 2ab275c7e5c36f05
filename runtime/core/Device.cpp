// What a device does unless it says otherwise.

#include "core/Device.h"

#include "core/Error.h"

using namespace graph::runtime;

Routine::~Routine() = default;
GraphDevice::~GraphDevice() = default;

std::shared_ptr<void> GraphDevice::allocateShared(int64_t bytes) {
  return {::operator new(bytes), [](void *block) { ::operator delete(block); }};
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
