// Products of floats that lie in one core's cache, in blocks on the stack.

#include "cpu/simd/BlockProduct.h"
#include "cpu/simd/Routines.h"

using namespace graph::runtime;
using namespace graph::runtime::GRAPH_ISA;

constexpr int64_t smallDepth = 128 * termsPerLane, smallColumns = 128;

/// A block of the factor as Elements. Unless those are floats, it is in `room`.
GRAPH_SIMD static Factor<Element> readBlock(Factor<float> factor, Range rows,
                                            Range columns, Element *room) {
  const float *from = &factor.at(rows.begin, columns.begin);
  if (std::is_same_v<Element, float>)
    return {reinterpret_cast<const Element *>(from), factor.stride,
            factor.transposed};
  if (factor.transposed)
    std::swap(rows, columns);
  int64_t pitch = roundUp(columns.size(), lanes), last = pitch - lanes;
  Element *to = room;
  for (int64_t row = 0; row < rows.size(); ++row) {
    for (int64_t j = 0; j < last; j += lanes)
      store(to + j, load(from + j), allLanes);
    store(to + last, load(from + last, getMask(columns.size() - last)),
          allLanes);
    from += factor.stride;
    to += pitch;
  }
  return {room, pitch, factor.transposed};
}

GRAPH_SIMD static void scaleResult(const ScaledProduct<float> &product) {
  for (int64_t row = 0; row < product.m; ++row)
    for (int64_t j = 0; j < product.n; j += lanes) {
      float *c = product.c + row * product.stride + j;
      Mask mask = getMask(product.n - j);
      store(c, product.scale * load(c, mask), mask);
    }
}

void GRAPH_ISA::computeSmall(const ScaledProduct<float> &product) {
  constexpr int64_t smallLanes = smallDepth / termsPerLane;
  alignas(Vector) float panels[smallLanes * smallColumns],
      rounded[smallLanes * smallColumns];
  auto *room = reinterpret_cast<Element *>(rounded);
  for (int64_t k = 0; k < product.k; k += smallDepth)
    for (int64_t n = 0; n < product.n; n += smallColumns) {
      Range depth = Range{0, product.k}.take(k, smallDepth),
            columns = Range{0, product.n}.take(n, smallColumns);
      Factor<Element> b = readBlock(product.b, depth, columns, room);
      packPanels(b.data, b.stride, b.transposed, depth.size(), columns.size(),
                 panels);
      for (int64_t m = 0; m < product.m; m += panelWidth) {
        Range rows = Range{0, product.m}.take(m, panelWidth);
        Factor<Element> a = readBlock(product.a, rows, depth, room);
        multiplyBlock({rows.size(), columns.size(), depth.size()},
                      a.transposed ? Left::byColumns(a.data, a.stride)
                                   : Left::byRows(a.data, a.stride),
                      panels,
                      {product.c + m * product.stride + n, product.stride,
                       product.accumulate || k > 0});
      }
    }
  if (product.scale != 1)
    scaleResult(product);
}
