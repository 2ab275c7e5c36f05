// The mark that tells which sizes a function's dynamic arguments will have.

#include "graph/Dialect/Planning.h"

using namespace mlir;

/// As many as a lowering accepts.
constexpr double mostPlannedElements = 0x1p40;

LogicalResult graph::verifyPlannedMark(FunctionOpInterface function,
                                       unsigned argument, Attribute value) {
  auto fail = [&] {
    return function->emitOpError()
           << "mark '" << marks::planned << "' of argument " << argument << " ";
  };
  auto type = dyn_cast<ShapedType>(function.getArgumentTypes()[argument]);
  auto sizes = dyn_cast<DenseI64ArrayAttr>(value);
  if (!type || !type.hasRank() || !sizes || sizes.size() != type.getRank())
    return fail() << "must be an array<i64> with a size for each dimension of "
                     "a tensor, but is "
                  << value;
  double elements = 1;
  for (auto [dim, size] : llvm::enumerate(sizes.asArrayRef())) {
    if (size < 0 || (!type.isDynamicDim(dim) && size != type.getDimSize(dim)))
      return fail() << "gives dimension " << dim << " of " << type
                    << " the size " << size;
    elements *= static_cast<double>(std::max<int64_t>(size, 1));
  }
  if (elements > mostPlannedElements)
    return fail() << "is past the limit of 2^40 elements";
  return success();
}

void graph::refreshPlannedMarks(FunctionOpInterface function) {
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes())) {
    DenseI64ArrayAttr mark = getPlannedMark(function, number);
    if (!mark)
      continue;
    SmallVector<int64_t> sizes(mark.asArrayRef());
    for (auto [size, own] :
         llvm::zip_equal(sizes, cast<ShapedType>(type).getShape()))
      if (ShapedType::isStatic(own))
        size = own;
    function.setArgAttr(number, marks::planned,
                        DenseI64ArrayAttr::get(function.getContext(), sizes));
  }
}
