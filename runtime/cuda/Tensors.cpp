// Builds cuDNN's descriptors of tensors and filters.

#include "cuda/Tensors.h"

#include <algorithm>
#include <functional>
#include <numeric>

using namespace graph::runtime;

static cudnnDataType_t getDataType(GraphElementType element) {
  switch (element) {
  case GraphF16:
    return CUDNN_DATA_HALF;
  case GraphBF16:
    return CUDNN_DATA_BFLOAT16;
  case GraphF32:
    return CUDNN_DATA_FLOAT;
  case GraphF64:
    return CUDNN_DATA_DOUBLE;
  default:
    fail("cuDNN does not compute in ", graphElementTypeName(element));
  }
}

static cudnnTensorFormat_t getFormat(bool channelsLast) {
  return channelsLast ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
}

std::vector<int> graph::runtime::toInts(const Numbers &numbers) {
  std::vector<int> ints;
  ints.reserve(numbers.size());
  for (int64_t number : numbers)
    ints.push_back(toInt(number));
  return ints;
}

TensorDescriptor graph::runtime::createTensorDescriptor() {
  cudnnTensorDescriptor_t tensor = nullptr;
  GRAPH_CHECKED(cudnnCreateTensorDescriptor, &tensor);
  return TensorDescriptor(tensor);
}

TensorDescriptor graph::runtime::describeTensor(GraphElementType element,
                                                const Numbers &sizes,
                                                bool channelsLast) {
  TensorDescriptor tensor = createTensorDescriptor();
  GRAPH_CHECKED(cudnnSetTensorNdDescriptorEx, tensor.get(),
                getFormat(channelsLast), getDataType(element),
                toInt(std::ssize(sizes)), toInts(sizes).data());
  return tensor;
}

FilterDescriptor graph::runtime::describeFilter(GraphElementType element,
                                                const Numbers &sizes,
                                                bool channelsLast) {
  cudnnFilterDescriptor_t created = nullptr;
  GRAPH_CHECKED(cudnnCreateFilterDescriptor, &created);
  FilterDescriptor filter(created);
  GRAPH_CHECKED(cudnnSetFilterNdDescriptor, filter.get(), getDataType(element),
                getFormat(channelsLast), toInt(std::ssize(sizes)),
                toInts(sizes).data());
  return filter;
}

int64_t graph::runtime::countBytes(GraphElementType element,
                                   const Numbers &sizes) {
  return std::reduce(sizes.begin(), sizes.end(),
                     int64_t{graphElementTypeBytes(element)},
                     std::multiplies());
}

static std::string spellSizes(const Numbers &sizes) {
  std::string_view letters = sizes.size() == 5 ? "NCDHW" : "NCHW";
  std::string text;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    text += std::string{' ', letters[axis], '='} + std::to_string(sizes[axis]);
  return text;
}

void graph::runtime::checkOutputSizes(std::span<const int> derived,
                                      const Numbers &stated) {
  if (!std::ranges::equal(derived, stated))
    fail("cuDNN derives the sizes",
         spellSizes(Numbers(derived.begin(), derived.end())),
         " for y, but it has", spellSizes(stated));
}
