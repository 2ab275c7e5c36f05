// Shapes and costs of batch normalization.

#include "Families.h"

using namespace mlir;
using namespace mlir::graph;

static SymbolicResults inferNormalized(Operation *op, Value x, StringRef format,
                                       ShapeRules &rules) {
  SymbolicType image = rules.getType(x);
  Size channels = image.shape[getChannelAxis(format, image.shape.size())];
  for (Value operand : op->getOperands()) {
    SymbolicType type = rules.getType(operand);
    if (type.shape.size() == 1)
      rules.requireEqual(type.shape[0], channels,
                         "has numbers for other channels than the image's",
                         {image, type});
    else
      rules.requireSame(image, type, "has images of different shapes");
  }
  SymbolicResults results;
  for (Value result : op->getResults())
    results.push_back(getTensorType(result).getRank() == 1
                          ? SymbolicShape{channels}
                          : image.shape);
  return results;
}

void graph::addNormalizationRules(MLIRContext &context) {
  addRules<BatchNormOp, BatchNormWithAddAndActivationOp, BatchNormGradOp,
           BatchNormGradWithAddAndActivationOp>(
      context, streams, [](auto op, ShapeRules &rules) {
        return inferNormalized(op, op.getX(), op.getFormat(), rules);
      });
}
