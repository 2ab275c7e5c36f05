// Hands the collective ops to the runtime.

#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Dialect/CollectiveOps.h"

using namespace mlir;
using namespace mlir::graph;

namespace {
/// Writes the options of the calls; docs/runtime.md lists them.
class OptionWriter {
public:
  explicit OptionWriter(MLIRContext *context) : builder(context) {}

  Attribute write(Operation *op);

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

Attribute OptionWriter::write(Operation *op) {
  auto groups = op->getAttrOfType<DenseIntElementsAttr>("groups");
  if (!groups)
    return builder.getAttr<rt::NoOptionsAttr>();

  DictionaryAttr parameters = getParameters(op).getDictionary(op->getContext());
  std::string agreed = op->getName().stripDialect().str();
  for (NamedAttribute parameter : parameters) {
    auto word = dyn_cast<StringAttr>(parameter.getValue());
    agreed +=
        "_" + (word ? word.str()
                    : std::to_string(
                          cast<IntegerAttr>(parameter.getValue()).getInt()));
  }
  Value x = op->getNumOperands() ? op->getOperand(0) : Value();
  int64_t identity =
      identities.try_emplace({x, op->getName(), parameters}, opCount)
          .first->second;
  auto get = [&](StringRef name) -> std::optional<int64_t> {
    if (auto number = parameters.getAs<IntegerAttr>(name))
      return number.getInt();
    return std::nullopt;
  };
  auto reduction = parameters.getAs<StringAttr>("reduction");
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return rt::CollectiveOptionsAttr::get(
      op->getContext(), opCount++, parameters.contains("start"),
      builder.getDenseI64ArrayAttr(
          llvm::to_vector(groups.getValues<int64_t>())),
      groups.getType().getDimSize(0), getGroupSize(groups),
      reduction ? rt::symbolizeReduction(reduction) : std::nullopt, get("axis"),
      get("split_axis"), get("concat_axis"), get("root"), get("low"),
      get("high"), get("periodic"), get("tag"), agreed, identity,
      place ? place.getLine() : 0, place ? place.getColumn() : 0);
}

/// The call reads the collective's operand and writes over its result, so both
/// keep their buffers, untouched, for as long as the data moves.
static void createWaitCall(WaitOp wait, rt::CallOp start, ShapeTable &shapes) {
  ImplicitLocOpBuilder builder(wait.getLoc(), wait);
  auto options = builder.getAttr<rt::WaitOptionsAttr>(
      cast<rt::CollectiveOptionsAttr>(start.getOptions()).getOp());
  shapes.replace(wait, rt::CallOp::create(builder, start.getResultTypes(),
                                          options, rt::Routine::wait,
                                          start.getInputs(), start.getResults())
                           .getResults());
}

static LogicalResult createCollectiveCalls(ModuleOp module,
                                           ShapeTable &shapes) {
  if (failed(verifyWaits(module)))
    return failure();
  OptionWriter writer(module.getContext());
  SmallVector<std::pair<Operation *, Attribute>> ops;
  module.walk([&](Operation *op) {
    if (isa<CollectiveOpInterface>(op) || op->hasTrait<RankDependent>())
      ops.emplace_back(op, writer.write(op));
  });
  for (auto [op, options] : ops) {
    std::optional<rt::Routine> routine =
        rt::symbolizeRoutine(op->getName().stripDialect());
    if (!routine)
      return op->emitOpError("cannot be lowered: the runtime has no routine of "
                             "its name");
    Emitter emit(op, shapes);
    SmallVector<Value> outputs;
    for (Value result : op->getResults()) {
      if (llvm::any_of(result.getUsers(), llvm::IsaPred<tensor::DimOp>))
        return op->emitOpError("cannot be lowered: its operands do not tell "
                               "the dynamic sizes of its result");
      outputs.push_back(emit.createEmpty(
          shapes.get(result), getTensorType(result).getElementType()));
    }
    // A receive's only operand is its sizes, which its output has now.
    ValueRange inputs = op->getOperands().drop_front(
        isa<ReceiveOp>(op) ? op->getNumOperands() : 0);
    auto call =
        rt::CallOp::create(emit.getBuilder(), ValueRange(outputs).getTypes(),
                           options, *routine, inputs, outputs);
    if (call.isStart())
      createWaitCall(cast<WaitOp>(*op->user_begin()), call, shapes);
    shapes.replace(op, call.getResults());
  }
  return success();
}

namespace mlir::graph {

#define GEN_PASS_DEF_CALLCOLLECTIVES
#include "graph/Conversion/GraphToRuntime/Passes.h.inc"

namespace {

struct CallCollectives : impl::CallCollectivesBase<CallCollectives> {
  void runOnOperation() override {
    FailureOr<ShapeTable> shapes = ShapeTable::takeFrom(getOperation());
    if (failed(shapes) ||
        failed(createCollectiveCalls(getOperation(), *shapes)))
      return signalPassFailure();
    shapes->putInto(getOperation());
  }
};

} // namespace
} // namespace mlir::graph
