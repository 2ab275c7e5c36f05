// What each kind of recurrent cell computes in one step.

#include "Cells.h"

#include "graph/Dialect/Composites/ActivationOps.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;
using expr::Expr;
using expr::Results;

static Expr sigmoid(Expr x) { return x.expansion->create<SigmoidOp>(x); }

static Expr sigmoidGrad(Expr y, Expr dy) {
  return y.expansion->create<SigmoidGradOp>({y, dy});
}

static Expr tanhGrad(Expr y, Expr dy) {
  return y.expansion->create<TanhGradOp>({y, dy});
}

static Expr takeColumns(Expr x, int64_t begin, int64_t end) {
  return slice(x, {0, begin}, {std::numeric_limits<int64_t>::max(), end});
}

static Expr joinColumns(ArrayRef<Expr> parts) {
  expr::Expansion &e = *parts.front().expansion;
  return e.create<ConcatOp>(parts, e.attribute("axis", 1));
}

/// One of four.
static Expr takeBlock(Expr gates, int64_t number) {
  int64_t width = gates.getShape().back() / 4;
  return takeColumns(gates, number * width, (number + 1) * width);
}

namespace {

struct LstmStep {
  LstmStep(Expr gates, Expr oldCell)
      : admit(sigmoid(takeBlock(gates, 0))), keep(sigmoid(takeBlock(gates, 1))),
        fresh(tanh(takeBlock(gates, 2))), show(sigmoid(takeBlock(gates, 3))),
        newCell(keep * oldCell + admit * fresh), shown(tanh(newCell)) {}

  Expr admit, keep, fresh, show, newCell, shown;
};

struct GruStep {
  explicit GruStep(Expr gates)
      : reset(sigmoid(takeBlock(gates, 0))), keep(sigmoid(takeBlock(gates, 1))),
        recalled(takeBlock(gates, 2)),
        fresh(tanh(takeBlock(gates, 3) + reset * recalled)) {}

  Expr reset, keep, recalled, fresh;
};

} // namespace

Expr CellStep::computeGates(Expr driven) const {
  Expr product = matmul(states[0], w, expr::Transpose::B);
  if (cell != "gru")
    return driven + product;
  return joinColumns({takeColumns(driven, 0, w.getShape().front()) + product,
                      takeBlock(driven, 3)});
}

Results CellStep::computeNewStates(Expr gates) const {
  if (cell == "lstm") {
    LstmStep step(gates, states[1]);
    return {step.show * step.shown, step.newCell};
  }
  if (cell == "gru") {
    GruStep step(gates);
    return {(states[0] - step.fresh) * step.keep + step.fresh};
  }
  return {cell == "tanh" ? tanh(gates)
                         : gates.expansion->create<ReluOp>(gates)};
}

Results CellStep::computeGradients(Expr gates, ArrayRef<Expr> dnew) const {
  Expr dh = dnew[0];
  if (cell == "lstm") {
    LstmStep step(gates, states[1]);
    Expr dc = dnew[1] + tanhGrad(step.shown, dh * step.show);
    Expr dgates = joinColumns({sigmoidGrad(step.admit, dc * step.fresh),
                               sigmoidGrad(step.keep, dc * states[1]),
                               tanhGrad(step.fresh, dc * step.admit),
                               sigmoidGrad(step.show, dh * step.shown)});
    return {dgates, matmul(dgates, w), dc * step.keep};
  }
  if (cell == "gru") {
    GruStep step(gates);
    Expr dkept = dh * step.keep, dfresh = tanhGrad(step.fresh, dh - dkept);
    Expr dproduct =
        joinColumns({sigmoidGrad(step.reset, dfresh * step.recalled),
                     sigmoidGrad(step.keep, dh * (states[0] - step.fresh)),
                     dfresh * step.reset});
    return {joinColumns({dproduct, dfresh}), matmul(dproduct, w) + dkept};
  }
  Expr dgates = cell == "tanh"
                    ? tanhGrad(tanh(gates), dh)
                    : gates.expansion->create<ReluGradOp>({dh, gates});
  return {dgates, matmul(dgates, w)};
}
