// --attach-optimizer: ends a step with clipping and the optimizer's update.

#include "ParameterGroups.h"
#include "StepEditor.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Composites/OptimizerOps.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Transforms/Optimizer/Passes.h"
#include "graph/Transforms/Remarks.h"

#include <map>

namespace mlir::graph {
#define GEN_PASS_DEF_ATTACHOPTIMIZER
#include "graph/Transforms/Optimizer/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;
using expr::Expr;

namespace {

/// Builds the update in front of the step's return.
class UpdateBuilder {
public:
  UpdateBuilder(FunctionOpInterface step, StepEditor &editor, Remarks remarks)
      : step(step), editor(editor), remarks(remarks),
        outer(&step.front().back()), types(step),
        e(outer, step.getLoc(), types, /*scratch=*/nullptr),
        builder(e.getBuilder()) {}

  /// `scale` is null without loss scaling.
  LogicalResult build(ArrayRef<ParameterGroup> groups, bool clips,
                      BlockArgument scale);

private:
  /// The new arguments of one group.
  struct Inputs {
    expr::Results hyperparameters;
    SmallVector<SmallVector<BlockArgument, 4>> states;
  };

  BlockArgument addScalar(Type element) {
    return editor.addArgument(RankedTensorType::get({}, element),
                              builder.getLoc());
  }
  Inputs addInputs(const ParameterGroup &group);
  Expr measure(ArrayRef<unsigned> parameters);
  Expr getGradient(unsigned parameter);
  void update(const ParameterGroup &group, BlockArgument parameter,
              ArrayRef<Expr> hyperparameters, ArrayRef<BlockArgument> state);

  FunctionOpInterface step;
  StepEditor &editor;
  Remarks remarks;
  OpBuilder outer;
  TypeInference types;
  expr::Expansion e;
  ImplicitLocOpBuilder &builder;
  /// What unscales and clips the gradients, and whether they are finite. Each
  /// is null if it is not needed.
  Expr factor{}, isFinite{};
};

} // namespace

UpdateBuilder::Inputs UpdateBuilder::addInputs(const ParameterGroup &group) {
  Inputs inputs;
  if (group.rule == UpdateRule::Keep)
    return inputs;
  int64_t count = group.rule == UpdateRule::Sgd        ? 2
                  : group.rule == UpdateRule::Momentum ? 4
                                                       : 5;
  Expr vector = e.read(editor.addArgument(
      RankedTensorType::get({count}, builder.getF64Type()), builder.getLoc()));
  for (int64_t i : llvm::seq(count))
    inputs.hyperparameters.push_back(
        expr::reshape(expr::slice(vector, i, i + 1), {}));
  for (unsigned number : group.parameters) {
    auto addMoment = [&] {
      return editor.addArgumentLike(step.getArgument(number));
    };
    SmallVector<BlockArgument, 4> &state = inputs.states.emplace_back();
    if (group.rule == UpdateRule::Momentum)
      state = {addMoment(), addScalar(builder.getI1Type())};
    if (group.rule == UpdateRule::Adam)
      state = {addScalar(builder.getF32Type()), addMoment(), addMoment()};
    if (llvm::is_contained(group.flags, "amsgrad"))
      state.push_back(addMoment());
  }
  return inputs;
}

static EdgeLayout getLayoutOrWhole(FunctionOpInterface step,
                                   unsigned argument) {
  EdgeLayout whole{{getDeviceCount(step).value_or(1)}};
  return step.getArgAttr(argument, marks::layout)
             ? EdgeLayout::ofArgument(step, argument).value_or(whole)
             : whole;
}

static int64_t countBlocks(FunctionOpInterface step, unsigned argument) {
  EdgeLayout layout = getLayoutOrWhole(step, argument);
  int64_t parts = 1;
  for (unsigned dim : llvm::seq(layout.dims.size()))
    parts *= layout.getParts(dim);
  return parts;
}

Expr UpdateBuilder::measure(ArrayRef<unsigned> parameters) {
  if (parameters.empty())
    return e.integer(0).to(builder.getF32Type());
  expr::Results whole, shares;
  std::map<int64_t, expr::Results> byReplicas;
  for (unsigned parameter : parameters) {
    int64_t parts = countBlocks(step, parameter);
    (parts == 1 ? whole : byReplicas[*getDeviceCount(step) / parts])
        .push_back(e.read(editor.getGradients().lookup(parameter)));
  }
  // The squares of a block's replicas must add up to its own.
  for (auto &[replicas, blocks] : byReplicas) {
    Expr norm = e.create<GlobalNormOp>(blocks);
    shares.push_back(replicas == 1 ? norm : norm / std::sqrt(replicas));
  }
  if (!shares.empty()) {
    // All ranks' norms stand for their parts.
    Value own =
        expr::reshape(shares.size() == 1 ? shares.front()
                                         : e.create<GlobalNormOp>(shares),
                      {1})
            .value;
    Value each = AllGatherOp::create(
        builder, own, getGroupOfAll(step.getContext(), *getDeviceCount(step)));
    whole.push_back(e.read(each));
  }
  return e.create<GlobalNormOp>(whole);
}

/// In at least f32 if it is scaled, so that the update is rounded once.
Expr UpdateBuilder::getGradient(unsigned parameter) {
  Expr gradient = e.read(editor.getGradients().lookup(parameter));
  if (!factor)
    return gradient;
  if (!gradient.getElementType().isF64())
    gradient = gradient.to(builder.getF32Type());
  return gradient * factor.to(gradient.getElementType());
}

void UpdateBuilder::update(const ParameterGroup &group, BlockArgument parameter,
                           ArrayRef<Expr> hyperparameters,
                           ArrayRef<BlockArgument> state) {
  Expr gradient = getGradient(parameter.getArgNumber());
  gradient.value = expr::convertShape(
      builder, builder.getLoc(), gradient.value,
      getTensorType(parameter).clone(gradient.getElementType()));
  expr::Results operands{e.read(parameter), gradient};
  llvm::append_range(operands, hyperparameters);
  for (BlockArgument part : state)
    operands.push_back(e.read(part));
  SmallVector<NamedAttribute> flags;
  for (StringRef flag : group.flags)
    if (flag != "amsgrad")
      flags.emplace_back(flag, builder.getUnitAttr());

  expr::Results results;
  if (group.rule == UpdateRule::Sgd)
    results = e.createAll<SgdStepOp>(1, operands, flags);
  else if (group.rule == UpdateRule::Momentum)
    results = e.createAll<SgdMomentumStepOp>(2, operands, flags);
  else
    results = e.createAll<AdamStepOp>(1 + state.size(), operands, flags);
  for (auto [number, result] : llvm::enumerate(results)) {
    BlockArgument old = number == 0 ? parameter : state[number - 1];
    Expr next = isFinite ? select(isFinite, result, e.read(old)) : result;
    editor.addUpdate(old, next.value);
  }
  remarks.saved(parameter.getLoc(), "Update",
                "the step updates the parameter, and returns no gradient",
                countBytes(parameter.getType()));
}

LogicalResult UpdateBuilder::build(ArrayRef<ParameterGroup> groups, bool clips,
                                   BlockArgument scale) {
  SmallVector<Inputs, 1> inputs;
  SmallVector<unsigned> measured;
  for (const ParameterGroup &group : groups) {
    inputs.push_back(addInputs(group));
    llvm::append_range(measured, group.parameters);
  }
  if (clips)
    measured = llvm::to_vector(llvm::make_first_range(editor.getGradients()));
  Expr norm = clips || scale ? measure(measured) : Expr{};
  if (scale) {
    isFinite = norm < INFINITY;
    factor = 1 / e.read(scale).to(norm.getElementType());
  }
  if (clips) {
    norm = scale ? norm * factor : norm;
    Expr limit = e.read(addScalar(builder.getF64Type()));
    Expr clipping = e.create<ClipFactorOp>({norm, limit});
    factor = scale ? factor * clipping : clipping;
    editor.addResult(norm.value);
  }
  if (scale) {
    editor.addResult(isFinite.value);
    BlockArgument streak = addScalar(builder.getI32Type());
    expr::Results next = e.createAll<UpdateLossScaleOp>(
        2, {e.read(scale), e.read(streak), isFinite});
    editor.addUpdate(scale, next[0].value);
    editor.addUpdate(streak, next[1].value);
  }

  for (auto [group, own] : llvm::zip_equal(groups, inputs))
    for (auto [place, number] : llvm::enumerate(group.parameters)) {
      builder.setLoc(step.getArgument(number).getLoc());
      if (group.rule != UpdateRule::Keep) {
        update(group, step.getArgument(number), own.hyperparameters,
               own.states[place]);
        continue;
      }
      Type element = getElementTypeOrSelf(editor.getGradients().lookup(number));
      editor.keepGradient(number, getGradient(number).to(element).value);
    }
  editor.finish();
  return failure(e.hasFailed());
}

static bool isFloatTensor(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && isa<FloatType>(type.getElementType());
}

namespace {

struct AttachOptimizer : graph::impl::AttachOptimizerBase<AttachOptimizer> {
  using Base::Base;

  void runOnUnlinked() override {
    if (failed(attach(getOperation())))
      signalPassFailure();
  }

  LogicalResult checkArguments(FunctionOpInterface step,
                               const StepEditor &editor) {
    for (auto [number, gradient] : editor.getGradients())
      if (!isFloatTensor(gradient) ||
          !isFloatTensor(step.getArgument(number)) || editor.isUpdated(number))
        return step.emitError()
               << "argument " << number
               << " and its gradient must be float tensors, and no result may "
                  "update it already";
    for (unsigned number : llvm::make_first_range(editor.getGradients()))
      if ((clip || lossScale != -1) &&
          getLayoutOrWhole(step, number).getMeshSize() !=
              getDeviceCount(step).value_or(1))
        return step.emitError() << "the norm needs a layout of argument "
                                << number << " that covers all devices";
    for (auto [result, of] :
         llvm::enumerate(GradientMarks::read(step).gradientOf))
      if (of && step.getResultAttr(result, marks::layout) !=
                    step.getArgAttr(*of, marks::layout))
        return step.emitError()
               << "argument " << *of
               << " and its gradient must have one layout; attach the "
                  "optimizer before partitioning the module";
    if (int64_t number = lossScale;
        number != -1 &&
        (number < 0 || number >= step.getNumArguments() ||
         editor.isUpdated(number) || editor.getGradients().contains(number) ||
         step.getArgumentTypes()[number] !=
             RankedTensorType::get({}, Float32Type::get(&getContext()))))
      return step.emitError()
             << "loss-scale must be the number of a tensor<f32> argument that "
                "has no gradient and no update, but is "
             << number;
    DenseSet<int64_t> seen;
    for (int64_t number : channelsLast)
      if (number < 0 || number >= step.getNumArguments() ||
          !editor.getGradients().contains(number) ||
          !seen.insert(number).second ||
          getTensorType(step.getArgument(number)).getRank() != 4)
        return step.emitError()
               << "channels-last must list distinct arguments of rank 4 that "
                  "have a gradient, but lists "
               << number;
      else if (!step.getArgAttrs(number).empty())
        return step.emitError() << "argument " << number
                                << " has marks, so it cannot be channels-last";
    return success();
  }

  LogicalResult attach(ModuleOp module) {
    auto step = module.lookupSymbol<FunctionOpInterface>("main");
    if (!step || !step.getFunctionBody().hasOneBlock() ||
        !SymbolTable::symbolKnownUseEmpty(step, module))
      return emitError(module.getLoc(),
                       "the optimizer needs a function @main of one block "
                       "that nothing calls");
    StepEditor editor(step);
    SetVector<unsigned> trained(llvm::from_range,
                                llvm::make_first_range(editor.getGradients()));
    std::vector<std::string> texts(groups.begin(), groups.end());
    FailureOr<SmallVector<ParameterGroup>> parsed =
        readParameterGroups(texts, trained, step.getLoc());
    if (failed(parsed) || failed(checkArguments(step, editor)))
      return failure();
    for (int64_t number : channelsLast)
      editor.moveChannelsLast(number);
    return UpdateBuilder(step, editor, Remarks(getArgument(), step))
        .build(*parsed, clip,
               lossScale < 0 ? BlockArgument() : step.getArgument(lossScale));
  }
};

} // namespace
