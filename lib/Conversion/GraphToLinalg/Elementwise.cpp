// Lowers the ops that work element by element.

#include "Lowerings.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

/// A kernel takes a pointer for each tensor, so wide sums are done in steps.
constexpr size_t maxAddends = 8;

/// Neither integer division that would trap does: by -1 it wraps around.
static Scalar divide(Scalar a, Scalar b) {
  if (a.isFloat())
    return a / b;
  Scalar wouldTrap = b.compare("eq", b.like(0)) | b.compare("eq", b.like(-1));
  return select(wouldTrap, a * b, a / select(wouldTrap, b.like(1), b));
}

static void checkDivisor(DivOp op, Scalar a, Scalar b, Emitter &emit) {
  if (a.isFloat() || matchPattern(op.getRhs(), m_NonZero()))
    return;
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  Value holds = b.compare("ne", b.like(0)).get();
  rt::CheckOp::create(builder, holds, "'graph.div' op divides ? by zero",
                      a.to(builder.getIndexType()).get());
}

static Scalar computeElement(Operation *op, ArrayRef<Scalar> in) {
  Scalar x = in.front(), y = in.back();
  return llvm::TypeSwitch<Operation *, Scalar>(op)
      .Case([&](SubOp) { return x - y; })
      .Case([&](MulOp) { return x * y; })
      .Case([&](DivOp) { return divide(x, y); })
      .Case([&](MaximumOp) { return max(x, y); })
      .Case([&](MinimumOp) { return min(x, y); })
      .Case([&](PowOp) { return x.apply<math::PowFOp>(y); })
      .Case([&](LogicalAndOp) { return x & y; })
      .Case([&](LogicalOrOp) { return x | y; })
      .Case([&](LogicalNotOp) { return x.compare("eq", x.like(0)); })
      .Case([&](NegOp) {
        return x.isFloat() ? x.apply<arith::NegFOp>() : x.like(0) - x;
      })
      .Case([&](AbsOp) {
        return x.isFloat() ? x.apply<math::AbsFOp>() : max(x, x.like(0) - x);
      })
      .Case([&](FloorOp) { return x.apply<math::FloorOp>(); })
      .Case([&](SqrtOp) { return x.apply<math::SqrtOp>(); })
      .Case([&](RsqrtOp) { return x.like(1) / x.apply<math::SqrtOp>(); })
      .Case([&](ExpOp) { return x.apply<math::ExpOp>(); })
      .Case([&](Expm1Op) { return x.apply<math::ExpM1Op>(); })
      .Case([&](LogOp) { return x.apply<math::LogOp>(); })
      .Case([&](Log1pOp) { return x.apply<math::Log1pOp>(); })
      .Case([&](TanhOp) { return x.apply<math::TanhOp>(); })
      .Case([&](ErfOp) { return x.apply<math::ErfOp>(); })
      .Case([&](ErfcOp) { return x.apply<math::ErfcOp>(); })
      .Case([&](SinOp) { return x.apply<math::SinOp>(); })
      .Case([&](CosOp) { return x.apply<math::CosOp>(); })
      .Case([&](ReluOp) { return relu(x); })
      .Case([&](ReluGradOp) { return reluGrad(x, y); })
      .Case([&](CompareOp compare) {
        return x.compare(compare.getPredicate(), y);
      })
      .Case([&](SelectOp) { return select(x, in[1], y); })
      .Case([&](CastOp) { return x; })
      .DefaultUnreachable("a pointwise op has no lowering");
}

static Value sum(ArrayRef<Read> addends, Value result, Emitter &emit) {
  Value total;
  while (!addends.empty()) {
    SmallVector<Read> reads(addends.take_front(maxAddends));
    addends = addends.drop_front(reads.size());
    if (total)
      reads.insert(reads.begin(), total);
    // Half precision is rounded once, in the last step.
    Type element = getElementTypeOrSelf(result);
    if (!addends.empty() && isa<Float16Type, BFloat16Type>(element))
      element = emit.getBuilder().getF32Type();
    auto add = [](ArrayRef<Scalar> in) {
      return Scalars{std::accumulate(in.begin() + 1, in.end(), in.front())};
    };
    total = emit.map(emit.getShape(result), element, reads, add).front();
  }
  return total;
}

Lowered graph::lowerElementwise(Operation *op, Emitter &emit) {
  if (!op->hasTrait<Pointwise>())
    return std::nullopt;
  Value result = op->getResult(0);
  SmallVector<Read> reads;
  for (Value operand : op->getOperands())
    reads.push_back(emit.broadcast(operand, emit.getShape(result)));
  if (op->hasTrait<Sum>())
    return Tensors{sum(reads, result, emit)};
  return Tensors{emit.map(result, reads, [&](ArrayRef<Scalar> in) {
    if (auto division = dyn_cast<DivOp>(op))
      checkDivisor(division, in[0], in[1], emit);
    return computeElement(op, in);
  })};
}

Value graph::mapOnto(Value acc, Value result, ArrayRef<Read> reads,
                     function_ref<Scalar(ArrayRef<Scalar>)> body,
                     Emitter &emit) {
  if (!acc)
    return emit.map(result, reads, body);
  SmallVector<Read> all(reads);
  all.push_back(acc);
  return emit.map(result, all, [&](ArrayRef<Scalar> in) {
    Scalar term = body(in.drop_back());
    return in.back().to(term.getType()) + term;
  });
}
