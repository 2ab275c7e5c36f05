// Follows the host's arithmetic on sizes, and its allocations.

#include "graph/Codegen/Buffers/PlannedRun.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/PlannedSizes.h"
#include "graph/Dialect/Planning.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace mlir::graph;

namespace {

/// What is known of a number or a buffer.
struct Played {
  auto getKey() const {
    return std::pair(number.getAsOpaquePointer(),
                     std::vector(shape.begin(), shape.end()));
  }

  Attribute number;
  PlannedShape shape;
  /// What freeing the buffer gives back to the runtime.
  int64_t poolBytes = 0;
};

class HostPlayer {
public:
  HostPlayer(ModuleOp module, PlannedRun &run) : symbols(module), run(run) {}

  struct Outcome {
    SmallVector<Played> results;
    int64_t peakBytes = 0;
  };
  Outcome call(func::FuncOp function, ArrayRef<Played> arguments);

private:
  struct Activation {
    void allocate(int64_t bytes) {
      peakBytes = std::max(peakBytes, liveBytes += bytes);
    }

    DenseMap<Value, Played> values;
    int64_t liveBytes = 0, peakBytes = 0;
  };

  Played get(Value value) const;
  SmallVector<Played> get(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value value) { return get(value); });
  }
  void set(ValueRange values, ArrayRef<Played> played);
  PlannedShape getShape(Operation *op, ValueRange dynamicSizes);
  MemRefType getStaticType(Value buffer) const;

  SmallVector<Played> play(Block &block);
  void play(Operation *op);
  void playAllocation(Operation *op, ValueRange dynamicSizes, int64_t room);
  void playBranch(scf::IfOp branch);
  void playProduce(rt::ProduceOp produce);
  void playArithmetic(Operation *op);

  SymbolTable symbols;
  PlannedRun &run;
  Activation *here = nullptr;
  DenseSet<Operation *> active;
  std::map<std::pair<Operation *, std::vector<decltype(Played().getKey())>>,
           Outcome>
      outcomes;
};

} // namespace

Played HostPlayer::get(Value value) const {
  Played played = here->values.lookup(value);
  if (auto type = dyn_cast<MemRefType>(value.getType());
      type && (played.shape.empty() || type.hasStaticShape()))
    played.shape = guessShape(type.getShape(), {}, /*selects=*/false);
  return played;
}

void HostPlayer::set(ValueRange values, ArrayRef<Played> played) {
  for (auto [value, known] : llvm::zip(values, played))
    here->values[value] = known;
}

PlannedShape HostPlayer::getShape(Operation *op, ValueRange dynamicSizes) {
  PlannedShape shape(cast<MemRefType>(op->getResult(0).getType()).getShape());
  auto next = dynamicSizes.begin();
  for (int64_t &size : shape) {
    if (ShapedType::isStatic(size))
      continue;
    auto number = dyn_cast_or_null<IntegerAttr>(get(*next++).number);
    if (!number)
      run.guessed = op;
    size = number ? std::max<int64_t>(number.getInt(), 0) : 1;
  }
  return shape;
}

MemRefType HostPlayer::getStaticType(Value buffer) const {
  return MemRefType::get(get(buffer).shape, getElementTypeOrSelf(buffer));
}

static int64_t countPlayedBytes(Value buffer, ArrayRef<int64_t> shape) {
  return countBytes(RankedTensorType::get(shape, getElementTypeOrSelf(buffer)));
}

/// An empty block takes a byte of the pool too.
void HostPlayer::playAllocation(Operation *op, ValueRange dynamicSizes,
                                int64_t room) {
  Played buffer{.shape = getShape(op, dynamicSizes)};
  int64_t bytes = countPlayedBytes(op->getResult(0), buffer.shape);
  if (!dynamicSizes.empty())
    run.allocatedBytes[op] = std::max(run.allocatedBytes.lookup(op), bytes);
  buffer.poolBytes = bytes <= room ? 0 : std::max<int64_t>(bytes, 1);
  here->allocate(buffer.poolBytes);
  set(op->getResults(), buffer);
}

void HostPlayer::playBranch(scf::IfOp branch) {
  auto condition =
      dyn_cast_or_null<IntegerAttr>(get(branch.getCondition()).number);
  int64_t before = here->liveBytes;
  SmallVector<Played> results = play(*branch.thenBlock());
  int64_t after = std::exchange(here->liveBytes, before);
  SmallVector<Played> others =
      branch.elseBlock() ? play(*branch.elseBlock()) : SmallVector<Played>();
  if (condition && condition.getValue().isZero())
    return set(branch.getResults(), others);
  here->liveBytes = after;
  for (auto [result, other] : llvm::zip_equal(results, others)) {
    if (condition)
      break;
    if (result.number != other.number)
      result.number = nullptr;
    for (auto [size, next] : llvm::zip_equal(result.shape, other.shape))
      size = std::max(size, next);
    here->allocate(std::max<int64_t>(other.poolBytes - result.poolBytes, 0));
    result.poolBytes = std::max(result.poolBytes, other.poolBytes);
  }
  set(branch.getResults(), results);
}

void HostPlayer::playProduce(rt::ProduceOp produce) {
  bool selects = produce.getRoutine() != rt::Routine::foreign;
  SmallVector<ShapePair> operands;
  for (Value input : produce.getInputs())
    operands.emplace_back(cast<MemRefType>(input.getType()).getShape(),
                          get(input).shape);
  for (Value result : produce.getResults()) {
    auto type = cast<MemRefType>(result.getType());
    if (!selects && !type.hasStaticShape())
      run.guessed = produce;
    Played buffer{.shape = guessShape(type.getShape(), operands, selects)};
    buffer.poolBytes = countPlayedBytes(result, buffer.shape);
    here->allocate(buffer.poolBytes);
    set(result, buffer);
  }
}

void HostPlayer::playArithmetic(Operation *op) {
  if (!isa_and_nonnull<arith::ArithDialect>(op->getDialect()) ||
      op->getNumResults() != 1)
    return;
  auto numbers = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return get(operand).number; });
  SmallVector<OpFoldResult> folded;
  // With unknown operands, a folder may rewrite its op.
  if (llvm::is_contained(numbers, nullptr) ||
      failed(op->fold(numbers, folded)) || folded.empty())
    return;
  auto same = dyn_cast<Value>(folded.front());
  Played result = same ? get(same) : Played{cast<Attribute>(folded.front())};
  set(op->getResults(), result);
}

void HostPlayer::play(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](memref::AllocOp alloc) {
        playAllocation(op, alloc.getDynamicSizes(), /*room=*/-1);
      })
      .Case([&](memref::ViewOp view) {
        if (view->hasAttr(spillsMark))
          playAllocation(op, view.getSizes(), get(view.getSource()).shape[0]);
      })
      .Case([&](memref::DeallocOp dealloc) {
        here->liveBytes -= get(dealloc.getMemref()).poolBytes;
      })
      .Case([&](memref::ReinterpretCastOp view) {
        set(op->getResults(), Played{{},
                                     getShape(op, view.getSizes()),
                                     get(view.getSource()).poolBytes});
      })
      .Case([&](memref::DimOp dim) {
        PlannedShape shape = get(dim.getSource()).shape;
        if (std::optional<int64_t> axis = dim.getConstantIndex();
            axis && *axis >= 0 && *axis < std::ssize(shape))
          set(op->getResults(),
              Played{IntegerAttr::get(dim.getType(), shape[*axis])});
      })
      .Case([&](rt::CallOp call) {
        auto getTypes = [&](ValueRange buffers) {
          return llvm::map_to_vector(buffers, [&](Value buffer) -> Type {
            return getStaticType(buffer);
          });
        };
        run.calls.insert(
            {op, FunctionType::get(op->getContext(), getTypes(call.getInputs()),
                                   getTypes(call.getOutputs()))});
      })
      .Case([&](rt::ProduceOp produce) { playProduce(produce); })
      .Case([&](scf::IfOp branch) { playBranch(branch); })
      .Case([&](scf::ForOp loop) {
        set(loop.getInductionVar(), get(loop.getLowerBound()));
        set(loop.getRegionIterArgs(), get(loop.getInitArgs()));
        set(loop.getResults(), play(*loop.getBody()));
      })
      .Case([&](func::CallOp site) {
        if (site->hasAttr(rt::recursiveMark))
          run.guessed = op;
        Outcome outcome = call(symbols.lookup<func::FuncOp>(site.getCallee()),
                               get(site.getOperands()));
        here->allocate(outcome.peakBytes);
        here->liveBytes -= outcome.peakBytes;
        for (const Played &result : outcome.results)
          here->allocate(result.poolBytes);
        set(site.getResults(), outcome.results);
      })
      .Default([&](Operation *) { playArithmetic(op); });
}

SmallVector<Played> HostPlayer::play(Block &block) {
  for (Operation &op : block.without_terminator())
    play(&op);
  return get(block.back().getOperands());
}

HostPlayer::Outcome HostPlayer::call(func::FuncOp function,
                                     ArrayRef<Played> arguments) {
  constexpr unsigned deepestCall = 64;
  decltype(outcomes)::key_type key{function, {}};
  for (const Played &argument : arguments)
    key.second.push_back(argument.getKey());
  if (auto found = outcomes.find(key); found != outcomes.end())
    return found->second;
  if (!function || function.isExternal())
    return {};
  if (active.size() == deepestCall || !active.insert(function).second) {
    run.guessed = function;
    return {};
  }
  Activation own, *outer = std::exchange(here, &own);
  set(function.getArguments(), arguments);
  Outcome outcome{play(function.front())};
  outcome.peakBytes = own.peakBytes;
  here = outer;
  active.erase(function);
  return outcomes[key] = outcome;
}

/// The planned arguments, and then those in which one of their dynamic sizes is
/// smaller. Three rows are the most that a small batch may leave in one part.
static SmallVector<SmallVector<Played>> listSamples(func::FuncOp function) {
  constexpr size_t mostVariedSizes = 4;
  SmallVector<Played> planned(function.getNumArguments());
  SmallVector<std::pair<unsigned, unsigned>> dynamic;
  SetVector<int64_t> sizes;
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes()))
    if (DenseI64ArrayAttr mark = getPlannedMark(function, number)) {
      planned[number].shape = PlannedShape(mark.asArrayRef());
      for (auto [dim, size] : llvm::enumerate(mark.asArrayRef()))
        if (cast<ShapedType>(type).isDynamicDim(dim)) {
          dynamic.emplace_back(number, dim);
          sizes.insert(size);
        }
    }
  SmallVector<SmallVector<Played>> samples{planned};
  for (int64_t size : sizes.getArrayRef().take_front(mostVariedSizes))
    for (int64_t smaller : {int64_t(1), int64_t(3), size / 2}) {
      if (smaller >= size || smaller == 0)
        continue;
      SmallVector<Played> &sample = samples.emplace_back(planned);
      for (auto [number, dim] : dynamic)
        if (sample[number].shape[dim] == size)
          sample[number].shape[dim] = smaller;
    }
  return samples;
}

PlannedRun::PlannedRun(ModuleOp module) {
  HostPlayer player(module, *this);
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      for (const SmallVector<Played> &arguments : listSamples(function))
        poolBytes =
            std::max(poolBytes, player.call(function, arguments).peakBytes);
}
