// Grouped products. Only a run tells how many rows each group has, so those are
// copied into tiles of a few sizes, for which ordinary products are prepared.

#include "core/Error.h"
#include "cpu/Routines.h"
#include "cpu/SharedRoutine.h"

#include <cstring>
#include <numeric>

using namespace graph::runtime;

/// A group's last tile is padded to the next of these.
constexpr int64_t tileSizes[] = {8,   16,  32,  48,  64,  96,  128,
                                 160, 192, 256, 320, 384, 448, 512};

namespace {

class GroupedMatmul final : public SharedRoutine {
public:
  GroupedMatmul(const Descriptor &descriptor, bool isGradient,
                const dnnl::stream &stream);
  void run(void **buffers, std::byte *scratch) override;

private:
  /// The numbers of some rows.
  using Rows = std::span<const int64_t>;
  /// Where the scratch buffer holds a tile's rows of one tensor.
  struct Tile {
    int64_t offset = 0, rowBytes = 0;
  };

  MatmulProblem readProblem(const Descriptor &descriptor);
  void sortRows(const int64_t *groups, int64_t *ends, int64_t *order) const;
  template <typename Body>
  void forEachRow(int64_t count, int64_t rowBytes, Body body) const;
  void multiply(Rows rows, void **buffers, std::byte *matrix,
                std::byte *scratch) const;

  bool isGradient, accumulate;
  int64_t numRows = 0, numGroups = 0, matrixBytes = 0;
  /// One for each of the first `tileSizes`. None if a tensor is empty.
  std::vector<std::unique_ptr<Routine>> products;
  /// Of a; and of the result, or for the gradient of b.
  Tile left, right;
  int64_t resultBytes = 0, endsOffset, orderOffset, productOffset;
};

} // namespace

/// The product of one tile, but for its count of rows.
MatmulProblem GroupedMatmul::readProblem(const Descriptor &descriptor) {
  descriptor.expectTensors(3, 1);
  const TensorType &a = descriptor.getInputs()[0],
                   &b = descriptor.getInputs()[1],
                   &groups = descriptor.getInputs()[2],
                   &result = descriptor.getOutputs()[0];
  const TensorType &matrices = isGradient ? result : b,
                   &other = isGradient ? b : result;
  if (a.shape.size() != 2 || other.shape.size() != 2 ||
      matrices.shape.size() != 3)
    fail("the rows must have rank 2, and the matrices rank 3");
  MatmulProblem problem;
  problem.transposeA = problem.accumulate = isGradient;
  problem.transposeB = descriptor.getFlag("transpose_b");
  problem.element = a.element;
  problem.resultElement = result.element;
  problem.m = problem.k = a.shape[1];
  problem.n = other.shape[1];
  numRows = a.shape[0];
  numGroups = matrices.shape[0];

  std::vector<int64_t> expected{numGroups, problem.k, problem.n};
  if (problem.transposeB)
    std::swap(expected[1], expected[2]);
  if (matrices.shape != expected || other.shape[0] != numRows)
    fail("the operands' shapes do not give the result's");
  if (groups.element != GraphI64 || groups.shape != std::vector{numRows})
    fail("the groups are ", spell(groups.getView()),
         ", not an i64 for each of ", numRows, " rows");
  if (a.element != b.element ||
      (result.element != a.element && result.element != GraphF32))
    fail("the operands' element types do not give the result's");
  if (descriptor.getFlag("transpose_a") ||
      (isGradient ? problem.transposeB : accumulate))
    fail("only the product transposes b, and only its gradient accumulates");

  left.rowBytes = problem.k * graphElementTypeBytes(a.element);
  right.rowBytes = problem.n * graphElementTypeBytes(other.element);
  matrixBytes = problem.k * problem.n * graphElementTypeBytes(matrices.element);
  resultBytes = result.bytes;
  return problem;
}

GroupedMatmul::GroupedMatmul(const Descriptor &descriptor, bool isGradient,
                             const dnnl::stream &stream)
    : isGradient(isGradient), accumulate(descriptor.getFlag("beta")) {
  MatmulProblem problem = readProblem(descriptor);
  int64_t largest = 0, productBytes = 0;
  for (int64_t size : tileSizes) {
    if (largest >= numRows || numGroups == 0 || matrixBytes == 0)
      break;
    (isGradient ? problem.k : problem.m) = largest = size;
    products.push_back(prepareMatmul(problem, stream));
    productBytes = std::max(productBytes, products.back()->getScratchBytes());
  }
  left.offset = reserveScratch(largest * left.rowBytes);
  right.offset = reserveScratch(largest * right.rowBytes);
  productOffset = reserveScratch(productBytes);
  if (products.empty())
    numRows = numGroups = 0;
  endsOffset = reserveScratch((numGroups + 1) * int64_t{sizeof(int64_t)});
  orderOffset = reserveScratch(numRows * int64_t{sizeof(int64_t)});
}

/// Lists the rows group by group, and last those of none.
void GroupedMatmul::sortRows(const int64_t *groups, int64_t *ends,
                             int64_t *order) const {
  auto getEnd = [&](int64_t row) -> int64_t & {
    return ends[std::min<uint64_t>(groups[row], numGroups)];
  };
  std::fill_n(ends, numGroups + 1, 0);
  for (int64_t row = 0; row < numRows; ++row)
    ++getEnd(row);
  std::exclusive_scan(ends, ends + numGroups + 1, ends, int64_t{0});
  for (int64_t row = 0; row < numRows; ++row)
    order[getEnd(row)++] = row;
}

template <typename Body>
void GroupedMatmul::forEachRow(int64_t count, int64_t rowBytes,
                               Body body) const {
  constexpr int64_t leastSharedBytes = 1 << 17;
  auto visit = [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row)
      body(row);
  };
  count *rowBytes < leastSharedBytes ? visit(0, count)
                                     : forEachShare(count, visit);
}

/// For rows that fit one tile.
void GroupedMatmul::multiply(Rows rows, void **buffers, std::byte *matrix,
                             std::byte *scratch) const {
  const int64_t *size = std::ranges::lower_bound(tileSizes, std::ssize(rows));
  auto fill = [&](Tile tile, const void *tensor) {
    forEachRow(*size, tile.rowBytes, [&](int64_t row) {
      std::byte *to = scratch + tile.offset + row * tile.rowBytes;
      if (row >= std::ssize(rows))
        std::memset(to, 0, tile.rowBytes);
      else
        std::memcpy(to,
                    static_cast<const std::byte *>(tensor) +
                        rows[row] * tile.rowBytes,
                    tile.rowBytes);
    });
  };
  fill(left, buffers[0]);
  void *operands[] = {scratch + left.offset, matrix, scratch + right.offset};
  if (isGradient) {
    fill(right, buffers[1]);
    std::swap(operands[1], operands[2]);
  }
  products[size - tileSizes]->run(operands, scratch + productOffset);
  if (!isGradient)
    forEachRow(std::ssize(rows), right.rowBytes, [&](int64_t row) {
      std::memcpy(
          static_cast<std::byte *>(buffers[3]) + rows[row] * right.rowBytes,
          scratch + right.offset + row * right.rowBytes, right.rowBytes);
    });
}

void GroupedMatmul::run(void **buffers, std::byte *scratch) {
  auto *result = static_cast<std::byte *>(buffers[3]);
  if (products.empty()) {
    if (!accumulate)
      std::fill_n(result, resultBytes, std::byte{});
    return;
  }
  auto *ends = reinterpret_cast<int64_t *>(scratch + endsOffset),
       *order = reinterpret_cast<int64_t *>(scratch + orderOffset);
  sortRows(static_cast<const int64_t *>(buffers[2]), ends, order);

  auto *matrices = isGradient ? result : static_cast<std::byte *>(buffers[1]);
  int64_t next = 0;
  for (int64_t group = 0; group < numGroups; ++group) {
    std::byte *matrix = matrices + group * matrixBytes;
    if (isGradient && !accumulate)
      std::memset(matrix, 0, matrixBytes);
    while (next < ends[group]) {
      int64_t count =
          std::min(ends[group] - next, tileSizes[products.size() - 1]);
      multiply(Rows(order + next, count), buffers, matrix, scratch);
      next += count;
    }
  }
  for (; !isGradient && next < numRows; ++next)
    std::memset(result + order[next] * right.rowBytes, 0, right.rowBytes);
}

std::unique_ptr<Routine> graph::runtime::prepareGroupedMatmul(
    const Descriptor &descriptor, bool isGradient, const dnnl::stream &stream) {
  return std::make_unique<GroupedMatmul>(descriptor, isGradient, stream);
}
