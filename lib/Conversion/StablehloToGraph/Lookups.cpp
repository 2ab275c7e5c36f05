// StableHLO's gather, scatter and dynamic slices.
//
// The axes that every window covers whole become the columns of a matrix, and
// the others its rows. So an embedding's lookup moves whole rows.

#include "Site.h"

namespace mlir::graph::hlo {
namespace {

/// The names that gather and scatter have for the same fields.
struct LookupFields {
  StringLiteral attribute, offsets, collapsed, batching, indexBatching, map;
};

/// Where the windows lie. They are the elements of a gather's result, or of a
/// scatter's updates.
struct Lookup {
  /// Returns false after an error.
  bool read(Site &site, const LookupFields &fields, Expr indices,
            ArrayRef<int64_t> windows);
  /// The row of each element, as [windows, rows of a window]. Unless it is
  /// clamped, a window that reaches outside lies `nowhere` as a whole. That is
  /// XLA's rule, on which JAX's gradient of a gather relies.
  Expr findRows(Site &site, bool clamps) const;

  Numbers shape, sizes;
  /// The operand's axes that are the matrix's rows, and its columns.
  Numbers rowAxes, columnAxes;
  /// The windows' axes: those of the indices, of rows, and of columns.
  Numbers order, batchSizes, windowRowAxes;
  /// For each of the operand's axes, null or where the windows start.
  Results starts;
};

} // namespace

/// An unsigned index that i64 cannot hold is past any end.
static Expr widenIndex(Expr index, bool isUnsigned) {
  Expr wide =
      convertElements(index, isUnsigned, index.expansion->getIndexType());
  return isUnsigned ? select(wide < 0, 0x1p62, wide) : wide;
}

bool Lookup::read(Site &site, const LookupFields &fields, Expr indices,
                  ArrayRef<int64_t> windows) {
  auto name = [&](StringRef field) {
    return (fields.attribute + "." + field).str();
  };
  shape = Numbers(site.inputs[0].getShape());
  int64_t rank = std::ssize(shape);
  int64_t vectorAxis =
      site.getNumber(name("index_vector_dim"), 0, 0, indices.getRank());
  Numbers indexShape(indices.getShape());
  if (vectorAxis == indices.getRank())
    indexShape.push_back(1);
  Numbers offsets = site.getAxes(name(fields.offsets), std::ssize(windows)),
          batching = site.getAxes(name(fields.batching), rank),
          indexBatching =
              site.getAxes(name(fields.indexBatching), indices.getRank()),
          map = site.getAxes(name(fields.map), rank),
          spanned = listOthers(
              join({site.getAxes(name(fields.collapsed), rank), batching}),
              rank),
          indexAxes = listOthers(vectorAxis, std::ssize(indexShape));
  order = listOthers(offsets, std::ssize(windows));
  batchSizes = pick(indexShape, indexAxes);
  if (!site.require(offsets.size() == spanned.size() &&
                        batching.size() == indexBatching.size() &&
                        !llvm::is_contained(indexBatching, vectorAxis) &&
                        std::ssize(map) == indexShape[vectorAxis] &&
                        batchSizes == pick(windows, order) &&
                        isa<IntegerType>(indices.getElementType()),
                    "has dimension numbers that do not fit its tensors"))
    return false;

  int64_t count = multiplyAll(batchSizes);
  Expr vectors = reshapeTo(
      permute(reshapeTo(indices, indexShape), join({indexAxes, vectorAxis})),
      {count, std::ssize(map)});
  starts.assign(rank, {});
  for (auto [place, axis] : llvm::enumerate(map))
    starts[axis] = widenIndex(stridedSlice(vectors, {0, int64_t(place)},
                                           {count, int64_t(place) + 1}, {1, 1}),
                              site.isUnsigned(1));
  for (auto [axis, own] : llvm::zip_equal(batching, indexBatching))
    starts[axis] = reshapeTo(broadcastTo(countAlong(site.e, indexShape[own],
                                                    own - (own > vectorAxis),
                                                    std::ssize(batchSizes)),
                                         batchSizes),
                             {count, 1});
  sizes.assign(rank, 1);
  Numbers windowColumns;
  for (auto [axis, offset] : llvm::zip_equal(spanned, offsets)) {
    sizes[axis] = windows[offset];
    bool isWhole = !starts[axis] && sizes[axis] == shape[axis];
    (isWhole ? columnAxes : windowRowAxes).push_back(axis);
    (isWhole ? windowColumns : order).push_back(offset);
    site.require(sizes[axis] <= shape[axis], "has a window past its operand");
  }
  order.append(windowColumns);
  rowAxes = listOthers(columnAxes, rank);
  return site.isSound();
}

Expr Lookup::findRows(Site &site, bool clamps) const {
  int64_t count = multiplyAll(batchSizes), rank = 1 + std::ssize(rowAxes);
  Numbers column(rank, 1);
  column.front() = count;
  Expr row = site.e.integer(0), isInside = row == 0;
  for (auto [place, axis] : llvm::enumerate(rowAxes)) {
    Expr at =
             starts[axis] ? reshapeTo(starts[axis], column) : site.e.integer(0),
         size = site.e.integer(shape[axis]);
    Expr last = site.e.integer(shape[axis] - sizes[axis]);
    isInside = isInside & (at >= 0) & (at <= last);
    at = minimum(maximum(at, 0), last);
    if (sizes[axis] != 1)
      at = at + countAlong(site.e, sizes[axis], int64_t(place) + 1, rank);
    row = row * size + at;
  }
  if (!clamps)
    row = select(isInside, row, site.e.integer(nowhere));
  Numbers within = pick(sizes, rowAxes);
  return reshapeTo(broadcastTo(row, join({count, within})),
                   {count, multiplyAll(within)});
}

static Expr toMatrix(const Lookup &lookup, Expr x) {
  return reshapeTo(permute(x, join({lookup.rowAxes, lookup.columnAxes})),
                   {multiplyAll(pick(lookup.shape, lookup.rowAxes)),
                    multiplyAll(pick(lookup.shape, lookup.columnAxes))});
}

static Expr fromMatrix(const Lookup &lookup, Expr matrix) {
  Numbers order = join({lookup.rowAxes, lookup.columnAxes});
  return unpermute(reshapeTo(matrix, pick(lookup.shape, order)), order);
}

static Results importGather(Site &site) {
  ArrayRef<int64_t> shape = site.getType().getShape();
  Lookup lookup;
  if (!lookup.read(site,
                   {"dimension_numbers", "offset_dims", "collapsed_slice_dims",
                    "operand_batching_dims", "start_indices_batching_dims",
                    "start_index_map"},
                   site.inputs[1], shape))
    return {};
  Expr rows = takeAlong(toMatrix(lookup, site.inputs[0]),
                        lookup.findRows(site, /*clamps=*/true), 0);
  return {unpermute(reshapeTo(rows, pick(shape, lookup.order)), lookup.order)};
}

/// `places` is [rows, 1].
static Expr replaceRows(Expr x, Expr places, Expr rows) {
  return x.expansion->create<ScatterElementsOp>(
      {x, broadcastTo(places, rows.getShape()), rows},
      x.expansion->attribute("axis", 0));
}

/// `places` is [windows, rows of a window], whose rows are distinct, and
/// `updates` has the columns too.
Expr scatterRows(Site &site, unsigned region, Expr x, Expr places, Expr updates,
                 bool areDistinct) {
  if (!site.isSound() || multiplyAll(x.getShape()) == 0)
    return x;
  expr::Expansion &e = site.e;
  int64_t rows = x.getShape()[0], columns = x.getShape()[1];
  if (site.combinesWith(region, "add") && !x.getElementType().isInteger(1))
    return e.create<ScatterAddOp>({x, places, updates}, e.attribute("axis", 0));

  auto update = [&](Expr into, Expr at, Expr with) {
    int64_t count = multiplyAll(at.getShape());
    Expr old =
        takeAlong(into, minimum(reshapeTo(at, count), e.integer(rows - 1)), 0);
    return replaceRows(
        into, reshapeTo(at, {count, 1}),
        site.applyRegion(region, {old, reshapeTo(with, {count, columns})},
                         1)[0]);
  };
  Block &block = site.op->getRegion(region).front();
  bool ignoresOld = block.getNumArguments() && block.getArgument(0).use_empty();
  if (areDistinct || ignoresOld || places.getShape()[0] == 1)
    return update(x, places, updates);
  return repeat(e, places.getShape()[0], x, [&](Expr window, Results into) {
    Expr at = takeAlong(places, window, 0),
         with = takeAlong(updates, window, 0);
    return Results{update(into[0], at, with)};
  })[0];
}

static Results importScatter(Site &site) {
  Expr updates = site.inputs[2];
  Lookup lookup;
  if (!site.require(site.inputs.size() == 3,
                    "is imported only for one tensor") ||
      !lookup.read(site,
                   {"scatter_dimension_numbers", "update_window_dims",
                    "inserted_window_dims", "input_batching_dims",
                    "scatter_indices_batching_dims",
                    "scatter_dims_to_operand_dims"},
                   site.inputs[1], updates.getShape()))
    return {};
  Expr matrix = toMatrix(lookup, site.inputs[0]),
       places = lookup.findRows(site, /*clamps=*/false);
  if (!site.isSound())
    return {};
  updates = reshapeTo(permute(updates, lookup.order),
                      join({places.getShape(), matrix.getShape().back()}));
  return {fromMatrix(lookup,
                     scatterRows(site, 0, matrix, places, updates,
                                 site.getText("unique_indices") == "true"))};
}

/// One window, whose starts are the operands from `first` on.
static std::optional<Lookup> readWindow(Site &site, unsigned first,
                                        ArrayRef<int64_t> sizes) {
  Lookup lookup{Numbers(site.inputs[0].getShape()), Numbers(sizes)};
  if (!site.require(site.inputs.size() == first + sizes.size() &&
                        sizes.size() == lookup.shape.size(),
                    "needs a start and a size for each axis"))
    return std::nullopt;
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    site.require(size <= lookup.shape[axis], "has a window past its operand");
    lookup.starts.push_back(
        widenIndex(site.inputs[first + axis], site.isUnsigned(first + axis)));
    (size == lookup.shape[axis] ? lookup.columnAxes : lookup.rowAxes)
        .push_back(static_cast<int64_t>(axis));
  }
  lookup.order = join({lookup.rowAxes, lookup.columnAxes});
  return site.isSound() ? std::optional(lookup) : std::nullopt;
}

static Results importDynamicSlice(Site &site) {
  ArrayRef<int64_t> sizes = site.getType().getShape();
  std::optional<Lookup> lookup = readWindow(site, 1, sizes);
  if (!lookup)
    return {};
  Expr rows = takeAlong(toMatrix(*lookup, site.inputs[0]),
                        lookup->findRows(site, /*clamps=*/true), 0);
  return {
      unpermute(reshapeTo(rows, pick(sizes, lookup->order)), lookup->order)};
}

static Results importDynamicUpdate(Site &site) {
  Expr update = site.inputs[1];
  std::optional<Lookup> lookup = readWindow(site, 2, update.getShape());
  if (!lookup)
    return {};
  int64_t rows = multiplyAll(pick(lookup->sizes, lookup->rowAxes)),
          columns = multiplyAll(pick(lookup->sizes, lookup->columnAxes));
  return {fromMatrix(
      *lookup,
      replaceRows(toMatrix(*lookup, site.inputs[0]),
                  reshapeTo(lookup->findRows(site, /*clamps=*/true), {rows, 1}),
                  reshapeTo(permute(update, lookup->order), {rows, columns})))};
}

void addLookupRules(Rules &rules) {
  rules["stablehlo.gather"] = {importGather, 2};
  rules["stablehlo.scatter"] = {importScatter, 3, 1};
  rules["stablehlo.dynamic_slice"] = {importDynamicSlice, 1};
  rules["stablehlo.dynamic_update_slice"] = {importDynamicUpdate, 2};
}

} // namespace mlir::graph::hlo
