// The function that computes one linalg.generic, and how to launch it.

#include "graph/Codegen/Kernels/Kernel.h"

#include "graph/Codegen/Kernels/Elements.h"
#include "graph/Dialect/Runtime/CommitOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;

IRMapping Kernel::declare(linalg::GenericOp op, ImplicitLocOpBuilder &builder) {
  function = func::FuncOp::create(builder.getLoc(), "",
                                  builder.getFunctionType({}, {}));
  Block *entry = function->addEntryBlock();
  builder.setInsertionPointToEnd(entry);
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op.getRegion(), op.getRegion(), used);
  IRMapping own;
  for (Value value : used)
    if (isa<MemRefType>(value.getType())) {
      buffers.insert(value);
      own.map(value,
              entry->addArgument(builder.getType<LLVM::LLVMPointerType>(),
                                 builder.getLoc()));
    }
  for (Value value : used)
    if (!isa<MemRefType>(value.getType())) {
      scalars.push_back(value);
      Value bits = entry->addArgument(builder.getI64Type(), builder.getLoc());
      own.map(value, unpackParameter(builder, bits, value.getType()));
    }
  return own;
}

Value graph::getPossibleAlias(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  auto function =
      argument ? dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp())
               : nullptr;
  auto mark = function ? function.getArgAttrOfType<IntegerAttr>(
                             argument.getArgNumber(), rt::mayBeMark)
                       : nullptr;
  return mark && mark.getValue().ult(function.getNumArguments())
             ? function.getArgument(mark.getValue().getZExtValue())
             : buffer;
}

static Value skipReshape(Value buffer) {
  auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>();
  return view ? view.getSource() : buffer;
}

void Kernel::seal() {
  Builder builder(*function);
  function->setType(
      builder.getFunctionType(function->front().getArgumentTypes(), {}));
  auto bases = llvm::map_to_vector(buffers, skipReshape);
  llvm::SmallDenseSet<Value> shared;
  for (Value base : bases)
    if (Value alias = getPossibleAlias(base);
        alias != base && llvm::is_contained(bases, alias))
      shared.insert_range(std::array{base, alias});
  updatesInPlace = !shared.empty();
  // Other buffers overlap only where they are one value, or are both only read.
  for (auto [i, base] : llvm::enumerate(bases))
    if (!shared.contains(base))
      function->setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(),
                           builder.getUnitAttr());
}

Value graph::countPieces(ImplicitLocOpBuilder &builder, Value length,
                         int64_t piece) {
  auto getConstant = [&](int64_t number) {
    return arith::ConstantIntOp::create(builder, number, 64);
  };
  Value roundedUp =
      arith::AddIOp::create(builder, length, getConstant(piece - 1));
  return arith::DivUIOp::create(builder, roundedUp, getConstant(piece));
}
