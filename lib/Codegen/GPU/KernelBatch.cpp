// Runs GPU kernels that do not depend on each other in one launch.

#include "graph/Codegen/GPU/KernelBatch.h"

#include "graph/Dialect/Runtime/BufferTypes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::graph;

/// A launch has 4 KiB of parameters, of which the count of threads is one.
constexpr size_t maxBatchBuffers = 4096 / 8 - 1;

static int64_t getBlockSize(const Kernel &kernel) {
  return (*kernel.function)
      ->getAttrOfType<DenseI32ArrayAttr>(
          NVVM::NVVMDialect::getReqntidAttrName())[0];
}

static int64_t countThreads(const Kernel &kernel) {
  int64_t threads = kernel.tasks.factor;
  for (const auto &[length, piece] : kernel.cuts)
    threads *= llvm::divideCeilSigned(length.factor, piece);
  return threads;
}

KernelBatch::Span KernelBatch::Span::of(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>()) {
    buffer = view.getViewSource();
    auto placed = dyn_cast<memref::ViewOp>(*view);
    if (!placed || !isa<BlockArgument>(buffer) ||
        !placed.getType().hasStaticShape())
      continue;
    if (std::optional<int64_t> offset =
            getConstantIntValue(placed.getByteShift()))
      return {buffer, *offset, *offset + getBytes(placed.getType())};
  }
  return {getPossibleAlias(buffer)};
}

bool KernelBatch::canHold(const Kernel &kernel) {
  return kernel.scalars.empty() && kernel.numbers.empty() &&
         kernel.tasks.isStatic() &&
         llvm::all_of(llvm::make_first_range(kernel.cuts),
                      [](const Product &length) { return length.isStatic(); });
}

bool KernelBatch::admits(const Kernel &kernel, ValueRange outputs) const {
  if (members.empty())
    return true;
  size_t added = llvm::count_if(
      kernel.buffers, [&](Value buffer) { return !buffers.contains(buffer); });
  auto meets = [](auto &&own, ArrayRef<Span> spans) {
    return llvm::any_of(llvm::map_range(own, Span::of), [&](const Span &span) {
      return llvm::any_of(
          spans, [&](const Span &other) { return span.overlaps(other); });
    });
  };
  return buffers.size() + added <= maxBatchBuffers &&
         getBlockSize(kernel) == getBlockSize(members.front()) &&
         !meets(kernel.buffers, written) && !meets(outputs, touched);
}

void KernelBatch::add(Kernel kernel, ValueRange outputs) {
  for (Value buffer : kernel.buffers)
    if (buffers.insert(buffer))
      touched.push_back(Span::of(buffer));
  for (Value buffer : outputs)
    written.push_back(Span::of(buffer));
  members.push_back(std::move(kernel));
}

/// Copies a member's code to a block of `function`, whose last argument stands
/// for the number of the GPU's block.
static Block *copyAsBlock(func::FuncOp member, func::FuncOp function) {
  IRMapping mapping;
  member.getBody().cloneInto(&function.getBody(), mapping);
  Block *code = mapping.lookup(&member.front());
  Value own = code->addArgument(IntegerType::get(member.getContext(), 32),
                                member.getLoc());
  code->walk([&](NVVM::BlockIdXOp number) {
    number.replaceAllUsesWith(own);
    number.erase();
  });
  return code;
}

Kernel KernelBatch::build() {
  if (members.size() == 1)
    return std::move(members.front());
  Kernel batch;
  batch.buffers = buffers;
  func::FuncOp first = *members.front().function;
  ImplicitLocOpBuilder builder(first.getLoc(), first.getContext());
  SmallVector<Type> types(buffers.size(),
                          builder.getType<LLVM::LLVMPointerType>());
  types.push_back(builder.getI64Type());
  batch.function = func::FuncOp::create(builder.getLoc(), "",
                                        builder.getFunctionType(types, {}));
  func::FuncOp function = *batch.function;
  function->setDiscardableAttrs(first->getDiscardableAttrDictionary());
  Block *entry = function.addEntryBlock();
  IRMapping parameters;
  parameters.map(buffers, entry->getArguments());

  int64_t blockSize = getBlockSize(members.front());
  SmallVector<int64_t> starts{0};
  SmallVector<Block *> codes;
  SmallVector<std::pair<func::FuncOp, Block *>> distinct;
  for (const Kernel &member : members) {
    starts.push_back(starts.back() +
                     llvm::divideCeilSigned(countThreads(member), blockSize));
    batch.sharedBytes = std::max(batch.sharedBytes, member.sharedBytes);
    func::FuncOp own = *member.function;
    auto *found = llvm::find_if(distinct, [&](auto &known) {
      return OperationEquivalence::isRegionEquivalentTo(
          &known.first.getBody(), &own.getBody(),
          OperationEquivalence::IgnoreLocations);
    });
    if (found == distinct.end())
      found = &distinct.emplace_back(own, copyAsBlock(own, function));
    codes.push_back(found->second);
  }
  batch.tasks = Product(starts.back() * blockSize);
  function.walk([&](LLVM::AddressOfOp shared) {
    shared.setGlobalName(getSharedSymbol(batch.sharedBytes));
  });

  builder.setInsertionPointToEnd(entry);
  Value block = NVVM::BlockIdXOp::create(builder, builder.getI32Type());
  std::function<void(size_t, size_t)> dispatch = [&](size_t begin, size_t end) {
    size_t middle = (begin + end) / 2;
    Value start = arith::ConstantIntOp::create(builder, starts[middle], 32);
    if (middle == begin) {
      auto arguments =
          llvm::map_to_vector(members[begin].buffers, [&](Value buffer) {
            return parameters.lookup(buffer);
          });
      arguments.push_back(arith::ConstantIntOp::create(
          builder, countThreads(members[begin]), 64));
      arguments.push_back(arith::SubIOp::create(builder, block, start));
      cf::BranchOp::create(builder, codes[begin], arguments);
      return;
    }
    Block *low = function.addBlock(), *high = function.addBlock();
    Value isLow =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, block, start);
    cf::CondBranchOp::create(builder, isLow, low, high);
    builder.setInsertionPointToEnd(low);
    dispatch(begin, middle);
    builder.setInsertionPointToEnd(high);
    dispatch(middle, end);
  };
  dispatch(0, members.size());
  return batch;
}
