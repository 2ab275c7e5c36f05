// Takes the tiles of NHWC images to Winograd's points, and back.

#ifndef GRAPH_RUNTIME_CPU_SIMD_WINOGRADIMAGES_H
#define GRAPH_RUNTIME_CPU_SIMD_WINOGRADIMAGES_H

#include "core/Problems.h"
#include "cpu/simd/BlockProduct.h"
#include "cpu/simd/WinogradTransforms.h"

#include <vector>

namespace graph::runtime::GRAPH_ISA::winograd {

/// One matrix for each point.
struct Points {
  /// An odd number of cache lines apart, so that they fall in different sets.
  static int64_t getStride(int64_t rows, int64_t columns) {
    return rows * roundUp(columns, lanes) | lanes;
  }
  float *operator[](int64_t point) const { return data + point * stride; }

  float *data;
  int64_t stride;
};

/// An image under the tiles that cover a convolution's result.
class TiledImage {
public:
  TiledImage(ImageSizes sizes, ImageSizes result, Extent padding = {0, 0});

  int64_t countTiles() const { return sizes[0] * tilesDown * tilesAcross; }
  int64_t countElements() const {
    return sizes[0] * sizes[1] * sizes[2] * sizes[3];
  }
  int64_t countChannels() const { return sizes[1]; }

  /// The pixels of `result` whose windows hold this image's `pixel`.
  std::vector<int64_t> listWindows(int64_t pixel,
                                   const TiledImage &result) const;

  /// In both, the matrix of each point has a row for each tile, and its rows
  /// are `rowStride` apart.
  GRAPH_SIMD void readPatches(const float *image, Range tiles, Points to,
                              int64_t rowStride) const;
  void writeTiles(float *image, Range tiles, Range channels, Points from,
                  int64_t rowStride, bool accumulate) const;

private:
  template <size_t Side, typename Float>
  std::array<Float *, Side * Side> locate(Float *image, int64_t tile,
                                          Float *outside) const;

  ImageSizes sizes;
  Extent padding;
  int64_t tilesDown, tilesAcross;
  /// A pixel of padding.
  std::vector<float> zeros;
};

} // namespace graph::runtime::GRAPH_ISA::winograd

#endif // GRAPH_RUNTIME_CPU_SIMD_WINOGRADIMAGES_H
