// What each routine takes. docs/runtime.md names the tensors.

#include "Routines.h"

#include "graph/Dialect/Runtime/RuntimeOps.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::rt;

template <typename Options>
static Signature takes(TensorCount inputs, TensorCount outputs,
                       StringRef parameters = "") {
  auto parse = [](AsmParser &parser) -> Attribute {
    if constexpr (std::is_same_v<Options, NoOptionsAttr>)
      return Options::get(parser.getContext());
    else
      return Options::parse(parser, Type());
  };
  return {Options::name, parse, inputs, outputs, parameters};
}

Signature rt::getSignature(Routine routine) {
  using enum Routine;
  switch (routine) {
  case dnnl_convolution_forward:
  case dnnl_convolution_backward_data:
  case dnnl_convolution_backward_weights:
  case cudnnConvolutionForward:
  case cudnnConvolutionBackwardData:
  case cudnnConvolutionBackwardFilter:
    return takes<ConvolutionOptionsAttr>(2, 1);
  case cublasGemmStridedBatchedEx:
    return takes<MatmulOptionsAttr>(2, 1);
  case dnnl_matmul:
  case cublasLtMatmul:
    return takes<MatmulOptionsAttr>({2, 3}, 1);
  case grouped_matmul:
  case grouped_matmul_grad:
    return takes<MatmulOptionsAttr>(3, 1);
  case argsort:
    return takes<ArgsortOptionsAttr>(1, 1);
  case dnnl_softmax_forward:
  case cudnnSoftmaxForward:
    return takes<SoftmaxOptionsAttr>(1, 1);
  case attention_forward:
    return takes<AttentionOptionsAttr>({3, 5}, 2);
  case attention_backward:
    return takes<AttentionOptionsAttr>({6, 8}, 3);
  case cudnnAttentionForward:
    return takes<FusedAttentionOptionsAttr>({3, 5}, 2);
  case cudnnAttentionBackward:
    return takes<FusedAttentionOptionsAttr>({6, 8}, 3);
  case cudnnPoolingForward:
    return takes<PoolingOptionsAttr>(1, 1);
  case cudnnPoolingBackward:
    return takes<PoolingOptionsAttr>(3, 1);
  case cudnnBatchNormalizationForwardTraining:
    return takes<BatchNormOptionsAttr>(5, 5);
  case cudnnBatchNormalizationBackward:
    return takes<BatchNormGradOptionsAttr>(5, 3);
  case cudnnBatchNormalizationForwardTrainingEx:
    return takes<FusedBatchNormOptionsAttr>({5, 6}, 6);
  case cudnnBatchNormalizationBackwardEx:
    return takes<FusedBatchNormOptionsAttr>({7, 8}, {3, 4});
  case all_gather:
  case local_slice:
    return takes<CollectiveOptionsAttr>(1, 1, "axis");
  case all_reduce:
    return takes<CollectiveOptionsAttr>(1, 1, "reduction");
  case all_to_all:
    return takes<CollectiveOptionsAttr>(1, 1, "concat_axis, split_axis");
  case all_to_all_v:
    return takes<CollectiveOptionsAttr>(2, 2, "axis");
  case broadcast:
    return takes<CollectiveOptionsAttr>(1, 1, "root");
  case collective_gather:
  case collective_scatter:
    return takes<CollectiveOptionsAttr>(1, 1, "axis, root");
  case collective_permute:
    return takes<CollectiveOptionsAttr>(1, 1);
  case neighbor_exchange:
    return takes<CollectiveOptionsAttr>(1, 1, "axis, high, low, periodic");
  case reduce_scatter:
    return takes<CollectiveOptionsAttr>(1, 1, "axis, reduction");
  case receive:
    return takes<CollectiveOptionsAttr>(0, 1, "tag");
  case send:
    return takes<CollectiveOptionsAttr>(1, 0, "tag");
  case wait:
    return takes<WaitOptionsAttr>(1, 1);
  case rank:
  case next_seed:
    return takes<NoOptionsAttr>(0, 1);
  case foreign:
    return takes<ForeignOptionsAttr>({0, SIZE_MAX}, {0, SIZE_MAX});
  case mark:
    return takes<MarkOptionsAttr>(0, 0);
  case masked_select:
    return takes<NoOptionsAttr>(2, 1);
  case non_zero:
    return takes<NoOptionsAttr>(1, 1);
  case unique:
    return takes<UniqueOptionsAttr>(1, {1, 2});
  }
  llvm_unreachable("unknown routine");
}

bool rt::isProducer(Routine routine) {
  return llvm::is_contained(
      {Routine::masked_select, Routine::non_zero, Routine::unique}, routine);
}

static std::string listParameters(CollectiveOptionsAttr options) {
  SmallVector<StringRef> names;
  auto add = [&](StringRef name, auto parameter) {
    if (parameter)
      names.push_back(name);
  };
  add("axis", options.getAxis());
  add("concat_axis", options.getConcatAxis());
  add("high", options.getHigh());
  add("low", options.getLow());
  add("periodic", options.getPeriodic());
  add("reduction", options.getReduction());
  add("root", options.getRoot());
  add("split_axis", options.getSplitAxis());
  add("tag", options.getTag());
  return llvm::join(names, ", ");
}

LogicalResult rt::verifyRoutine(Operation *op, Routine routine,
                                Attribute options, size_t numInputs,
                                size_t numOutputs) {
  Signature signature = getSignature(routine);
  auto refuse = [&] {
    return op->emitOpError() << "of " << stringifyRoutine(routine) << " needs ";
  };
  if (isProducer(routine) != isa<ProduceOp>(op))
    return refuse() << "to be a graph_rt."
                    << (isProducer(routine) ? "produce" : "call");
  if (!options ||
      options.getAbstractAttribute().getName() != signature.optionsName)
    return refuse() << "#" << signature.optionsName << " as its options";
  if (auto collective = dyn_cast<CollectiveOptionsAttr>(options))
    if (std::string given = listParameters(collective);
        given != signature.parameters)
      return refuse() << "the parameters (" << signature.parameters
                      << "), but has (" << given << ")";
  for (auto [noun, allowed, count] :
       {std::tuple("inputs", signature.inputs, numInputs),
        std::tuple("outputs", signature.outputs, numOutputs)})
    if (count < allowed.least || count > allowed.most)
      return refuse() << (count < allowed.least ? "at least " : "at most ")
                      << std::clamp(count, allowed.least, allowed.most) << " "
                      << noun << ", but has " << count;
  return success();
}
