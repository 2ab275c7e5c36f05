// The dialect in which a lowered program calls its libraries.

#include "graph/Dialect/Runtime/RuntimeOps.h"

#include "Options.h"
#include "Routines.h"
#include "Upgrade.h"
#include "graph/Dialect/Runtime/CommitOps.h"
#include "graph/Dialect/Runtime/LibraryInterfaces.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::rt;

static ParseResult parseRoutine(OpAsmParser &parser, Routine &routine,
                                Attribute &options) {
  SMLoc start = parser.getCurrentLocation();
  auto emitError = [&] { return parser.emitError(start); };
  std::string name;
  bool isOldForm = succeeded(parser.parseOptionalString(&name));
  if ((!isOldForm && parser.parseKeywordOrString(&name)) ||
      failed(loadRoutine(routine, parser.getBuilder().getStringAttr(name),
                         emitError)))
    return failure();
  DictionaryAttr old;
  if (isOldForm)
    return failure(parser.parseAttribute(old) ||
                   failed(loadOptions(options, old, emitError)));
  options = getSignature(routine).parseOptions(parser);
  return success(options != nullptr);
}

static void printRoutine(OpAsmPrinter &printer, Operation *, Routine routine,
                         Attribute options) {
  printer << stringifyRoutine(routine);
  printOptions(printer, options);
}

static ParseResult
parsePositions(OpAsmParser &parser,
               SmallVectorImpl<OpAsmParser::UnresolvedOperand> &values,
               DenseI64ArrayAttr &numbers) {
  return failure(succeeded(parser.parseOptionalKeyword("positions")) &&
                 parseDynamicIndexList(parser, values, numbers));
}

static void printPositions(OpAsmPrinter &printer, Operation *op,
                           OperandRange values, DenseI64ArrayAttr numbers) {
  if (!numbers)
    return;
  printer << "positions ";
  printDynamicIndexList(printer, op, values, numbers.asArrayRef());
}

#include "graph/Dialect/Runtime/LibraryInterfaces.cpp.inc"
#include "graph/Dialect/Runtime/RuntimeDialect.cpp.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/Runtime/RuntimeOps.cpp.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/Runtime/CommitOps.cpp.inc"

void RuntimeDialect::initialize() {
  addOperations<CallOp, CheckOp, CombineOp, InitOp, ProduceOp, SizesOp>();
  addOperations<NoFaultOp, ReserveOp>();
  addOptionAttributes();
}

std::optional<Target> rt::getTarget(ModuleOp module, StringRef mark) {
  auto name = module->getAttrOfType<StringAttr>(mark);
  return name ? parseTarget(name) : std::nullopt;
}

constexpr StringLiteral stageMarks[] = {kernelsMark, buffersMark, targetMark};

void rt::setTarget(ModuleOp module, StringRef mark, Target target) {
  for (StringRef earlier : stageMarks)
    module->removeAttr(earlier);
  module->setAttr(mark,
                  StringAttr::get(module.getContext(), getTargetName(target)));
}

LogicalResult rt::checkNotLowered(ModuleOp module) {
  for (StringRef mark : stageMarks)
    if (Attribute target = module->getAttr(mark))
      return emitError(module.getLoc(), "the module is already lowered for ")
             << target;
  return success();
}

bool rt::CallOp::accumulates() {
  return llvm::TypeSwitch<Attribute, bool>(getOptions())
      .Case<ConvolutionOptionsAttr, MatmulOptionsAttr, PoolingOptionsAttr>(
          [](auto options) { return options.getBeta() != 0; })
      .Default(false);
}

bool rt::CallOp::isStart() {
  auto collective = dyn_cast<CollectiveOptionsAttr>(getOptions());
  return collective && collective.getStart();
}

std::optional<int64_t> rt::CallOp::getCollectiveNumber() {
  return llvm::TypeSwitch<Attribute, std::optional<int64_t>>(getOptions())
      .Case<CollectiveOptionsAttr, WaitOptionsAttr>(
          [](auto options) { return options.getOp(); })
      .Default(std::nullopt);
}

LogicalResult rt::CallOp::verify() {
  return verifyRoutine(*this, getRoutine(), getOptions(), getInputs().size(),
                       getOutputs().size());
}

LogicalResult rt::InitOp::verify() {
  return verifyRoutine(*this, getRoutine(), getOptions(),
                       getInputTypes().size(), getOutputTypes().size());
}

LogicalResult ProduceOp::verify() {
  return verifyRoutine(*this, getRoutine(), getOptions(), getInputs().size(),
                       getNumResults());
}

LogicalResult SizesOp::verify() {
  ArrayRef<int64_t> positions =
      getStaticPositions().value_or(ArrayRef<int64_t>());
  return success(
      succeeded(verifyListOfOperandsOrIntegers(*this, "size",
                                               getTensor().getType().getRank(),
                                               getStaticSizes(), getSizes())) &&
      succeeded(verifyListOfOperandsOrIntegers(
          *this, "position", positions.size(), positions, getPositions())));
}

LogicalResult CombineOp::verify() {
  using enum arith::AtomicRMWKind;
  auto kernel = dyn_cast<linalg::GenericOp>((*this)->getParentOp());
  if (!kernel)
    return emitOpError("must stand directly in the body of a linalg.generic");
  bool isFloat = isa<FloatType>(getType());
  if (!(isFloat ? llvm::is_contained({addf, maximumf, minimumf}, getKind())
                : llvm::is_contained({addi, maxs, mins}, getKind())))
    return emitOpError() << "cannot combine " << getType() << " by "
                         << stringifyEnum(getKind()) << "; expected "
                         << (isFloat ? "addf, maximumf or minimumf"
                                     : "addi, maxs or mins");
  if (static_cast<bool>(getPart()) != getParts().has_value())
    return emitOpError("needs both a part and the count of parts, or neither");
  CombineOp first = *kernel.getBody()->getOps<CombineOp>().begin();
  if (getPart() != first.getPart() || getParts() != first.getParts())
    return emitOpError(
        "must take the same part as the kernel's other combines");
  return success();
}
