// Merges a kernel that combines with its neighbours over the same rows.

#include "LoopMatch.h"
#include "Reductions.h"
#include "ThreadPlan.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

/// In ops. It keeps the time linear, and values from living much longer.
constexpr int maxDistance = 64;
constexpr size_t maxMergedOperands = 32, maxMergedOps = 256;

namespace {

/// Builds one kernel from two, in the place of the later.
class Merge {
public:
  Merge(GenericOp earlier, GenericOp later, GenericOp host, LoopMatch match)
      : earlier(earlier), later(later), host(host), match(match),
        builder(later.getLoc(), later) {}

  GenericOp apply();

private:
  using Operand = std::pair<Value, AffineMap>;

  AffineMap getMap(GenericOp member, OpOperand &operand) const {
    AffineMap own = member.getMatchingIndexingMap(&operand);
    return member == host ? own : own.compose(match.toGuest);
  }
  void listOperands(bool keepsAllResults);
  SmallVector<AffineMap> listMaps() const;
  void copyBody(GenericOp member, ValueRange arguments);

  GenericOp earlier, later, host;
  LoopMatch match;
  ImplicitLocOpBuilder builder;
  SetVector<Operand> inputs;
  /// By the results that they stand for.
  SmallVector<Operand> outputs;
  /// The element of each of the members' results.
  DenseMap<Value, Value> elements;
};

} // namespace

void Merge::listOperands(bool keepsAllResults) {
  outputs.clear();
  for (GenericOp member : {earlier, later}) {
    for (OpOperand *input : member.getDpsInputOperands())
      if (input->get().getDefiningOp() != earlier)
        inputs.insert({input->get(), getMap(member, *input)});
    for (OpOperand &init : member.getDpsInitsMutable())
      if (Value result = member.getTiedOpResult(&init);
          keepsAllResults || llvm::any_of(result.getUsers(), [&](auto *user) {
            return user != later;
          }))
        outputs.emplace_back(result, getMap(member, init));
  }
}

SmallVector<AffineMap> Merge::listMaps() const {
  auto maps = llvm::to_vector_of<AffineMap>(llvm::make_second_range(inputs));
  llvm::append_range(maps, llvm::make_second_range(outputs));
  return maps;
}

void Merge::copyBody(GenericOp member, ValueRange arguments) {
  IRMapping mapping;
  for (OpOperand *input : member.getDpsInputOperands()) {
    Value made = elements.lookup(input->get());
    Operand operand(input->get(), getMap(member, *input));
    mapping.map(member.getMatchingBlockArgument(input),
                made ? made
                     : arguments[llvm::find(inputs, operand) - inputs.begin()]);
  }
  for (Operation &op : member.getBody()->without_terminator())
    builder.clone(op, mapping);
  for (auto [result, yielded] : llvm::zip_equal(
           member.getResults(), member.getBody()->back().getOperands()))
    elements[result] = mapping.lookupOrDefault(yielded);
  if (member == host)
    return;
  member.walk([&](linalg::IndexOp original) {
    auto index =
        mapping.lookup(original.getResult()).getDefiningOp<linalg::IndexOp>();
    AffineExpr loop = match.toGuest.getResult(index.getDim());
    if (auto dim = dyn_cast<AffineDimExpr>(loop))
      return index.setDim(dim.getPosition());
    OpBuilder inside(index);
    Value zero = arith::ConstantIndexOp::create(inside, index.getLoc(), 0);
    for (Value &element : llvm::make_second_range(elements))
      element = element == index ? zero : element;
    index.replaceAllUsesWith(zero);
    index.erase();
  });
}

GenericOp Merge::apply() {
  listOperands(/*keepsAllResults=*/false);
  // Only its operands give a kernel's loops their sizes.
  auto hasSizes = [&] {
    return inversePermutation(
        concatAffineMaps(listMaps(), builder.getContext()));
  };
  if (outputs.empty() || !hasSizes())
    listOperands(/*keepsAllResults=*/true);
  if (!hasSizes())
    return {};
  SmallVector<Value> results(llvm::make_first_range(outputs)), inits;
  for (Value result : results)
    inits.push_back(result.getDefiningOp<GenericOp>()
                        .getTiedOpOperand(cast<OpResult>(result))
                        ->get());
  auto merged = GenericOp::create(
      builder, ValueRange(inits).getTypes(),
      SmallVector<Value>(llvm::make_first_range(inputs)), inits, listMaps(),
      host.getIteratorTypesArray(),
      [&](OpBuilder &, Location, ValueRange arguments) {
        copyBody(earlier, arguments);
        copyBody(later, arguments);
        linalg::YieldOp::create(builder,
                                llvm::map_to_vector(results, [&](Value result) {
                                  return elements.at(result);
                                }));
      });
  for (auto [result, own] : llvm::zip_equal(results, merged.getResults()))
    result.replaceAllUsesWith(own);
  later.erase();
  earlier.erase();
  return merged;
}

static size_t countCombines(GenericOp kernel) {
  return llvm::range_size(kernel.getBody()->getOps<rt::CombineOp>());
}

/// A member's body may be computed once for each round of reductions.
static bool canBeMember(GenericOp kernel) {
  auto isApart = [](Operation &op) {
    auto combine = dyn_cast<rt::CombineOp>(op);
    return isa<LoopLikeOpInterface>(op) || (combine && combine.getPart());
  };
  return kernel.hasPureTensorSemantics() &&
         (kernel.getNumReductionLoops() == 0 || countCombines(kernel) > 0) &&
         !llvm::is_contained(kernel.getStaticLoopRanges(), 0) &&
         llvm::none_of(*kernel.getBody(), isApart) &&
         llvm::all_of(kernel.getDpsInitsMutable(), [&](OpOperand &init) {
           return init.get().getDefiningOp<tensor::EmptyOp>() &&
                  !kernel.payloadUsesValueFromOperand(&init);
         });
}

static bool canSink(GenericOp earlier, GenericOp later) {
  return llvm::all_of(earlier->getUsers(), [&](Operation *user) {
    return user == later ||
           later->isBeforeInBlock(
               later->getBlock()->findAncestorOpInBlock(*user));
  });
}

/// Such a read may be of any element, not just of the one that is at hand.
static bool readsInBody(GenericOp reader, GenericOp kernel) {
  return llvm::any_of(kernel->getUsers(), [&](Operation *user) {
    return reader->isProperAncestor(user);
  });
}

/// Moves `later` up to `earlier`, if it needs nothing from in between but its
/// outputs.
static bool tryToHoist(GenericOp later, GenericOp earlier) {
  SetVector<Value> used(llvm::from_range, later.getInputs());
  getUsedValuesDefinedAbove(later.getRegion(), later.getRegion(), used);
  for (Value output : later.getOutputs())
    used.insert_range(output.getDefiningOp()->getOperands());
  auto isBetween = [&](Value value) {
    Operation *source = value.getDefiningOp();
    return source && source->getBlock() == earlier->getBlock() &&
           earlier->isBeforeInBlock(source);
  };
  if (llvm::any_of(used, isBetween))
    return false;
  for (Value output : later.getOutputs())
    if (isBetween(output))
      output.getDefiningOp()->moveBefore(earlier);
  later->moveAfter(earlier);
  return true;
}

/// Whether `reader` takes a total that `kernel` combines.
static bool readsTotal(GenericOp reader, GenericOp kernel) {
  return llvm::any_of(reader.getInputs(), [&](Value input) {
    return input.getDefiningOp() == kernel &&
           kernel.getBody()
               ->back()
               .getOperand(cast<OpResult>(input).getResultNumber())
               .getDefiningOp<rt::CombineOp>();
  });
}

static GenericOp tryToMerge(GenericOp earlier, GenericOp later) {
  size_t combines = countCombines(earlier) + countCombines(later);
  auto touches = [&](Value input) {
    return input.getDefiningOp() == earlier ||
           llvm::is_contained(earlier.getInputs(), input);
  };
  if (combines == 0 || combines > maxCombines ||
      llvm::none_of(later.getInputs(), touches) ||
      earlier->getNumOperands() + later->getNumOperands() > maxMergedOperands ||
      earlier.getBody()->getOperations().size() +
              later.getBody()->getOperations().size() >
          maxMergedOps ||
      !canBeMember(earlier) || readsInBody(later, earlier))
    return {};
  auto [host, guest] = countCombines(earlier) ? std::pair(earlier, later)
                                              : std::pair(later, earlier);
  std::optional<LoopMatch> match = LoopMatch::find(host, guest);
  // A kernel that will be cut into parts never sees its whole totals.
  if (!match || (countParts(host) > 1 &&
                 (!match->coversAllLoops || readsTotal(later, earlier))))
    return {};
  if (!canSink(earlier, later) && !tryToHoist(later, earlier))
    return {};
  return Merge(earlier, later, host, *match).apply();
}

/// No kernel moves past a call, which may overwrite what it reads, or wait for
/// a collective that it hides.
static GenericOp mergeWithEarlier(GenericOp later) {
  if (!canBeMember(later))
    return {};
  Operation *op = later;
  for (int distance = 0; distance < maxDistance; ++distance) {
    op = op->getPrevNode();
    if (auto earlier = dyn_cast_or_null<GenericOp>(op)) {
      if (GenericOp merged = tryToMerge(earlier, later))
        return merged;
    } else if (!op || op->getNumRegions() > 0 || !isMemoryEffectFree(op)) {
      break;
    }
  }
  return {};
}

void graph::mergeAroundCombines(Operation *root) {
  SmallVector<GenericOp> kernels;
  root->walk([&](GenericOp kernel) { kernels.push_back(kernel); });
  for (GenericOp kernel : kernels)
    while (kernel)
      kernel = mergeWithEarlier(kernel);
}
