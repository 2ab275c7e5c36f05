// Changes the arguments and the results of a step's function.

#include "StepEditor.h"

#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::graph;

StepEditor::StepEditor(FunctionOpInterface function)
    : function(function), body(function.front()), builder(&body.back()) {
  function.getAllArgAttrs(argumentMarks);
  GradientMarks marked = GradientMarks::read(function);
  for (auto [value, of, updates] : llvm::zip_equal(
           body.back().getOperands(), marked.gradientOf, marked.updates)) {
    if (of)
      gradients[*of] = value;
    if (updates && value != body.getArgument(*updates))
      updated.insert(*updates);
  }
}

void StepEditor::moveChannelsLast(unsigned argument) {
  constexpr int64_t toLast[] = {0, 2, 3, 1}, toFirst[] = {0, 3, 1, 2};
  BlockArgument stored = body.getArgument(argument);
  auto type = cast<RankedTensorType>(stored.getType());
  stored.setType(type.clone(applyPermutation(type.getShape(), toLast)));
  OpBuilder first = OpBuilder::atBlockBegin(&body);
  auto usual = TransposeOp::create(first, stored.getLoc(), stored, toFirst);
  stored.replaceAllUsesExcept(usual, usual);
  for (Value &gradient : llvm::make_second_range(gradients))
    gradient = gradient == stored ? usual : gradient;
  Value &own = gradients[argument];
  own = TransposeOp::create(builder, stored.getLoc(), own, toLast);
}

BlockArgument StepEditor::addArgument(Type type, Location loc) {
  argumentMarks.push_back(builder.getDictionaryAttr({}));
  return body.addArgument(type, loc);
}

BlockArgument StepEditor::addArgumentLike(BlockArgument model) {
  BlockArgument argument = addArgument(model.getType(), model.getLoc());
  argumentMarks.back() = argumentMarks[model.getArgNumber()];
  return argument;
}

void StepEditor::addUpdate(BlockArgument argument, Value value) {
  addResult(value);
  added.back().marks.set(marks::updates,
                         builder.getI64IntegerAttr(argument.getArgNumber()));
  if (DictionaryAttr own = argumentMarks[argument.getArgNumber()];
      own && own.contains(marks::layout))
    added.back().marks.set(marks::layout, own.get(marks::layout));
}

void StepEditor::finish() {
  GradientMarks marked = GradientMarks::read(function);
  SmallVector<Value> values;
  SmallVector<DictionaryAttr> resultMarks;
  for (auto [number, old] : llvm::enumerate(body.back().getOperands())) {
    std::optional<unsigned> of = marked.gradientOf[number],
                            updates = marked.updates[number];
    Value value = of ? kept.lookup(*of) : old;
    if (!value || (updates && !isUpdated(*updates)))
      continue;
    values.push_back(value);
    resultMarks.push_back(function.getResultAttrDict(number));
  }
  for (const Result &result : added) {
    values.push_back(result.value);
    resultMarks.push_back(result.marks.getDictionary(builder.getContext()));
  }
  body.back().setOperands(values);
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setType(function.cloneTypeWith(body.getArgumentTypes(),
                                          ValueRange(values).getTypes()));
  function.setAllArgAttrs(argumentMarks);
  function.setAllResultAttrs(resultMarks);
}
