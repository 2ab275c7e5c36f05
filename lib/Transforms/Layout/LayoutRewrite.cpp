// Carries out a layout plan, with as few transposes as it allows.
//
// Planned ops change their types in place. Their results, and those of existing
// transposes, become views: a tensor and the permutation that gives the value
// its users expect. A transpose is made only for a user that needs another
// permutation than the identity, and only once for each tensor.

#include "ChannelsLastSteps.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/ValueMap.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class LayoutRewriter {
public:
  LayoutRewriter(MLIRContext *context, const Remarks &remarks)
      : builder(context), remarks(remarks) {}

  bool run(ArrayRef<Operation *> ops, const LayoutPlan &plan);

private:
  struct View {
    Value source;
    DenseI64ArrayAttr permutation;
  };

  View permute(Value value, ArrayRef<int64_t> permutation);
  Value materialize(View view, Operation *user);
  bool isDirectTranspose(Value value) const;
  void visitTranspose(TransposeOp transpose);
  void rewriteOperand(OpOperand &use, int64_t axis);
  void rewriteAttributes(Operation *op, const MovedAxes &axes);
  void rewriteResults(Operation *op, const MovedAxes &axes);

  OpBuilder builder;
  const Remarks &remarks;
  ValueMap<View> views;
  /// The views that exist as tensors, each in its source's block.
  DenseMap<std::pair<Value, Attribute>, Value> tensors;
  /// The constants that may lose their last user.
  SetVector<Operation *> constants;
  bool changed = false;
};

} // namespace

LayoutRewriter::View LayoutRewriter::permute(Value value,
                                             ArrayRef<int64_t> permutation) {
  auto view = views.find(value);
  if (view == views.end())
    return {value, builder.getDenseI64ArrayAttr(permutation)};
  return {view->second.source,
          builder.getDenseI64ArrayAttr(applyPermutation(
              view->second.permutation.asArrayRef(), permutation))};
}

Value LayoutRewriter::materialize(View view, Operation *user) {
  ArrayRef<int64_t> permutation = view.permutation;
  if (isIdentityPermutation(permutation) || hasOneElement(view.source))
    return view.source;
  Value &tensor = tensors[{view.source, view.permutation}];
  if (tensor)
    return tensor;

  // As late as possible, yet outside the user's loops.
  if (Operation *peer =
          view.source.getParentBlock()->findAncestorOpInBlock(*user))
    builder.setInsertionPoint(peer);
  else
    builder.setInsertionPointAfterValue(view.source);
  auto type = cast<RankedTensorType>(view.source.getType());
  type = type.clone(applyPermutation(type.getShape(), permutation));
  if (SplatElementsAttr splat = matchSplat(view.source)) {
    constants.insert(view.source.getDefiningOp());
    return tensor = ConstantOp::create(builder, view.source.getLoc(),
                                       cast<ElementsAttr>(splat.reshape(type)));
  }
  remarks.moved(user->getLoc(), "Transpose",
                "an operand of " + user->getName().getStringRef() +
                    " arrives in another layout",
                countBytes(type));
  return tensor = TransposeOp::create(builder, user->getLoc(), type,
                                      view.source, view.permutation);
}

/// Whether the value is a transpose that is valid as it stands.
bool LayoutRewriter::isDirectTranspose(Value value) const {
  auto transpose = value.getDefiningOp<TransposeOp>();
  return transpose && !views.contains(transpose.getX());
}

void LayoutRewriter::visitTranspose(TransposeOp transpose) {
  View view = permute(transpose.getX(), transpose.getPermutation());
  views[transpose] = view;
  if (isDirectTranspose(transpose) &&
      transpose->getBlock() == view.source.getParentBlock())
    tensors.try_emplace({view.source, view.permutation}, transpose);
}

void LayoutRewriter::rewriteOperand(OpOperand &use, int64_t axis) {
  Value value = use.get();
  Operation *user = use.getOwner();
  if (axis >= 0) {
    int64_t rank = cast<RankedTensorType>(value.getType()).getRank();
    value =
        materialize(permute(value, getAxisLastPermutation(rank, axis)), user);
  } else if (auto entry = views.find(value); entry != views.end()) {
    View view = entry->second;
    bool isDirect = isDirectTranspose(value);
    // A transpose in a branch stays there, and so runs only when needed.
    bool isInBranch =
        isDirect && !tensors.contains({view.source, view.permutation}) &&
        !isa<LoopLikeOpInterface>(value.getParentBlock()->getParentOp());
    if (isOrderingUse(use) && !isDirect)
      value = view.source;
    else if (!isInBranch)
      value = materialize(view, user);
  }
  if (axis == broadcastAxis) {
    SmallVector<int64_t> shape(cast<ShapedType>(value.getType()).getShape());
    shape.push_back(1);
    builder.setInsertionPoint(user);
    value = ReshapeOp::create(builder, user->getLoc(), value,
                              createSizes(builder, user->getLoc(), shape));
  }
  if (value == use.get())
    return;
  use.set(value);
  changed = true;
}

/// Moves the axes in a mark that has a list for each tensor, and in it an entry
/// for each dimension. `unsplit` is the entry of a dimension that is added.
static void permuteMark(Operation *op, StringRef name, ValueRange tensors,
                        ArrayRef<int8_t> axes, Attribute unsplit) {
  auto mark = op->getAttrOfType<ArrayAttr>(name);
  if (!mark)
    return;
  SmallVector<Attribute> lists;
  for (auto list : mark.getAsRange<ArrayAttr>()) {
    // A strategy may nest the lists of a variadic op's operands.
    if (name == marks::strategy && !list.empty() && isa<ArrayAttr>(list[0]))
      llvm::append_range(lists, list);
    else
      lists.push_back(list);
  }
  // The tensors that a mark may leave out are told apart by their rank.
  Attribute *next = lists.begin();
  for (auto [tensor, axis] : llvm::zip(tensors, axes)) {
    auto type = dyn_cast<RankedTensorType>(tensor.getType());
    if (next == lists.end() || !type ||
        std::cmp_not_equal(cast<ArrayAttr>(*next).size(), type.getRank()))
      continue;
    SmallVector<Attribute> entries(cast<ArrayAttr>(*next).getValue());
    if (axis == broadcastAxis)
      entries.push_back(unsplit);
    else if (axis >= 0)
      entries = withAxisLast<Attribute>(entries, axis);
    *next++ = ArrayAttr::get(op->getContext(), entries);
  }
  op->setAttr(name, ArrayAttr::get(op->getContext(), lists));
}

/// Must come before the operands change their ranks.
static void permuteAnnotations(Operation *op, const MovedAxes &axes) {
  if (op->getRawDictionaryAttrs().empty())
    return;
  Builder builder(op);
  permuteMark(op, marks::strategy, op->getOperands(), axes.operands,
              builder.getI64IntegerAttr(1));
  Attribute none = builder.getStringAttr("None");
  permuteMark(op, marks::inLayouts, op->getOperands(), axes.operands, none);
  permuteMark(op, marks::outLayouts, op->getResults(), axes.results, none);
}

void LayoutRewriter::rewriteAttributes(Operation *op, const MovedAxes &axes) {
  for (Value operand : op->getOperands())
    if (auto constant = operand.getDefiningOp<ConstantOp>())
      constants.insert(constant);
  builder.setInsertionPoint(op);
  if (auto formatted = dyn_cast<FormattedOpInterface>(op)) {
    formatted.setFormat("NHWC");
    if (OpOperand *sizes = formatted.getResultSizesOperand())
      moveSizeLast(builder, *sizes, /*rank=*/4, axes.results.front());
    remarks.saved(op->getLoc(), "Format",
                  op->getName().getStringRef() + " now works in NHWC", 0);
  } else if (auto permutable = dyn_cast<PermutableOpInterface>(op)) {
    permutable.moveAxisLast(builder, axes.operands.front(),
                            axes.results.front());
  }
  changed = true;
}

void LayoutRewriter::rewriteResults(Operation *op, const MovedAxes &axes) {
  for (auto [result, axis] : llvm::zip(op->getResults(), axes.results)) {
    if (axis < 0)
      continue;
    auto type = cast<RankedTensorType>(result.getType());
    result.setType(type.clone(withAxisLast(type.getShape(), axis)));
    views[result] = {result,
                     builder.getDenseI64ArrayAttr(invertPermutationVector(
                         getAxisLastPermutation(type.getRank(), axis)))};
  }
}

bool LayoutRewriter::run(ArrayRef<Operation *> ops, const LayoutPlan &plan) {
  // This asks about types, so it comes before any of them changes.
  auto transposes = llvm::filter_to_vector(
      ops, [](Operation *op) { return bool(asPlainTranspose(op)); });
  if (plan.empty() && transposes.empty())
    return false;
  views.reserve(plan.size() + transposes.size());

  Operation **nextTranspose = transposes.begin();
  for (Operation *op : ops) {
    if (nextTranspose != transposes.end() && op == *nextTranspose) {
      visitTranspose(cast<TransposeOp>(*nextTranspose++));
      continue;
    }
    auto planned = plan.find(op);
    if (planned == plan.end()) {
      for (OpOperand &use : op->getOpOperands())
        rewriteOperand(use, noAxis);
      continue;
    }
    const MovedAxes &axes = planned->second;
    permuteAnnotations(op, axes);
    for (auto [use, axis] : llvm::zip(op->getOpOperands(), axes.operands))
      rewriteOperand(use, axis);
    rewriteAttributes(op, axes);
    rewriteResults(op, axes);
  }

  for (Operation *op : llvm::reverse(transposes)) {
    if (!op->use_empty())
      continue;
    remarks.saved(op->getLoc(), "Transpose",
                  "the transpose cancels, or is merged with another",
                  countBytes(op->getResult(0).getType()));
    op->erase();
    changed = true;
  }
  for (Operation *constant : constants)
    if (constant->use_empty())
      constant->erase();
  return changed;
}

bool graph::applyLayout(ArrayRef<Operation *> ops, const LayoutPlan &plan,
                        const Remarks &remarks) {
  return !ops.empty() &&
         LayoutRewriter(ops.front()->getContext(), remarks).run(ops, plan);
}
