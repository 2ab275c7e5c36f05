// Ops through which the ranks of one program exchange tensors.

#ifndef GRAPH_COLLECTIVE_OPS_TD
#define GRAPH_COLLECTIVE_OPS_TD

include "graph/Dialect/CollectiveInterfaces.td"
include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

def Graph_Communication : Resource<"::mlir::graph::CommunicationResource">;
defvar Graph_Communicates = [
    MemoryEffects<[MemWrite<Graph_Communication>]>,
    DeclareOpInterfaceMethods<Graph_CollectiveOpInterface>];

def Graph_Groups : ElementsAttrBase<
    And<[I64ElementsAttr.predicate,
         CPred<"::llvm::cast<::mlir::DenseIntElementsAttr>($_self)"
               ".getType().getRank() == 2">]>, "2-D i64 elements"> {
  let storageType = "::mlir::DenseIntElementsAttr";
  let returnType = "::mlir::DenseIntElementsAttr";
  let convertFromStorage = "$_self";
}

defvar Graph_Reduction =
    DefaultValuedStrAttr<Graph_KeywordAttr<["sum", "max", "min"]>, "sum">;
defvar Graph_ZeroByDefault = DefaultValuedAttr<I64Attr, "0">;

// An op on x whose `infer` function is its shape inference and its verifier.
class Graph_GroupedOp<string mnemonic, string clauses, list<Trait> traits,
                      string prefix = "", code declarations = "">
    : Graph_Op<mnemonic, traits # [
        DeclareOpInterfaceMethods<InferTypeOpInterface, ["refineReturnTypes"]>]> {
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = prefix #
      "$x `groups` custom<Groups>($groups) " # clauses # Graph_Signature<>.text;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static ::llvm::LogicalResult infer(Adaptor op, TypeInference &types);
    static bool isCompatibleReturnTypes(::mlir::TypeRange a,
                                        ::mlir::TypeRange b) {
      return areCompatible(a, b);
    }
  }] # declarations;
  string groupCheck = "verifyGroups";
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() {
      TypeInference types(getOperation());
      return ::mlir::success(
          succeeded(}] # groupCheck # [{(getOperation(), getGroups())) &&
          succeeded(infer(Adaptor(*this), types)) &&
          succeeded(types.verifyDeclared()));
    }
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange regions,
        ::llvm::SmallVectorImpl<::mlir::Type> &results) {
      return inferResults<$cppClass>(context, location,
          Adaptor(operands, attributes, properties, regions), results);
    }
    ::llvm::LogicalResult $cppClass::refineReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location>,
        ::mlir::ValueRange, ::mlir::DictionaryAttr, ::mlir::OpaqueProperties,
        ::mlir::RegionRange, ::llvm::SmallVectorImpl<::mlir::Type> &) {
      return ::mlir::success();
    }
  }];
}

// Its last attribute is `UnitAttr:$start`.
class Graph_CollectiveOp<string mnemonic, string clauses = "", list<Trait> traits = []>
    : Graph_GroupedOp<mnemonic, clauses, traits # Graph_Communicates,
                      "(`start` $start^)? ", [{
  bool canStart() { return true; }
  bool isStarted() { return getStart(); }
  void setStarted(bool started) { setStart(started); }
}]>;

def Graph_RankOp : Graph_Op<"rank", [Graph_RankDependent, Pure]> {
  let summary = "The number of the rank that runs the op";
  let description = [{ A pipeline branches on it. }];
  let results = (outs Graph_ScalarI64:$result);
  let builders = [OpBuilder<(ins), [{
    $_state.addTypes(::mlir::RankedTensorType::get({}, $_builder.getI64Type()));
  }]>];
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Graph_LocalSliceOp : Graph_GroupedOp<"local_slice", "oilist(`axis` $axis)",
    [Graph_RankDependent, Pure]> {
  let summary = "The block of x at this rank's position in its group";
  let description = [{ It undoes `all_gather`, and does not communicate. }];
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$axis);
}

def Graph_AllReduceOp : Graph_CollectiveOp<"all_reduce",
    "oilist(`reduction` custom<Keyword>($reduction))",
    [Graph_PointwiseAcrossRanks, Graph_SameWithinGroup]> {
  let summary = "The sum, maximum or minimum of x over the group";
  let description = [{
    ```mlir
    %sum = graph.all_reduce %x groups [[0, 1], [2, 3]] : (tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Graph_NumberTensor:$x, Graph_Groups:$groups,
                       Graph_Reduction:$reduction,
                       UnitAttr:$start);
}

def Graph_AllGatherOp : Graph_CollectiveOp<"all_gather", "oilist(`axis` $axis)",
    [Graph_SameWithinGroup]> {
  let summary = "The group's tensors, joined along an axis in the row's order";
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$axis,
                       UnitAttr:$start);
}

def Graph_ReduceScatterOp : Graph_CollectiveOp<"reduce_scatter",
    "oilist(`axis` $axis | `reduction` custom<Keyword>($reduction))"> {
  let summary = "This rank's block of what all_reduce would give";
  let arguments = (ins Graph_NumberTensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$axis, Graph_Reduction:$reduction,
                       UnitAttr:$start);
}

def Graph_AllToAllOp : Graph_CollectiveOp<"all_to_all",
    "`split_axis` $split_axis `concat_axis` $concat_axis"> {
  let summary = "Sends block i of x to position i, and joins what arrives";
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       I64Attr:$split_axis, I64Attr:$concat_axis,
                       UnitAttr:$start);
}

def Graph_AllToAllVOp : Graph_Op<"all_to_all_v", Graph_Communicates> {
  let summary = "all_to_all with blocks of unequal size";
  let description = [{
    The first `counts[0]` slices of x along `axis` go to position 0, the next
    `counts[1]` to position 1, and so on. The result holds what arrives, in the
    senders' order, and then zeros; its static size along `axis` is a capacity,
    which it is an error to exceed. `received` counts each sender's slices.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Sizes:$counts,
                       Graph_Groups:$groups, Graph_ZeroByDefault:$axis);
  let results = (outs Graph_Tensor:$result, Graph_Sizes:$received);
  let assemblyFormat = "$x `,` $counts `groups` custom<Groups>($groups) "
      "oilist(`axis` $axis)" # Graph_Signature<>.text;
  let hasVerifier = 1;
}

def Graph_BroadcastOp : Graph_CollectiveOp<"broadcast", "oilist(`root` $root)",
    [Graph_PointwiseAcrossRanks, Graph_SameWithinGroup]> {
  let summary = "The x of the rank at position `root` in the group";
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$root,
                       UnitAttr:$start);
}

def Graph_CollectiveScatterOp : Graph_CollectiveOp<"collective_scatter",
    "oilist(`axis` $axis | `root` $root)"> {
  let summary = "This rank's block of the x at position `root`";
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$axis, Graph_ZeroByDefault:$root,
                       UnitAttr:$start);
}

def Graph_CollectiveGatherOp : Graph_CollectiveOp<"collective_gather",
    "oilist(`axis` $axis | `root` $root)"> {
  let summary = "As all_gather at position `root`; zeros at the others";
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$axis, Graph_ZeroByDefault:$root,
                       UnitAttr:$start);
}

def Graph_NeighborExchangeOp : Graph_CollectiveOp<"neighbor_exchange",
    "oilist(`axis` $axis | `low` $low | `high` $high | `periodic` $periodic)"> {
  let summary = "x with a halo from the positions before and after";
  let description = [{
    Along `axis` the result is the last `low` slices of the previous position,
    x, and the first `high` slices of the next. Past the ends of the row lie
    zeros, or with `periodic` its other end.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$axis, Graph_ZeroByDefault:$low,
                       Graph_ZeroByDefault:$high, UnitAttr:$periodic,
                       UnitAttr:$start);
}

def Graph_CollectivePermuteOp : Graph_CollectiveOp<"collective_permute", "",
    [Graph_PointwiseAcrossRanks]> {
  let summary = "The x of this rank's source, or zeros if it has none";
  let description = [{
    Each row of `groups` is a source and its target, which may be one rank. No
    rank is a source twice, or a target twice.
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       UnitAttr:$start);
  let groupCheck = "verifyPairs";
}

def Graph_WaitOp : Graph_Op<"wait", [
    MemoryEffects<[MemWrite<Graph_Communication>]>, SameOperandsAndResultType,
    SameOperandsAndResultShape]> {
  let summary = "The result of a started collective, once it has arrived";
  let description = [{
    The ops between the two run while the data moves.

    ```mlir
    %flight = graph.all_reduce start %x groups [[0, 1]] : (tensor<4xf32>) -> tensor<4xf32>
    %sum = graph.wait %flight : tensor<4xf32>
    ```
  }];
  let arguments = (ins Graph_Tensor:$x);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "$x attr-dict `:` type($result)";
}

def Graph_SendOp : Graph_Op<"send", [Graph_PointToPoint] # Graph_Communicates> {
  let summary = "Sends x to this rank's target";
  let description = [{
    Each row of `groups` is a source and its target. Messages from one rank to
    another that share a `tag` arrive in the order in which they were sent.

    ```mlir
    graph.send %x groups [[0, 2], [1, 3]] tag 7 : tensor<4xf32>
    ```
  }];
  let arguments = (ins Graph_Tensor:$x, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$tag);
  let assemblyFormat = [{
    $x `groups` custom<Groups>($groups) oilist(`tag` $tag) attr-dict `:` type($x)
  }];
  let hasVerifier = 1;
}

def Graph_ReceiveOp : Graph_Op<"receive",
    [Graph_PointToPoint, Graph_ShapeFromValues<0>] # Graph_Communicates> {
  let summary = "The next tensor with this tag from this rank's source";
  let description = [{ `groups` is as for `send`. A dynamic result needs the list of its sizes. }];
  let arguments = (ins Optional<Graph_Sizes>:$shape, Graph_Groups:$groups,
                       Graph_ZeroByDefault:$tag);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = [{
    (`(` $shape^ `:` type($shape) `)`)? `groups` custom<Groups>($groups)
    oilist(`tag` $tag) attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

#endif // GRAPH_COLLECTIVE_OPS_TD
