// How the ranks share an argument or a result of a partitioned function.

#include "graph/Dialect/EdgeLayout.h"

#include "graph/Dialect/CollectiveOps.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::graph;

using ErrorFn = function_ref<InFlightDiagnostic()>;

static std::optional<int64_t> matchI64(Attribute value) {
  auto integer = dyn_cast<IntegerAttr>(value);
  if (!integer || !integer.getType().isSignlessInteger(64))
    return std::nullopt;
  return integer.getInt();
}

/// Nothing unless the mark has the right keys, with values of the right kinds.
static std::optional<EdgeLayout> matchLayout(Attribute mark) {
  auto keys = dyn_cast<DictionaryAttr>(mark);
  if (!keys)
    return std::nullopt;
  auto mesh = keys.getAs<DenseI64ArrayAttr>("mesh");
  auto dims = keys.getAs<ArrayAttr>("dims");
  Attribute first = keys.get("first_rank");
  std::optional<int64_t> firstRank = first ? matchI64(first) : 0;
  auto padding = keys.getAs<DenseI64ArrayAttr>("padding");
  if (!mesh || !dims || !firstRank ||
      keys.size() != 2U + bool(first) + bool(padding))
    return std::nullopt;
  EdgeLayout layout{llvm::to_vector(mesh.asArrayRef()), {}, *firstRank};
  if (padding)
    llvm::append_range(layout.padding, padding.asArrayRef());
  for (Attribute dim : dims) {
    auto axes = dyn_cast<ArrayAttr>(dim);
    if (!axes)
      return std::nullopt;
    layout.dims.emplace_back();
    for (Attribute entry : axes) {
      std::optional<int64_t> axis = matchI64(entry);
      if (!axis)
        return std::nullopt;
      layout.dims.back().push_back(*axis);
    }
  }
  return layout;
}

static LogicalResult verifyMesh(const EdgeLayout &layout,
                                std::optional<int64_t> devices, ErrorFn error) {
  int64_t ranks = 1;
  for (int64_t size : layout.mesh) {
    if (size < 1)
      return error() << "has a mesh axis of size " << size
                     << "; it must be positive";
    if (size > maxDevices / ranks)
      return error() << "has a mesh of more than " << maxDevices << " devices";
    ranks *= size;
  }
  int64_t limit = std::min(devices.value_or(maxDevices), maxDevices);
  if (layout.firstRank < 0 || layout.firstRank > limit - ranks)
    return error() << "covers " << ranks << " ranks from rank "
                   << layout.firstRank << " on, but "
                   << (limit == devices ? "the module has "
                                        : "there can be at most ")
                   << limit << " devices";
  return success();
}

static LogicalResult verifyDims(const EdgeLayout &layout, Type type,
                                ErrorFn error) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getRank() != std::ssize(layout.dims))
    return error() << "describes a tensor of rank " << layout.dims.size()
                   << ", but the type is " << type;
  if (!layout.padding.empty() && layout.padding.size() != layout.dims.size())
    return error() << "lists the padding of " << layout.padding.size()
                   << " dimensions, but the type is " << type;
  BitVector used(layout.mesh.size());
  for (auto [dim, axes] : llvm::enumerate(layout.dims)) {
    for (int64_t axis : axes) {
      if (axis < 0 || axis >= std::ssize(layout.mesh))
        return error() << "splits dimension " << dim << " along axis " << axis
                       << ", but the mesh has " << layout.mesh.size()
                       << " axes";
      if (used.test(axis))
        return error() << "uses mesh axis " << axis
                       << " a second time in dimension " << dim;
      used.set(axis);
    }
    if (!tensor.isDynamicDim(dim) &&
        !llvm::checkedMul(tensor.getDimSize(dim), layout.getParts(dim)))
      return error() << "gives dimension " << dim
                     << " a size that overflows 64 bits";
    if (int64_t padding = layout.getPadding(dim);
        padding && (padding < 0 || tensor.isDynamicDim(dim) || axes.empty() ||
                    padding >= tensor.getDimSize(dim) * layout.getParts(dim)))
      return error() << "pads dimension " << dim << " by " << padding
                     << "; it must be static and split, and keep an element";
  }
  return success();
}

static FailureOr<EdgeLayout> read(Operation *function, StringRef edge,
                                  unsigned index, Attribute mark, Type type) {
  auto error = [&] {
    return function->emitOpError() << "mark '" << marks::layout << "' of "
                                   << edge << " " << index << " ";
  };
  std::optional<EdgeLayout> layout = matchLayout(mark);
  if (!layout)
    return error() << "must hold 'mesh' (array<i64>), 'dims' (a list of mesh "
                      "axes for each dimension) and at most 'first_rank' "
                      "(i64) and 'padding' (array<i64>), but is "
                   << mark;
  if (failed(verifyMesh(*layout, getDeviceCount(function), error)) ||
      failed(verifyDims(*layout, type, error)))
    return failure();
  return std::move(*layout);
}

FailureOr<EdgeLayout> EdgeLayout::ofArgument(FunctionOpInterface function,
                                             unsigned index) {
  return read(function, "argument", index,
              function.getArgAttr(index, marks::layout),
              function.getArgumentTypes()[index]);
}

FailureOr<EdgeLayout> EdgeLayout::ofResult(FunctionOpInterface function,
                                           unsigned index) {
  return read(function, "result", index,
              function.getResultAttr(index, marks::layout),
              function.getResultTypes()[index]);
}

DictionaryAttr EdgeLayout::toAttribute(MLIRContext *context) const {
  Builder builder(context);
  SmallVector<Attribute> lists;
  for (ArrayRef<int64_t> axes : dims)
    lists.push_back(builder.getI64ArrayAttr(axes));
  NamedAttrList keys;
  keys.set("mesh", builder.getDenseI64ArrayAttr(mesh));
  keys.set("dims", builder.getArrayAttr(lists));
  if (firstRank != 0)
    keys.set("first_rank", builder.getI64IntegerAttr(firstRank));
  if (llvm::any_of(padding, [](int64_t size) { return size != 0; }))
    keys.set("padding", builder.getDenseI64ArrayAttr(padding));
  return keys.getDictionary(context);
}

int64_t EdgeLayout::getMeshSize() const { return llvm::product_of(mesh); }

int64_t EdgeLayout::getParts(unsigned dim) const {
  int64_t parts = 1;
  for (int64_t axis : dims[dim])
    parts *= mesh[axis];
  return parts;
}

/// How far apart the ranks are that differ by one along a mesh axis.
static int64_t getStride(ArrayRef<int64_t> mesh, int64_t axis) {
  return llvm::product_of(mesh.drop_front(axis + 1));
}

int64_t EdgeLayout::getBlock(unsigned dim, int64_t rank) const {
  int64_t block = 0;
  for (int64_t axis : dims[dim])
    block = block * mesh[axis] +
            (rank - firstRank) / getStride(mesh, axis) % mesh[axis];
  return block;
}

bool EdgeLayout::isFirstReplica(int64_t rank) const {
  int64_t offset = rank - firstRank, lowest = 0;
  for (ArrayRef<int64_t> axes : dims) {
    for (int64_t axis : axes) {
      int64_t stride = getStride(mesh, axis);
      lowest += offset / stride % mesh[axis] * stride;
    }
  }
  return offset == lowest;
}
