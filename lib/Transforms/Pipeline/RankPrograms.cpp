// Writes the programs of a pipeline's ranks.

#include "RankPrograms.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Planning.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/FunctionBuilding.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

static Value createNumber(ImplicitLocOpBuilder &builder, int64_t number) {
  return ConstantOp::create(
      builder, DenseElementsAttr::get(
                   RankedTensorType::get({}, builder.getI64Type()), number));
}

void pipeline::repeatForEachRank(ModuleOp module, int64_t ranks,
                                 int64_t inner) {
  DenseMap<Attribute, Attribute> repeated;
  module.walk([&](Operation *op) {
    if (auto rank = dyn_cast<RankOp>(op)) {
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      Value whole = RankOp::create(builder),
            size = createNumber(builder, inner);
      Value first =
          MulOp::create(builder, DivOp::create(builder, whole, size), size);
      rank.replaceAllUsesWith(SubOp::create(builder, whole, first).getResult());
    } else if (isa<CollectiveOpInterface, LocalSliceOp>(op)) {
      auto groups = op->getAttrOfType<DenseIntElementsAttr>("groups");
      Attribute &known = repeated[groups];
      if (!known) {
        SmallVector<int64_t> members;
        for (int64_t outer : llvm::seq(ranks))
          for (int64_t member : groups.getValues<int64_t>())
            members.push_back((outer * inner) + member);
        known = getGroupsAttr(op->getContext(), members, getGroupSize(groups));
      }
      op->setAttr("groups", known);
    }
  });
}

namespace {

/// Fills an empty block, whose arguments stand for the step's.
class ProgramWriter {
public:
  ProgramWriter(const RankPrograms &programs, int64_t rank, Block &block);

  /// Copies the ops without a home that the value needs.
  Value get(Value value);

  ImplicitLocOpBuilder builder;

private:
  void copy(Operation *op);
  void exchange(size_t number);

  const RankPrograms &programs;
  int64_t rank;
  IRMapping copies;
};

} // namespace

ProgramWriter::ProgramWriter(const RankPrograms &programs, int64_t rank,
                             Block &block)
    : builder(programs.step->getLoc(), programs.step->getContext()),
      programs(programs), rank(rank) {
  FuncOp step = programs.step;
  builder.setInsertionPointToEnd(&block);
  copies.map(step.getArguments(), block.getArguments());
  // All ranks draw all seeds, so that their generators stay alike.
  for (NextSeedOp seed : step.getOps<NextSeedOp>())
    copy(seed);
  for (Entry entry : programs.table.ranks[rank]) {
    if (!entry.op) {
      exchange(entry.message);
      continue;
    }
    for (Value input : getInputs(entry.op))
      get(input);
    copy(entry.op);
  }
}

void ProgramWriter::copy(Operation *op) {
  builder.clone(*op, copies)->removeDiscardableAttr(marks::stage);
}

Value ProgramWriter::get(Value value) {
  SetVector<Operation *> needed;
  for (SmallVector<Value> open{value}; !open.empty();)
    if (Value next = open.pop_back_val();
        !copies.contains(next) && needed.insert(next.getDefiningOp()))
      open.append(getInputs(next.getDefiningOp()));
  SmallVector<Operation *, 0> ops = needed.takeVector();
  llvm::sort(ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (Operation *op : ops)
    copy(op);
  return copies.lookup(value);
}

/// A dynamic tensor's sizes go ahead of it.
void ProgramWriter::exchange(size_t number) {
  const Message &message = programs.table.messages[number];
  builder.setLoc(message.value.getLoc());
  SmallVector<int64_t> pairs;
  for (int64_t position : llvm::seq(programs.inner))
    for (int64_t end : {message.from, message.to})
      pairs.push_back((end * programs.inner) + position);
  DenseIntElementsAttr groups = getGroupsAttr(builder.getContext(), pairs, 2);
  RankedTensorType type = getTensorType(message.value);
  auto listType = RankedTensorType::get(type.getRank(), builder.getI64Type());
  if (message.from == rank) {
    Value value = copies.lookup(message.value);
    if (!type.hasStaticShape())
      SendOp::create(builder, ShapeOp::create(builder, listType, value), groups,
                     number);
    SendOp::create(builder, value, groups, number);
    return;
  }
  Value sizes;
  if (!type.hasStaticShape())
    sizes = ReceiveOp::create(builder, listType, Value(), groups, number);
  copies.map(
      message.value,
      ReceiveOp::create(builder, type, sizes, groups, number).getResult());
}

/// Zeros, with no extent in a dynamic dimension.
static Value createStandIn(ImplicitLocOpBuilder &builder,
                           RankedTensorType type) {
  auto createZeros = [&](RankedTensorType own) {
    return ConstantOp::create(builder,
                              cast<ElementsAttr>(builder.getZeroAttr(own)));
  };
  if (type.hasStaticShape())
    return createZeros(type);
  SmallVector<int64_t> sizes(type.getShape());
  llvm::replace(sizes, ShapedType::kDynamic, int64_t(0));
  return BroadcastToOp::create(builder, type,
                               createZeros(type.clone(ArrayRef<int64_t>())),
                               createSizes(builder, builder.getLoc(), sizes));
}

namespace {

/// The marks of the step's arguments and results, which change in one go.
class EdgeMarks {
public:
  EdgeMarks(FuncOp step, int64_t ranks, int64_t inner)
      : step(step), ranks(ranks), inner(inner) {
    step.getAllArgAttrs(arguments);
    step.getAllResultAttrs(results);
  }

  /// Without `only`, all of the pipeline's ranks have the tensor.
  void place(bool isResult, unsigned number, std::optional<int64_t> only);
  void forget(bool isResult, unsigned number);
  void write() {
    step.setAllArgAttrs(arguments);
    step.setAllResultAttrs(results);
  }

private:
  FuncOp step;
  int64_t ranks, inner;
  SmallVector<DictionaryAttr> arguments, results;
};

} // namespace

void EdgeMarks::place(bool isResult, unsigned number,
                      std::optional<int64_t> only) {
  DictionaryAttr &own = (isResult ? results : arguments)[number];
  auto type = dyn_cast<RankedTensorType>(
      (isResult ? step.getResultTypes() : step.getArgumentTypes())[number]);
  if (!type || (!only && !own.contains(marks::layout)))
    return;
  EdgeLayout layout{{inner}};
  layout.dims.resize(type.getRank());
  if (own.contains(marks::layout))
    layout =
        (isResult ? EdgeLayout::ofResult : EdgeLayout::ofArgument)(step, number)
            .value_or(layout);
  if (only) {
    layout.firstRank += *only * inner;
  } else {
    layout.mesh.insert(layout.mesh.begin(), ranks);
    for (auto &axes : layout.dims)
      for (int64_t &axis : axes)
        ++axis;
  }
  NamedAttrList changed(own);
  changed.set(marks::layout, layout.toAttribute(step.getContext()));
  own = changed.getDictionary(step.getContext());
}

void EdgeMarks::forget(bool isResult, unsigned number) {
  DictionaryAttr &own = (isResult ? results : arguments)[number];
  NamedAttrList changed(own);
  for (StringRef mark : {marks::layout, marks::dims, marks::planned})
    changed.erase(mark);
  own = changed.getDictionary(step.getContext());
}

static void replaceBody(FuncOp step, std::unique_ptr<Block> body) {
  step.getBody().dropAllReferences();
  step.getBody().getBlocks().clear();
  step.getBody().push_back(body.release());
  step.setType(FunctionType::get(step.getContext(),
                                 step.front().getArgumentTypes(),
                                 step.front().back().getOperandTypes()));
}

static std::unique_ptr<Block> copyArguments(FuncOp step) {
  auto block = std::make_unique<Block>();
  for (BlockArgument argument : step.getArguments())
    block->addArgument(argument.getType(), argument.getLoc());
  return block;
}

void RankPrograms::writeOnly(int64_t rank) const {
  FuncOp step = this->step;
  EdgeMarks edges(step, std::ssize(table.ranks), inner);
  std::unique_ptr<Block> body = copyArguments(step);
  auto makeEmpty = [](Value value) {
    return RankedTensorType::get(0, getTensorType(value).getElementType());
  };
  SmallVector<int64_t> foreign;
  for (BlockArgument argument : step.getArguments()) {
    unsigned number = argument.getArgNumber();
    if (homes.get(argument).value_or(rank) == rank) {
      edges.place(/*isResult=*/false, number, homes.get(argument));
      continue;
    }
    body->getArgument(number).setType(makeEmpty(argument));
    edges.forget(/*isResult=*/false, number);
    foreign.push_back(number);
  }
  ProgramWriter writer(*this, rank, *body);
  SmallVector<Value> results;
  for (auto [number, value] :
       llvm::enumerate(step.front().back().getOperands())) {
    if (llvm::is_contained(targets[number], rank)) {
      results.push_back(writer.get(value));
      edges.place(/*isResult=*/true, number, homes.getHolderOfResult(number));
    } else {
      results.push_back(createStandIn(writer.builder, makeEmpty(value)));
      edges.forget(/*isResult=*/true, number);
    }
  }
  ReturnOp::create(writer.builder, results);
  replaceBody(step, std::move(body));
  edges.write();
  step->setDiscardableAttr(marks::foreign,
                           writer.builder.getDenseI64ArrayAttr(foreign));
}

void RankPrograms::writeAll(SymbolTable &symbols) const {
  FuncOp step = this->step;
  int64_t ranks = std::ssize(table.ranks);
  EdgeMarks edges(step, ranks, inner);
  std::unique_ptr<Block> body = copyArguments(step);
  ImplicitLocOpBuilder builder(step.getLoc(), step.getContext());
  builder.setInsertionPointToEnd(body.get());
  Value own = DivOp::create(builder, RankOp::create(builder),
                            createNumber(builder, inner));
  SmallVector<Value> results(step.getNumResults());
  SmallVector<SmallVector<int64_t, 1>> readers(step.getNumArguments());
  for (int64_t rank : llvm::seq(ranks)) {
    FuncOp function =
        createPrivateFunction(step.getLoc(), ("main_rank" + Twine(rank)).str())
            .release();
    for (BlockArgument argument : step.getArguments())
      function.front().addArgument(argument.getType(), argument.getLoc());
    ProgramWriter writer(*this, rank, function.front());
    SmallVector<unsigned> given;
    SmallVector<Value> values, operands;
    for (auto [number, value] :
         llvm::enumerate(step.front().back().getOperands()))
      if (targets[number].front() == rank) {
        given.push_back(number);
        values.push_back(writer.get(value));
        edges.place(/*isResult=*/true, number, rank);
      }
    setResults(function, values);
    BitVector isUnused;
    for (BlockArgument argument : function.getArguments()) {
      unsigned number = argument.getArgNumber();
      isUnused.push_back(argument.use_empty());
      if (argument.use_empty())
        continue;
      readers[number].push_back(rank);
      operands.push_back(body->getArgument(number));
      if (Attribute names = step.getArgAttr(number, marks::dims))
        function.setArgAttr(number, marks::dims, names);
    }
    (void)function.eraseArguments(isUnused);
    symbols.insert(function, step->getIterator());

    Value isOwn =
        CompareOp::create(builder, "eq", own, createNumber(builder, rank));
    auto branch = scf::IfOp::create(
        builder, function.getResultTypes(),
        tensor::ExtractOp::create(builder, isOwn, ValueRange()),
        /*addThenBlock=*/true, /*addElseBlock=*/true);
    for (Operation *op : {branch.getOperation(), function.getOperation()})
      op->setDiscardableAttr(marks::pipelineRank,
                             builder.getI64IntegerAttr(rank));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(builder,
                         CallOp::create(builder, function.getResultTypes(),
                                        SymbolRefAttr::get(function), operands)
                             .getResults());
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, llvm::map_to_vector(values, [&](Value value) {
                           return createStandIn(builder, getTensorType(value));
                         }));
    for (auto [number, value] : llvm::zip_equal(given, branch.getResults()))
      results[number] = value;
  }
  for (auto [number, users] : llvm::enumerate(readers))
    edges.place(/*isResult=*/false, number,
                users.size() == 1 ? users.front()
                                  : homes.get(step.getArgument(number)));
  ReturnOp::create(builder, results);
  replaceBody(step, std::move(body));
  edges.write();
}
