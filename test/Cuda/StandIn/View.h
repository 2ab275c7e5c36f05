// The stand-in's access to tensors. The stand-in is preloaded by tests in place
// of the CUDA calls that need a GPU: it computes slowly, in f64, on host
// memory, and aborts on any call that breaks a rule that it knows.

#ifndef GRAPH_TEST_CUDA_STANDIN_VIEW_H
#define GRAPH_TEST_CUDA_STANDIN_VIEW_H

#include <cublasLt.h>
#include <cudnn.h>

#include <array>
#include <cstdint>
#include <span>

namespace standin {

void require(bool condition, const char *rule);
/// Whether the variable STAND_IN holds `word`. Tests ask in this way for
/// refusals that a device might give.
bool isAsked(const char *word);
/// Prints the event if "trace" is asked for.
void trace(const char *event);
/// Aborts unless the bytes lie within one block from cudaMalloc.
void requireOnDevice(const void *data, size_t bytes);
/// The block from cudaMalloc or cudaHostAlloc that holds the byte, or nothing.
std::span<char> findBlock(const void *data);

/// In the order N, C, H, W.
using Index = std::array<int, 4>;

/// Calls `body` with every index below `sizes`, in row-major order.
template <typename Body>
void forEachIndex(const Index &sizes, Body body) {
  for (int n = 0; n < sizes[0]; ++n)
    for (int c = 0; c < sizes[1]; ++c)
      for (int h = 0; h < sizes[2]; ++h)
        for (int w = 0; w < sizes[3]; ++w)
          body(Index{n, c, h, w});
}

/// Device memory, seen through a descriptor that the real cuDNN holds.
struct View {
  View(cudnnTensorDescriptor_t descriptor, const void *data);
  View(cudnnFilterDescriptor_t descriptor, const void *data);
  View(cudnnDataType_t type, Index sizes, Index strides, const void *data);

  double get(const Index &index, int plane = 0) const;
  void set(const Index &index, double value, int plane = 0) const;
  /// Writes alpha * value + beta * old, and does not read if beta is 0.
  void blend(const Index &index, double value, const void *alpha,
             const void *beta, int plane = 0) const;

  /// Calls `body` with every index and plane.
  template <typename Body>
  void forEachElement(Body body) const {
    for (int plane = 0; plane < planes; ++plane)
      forEachIndex(sizes, [&](const Index &index) { body(index, plane); });
  }

  int64_t getOffset(const Index &index, int plane = 0) const;
  /// One more than the last offset.
  int64_t getSpan() const;

  cudnnDataType_t type{};
  Index sizes{}, strides{};
  /// The axis D, which only a volume has.
  int planes = 1, planeStride = 0;
  void *data;

private:
  using Axes = std::array<int, 5>;

  void setAxes(int rank, const Axes &allSizes, const Axes &allStrides);
  void checkMemory() const;
};

} // namespace standin

#endif // GRAPH_TEST_CUDA_STANDIN_VIEW_H
