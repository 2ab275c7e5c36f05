// An input or output of a partitioned program: its whole tensor and its blocks.

#include "Edge.h"

#include "graph/Execution/HostTensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cstring>

using namespace mlir;
using namespace mlir::graph;

Edge::Edge(GraphTensorType block, std::optional<EdgeLayout> marked,
           int64_t jobSize)
    : element(block.elementType),
      layout(marked.value_or(EdgeLayout{{jobSize}, {}})),
      blockShape(block.shape, block.shape + block.rank) {
  layout.dims.resize(block.rank);
  for (auto [dim, size] : llvm::enumerate(blockShape)) {
    // A size that overflows stays one that nothing can allocate.
    int64_t whole =
        llvm::checkedMul(size, layout.getParts(dim)).value_or(INT64_MAX);
    wholeShape.push_back(
        size == GRAPH_DYNAMIC ? size : whole - layout.getPadding(dim));
    if (layout.getParts(dim) > 1)
      runDim = dim;
  }
}

Edge Edge::stack(GraphTensorType block, int64_t jobSize) {
  SmallVector<int64_t> shape{1};
  shape.append(block.shape, block.shape + block.rank);
  Edge edge({block.elementType, block.rank + 1, shape.data()},
            EdgeLayout{{jobSize}, {{0}}}, jobSize);
  edge.isStacked = true;
  return edge;
}

int64_t Edge::getBytesFrom(size_t dim) const {
  return graphElementTypeBytes(element) *
         llvm::product_of(ArrayRef(blockShape).drop_front(dim));
}

GraphTensorType Edge::getBlockType() const {
  ArrayRef<int64_t> shape = ArrayRef(blockShape).drop_front(isStacked ? 1 : 0);
  return {element, static_cast<int32_t>(shape.size()), shape.data()};
}

GraphTensorType Edge::getWholeType() const {
  return {element, static_cast<int32_t>(wholeShape.size()), wholeShape.data()};
}

Edge Edge::fitBlock(ArrayRef<int64_t> shape) const {
  GraphTensorType block{element, static_cast<int32_t>(shape.size()),
                        shape.data()};
  return isStacked ? stack(block, layout.getMeshSize())
                   : Edge(block, layout, layout.getMeshSize());
}

llvm::Expected<Edge> Edge::fitWhole(const Twine &name,
                                    const GraphTensor &tensor) const {
  HostType given(tensor.type), expected(getWholeType());
  if (!expected.admits(given))
    return llvm::createStringError(name + " is " + given.str() +
                                   ", but the program expects the whole " +
                                   expected.str());
  if (tensor.onDevice)
    return llvm::createStringError(
        name + " is in CUDA memory, but ranks share tensors of the host");
  for (auto [dim, size] : llvm::enumerate(given.shape)) {
    int64_t parts = layout.getParts(dim);
    size += layout.getPadding(dim);
    if (size % parts != 0)
      return llvm::createStringError(
          "dimension " + Twine(dim) + " of " + name + " (size " + Twine(size) +
          ") is split into " + Twine(parts) + " parts; it must divide evenly");
    size /= parts;
  }
  return fitBlock(ArrayRef(given.shape).drop_front(isStacked ? 1 : 0));
}

void Edge::forEachRun(
    int64_t rank, function_ref<void(int64_t, int64_t, int64_t)> copy) const {
  if (getBlockBytes() == 0)
    return;
  int64_t width = graphElementTypeBytes(element);
  if (blockShape.empty())
    return copy(0, 0, width);
  SmallVector<int64_t> inWhole = computeStrides(wholeShape),
                       inBlock = computeStrides(blockShape), filled;
  int64_t start = 0;
  for (auto [dim, size] : llvm::enumerate(blockShape)) {
    int64_t first = layout.getBlock(dim, rank) * size;
    start += first * inWhole[dim];
    filled.push_back(std::clamp<int64_t>(wholeShape[dim] - first, 0, size));
  }
  if (llvm::is_contained(filled, 0))
    return;
  int64_t runBytes = filled[runDim] * inBlock[runDim] * width, done = 0;
  SmallVector<int64_t> position(runDim);
  for (int64_t left = llvm::product_of(ArrayRef(filled).take_front(runDim));
       left > 0; --left) {
    copy(start * width, done * width, runBytes);
    for (size_t dim : llvm::reverse(llvm::seq(runDim))) {
      start += inWhole[dim];
      done += inBlock[dim];
      if (++position[dim] < filled[dim])
        break;
      start -= filled[dim] * inWhole[dim];
      done -= std::exchange(position[dim], 0) * inBlock[dim];
    }
  }
}

std::optional<int64_t> Edge::getOffset(int64_t rank) const {
  if (getBytesFrom(runDim) != getBlockBytes() || !layout.padding.empty())
    return std::nullopt;
  int64_t offset = 0;
  forEachRun(rank,
             [&](int64_t inWhole, int64_t, int64_t) { offset = inWhole; });
  return offset;
}

void Edge::copyOut(const char *whole, int64_t rank, char *block) const {
  forEachRun(rank, [&](int64_t inWhole, int64_t inBlock, int64_t bytes) {
    std::memcpy(block + inBlock, whole + inWhole, bytes);
  });
}

void Edge::copyIn(const char *block, int64_t rank, char *whole) const {
  forEachRun(rank, [&](int64_t inWhole, int64_t inBlock, int64_t bytes) {
    std::memcpy(whole + inWhole, block + inBlock, bytes);
  });
}
