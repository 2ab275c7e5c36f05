// Turns a prim in MindSpore's spelling into its typed op.

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Diagnosis.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::graph;

/// The integers of a scalar, a list of scalars, or a small tensor.
static std::optional<SmallVector<int64_t>> readIntegers(Attribute value) {
  if (auto array = dyn_cast_or_null<DenseI64ArrayAttr>(value))
    return llvm::to_vector(array.asArrayRef());
  SmallVector<Attribute> elements = {value};
  if (auto list = dyn_cast_or_null<ArrayAttr>(value))
    elements.assign(list.begin(), list.end());
  if (auto tensor = dyn_cast_or_null<DenseElementsAttr>(value);
      tensor && tensor.size() <= maxRank)
    elements = llvm::to_vector(tensor.getValues<Attribute>());
  SmallVector<int64_t> integers;
  for (Attribute element : elements) {
    auto integer = dyn_cast_or_null<IntegerAttr>(element);
    if (!integer || integer.getValue().getBitWidth() > 64)
      return std::nullopt;
    bool isUnsigned =
        isa<BoolAttr>(integer) || integer.getType().isUnsignedInteger();
    std::optional<int64_t> number =
        APSInt(integer.getValue(), isUnsigned).tryExtValue();
    if (!number)
      return std::nullopt;
    integers.push_back(*number);
  }
  return integers;
}

/// The attributes that a value may stand for. Null is a flag that is not set.
static SmallVector<Attribute> getReadings(Attribute value) {
  Builder builder(value.getContext());
  SmallVector<Attribute> readings = {value};
  if (auto real = dyn_cast<FloatAttr>(value))
    readings.push_back(builder.getF64FloatAttr(real.getValueAsDouble()));
  std::optional<SmallVector<int64_t>> integers = readIntegers(value);
  if (!integers)
    return readings;
  readings.push_back(builder.getDenseI64ArrayAttr(*integers));
  if (integers->size() == 1) {
    readings.push_back(builder.getI64IntegerAttr(integers->front()));
    readings.push_back(builder.getF64FloatAttr(integers->front()));
    if (integers->front() == 0 || integers->front() == 1)
      readings.push_back(integers->front() ? builder.getUnitAttr()
                                           : Attribute());
  }
  return readings;
}

void PrimCall::setDefault(StringRef name, int64_t value) {
  if (!attributes.get(name) && !computed.contains(name))
    attributes.set(name, builder.getI64IntegerAttr(value));
}

void PrimCall::rename(StringRef from, StringRef to) {
  if (Attribute value = attributes.erase(from))
    attributes.set(to, value);
}

void PrimCall::readFormat() {
  rename("data_format", "format");
  Attribute format = attributes.get("format");
  std::optional<SmallVector<int64_t>> code = readIntegers(format);
  if (format == builder.getStringAttr("NCDHW") ||
      code == SmallVector<int64_t>{0})
    attributes.erase("format");
  else if (code == SmallVector<int64_t>{1})
    attributes.set("format", builder.getStringAttr("NHWC"));
}

std::optional<SmallVector<int64_t>>
PrimCall::getIntegers(StringRef name) const {
  return readIntegers(attributes.get(name));
}

void PrimCall::appendSizes(StringRef name) {
  if (auto found = computed.find(name); found != computed.end()) {
    operands.push_back(found->second);
    computed.erase(found);
  } else if (auto sizes = getIntegers(name)) {
    operands.push_back(createSizes(builder, builder.getLoc(), *sizes));
  } else {
    refuse("it needs a list of integers as '" + name + "'");
  }
}

/// A constant as an attribute, or null. A tensor of rank 0 gives its element.
static Attribute readTensor(Value operand) {
  Attribute value;
  if (!matchPattern(operand, m_Constant(&value)))
    return {};
  auto tensor = dyn_cast<DenseElementsAttr>(value);
  return tensor && tensor.getType().getRank() == 0
             ? *tensor.value_begin<Attribute>()
             : value;
}

static Attribute readConstant(Value operand) {
  auto tuple = operand.getDefiningOp<MakeTupleOp>();
  if (!tuple)
    return readTensor(operand);
  auto elements = llvm::map_to_vector(tuple.getElements(), readTensor);
  return llvm::is_contained(elements, Attribute())
             ? Attribute()
             : ArrayAttr::get(operand.getContext(), elements);
}

/// Sorts the prim's inputs into operands and attributes.
static void readInputs(ValueRange inputs, const Spelling &spelling,
                       PrimCall &call) {
  bool isVariadic = spelling.numOperands < 0;
  auto tuple = isVariadic && !inputs.empty()
                   ? dyn_cast<TupleType>(inputs.front().getType())
                   : TupleType();
  size_t count = tuple ? 1 : isVariadic ? inputs.size() : spelling.numOperands;
  if (inputs.size() < count ||
      inputs.size() > count + spelling.attributes.size())
    return call.refuse("it has " + Twine(inputs.size()) +
                       " operands, but takes " + Twine(count));
  if (tuple)
    for (uint64_t i = 0; i < tuple.size(); ++i)
      call.operands.push_back(
          call.builder.createOrFold<TupleGetItemOp>(inputs.front(), i));
  else
    llvm::append_range(call.operands, inputs.take_front(count));
  for (auto [name, input] :
       llvm::zip(spelling.attributes, inputs.drop_front(count))) {
    if (Attribute value = readConstant(input))
      call.attributes.set(name, value);
    else
      call.computed[name] = input;
  }
}

/// Gives the op each attribute in the first reading that it accepts.
static void convertAttributes(PrimCall &call, OperationState &state) {
  std::string ignored;
  Diagnosis silence(state.getContext(), ignored);
  for (StringAttr name : state.name.getAttributeNames()) {
    Attribute given = call.attributes.get(name);
    if (!given)
      continue;
    auto fits = [&](Attribute reading) {
      NamedAttrList one;
      one.set(name, reading ? reading : call.builder.getUnitAttr());
      return succeeded(state.name.verifyInherentAttrs(
          one, [&] { return emitError(state.location); }));
    };
    SmallVector<Attribute> readings = getReadings(given);
    Attribute *reading = llvm::find_if(readings, fits);
    if (reading == readings.end())
      call.refuse("its attribute '" + name.getValue() + "' cannot be " +
                  debugString(given));
    else if (*reading)
      state.addAttribute(name, *reading);
  }
}

Spellings::Spellings(MLIRContext *context) {
  for (RegisteredOperationName op : context->getRegisteredOperationsByDialect(
           GraphDialect::getDialectNamespace()))
    if (auto *composite = op.getInterface<CompositeOpInterface>())
      add(op, composite->getSpelling());
  addPrimitives(context);
}

void Spellings::add(OperationName op, const Spelling &spelling) {
  for (StringRef name : spelling.names)
    entries.try_emplace(name, Entry{op, spelling});
}

std::optional<OperationName> Spellings::lookup(StringRef name) const {
  auto found = entries.find(name);
  return found == entries.end() ? std::nullopt
                                : std::optional(found->second.op);
}

static bool returnsTuple(PrimOp prim) {
  return prim.getNumResults() == 1 && isa<TupleType>(prim.getType(0));
}

Operation *Spellings::build(PrimOp prim, Block &scratch,
                            std::string &reason) const {
  auto found = entries.find(prim.getName());
  if (found == entries.end()) {
    reason = "no op has this name";
    return nullptr;
  }
  const auto &[name, spelling] = found->second;
  PrimCall call{ImplicitLocOpBuilder(prim.getLoc(), prim.getContext())};
  call.builder.setInsertionPointToEnd(&scratch);
  if (prim.getAttrs())
    call.attributes = NamedAttrList(*prim.getAttrs());
  if (call.attributes.get("batch_rank"))
    call.refuse("it has a batch_rank");
  else
    readInputs(prim.getInputs(), spelling, call);
  if (call.refusal.empty() && spelling.adapt)
    spelling.adapt(call);
  for (StringRef attribute : spelling.attributes)
    if (call.computed.contains(attribute))
      call.refuse("its operand '" + attribute + "' is not a constant");

  OperationState state(prim.getLoc(), name);
  if (call.refusal.empty())
    convertAttributes(call, state);
  reason = call.refusal;
  if (!reason.empty())
    return nullptr;
  state.addOperands(call.operands);
  if (returnsTuple(prim))
    state.addTypes(cast<TupleType>(prim.getType(0)).getTypes());
  else
    state.addTypes(prim.getResultTypes());
  Operation *op = call.builder.create(state);
  op->setDiscardableAttrs(prim->getDiscardableAttrDictionary());

  Diagnosis diagnosis(prim.getContext(), reason);
  if (failed(verify(op, /*verifyRecursively=*/false)))
    return nullptr;
  if (prim.getSideEffects() && isMemoryEffectFree(op)) {
    reason = "it has side effects";
    return nullptr;
  }
  if (returnsTuple(prim))
    MakeTupleOp::create(call.builder, prim.getType(0), op->getResults());
  return op;
}

bool Spellings::hasNativeDefinition(PrimOp prim) const {
  Block scratch;
  std::string reason;
  return build(prim, scratch, reason) != nullptr;
}

Operation *Spellings::replace(PrimOp prim, std::string &reason) const {
  Block scratch;
  Operation *op = build(prim, scratch, reason);
  if (!op)
    return nullptr;
  prim->replaceAllUsesWith(&scratch.back());
  prim->getBlock()->getOperations().splice(prim->getIterator(),
                                           scratch.getOperations());
  prim.erase();
  return op;
}
