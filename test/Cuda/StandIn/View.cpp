// Reads and writes the elements of the stand-in's tensors.

#include "View.h"
#include "Capture.h"

#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

using namespace standin;

void standin::require(bool condition, const char *rule) {
  if (condition)
    return;
  std::fprintf(stderr, "CUDA stand-in: broken rule: %s\n", rule);
  std::abort();
}

bool standin::isAsked(const char *word) {
  const char *words = std::getenv("STAND_IN");
  return words && std::strstr(words, word);
}

void standin::trace(const char *event) {
  if (!isAsked("trace"))
    return;
  std::printf("stand-in: %s\n", event);
  std::fflush(stdout);
}

View::View(cudnnTensorDescriptor_t descriptor, const void *data)
    : data(const_cast<void *>(data)) {
  int rank = 0;
  Axes allSizes{}, allStrides{};
  require(!cudnnGetTensorNdDescriptor(descriptor, 5, &type, &rank,
                                      allSizes.data(), allStrides.data()),
          "a tensor's descriptor can be read");
  setAxes(rank, allSizes, allStrides);
}

View::View(cudnnFilterDescriptor_t descriptor, const void *data)
    : data(const_cast<void *>(data)) {
  cudnnTensorFormat_t format{};
  int rank = 0;
  Axes allSizes{}, allStrides{};
  require(!cudnnGetFilterNdDescriptor(descriptor, 5, &type, &format, &rank,
                                      allSizes.data()),
          "a filter's descriptor can be read");
  bool channelsLast = format == CUDNN_TENSOR_NHWC;
  int stride = channelsLast ? allSizes[1] : 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (axis == 1 && channelsLast)
      allStrides[axis] = 1;
    else
      allStrides[axis] = std::exchange(stride, stride * allSizes[axis]);
  }
  setAxes(rank, allSizes, allStrides);
}

void View::setAxes(int rank, const Axes &allSizes, const Axes &allStrides) {
  require(rank == 4 || rank == 5, "a tensor has four or five axes");
  auto withoutDepth = [&](const Axes &all) {
    return Index{all[0], all[1], all[rank - 2], all[rank - 1]};
  };
  sizes = withoutDepth(allSizes);
  strides = withoutDepth(allStrides);
  if (rank == 5) {
    planes = allSizes[2];
    planeStride = allStrides[2];
  }
  checkMemory();
}

View::View(cudnnDataType_t type, Index sizes, Index strides, const void *data)
    : type(type), sizes(sizes), strides(strides),
      data(const_cast<void *>(data)) {
  checkMemory();
}

void View::checkMemory() const {
  size_t elementBytes = type == CUDNN_DATA_DOUBLE  ? 8
                        : type == CUDNN_DATA_FLOAT ? 4
                                                   : 2;
  requireOnDevice(data, getSpan() * elementBytes);
  require(reinterpret_cast<uintptr_t>(data) % 16 == 0,
          "tensors are aligned to 16 bytes");
}

int64_t View::getOffset(const Index &index, int plane) const {
  int64_t offset = int64_t{plane} * planeStride;
  for (int axis = 0; axis < 4; ++axis)
    offset += int64_t{index[axis]} * strides[axis];
  return offset;
}

int64_t View::getSpan() const {
  return getOffset({sizes[0] - 1, sizes[1] - 1, sizes[2] - 1, sizes[3] - 1},
                   planes - 1) +
         1;
}

double View::get(const Index &index, int plane) const {
  int64_t offset = getOffset(index, plane);
  switch (type) {
  case CUDNN_DATA_DOUBLE:
    return static_cast<double *>(data)[offset];
  case CUDNN_DATA_FLOAT:
    return static_cast<float *>(data)[offset];
  case CUDNN_DATA_HALF:
    return static_cast<_Float16 *>(data)[offset];
  default:
    return std::bit_cast<float>(uint32_t{static_cast<uint16_t *>(data)[offset]}
                                << 16);
  }
}

static uint16_t roundToBFloat16(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

void View::set(const Index &index, double value, int plane) const {
  int64_t offset = getOffset(index, plane);
  auto single = static_cast<float>(value);
  if (type == CUDNN_DATA_DOUBLE)
    static_cast<double *>(data)[offset] = value;
  else if (type == CUDNN_DATA_FLOAT)
    static_cast<float *>(data)[offset] = single;
  else if (type == CUDNN_DATA_HALF)
    static_cast<_Float16 *>(data)[offset] = static_cast<_Float16>(single);
  else
    static_cast<uint16_t *>(data)[offset] = roundToBFloat16(single);
}

void View::blend(const Index &index, double value, const void *alpha,
                 const void *beta, int plane) const {
  auto read = [&](const void *scalar) {
    return type == CUDNN_DATA_DOUBLE ? *static_cast<const double *>(scalar)
                                     : *static_cast<const float *>(scalar);
  };
  set(index,
      read(alpha) * value +
          (read(beta) == 0 ? 0 : read(beta) * get(index, plane)),
      plane);
}

cudnnStatus_t cudnnTransformTensor(cudnnHandle_t handle, const void *alpha,
                                   cudnnTensorDescriptor_t xDesc, const void *x,
                                   const void *beta,
                                   cudnnTensorDescriptor_t yDesc, void *y) {
  if (isCaptured(cudnnTransformTensor, handle, alpha, xDesc, x, beta, yDesc, y))
    return CUDNN_STATUS_SUCCESS;
  View from(xDesc, x), to(yDesc, y);
  require(from.sizes == to.sizes && from.planes == to.planes,
          "a transform keeps the sizes");
  to.forEachElement([&](const Index &index, int plane) {
    to.blend(index, from.get(index, plane), alpha, beta, plane);
  });
  return CUDNN_STATUS_SUCCESS;
}
