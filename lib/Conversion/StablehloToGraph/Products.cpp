// StableHLO's dot_general, as a product of matrices.

#include "Site.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph::hlo {
namespace {

/// A factor's axes, by their roles.
struct Factor {
  Factor(Site &site, unsigned number, StringRef side)
      : tensor(site.inputs[number]) {
    auto read = [&](StringRef role) {
      return site.getAxes(
          ("dot_dimension_numbers." + side + role + "_dimensions").str(),
          tensor.getRank());
    };
    batch = read("_batching");
    summed = read("_contracting");
    own = listOthers(join({batch, summed}), tensor.getRank());
  }

  Numbers getSizes(ArrayRef<int64_t> axes) const {
    return pick(tensor.getShape(), axes);
  }
  /// Whether the summed axes come before its own, in memory.
  bool isSummedFirst() const {
    return !summed.empty() && !own.empty() && summed.back() < own.back();
  }
  Expr toMatrices() const {
    auto [rows, columns] =
        isSummedFirst() ? std::tie(summed, own) : std::tie(own, summed);
    return reshapeTo(permute(tensor, join({batch, rows, columns})),
                     join({getSizes(batch), multiplyAll(getSizes(rows)),
                           multiplyAll(getSizes(columns))}));
  }

  Expr tensor;
  Numbers batch, summed, own;
};

} // namespace

static Results importDot(Site &site) {
  Factor a(site, 0, "lhs"), b(site, 1, "rhs");
  auto isWhole = [](const Factor &x) {
    return std::ssize(join({x.batch, x.summed, x.own})) == x.tensor.getRank();
  };
  if (!site.require(isWhole(a) && isWhole(b) &&
                        a.getSizes(a.batch) == b.getSizes(b.batch) &&
                        a.getSizes(a.summed) == b.getSizes(b.summed),
                    "needs distinct batch and contracting dimensions, of the "
                    "same sizes in both operands"))
    return {};
  // The result's type, unless a factor is a wider float.
  Builder &builder = site.e.getBuilder();
  Type result = site.getType().getElementType(), sums = result;
  for (Expr factor : {a.tensor, b.tensor})
    if (Type own = factor.getElementType();
        isa<FloatType>(own) &&
        own.getIntOrFloatBitWidth() > sums.getIntOrFloatBitWidth())
      sums = own;
  if (sums.isInteger(1))
    sums = builder.getI64Type();
  SmallVector<NamedAttribute> flags;
  if (a.isSummedFirst())
    flags.emplace_back("transpose_a", builder.getUnitAttr());
  if (!b.isSummedFirst())
    flags.emplace_back("transpose_b", builder.getUnitAttr());
  Expr product = site.e.create<MatmulOp>(
      {convertElements(a.toMatrices(), site.isUnsigned(0), sums),
       convertElements(b.toMatrices(), site.isUnsigned(1), sums)},
      flags);
  return {reshapeTo(
      convertElements(product, sums.isUnsignedInteger(), result),
      join({a.getSizes(a.batch), a.getSizes(a.own), b.getSizes(b.own)}))};
}

void addProductRules(Rules &rules) {
  rules["stablehlo.dot_general"] = {importDot, 2};
}

} // namespace mlir::graph::hlo
