// Lowers checks: the host's to a call, and a kernel's to a write of the
// runtime's fault record.

#include "HostLowering.h"
#include "graph/Codegen/Kernels/Elements.h"
#include "graph_runtime_calls.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::graph;

static std::string spellPlace(Location loc) {
  std::string place;
  llvm::raw_string_ostream text(place);
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    text << file.getFilename().getValue() << ":" << file.getLine() << ":"
         << file.getColumn() << ": ";
  if (auto name = loc->findInstanceOf<NameLoc>())
    text << name.getName().getValue() << ": ";
  return place;
}

void HostLowering::lowerCheck(rt::CheckOp check) {
  builder.callRuntime(
      "graphRtCheck",
      {packParameter(builder, check.getCondition()),
       builder.getString(spellPlace(check.getLoc())),
       builder.getString(check.getMessage()),
       builder.numbers.fill(builder, toNumbers(check.getSizes())),
       builder.getNumber(check.getSizes().size())});
}

/// Fills a GraphFault, unless another task has. All three addresses are i64.
static void recordFault(rt::CheckOp check, Value record, Value message,
                        Value place, ImplicitLocOpBuilder &builder) {
  Value fault = LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), record);
  Value exchanged = LLVM::AtomicCmpXchgOp::create(
      builder, fault, arith::ConstantIntOp::create(builder, 0, 64), message,
      LLVM::AtomicOrdering::monotonic, LLVM::AtomicOrdering::monotonic);
  Value isFirst = LLVM::ExtractValueOp::create(builder, exchanged, int64_t{1});
  scf::IfOp::create(builder, isFirst, [&](OpBuilder &, Location) {
    SmallVector<Value> fields{place, arith::ConstantIntOp::create(
                                         builder, check.getSizes().size(), 64)};
    for (Value size : check.getSizes())
      fields.push_back(packParameter(builder, size));
    for (auto [index, field] : llvm::enumerate(fields))
      storeElement(builder, field,
                   getAddress(builder, fault, builder.getI64Type(),
                              static_cast<int32_t>(index + 1)));
    scf::YieldOp::create(builder);
  });
}

static void readFault(rt::NoFaultOp question, Value record) {
  ImplicitLocOpBuilder builder(question.getLoc(), question);
  Value fault = LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), record);
  Value message = loadElement(builder, fault, builder.getI64Type());
  Value none = arith::ConstantIntOp::create(builder, 0, 64);
  question->replaceAllUsesWith(
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, message, none));
  question.erase();
}

/// The texts reach the kernel as parameters, so checks that differ only in
/// those share their code.
LogicalResult HostLowering::lowerChecksIn(linalg::GenericOp kernel) {
  SmallVector<rt::CheckOp> checks;
  kernel.walk([&](rt::CheckOp check) { checks.push_back(check); });
  auto questions = llvm::to_vector(kernel.getBody()->getOps<rt::NoFaultOp>());
  if (checks.empty() && questions.empty())
    return success();
  auto asNumber = [&](Value address) -> Value {
    return LLVM::PtrToIntOp::create(builder, builder.getI64Type(), address);
  };
  Value record = asNumber(
      builder.callRuntime("graphRtFault", {}, builder.getPointerType()));
  for (rt::NoFaultOp question : questions)
    readFault(question, record);
  for (rt::CheckOp check : checks) {
    if (check.getSizes().size() > GRAPH_FAULT_NUMBERS)
      return check.emitOpError("can show at most ")
             << GRAPH_FAULT_NUMBERS << " sizes inside a kernel";
    Value message = asNumber(builder.getString(check.getMessage()));
    Value place = asNumber(builder.getString(spellPlace(check.getLoc())));
    ImplicitLocOpBuilder inside(check.getLoc(), check);
    Value fails = arith::XOrIOp::create(
        inside, check.getCondition(),
        arith::ConstantIntOp::create(inside, 1, /*width=*/1));
    scf::IfOp::create(inside, fails, [&](OpBuilder &, Location) {
      recordFault(check, record, message, place, inside);
      scf::YieldOp::create(inside);
    });
    check.erase();
  }
  return success();
}
