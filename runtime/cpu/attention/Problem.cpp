// Reads and checks the descriptors of attention.

#include "cpu/attention/Problem.h"

#include "core/Error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace graph::runtime;
using namespace graph::runtime::attention;
using Shape = std::vector<int64_t>;

/// A head's number among the positions in `sizes`, after broadcasting is
/// undone.
static int64_t renumber(int64_t head, const Matrices &matrices,
                        const Shape &sizes) {
  int64_t number = 0, stride = 1;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (matrices.batch[axis] != 1)
      number += head % matrices.allHeads[axis] * stride;
    head /= matrices.allHeads[axis];
    stride *= sizes[axis];
  }
  return number;
}

int64_t Matrices::locate(int64_t head) const {
  return renumber(head, *this, batch) * countElements();
}

int64_t Matrices::findFirstSharer(int64_t head) const {
  return renumber(head, *this, allHeads);
}

static Shape padWithOnes(Shape shape, size_t rank) {
  shape.insert(shape.begin(), rank - std::min(rank, shape.size()), 1);
  return shape;
}

Problem::Problem(const Descriptor &descriptor, bool isGradient)
    : isGradient(isGradient), isCausal(descriptor.getFlag("causal")) {
  std::vector<Matrices *> all = {&q, &k, &v};
  if (isGradient)
    all = {&dy, &q, &k, &v, &y, &logSumExp};
  if (descriptor.has("dropout")) {
    all.push_back(&seeds.emplace());
    dropout = descriptor.getReal("dropout");
    if (!(dropout >= 0 && dropout < 1))
      fail("dropout must be at least 0, and below 1");
  }
  if (descriptor.getInputs().size() > all.size())
    all.push_back(&mask.emplace());
  std::vector<Matrices *> results = {&y, &logSumExp};
  if (isGradient)
    results = {&dq, &dk, &dv};
  descriptor.expectTensors(all.size(), results.size());
  std::ranges::copy(results, std::back_inserter(all));
  std::vector<TensorType> given = descriptor.getInputs();
  std::ranges::copy(descriptor.getOutputs(), std::back_inserter(given));

  auto isSeeds = [&](const Matrices &tensor) {
    return seeds && &tensor == &*seeds;
  };
  auto countMissingAxes = [&](const Matrices &tensor) -> size_t {
    return isSeeds(tensor) ? 2 : &tensor == &logSumExp;
  };
  Shape batch;
  for (int buffer = 0; buffer < std::ssize(all); ++buffer) {
    Shape shape = given[buffer].shape;
    shape.insert(shape.end(), countMissingAxes(*all[buffer]), 1);
    shape = padWithOnes(shape, 2);
    *all[buffer] = {buffer,
                    given[buffer].element,
                    given[buffer].bytes,
                    shape.end()[-2],
                    shape.back(),
                    Shape(shape.begin(), shape.end() - 2)};
    batch = padWithOnes(batch, shape.size() - 2);
    Shape own = padWithOnes(all[buffer]->batch, batch.size());
    std::ranges::transform(
        batch, own, batch.begin(),
        [](int64_t size, int64_t other) { return size == 1 ? other : size; });
  }
  heads = TensorType::get(GraphI8, batch).bytes;
  queries = q.rows, features = q.columns, keys = v.rows, values = v.columns;
  scale = descriptor.getWord("scale") == "auto"
              ? 1 / std::sqrt(static_cast<double>(features))
              : descriptor.getReal("scale");

  auto expect = [&](Matrices &tensor, int64_t rows, int64_t columns,
                    bool takesBooleans = false) {
    tensor.batch = padWithOnes(tensor.batch, batch.size());
    tensor.allHeads = batch;
    const TensorType &type = given[tensor.buffer];
    if (tensor.rows != rows || tensor.columns != columns ||
        !std::ranges::equal(tensor.batch, batch, [](int64_t own, int64_t size) {
          return own == size || own == 1;
        })) {
      Shape wanted = batch;
      wanted.insert(wanted.end(), {rows, columns});
      wanted.resize(wanted.size() - countMissingAxes(tensor));
      fail("tensor ", tensor.buffer, " is ", spell(type.getView()), ", not ",
           spell(TensorType::get(type.element, wanted).getView()));
    }
    if (isSeeds(tensor)) {
      if (type.element != GraphI64)
        fail("the seeds are ", spell(type.getView()), ", but must hold i64");
      return;
    }
    bool fits = q.element == GraphF64
                    ? type.element == GraphF64
                    : type.element == GraphF32 || type.element == GraphF16 ||
                          type.element == GraphBF16;
    if (!fits && !(takesBooleans && type.element == GraphI1))
      fail("tensor ", tensor.buffer, " is ", spell(type.getView()),
           ", but all must hold f64, or all narrower floats");
  };
  expect(q, queries, features);
  expect(k, keys, features);
  expect(v, keys, values);
  expect(y, queries, values);
  expect(logSumExp, queries, 1);
  if (seeds)
    expect(*seeds, 1, 1);
  if (mask)
    expect(*mask, mask->rows == 1 ? 1 : queries, mask->columns == 1 ? 1 : keys,
           /*takesBooleans=*/true);
  if (!isGradient)
    return;
  expect(dy, queries, values);
  expect(dq, queries, features);
  expect(dk, keys, features);
  expect(dv, keys, values);
}
