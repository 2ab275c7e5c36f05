// The classes of the ops that slide a window, over any number of sides.

#ifndef GRAPH_DIALECT_WINDOWBASE_TD
#define GRAPH_DIALECT_WINDOWBASE_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"

class Graph_Numbers<string default> : DefaultValuedAttr<DenseI64ArrayAttr,
    "::llvm::ArrayRef<int64_t>({" # default # "})">;

// What a window slides over.
class Graph_Space<int sides, Type tensorType, Attr formatAttr> {
  int rank = !add(sides, 2);
  Type tensor = tensorType;
  Attr format = formatAttr;
  string ones = !interleave(!listsplat(1, sides), ", ");
  string noPads = !interleave(!listsplat(0, !mul(2, sides)), ", ");
}

// Its types and its sharding come from Convolution.h, and every other rule from
// ConvolutionOpInterface.
class Graph_ConvolutionOp<string mnemonic, Graph_Space space, dag inputs,
                          string inputFormat, list<Trait> traits = []>
    : Graph_InferredOp<mnemonic, traits # [Graph_FormattedOpInterface,
                                           Graph_ShardedAndLocalized]> {
  let arguments = !con(inputs, (ins
      Graph_Numbers<space.ones>:$strides, Graph_Numbers<space.noPads>:$pads,
      Graph_Numbers<space.ones>:$dilations,
      DefaultValuedAttr<I64Attr, "1">:$groups, space.format:$format));
  let results = (outs space.tensor:$result);
  let assemblyFormat = inputFormat # [{
    oilist(`strides` $strides | `pads` $pads | `dilations` $dilations |
           `groups` $groups | `format` custom<Keyword>($format))
  }] # Graph_Signature<>.text;
  let definitions = [{
    ::llvm::LogicalResult $cppClass::infer(Adaptor op, TypeInference &types) {
      return Convolution::get(op, /*result=*/{}).infer(types);
    }
    void $cppClass::getShardingRule(ShardingRule &rule) {
      Convolution::get(*this, getResult()).getShardingRule(rule);
    }
    void $cppClass::localize(LocalOp &local) {
      Convolution roles = Convolution::get(*this, getResult());
      if (getGroups() > 1)
        setGroups(roles.countLocalGroups(local));
      roles.exchangeHalos(*this, local);
    }
  }];
}

class Graph_ForwardConvolutionOp<string mnemonic, Graph_Space space>
    : Graph_ConvolutionOp<mnemonic, space,
                          (ins space.tensor:$x, space.tensor:$w), "$x `,` $w">;

// The gradient of one of `x` and `w`, from `dy` and the `other`.
class Graph_ConvolutionGradOp<string mnemonic, Graph_Space space, string other>
    : Graph_ConvolutionOp<mnemonic, space,
        !con(!dag(ins, [space.tensor, space.tensor], ["dy", other]),
             (ins Graph_Sizes:$sizes, Optional<space.tensor>:$acc)),
        "$dy `,` $" # other # " `,` $sizes (`acc` $acc^)?",
        [Graph_AccumulatingOpInterface, Graph_ShapeFromValues<2>]> {
  let description = [{
    `sizes` is the result's shape. The attributes are those of the forward
    convolution, whose result must have the shape of `dy`.
  }];
  let declarations = [{
    int64_t getGradientChannels() {
      return getDy().getType().getDimSize(getChannelAxis(getFormat(), }] # space.rank # [{));
    }
    ::mlir::OpOperand *getResultSizesOperand() { return &getSizesMutable(); }
  }];
}

#endif // GRAPH_DIALECT_WINDOWBASE_TD
