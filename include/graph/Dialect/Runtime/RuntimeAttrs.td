// The routines of the runtime, and their options.

#ifndef GRAPH_DIALECT_RUNTIME_RUNTIMEATTRS_TD
#define GRAPH_DIALECT_RUNTIME_RUNTIMEATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Runtime_Dialect : Dialect {
  let name = "graph_rt";
  let cppNamespace = "::mlir::graph::rt";
  let summary = "Calls of the graph runtime";
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = "void addOptionAttributes();";
}

// Files hold the names of the cases, never their numbers.
class Runtime_Enum<string name, string summary, list<string> names>
    : I32Enum<name, summary,
              !foreach(i, !range(names), I32EnumCase<names[i], i>)> {
  let cppNamespace = "::mlir::graph::rt";
}

// As descriptors spell them.
def Runtime_Routine : Runtime_Enum<"Routine", "a routine of the runtime", [
    "dnnl_convolution_forward", "dnnl_convolution_backward_data",
    "dnnl_convolution_backward_weights", "dnnl_matmul", "dnnl_softmax_forward",
    "attention_forward", "attention_backward",
    "argsort", "grouped_matmul", "grouped_matmul_grad",

    "cudnnConvolutionForward", "cudnnConvolutionBackwardData",
    "cudnnConvolutionBackwardFilter", "cublasLtMatmul", "cudnnSoftmaxForward",
    "cudnnAttentionForward", "cudnnAttentionBackward", "cudnnPoolingForward",
    "cudnnPoolingBackward", "cudnnBatchNormalizationForwardTraining",
    "cudnnBatchNormalizationBackward",
    // Only release 0.1 chose these.
    "cublasGemmStridedBatchedEx", "cudnnBatchNormalizationForwardTrainingEx",
    "cudnnBatchNormalizationBackwardEx",

    "all_gather", "all_reduce", "all_to_all", "all_to_all_v", "broadcast",
    "collective_gather", "collective_permute", "collective_scatter",
    "local_slice", "neighbor_exchange", "receive", "reduce_scatter", "send",
    "rank", "wait",

    "foreign", "mark", "next_seed", "masked_select", "non_zero", "unique"]>;

def Runtime_Format : Runtime_Enum<"Format", "the order of an image's axes",
                                  ["NCHW", "NHWC", "NCDHW", "NDHWC"]>;
def Runtime_Reduction : Runtime_Enum<"Reduction", "how ranks combine elements",
                                     ["sum", "max", "min"]>;

// A parameter has the name of its key in the descriptor.
class Runtime_Options<string name, string keyword, string text, dag fields>
    : AttrDef<Runtime_Dialect, name # "Options"> {
  let mnemonic = keyword;
  let summary = text;
  let parameters = fields;
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration =
      "static constexpr ::llvm::StringLiteral keys[] = {" #
      !interleave(!foreach(i, !range(!size(fields)),
                           "\"" # !getdagname(fields, i) # "\""), ", ") # "};";
}

def Runtime_Beta : AttrParameter<"int64_t",
                                 "0 to overwrite the output, 1 to add to it">;
def Runtime_Flag : DefaultValuedParameter<"bool", "false">;
def Runtime_List : AttrParameter<"::mlir::DenseI64ArrayAttr", "">;
def Runtime_Real : AttrParameter<"::mlir::FloatAttr", "">;
def Runtime_MaybeNumber : OptionalParameter<"std::optional<int64_t>">;
def Runtime_FormatField : EnumParameter<Runtime_Format>;
def Runtime_MaybeReduction : OptionalParameter<"std::optional<Reduction>"> {
  let printer = "$_printer << stringifyReduction(*$_self)";
}

def Runtime_NoOptions : AttrDef<Runtime_Dialect, "NoOptions"> {
  let mnemonic = "none";
  let summary = "For a routine without options";
}

let genVerifyDecl = 1 in {
def Runtime_ConvolutionOptions : Runtime_Options<"Convolution", "convolution",
    "A convolution or one of its gradients, over two or three axes",
    (ins Runtime_Beta:$beta, Runtime_FormatField:$format, Runtime_List:$strides,
         Runtime_List:$pads, Runtime_List:$dilations, "int64_t":$groups)>;

def Runtime_MatmulOptions : Runtime_Options<"Matmul", "matmul",
    "A matrix product",
    (ins Runtime_Beta:$beta, Runtime_Flag:$transpose_a, Runtime_Flag:$transpose_b)>;

def Runtime_PoolingOptions : Runtime_Options<"Pooling", "pooling",
    "Max pooling or its gradient",
    (ins Runtime_Beta:$beta, Runtime_FormatField:$format, Runtime_List:$kernel,
         Runtime_List:$strides, Runtime_List:$pads)>;

def Runtime_CollectiveOptions : Runtime_Options<"Collective", "collective",
    "A collective: the attributes of its op, and what tells it from others",
    (ins "int64_t":$op, Runtime_Flag:$start, Runtime_List:$groups,
         "int64_t":$group_count, "int64_t":$group_size,
         Runtime_MaybeReduction:$reduction, Runtime_MaybeNumber:$axis,
         Runtime_MaybeNumber:$split_axis, Runtime_MaybeNumber:$concat_axis,
         Runtime_MaybeNumber:$root, Runtime_MaybeNumber:$low,
         Runtime_MaybeNumber:$high, Runtime_MaybeNumber:$periodic,
         Runtime_MaybeNumber:$tag,
         StringRefParameter<"a word that partners compare">:$agreed,
         AttrParameter<"int64_t",
             "the first op that does the same to the same value">:$identity,
         "int64_t":$line, "int64_t":$column)>;
}

def Runtime_WaitOptions : Runtime_Options<"Wait", "wait",
    "The end of the started collective with this number", (ins "int64_t":$op)>;

def Runtime_SoftmaxOptions : Runtime_Options<"Softmax", "softmax",
    "A softmax or its logarithm", (ins "int64_t":$axis, Runtime_Flag:$log)>;

def Runtime_Dropout : OptionalParameter<"std::optional<::mlir::FloatAttr>",
                                        "the share of the weights to drop"> {
  let printer = "$_printer << *$_self";
}

def Runtime_AttentionOptions : Runtime_Options<"Attention", "attention",
    "Attention or its gradient on the CPU",
    (ins Runtime_Flag:$causal,
         OptionalParameter<"::mlir::FloatAttr", "by default 1/sqrt(features)">:$scale,
         Runtime_Dropout:$dropout)>;

def Runtime_FusedAttentionOptions : Runtime_Options<"FusedAttention",
    "fused_attention", "Attention or its gradient in cuDNN",
    (ins Runtime_Flag:$causal, Runtime_Real:$scale,
         AttrParameter<"::mlir::DenseI64ArrayAttr",
             "1 for each tensor whose positions precede its heads">:$positions_first,
         Runtime_Dropout:$dropout)>;

def Runtime_BatchNormOptions : Runtime_Options<"BatchNorm", "batch_norm",
    "Batch normalization in training",
    (ins Runtime_FormatField:$format, Runtime_Real:$epsilon, Runtime_Real:$momentum)>;

def Runtime_BatchNormGradOptions : Runtime_Options<"BatchNormGrad",
    "batch_norm_grad", "The gradient of batch normalization",
    (ins Runtime_FormatField:$format)>;

def Runtime_FusedBatchNormOptions : Runtime_Options<"FusedBatchNorm",
    "fused_batch_norm", "Release 0.1's batch normalization with an add and a ReLU",
    (ins Runtime_FormatField:$format, Runtime_Real:$epsilon,
         Runtime_Real:$momentum, Runtime_Flag:$add, Runtime_Flag:$relu)>;

def Runtime_ForeignOptions : Runtime_Options<"Foreign", "foreign",
    "A primitive that the program's host runs",
    (ins "::mlir::StringAttr":$name,
         AttrParameter<"::mlir::StringAttr", "JSON">:$attrs,
         DefaultValuedParameter<"bool", "false",
                                "the outputs are the results' shapes">:$infer)>;

def Runtime_ArgsortOptions : Runtime_Options<"Argsort", "argsort",
    "The order of the elements along an axis",
    (ins "int64_t":$axis, Runtime_Flag:$descending)>;

def Runtime_UniqueOptions : Runtime_Options<"Unique", "unique",
    "The distinct elements of a tensor", (ins Runtime_Flag:$first_seen)>;

def Runtime_MarkOptions : Runtime_Options<"Mark", "mark",
    "A point in a trace; without a label, its end",
    (ins Runtime_MaybeNumber:$label)>;

#endif // GRAPH_DIALECT_RUNTIME_RUNTIMEATTRS_TD
