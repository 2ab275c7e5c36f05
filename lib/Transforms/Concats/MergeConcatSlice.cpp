// --merge-concat-slice: takes slices of a concat from its pieces.

#include "ConcatAcrossCalls.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/Concats/Passes.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {
#define GEN_PASS_DEF_MERGECONCATSLICE
#include "graph/Transforms/Concats/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

namespace {

/// What a concat joins, and where each piece begins along its axis.
struct ConcatPieces {
  /// Nothing if a size along the axis is dynamic.
  static std::optional<ConcatPieces> of(ConcatOp concat);

  /// The piece that holds a position.
  size_t find(int64_t position) const {
    return llvm::upper_bound(starts, position) - starts.begin() - 1;
  }

  int64_t axis;
  SmallVector<Value> values;
  /// One more than `values`: the last is the whole size.
  SmallVector<int64_t> starts{0};
};

/// A slice with constant lists, which reach at least to the concat's axis.
struct ConstantSlice {
  static std::optional<ConstantSlice> of(StridedSliceOp slice,
                                         const ConcatPieces &pieces);

  /// The same slice of one piece, with `along` in place of the concat's axis.
  Value apply(OpBuilder &builder, Value piece, int64_t axis, SliceRange along,
              Type type = {});

  StridedSliceOp slice;
  SmallVector<int64_t> begin, end, strides;
  SliceRange range;
  /// The pieces of its first and last element.
  size_t first = 0, last = 0;
};

class SliceMerger {
public:
  explicit SliceMerger(const Remarks &remarks) : remarks(remarks) {}

  void merge(ConcatOp concat);

private:
  void rewrite(ConstantSlice &cut, const ConcatPieces &pieces);
  void decline(Operation *slice, const Twine &reason) {
    remarks.declined(slice->getLoc(), "Slice", reason);
  }

  const Remarks &remarks;
  /// For the slices made here, how many concats they have come through.
  DenseMap<Operation *, int> depths;
};

} // namespace

/// Through shared concats nested deeper, many slices would take quadratic time.
static constexpr int maxDepth = 16;

static int64_t getAxis(ConcatOp concat) {
  return normalizeAxis(concat.getAxis(), concat.getType().getRank());
}

std::optional<ConcatPieces> ConcatPieces::of(ConcatOp concat) {
  ConcatPieces pieces{getAxis(concat)};
  SmallVector<Value> pending(llvm::reverse(concat.getValues()));
  while (!pending.empty()) {
    Value piece = pending.pop_back_val();
    auto inner = piece.getDefiningOp<ConcatOp>();
    if (inner && inner->hasOneUse() && getAxis(inner) == pieces.axis) {
      llvm::append_range(pending, llvm::reverse(inner.getValues()));
      continue;
    }
    int64_t size = getTensorType(piece).getDimSize(pieces.axis), end = 0;
    if (ShapedType::isDynamic(size) ||
        llvm::AddOverflow(pieces.starts.back(), size, end))
      return std::nullopt;
    pieces.values.push_back(piece);
    pieces.starts.push_back(end);
  }
  return pieces;
}

std::optional<ConstantSlice> ConstantSlice::of(StridedSliceOp slice,
                                               const ConcatPieces &pieces) {
  ConstantSlice cut{slice};
  for (auto [list, operand, whole] :
       {std::tuple(&cut.begin, slice.getBegin(), int64_t{0}),
        std::tuple(&cut.end, slice.getEnd(), int64_t{INT64_MAX}),
        std::tuple(&cut.strides, slice.getStrides(), int64_t{1})}) {
    // A list behind a depend is known, but replacing it would drop the edge.
    std::optional<SmallVector<int64_t>> sizes = matchSizes(operand);
    if (!sizes || operand.getDefiningOp<DependOp>())
      return std::nullopt;
    *list = *sizes;
    if (std::ssize(*list) <= pieces.axis)
      list->resize(pieces.axis + 1, whole);
  }
  cut.range = SliceRange::get(cut.begin[pieces.axis], cut.end[pieces.axis],
                              cut.strides[pieces.axis], pieces.starts.back());
  // Nothing else has compared a declared size with that of nested pieces.
  if (!areCompatible(slice.getType().getDimSize(pieces.axis), cut.range.size))
    return std::nullopt;
  if (auto [start, step, size] = cut.range; size > 0) {
    cut.first = pieces.find(start);
    cut.last = pieces.find(start + (size - 1) * step);
  }
  return cut;
}

Value ConstantSlice::apply(OpBuilder &builder, Value piece, int64_t axis,
                           SliceRange along, Type type) {
  int64_t last = along.start + (along.size - 1) * along.step;
  begin[axis] = along.size > 0 ? along.start : 0;
  strides[axis] = along.size > 1 ? along.step : 1;
  if (along.size == 0)
    end[axis] = 0;
  else if (strides[axis] > 0)
    end[axis] = last + 1;
  else // An end of -1 would count from the back.
    end[axis] = last > 0 ? last - 1 : INT64_MIN;

  bool takesAll = llvm::all_of(llvm::seq(begin.size()), [&](size_t dim) {
    int64_t size = getTensorType(piece).getDimSize(dim);
    if (ShapedType::isDynamic(size))
      return begin[dim] == 0 && end[dim] == INT64_MAX && strides[dim] == 1;
    SliceRange taken =
        SliceRange::get(begin[dim], end[dim], strides[dim], size);
    return taken.size == size && (taken.step > 0 || size <= 1);
  });
  if (takesAll && (!type || type == piece.getType()))
    return piece;
  Location loc = slice.getLoc();
  SmallVector<Value> operands{piece};
  for (ArrayRef<int64_t> list : {begin, end, strides})
    operands.push_back(createSizes(builder, loc, list));
  return type ? StridedSliceOp::create(builder, loc, TypeRange(type), operands)
              : StridedSliceOp::create(builder, loc, operands[0], operands[1],
                                       operands[2], operands[3]);
}

void SliceMerger::rewrite(ConstantSlice &cut, const ConcatPieces &pieces) {
  StridedSliceOp slice = cut.slice;
  OpBuilder builder(slice);
  bool isOnePiece = cut.first == cut.last, isGone = false;
  int depth = depths.lookup(slice) + 1;
  SmallVector<Value> parts;
  SliceRange rest = cut.range;
  do {
    size_t index = isOnePiece ? cut.first : pieces.find(rest.start);
    int64_t from = rest.start - pieces.starts[index];
    int64_t room =
        rest.step > 0 ? pieces.starts[index + 1] - 1 - rest.start : from;
    int64_t size = isOnePiece
                       ? rest.size
                       : std::min(rest.size, room / std::abs(rest.step) + 1);
    parts.push_back(cut.apply(builder, pieces.values[index], pieces.axis,
                              {from, rest.step, size},
                              isOnePiece ? slice.getType() : Type()));
    isGone = isOnePiece && parts.back() == pieces.values[index];
    if (parts.back() != pieces.values[index])
      depths[parts.back().getDefiningOp()] = depth;
    rest.size -= size;
    rest.start += rest.size > 0 ? size * rest.step : 0;
  } while (rest.size > 0);

  remarks.saved(slice.getLoc(), "Slice",
                isGone ? "the slice is one of the concat's pieces"
                       : "the slice now reads " + Twine(parts.size()) + " of " +
                             Twine(pieces.values.size()) + " pieces",
                isGone ? countBytes(slice.getType()) : 0);
  slice.replaceAllUsesWith(
      isOnePiece ? parts.front()
                 : ConcatOp::create(builder, slice.getLoc(), slice.getType(),
                                    parts, pieces.axis));
  SetVector<Operation *> lists;
  for (Value list : slice->getOperands().drop_front())
    lists.insert(list.getDefiningOp());
  depths.erase(slice);
  slice.erase();
  for (Operation *list : lists)
    if (list->use_empty())
      list->erase();
}

void SliceMerger::merge(ConcatOp concat) {
  SmallVector<StridedSliceOp> slices;
  for (OpOperand &use : concat->getUses())
    if (isa<StridedSliceOp>(use.getOwner()) && use.getOperandNumber() == 0)
      slices.push_back(cast<StridedSliceOp>(use.getOwner()));
  std::optional<ConcatPieces> pieces;
  if (!slices.empty())
    pieces = ConcatPieces::of(concat);

  SmallVector<ConstantSlice, 0> spanning;
  size_t piecesRead = 0;
  int64_t bytesRead = 0;
  for (StridedSliceOp slice : llvm::reverse(slices)) {
    std::optional<ConstantSlice> cut =
        pieces ? ConstantSlice::of(slice, *pieces) : std::nullopt;
    if (!pieces) {
      decline(slice, "a piece's size along the axis is dynamic");
    } else if (!cut) {
      decline(slice, "its positions are not plain constants that fit its type");
    } else if (!slice->getDiscardableAttrDictionary().empty()) {
      decline(slice, "it carries attributes");
    } else if (depths.lookup(slice) >= maxDepth) {
      decline(slice, "it has passed " + Twine(maxDepth) + " shared concats");
    } else if (cut->first == cut->last) {
      rewrite(*cut, *pieces);
    } else {
      piecesRead += std::min<size_t>(
          cut->range.size, llvm::AbsoluteDifference(cut->first, cut->last) + 1);
      bytesRead += countBytes(slice.getType());
      spanning.push_back(std::move(*cut));
    }
  }

  // These become concats of their own, which repays only if this one goes.
  bool isNeeded = !concat.getResult().hasNUses(spanning.size());
  for (ConstantSlice &cut : spanning) {
    if (isNeeded)
      decline(cut.slice, "it spans pieces, and others need the concat");
    else if (bytesRead > countBytes(concat.getType()) ||
             piecesRead > 2 * (pieces->values.size() + spanning.size()))
      decline(cut.slice, "it spans pieces that other slices also span");
    else
      rewrite(cut, *pieces);
  }
  if (concat->use_empty()) {
    remarks.saved(concat.getLoc(), "Concat",
                  "nothing reads the concat any more",
                  countBytes(concat.getType()));
    concat.erase();
  }
}

static void mergeAll(FunctionOpInterface function, const Remarks &remarks) {
  SmallVector<ConcatOp> concats;
  function.walk([&](ConcatOp concat) { concats.push_back(concat); });
  // Readers first: their new slices may be of the concats that they read.
  SliceMerger merger(remarks);
  for (ConcatOp concat : llvm::reverse(concats))
    merger.merge(concat);
}

namespace {
struct MergeConcatSlice : graph::impl::MergeConcatSliceBase<MergeConcatSlice> {
  void runOnUnlinked() override {
    for (ModuleOp module : listModules(getOperation()))
      moveConcatsAcrossCalls(module, getArgument());
    rewriteEach(listFunctions(getOperation()), getArgument(), mergeAll);
  }
};
} // namespace
