// Gives an attention the least mask that means the same.

#include "MaskReader.h"
#include "Rewrites.h"
#include "graph/Analysis/Bytes.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

/// A score that is lower by this has no weight beside another.
constexpr double vanishingBias = -1e30;

/// The part with each dimension on its axis, in at most `rank` dimensions.
static expr::Expr alignPart(const MaskPart &part, int64_t rank,
                            expr::Expansion &e) {
  expr::Expr tensor = e.read(part.value);
  if (tensor.getRank() <= rank &&
      part.axes == MaskPart::getWhole(part.value).axes)
    return tensor;
  expr::Sizes sizes(rank, 1);
  for (auto [dim, axis] : llvm::enumerate(part.axes))
    if (axis != MaskPart::noAxis)
      sizes[rank - 1 - axis] = {part.value, static_cast<int64_t>(dim)};
  return reshape(tensor, sizes);
}

static Value buildTerm(const MaskTerm &term, int64_t rank, expr::Expansion &e) {
  Value original = term.part.value;
  if (term.number)
    return e.read(original).constant(*term.number).value;
  if (term.operands.empty())
    return alignPart(term.part, rank, e).value;
  SmallVector<Value> operands;
  SmallVector<int64_t> shape;
  for (const MaskTerm &operand : term.operands) {
    operands.push_back(buildTerm(operand, rank, e));
    OpTrait::util::getBroadcastedShape(
        SmallVector<int64_t>(shape), getTensorType(operands.back()).getShape(),
        shape);
  }
  Operation *copy = e.getBuilder().clone(*original.getDefiningOp());
  copy->setOperands(operands);
  copy->getResult(0).setType(getTensorType(original).clone(shape));
  return copy->getResult(0);
}

/// For a term that chooses 0 or minus infinity: whether 0 comes first.
static std::optional<bool> matchBooleanChoice(const MaskTerm &term) {
  if (term.operands.empty() || !term.part.value.getDefiningOp<SelectOp>())
    return std::nullopt;
  for (int shown : {1, 2})
    if (term.operands[shown].number == 0 &&
        term.operands[3 - shown].number == -INFINITY)
      return shown == 1;
  return std::nullopt;
}

static Value buildMask(AttentionOpInterface op, const MaskTerm &term) {
  OpBuilder builder(op);
  TypeInference types(op);
  expr::Expansion e(builder, op.getLoc(), types, nullptr);
  int64_t rank = getTensorType(op.getMask()).getRank();
  std::optional<bool> showsIfTrue = matchBooleanChoice(term);
  Value mask = buildTerm(showsIfTrue ? term.operands[0] : term, rank, e);
  return showsIfTrue == false ? e.create<LogicalNotOp>(e.read(mask)).value
                              : mask;
}

/// The op goes on waiting for what its mask waited for, as a recomputation
/// must.
static void keepOrder(AttentionOpInterface op, ArrayRef<DependOp> edges) {
  OpBuilder builder(op);
  for (DependOp edge : edges) {
    auto copy = cast<DependOp>(builder.clone(*edge));
    copy.getValueMutable().set(op.getQ());
    copy.getResult().setType(op.getQ().getType());
    op.getQMutable().set(copy);
  }
}

bool graph::simplifyMask(AttentionOpInterface op, SymbolicShapes &shapes,
                         const Remarks &remarks) {
  using enum MaskReader::Keys;
  Value mask = op.getMask();
  if (!mask)
    return false;
  bool isBoolean = getElementTypeOrSelf(mask).isInteger(1);
  double shown = isBoolean ? 1 : 0, hidden = isBoolean ? 0 : -INFINITY;

  std::optional<double> later =
      MaskReader(op, shapes, AfterQuery).read().number;
  bool isCausal = op.getCausal() || later == hidden;
  if (!isCausal && later && *later < vanishingBias) {
    // Then each query sees the first key, beside which the later ones vanish.
    isCausal = MaskReader(op, shapes, UpToQuery).read().number == shown;
    if (!isCausal)
      remarks.declined(op.getLoc(), "Mask",
                       "it hides later keys by a finite number, so a query "
                       "that sees no other key sees them");
  }
  MaskReader reader(op, shapes, isCausal ? UpToQuery : Any);
  MaskTerm term = reader.read();
  bool isIdle = term.number == shown;
  if (isCausal == op.getCausal() && !isIdle && !matchBooleanChoice(term) &&
      term.countAxes() == MaskTerm{MaskPart::getWhole(mask)}.countAxes())
    return false;

  Value simpler = isIdle ? Value() : buildMask(op, term);
  remarks.saved(op.getLoc(), "Mask",
                isCausal == op.getCausal() ? "a simpler mask does the same"
                                           : "the mask is causal",
                countBytes(mask.getType()) -
                    (simpler ? countBytes(simpler.getType()) : 0));
  if (simpler)
    op.getMaskMutable().assign(simpler);
  else
    op.getMaskMutable().clear();
  op.setCausal(isCausal);
  keepOrder(op, reader.getSkippedEdges());
  return true;
}
