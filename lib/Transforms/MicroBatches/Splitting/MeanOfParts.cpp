// Runs a step on each micro-batch by itself, and takes the means.

#include "PartCalls.h"
#include "SplitStep.h"
#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

/// Takes the body of `source`, which is the step or stands for it.
static Part takePart(TrainingStep &step, FuncOp source, Value &key) {
  Part part{createPrivateFunction(source.getLoc(), "cell")};
  FuncOp function = *part.function;
  Block &body = function.front();
  body.getOperations().splice(body.end(), source.front().getOperations());
  for (auto [own, argument] :
       llvm::zip_equal(source.getArguments(), step.function.getArguments())) {
    own.replaceAllUsesWith(addArgument(function, own.getType()));
    part.inputs.push_back({PartInput::Shared, argument});
  }
  for (auto [argument, dim] : step.batch)
    part.inputs[argument.getArgNumber()] = {PartInput::Rows, argument, {dim}};
  // The call has one key, from which each micro-batch's follows.
  if (auto draws = body.getOps<NextSeedOp>(); !draws.empty()) {
    NextSeedOp draw = *draws.begin();
    if (!key)
      key = OpBuilder::atBlockBegin(&step.getBody()).clone(*draw)->getResult(0);
    draw.replaceAllUsesWith(addArgument(function, draw.getType()));
    draw.erase();
    part.inputs.push_back({PartInput::Key, key});
  }
  function.setType(FunctionType::get(
      function.getContext(), body.getArgumentTypes(), source.getResultTypes()));
  for (unsigned number : llvm::seq(source.getNumArguments()))
    if (Attribute names = source.getArgAttr(number, marks::dims))
      function.setArgAttr(number, marks::dims, names);
  return part;
}

LogicalResult graph::splitIntoMeans(TrainingStep &step, FuncOp shorter,
                                    SymbolTable &symbols) {
  FuncOp function = step.function;
  SmallVector<PartOutput> outputs;
  SmallVector<Value> results(step.getExit()->getOperands());
  SmallVector<unsigned> places;
  for (auto [number, value] : llvm::enumerate(results)) {
    Value updated = step.getUpdated(number);
    if (value == updated)
      continue;
    places.push_back(number);
    outputs.push_back({updated ? PartOutput::Carried : PartOutput::Mean, value,
                       number == 0, updated});
  }

  Value key;
  SmallVector<Part> parts;
  for (FuncOp source : {function, shorter}) {
    if (!source)
      continue;
    parts.push_back(takePart(step, source, key));
    Operation *exit = &parts.back().function->front().back();
    exit->setOperands(llvm::map_to_vector(
        places, [&](unsigned number) { return exit->getOperand(number); }));
  }
  // The outputs' values only give types, and their ops are about to go.
  Block typed;
  for (PartOutput &output : outputs)
    output.value = typed.addArgument(output.value.getType(), function.getLoc());
  SmallVector<LazyCell> cells;
  for (Part &part : parts)
    cells.push_back(makeLazyCell(std::move(part), outputs, step, symbols));
  if (shorter)
    symbols.erase(shorter);

  auto end = OpBuilder::atBlockEnd(&step.getBody());
  Operation *exit = ReturnOp::create(end, function.getLoc(), ValueRange());
  SmallVector<Value> values =
      PartCalls(step, 1).call(cells, outputs, DenseMap<Value, Value>());
  for (auto [number, value] : llvm::zip_equal(places, values))
    results[number] = value;
  exit->setOperands(results);
  eraseUnused(step.getBody());
  return success();
}
