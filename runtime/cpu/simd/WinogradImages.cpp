// Takes the tiles of NHWC images to Winograd's points, and back.

#include "cpu/simd/WinogradImages.h"

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;
using namespace graph::runtime::GRAPH_ISA::winograd;

TiledImage::TiledImage(ImageSizes sizes, ImageSizes result, Extent padding)
    : sizes(sizes), padding(padding), tilesDown(divideUp(result[2], tileSide)),
      tilesAcross(divideUp(result[3], tileSide)), zeros(sizes[1]) {}

std::vector<int64_t> TiledImage::listWindows(int64_t pixel,
                                             const TiledImage &result) const {
  auto [batch, filters, height, width] = result.sizes;
  int64_t index = pixel / sizes[3] / sizes[2],
          bottom = (pixel / sizes[3] % sizes[2]) + padding[0],
          right = (pixel % sizes[3]) + padding[1];
  constexpr int64_t reach = filterSide - 1;
  std::vector<int64_t> pixels;
  for (int64_t y = bottom - reach; y <= bottom; ++y)
    for (int64_t x = right - reach; x <= right; ++x)
      if (y >= 0 && y < height && x >= 0 && x < width)
        pixels.push_back((((index * height) + y) * width) + x);
  return pixels;
}

/// The pixels of the square that starts at a tile.
template <size_t Side, typename Float>
std::array<Float *, Side * Side> TiledImage::locate(Float *image, int64_t tile,
                                                    Float *outside) const {
  auto [batch, channels, height, width] = sizes;
  auto [strip, column] =
      std::div(static_cast<int>(tile), static_cast<int>(tilesAcross));
  auto [index, row] = std::div(strip, static_cast<int>(tilesDown));
  int64_t top = row * int64_t{tileSide} - padding[0],
          left = column * int64_t{tileSide} - padding[1];
  std::array<Float *, Side * Side> pixels;
  auto pixel = pixels.begin();
  for (int64_t y = top; y < top + int64_t{Side}; ++y)
    for (int64_t x = left; x < left + int64_t{Side}; ++x)
      *pixel++ = y >= 0 && y < height && x >= 0 && x < width
                     ? image + ((index * height + y) * width + x) * channels
                     : outside;
  return pixels;
}

GRAPH_SIMD void TiledImage::readPatches(const float *image, Range tiles,
                                        Points to, int64_t rowStride) const {
  constexpr size_t side = patchSide;
  auto next = locate<side>(image, tiles.begin, zeros.data());
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    auto pixels = next;
    next = locate<side>(image, tile + 1, zeros.data());
    float *row = to.data + (tile - tiles.begin) * rowStride;
    for (int64_t c = 0; c < countChannels(); c += lanes) {
      Mask mask = getMask(countChannels() - c);
      transformSquare<PatchToPoints>(
          [&](size_t index) GRAPH_SIMD_INLINE {
            if (index % side >= side - tileSide)
              prefetch(next[index] + c);
            return load(pixels[index] + c, mask);
          },
          [&](size_t point, Vector value)
              GRAPH_SIMD_INLINE { store(row + point * to.stride + c, value); });
    }
  }
}

void TiledImage::writeTiles(float *image, Range tiles, Range channels,
                            Points from, int64_t rowStride,
                            bool accumulate) const {
  auto write = [&](int64_t tile, const auto &pixels,
                   const auto &next) GRAPH_SIMD {
    const float *row =
        from.data + (tile - tiles.begin) * rowStride - channels.begin;
    for (int64_t c = channels.begin; c < channels.end; c += lanes) {
      Mask mask = getMask(channels.end - c);
      transformSquare<PointsToTile>(
          [&](size_t point)
              GRAPH_SIMD_INLINE { return load(row + point * from.stride + c); },
          [&](size_t index, Vector value) GRAPH_SIMD_INLINE {
            prefetch(next[index] + c);
            if (pixels[index])
              store(pixels[index] + c, value, mask, accumulate);
          });
    }
  };
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile)
    write(tile, locate<tileSide, float>(image, tile, nullptr),
          locate<tileSide>(image, tile + 1, image));
}
