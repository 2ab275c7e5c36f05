// StableHLO's constants, and its ops that move elements by a fixed pattern.

#include "Site.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph::hlo {

static Expr importConstant(Site &site) {
  auto value = site.op->getAttrOfType<DenseElementsAttr>("value");
  if (!site.require(value && value.getType() == site.getType(),
                    "needs a dense value of its type"))
    return site.e.integer(0);
  value = value.bitcast(getElementTypeOrSelf(dropSign(value.getType())));
  return site.e.read(
      ConstantOp::create(site.e.getBuilder(), value).getResult());
}

static Expr importIota(Site &site) {
  RankedTensorType type = site.getType();
  int64_t axis = site.getNumber("iota_dimension", 0, 0, type.getRank() - 1);
  if (!site.isSound())
    return site.e.integer(0);
  Expr counts = countAlong(site.e, type.getDimSize(axis), axis, type.getRank());
  return broadcastTo(convertElements(counts, false, type.getElementType()),
                     type.getShape());
}

static Expr importBroadcast(Site &site) {
  Expr x = site.inputs[0];
  ArrayRef<int64_t> shape = site.getType().getShape();
  Numbers axes = site.getAxes("broadcast_dimensions", std::ssize(shape));
  if (!site.require(std::ssize(axes) == x.getRank(),
                    "needs a broadcast dimension for each of its operand's"))
    return x;
  Numbers order = x.getAxesFrom(0), sparse(shape.size(), 1);
  for (auto [axis, size] : llvm::zip_equal(axes, x.getShape()))
    sparse[axis] = size;
  llvm::sort(order, [&](int64_t a, int64_t b) { return axes[a] < axes[b]; });
  // Kernels do not fuse across a reshape, and leading sizes of 1 need none.
  int64_t first = axes.empty() ? std::ssize(shape) : axes[order.front()];
  return broadcastTo(
      reshapeTo(permute(x, order), ArrayRef(sparse).drop_front(first)), shape);
}

static Expr importSlice(Site &site) {
  Expr x = site.inputs[0];
  Numbers begin = site.getList("start_indices", x.getRank(), 0, 0),
          strides = site.getList("strides", x.getRank(), 1, 1);
  // Max pooling's gradient is cropped to the image that was padded for it.
  if (auto padded = x.value.getDefiningOp<PadOp>();
      padded && !padded.getInterior() && areAll(strides, 1) &&
      matchSizes(padded.getLow()) == begin &&
      padded.getX().getType() == site.getType())
    return site.e.read(padded.getX());
  return stridedSlice(
      x, begin, site.getList("limit_indices", x.getRank(), 0, 0), strides);
}

static Expr importPad(Site &site) {
  int64_t rank = site.inputs[0].getRank();
  return pad(site.inputs[0], site.inputs[1],
             site.getList("edge_padding_low", rank, 0),
             site.getList("edge_padding_high", rank, 0),
             site.getList("interior_padding", rank, 0, 0));
}

static Expr importTranspose(Site &site) {
  Expr x = site.inputs[0];
  Numbers order = site.getAxes("permutation", x.getRank());
  site.require(std::ssize(order) == x.getRank(), "must permute all axes");
  // JAX transposes each weight's gradient, which could then not accumulate.
  if (auto product = x.value.getDefiningOp<MatmulOp>();
      product && order == Numbers{1, 0} && site.op->getOperand(0).hasOneUse())
    return site.e.read(MatmulOp::create(site.e.getBuilder(), product.getB(),
                                        product.getA(), Value(),
                                        !product.getTransposeB(),
                                        !product.getTransposeA())
                           .getResult());
  return permute(x, order);
}

void addMovementRules(Rules &rules) {
  auto add = [&](StringRef name, unsigned operands, Expr (*convert)(Site &)) {
    rules["stablehlo." + name.str()] = {
        [=](Site &site) { return Results{convert(site)}; }, operands};
  };
  add("constant", 0, importConstant);
  rules["stablehlo.constant"].isElementwise = true;
  add("iota", 0, importIota);
  add("broadcast_in_dim", 1, importBroadcast);
  add("slice", 1, importSlice);
  add("pad", 2, importPad);
  add("transpose", 1, importTranspose);
  add("reshape", 1, [](Site &site) {
    return reshapeTo(site.inputs[0], site.getType().getShape());
  });
  add("reverse", 1, [](Site &site) {
    Expr x = site.inputs[0];
    return reverse(x, site.getAxes("dimensions", x.getRank()));
  });
  add("concatenate", 1, [](Site &site) {
    return concat(site.inputs, site.getNumber("dimension", 0, 0,
                                              site.inputs[0].getRank() - 1));
  });
}

} // namespace mlir::graph::hlo
