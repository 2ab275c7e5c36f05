// Hands the collective ops to the runtime.

#include "graph/Conversion/GraphToRuntime/CollectiveCalls.h"

#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;

namespace {
/// Writes the options of the calls; docs/runtime.md lists them.
class OptionWriter {
public:
  explicit OptionWriter(MLIRContext *context) : builder(context) {}

  DictionaryAttr write(Operation *op);

private:
  NamedAttrList getParameters(Operation *op);

  Builder builder;
  int64_t opCount = 0;
  DenseMap<std::tuple<Value, OperationName, Attribute>, int64_t> identities;
};
} // namespace

/// The op's attributes but `groups`, with no flag left out and no axis
/// negative.
NamedAttrList OptionWriter::getParameters(Operation *op) {
  NamedAttrList parameters;
  op->getName().populateInherentAttrs(op, parameters);
  parameters.erase("groups");
  for (StringRef name : {"axis", "split_axis", "concat_axis"})
    if (auto axis = dyn_cast_or_null<IntegerAttr>(parameters.get(name)))
      parameters.set(name, builder.getI64IntegerAttr(normalizeAxis(
                               axis.getInt(),
                               getTensorType(op->getOperand(0)).getRank())));
  if (auto halo = dyn_cast<NeighborExchangeOp>(op))
    parameters.set("periodic", builder.getI64IntegerAttr(halo.getPeriodic()));
  if (parameters.get("start"))
    parameters.set("start", builder.getI64IntegerAttr(1));
  return parameters;
}

DictionaryAttr OptionWriter::write(Operation *op) {
  NamedAttrList options = getParameters(op);
  auto groups = op->getAttrOfType<DenseIntElementsAttr>("groups");
  if (!groups)
    return builder.getDictionaryAttr({});

  DictionaryAttr parameters = options.getDictionary(op->getContext());
  std::string agreed = op->getName().stripDialect().str();
  for (NamedAttribute parameter : parameters) {
    auto word = dyn_cast<StringAttr>(parameter.getValue());
    agreed +=
        "_" + (word ? word.str()
                    : std::to_string(
                          cast<IntegerAttr>(parameter.getValue()).getInt()));
  }
  options.set("agreed", builder.getStringAttr(agreed));
  options.set("groups", builder.getDenseI64ArrayAttr(
                            llvm::to_vector(groups.getValues<int64_t>())));

  auto set = [&](StringRef name, int64_t number) {
    options.set(name, builder.getI64IntegerAttr(number));
  };
  set("group_count", groups.getType().getDimSize(0));
  set("group_size", getGroupSize(groups));
  Value x = op->getNumOperands() ? op->getOperand(0) : Value();
  set("identity",
      identities.try_emplace({x, op->getName(), parameters}, opCount)
          .first->second);
  set("op", opCount++);
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  set("line", place ? place.getLine() : 0);
  set("column", place ? place.getColumn() : 0);
  return options.getDictionary(op->getContext());
}

/// The call reads the collective's operand and writes over its result, so both
/// keep their buffers, untouched, for as long as the data moves.
static void createWaitCall(WaitOp wait, rt::CallOp start, ShapeTable &shapes) {
  ImplicitLocOpBuilder builder(wait.getLoc(), wait);
  DictionaryAttr options =
      builder.getDictionaryAttr({{"op", start.getOptions().get("op")}});
  shapes.replace(wait, rt::CallOp::create(builder, start.getResultTypes(),
                                          "wait", options, start.getInputs(),
                                          start.getResults())
                           .getResults());
}

LogicalResult graph::createCollectiveCalls(ModuleOp module,
                                           ShapeTable &shapes) {
  if (failed(verifyWaits(module)))
    return failure();
  OptionWriter writer(module.getContext());
  SmallVector<std::pair<Operation *, DictionaryAttr>> ops;
  module.walk([&](Operation *op) {
    if (isa<CollectiveOpInterface, LocalSliceOp, RankOp>(op))
      ops.emplace_back(op, writer.write(op));
  });
  for (auto [op, options] : ops) {
    Emitter emit(op, shapes);
    SmallVector<Value> outputs;
    for (Value result : op->getResults()) {
      if (llvm::any_of(result.getUsers(), llvm::IsaPred<tensor::DimOp>))
        return op->emitOpError("cannot be lowered: its operands do not tell "
                               "the dynamic sizes of its result");
      outputs.push_back(emit.createEmpty(
          shapes.get(result), getTensorType(result).getElementType()));
    }
    auto call = rt::CallOp::create(
        emit.getBuilder(), ValueRange(outputs).getTypes(),
        op->getName().stripDialect(), options, op->getOperands(), outputs);
    if (call.isStart())
      createWaitCall(cast<WaitOp>(*op->user_begin()), call, shapes);
    shapes.replace(op, call.getResults());
  }
  return success();
}
