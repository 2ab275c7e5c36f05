// The dialect in which a lowered program calls its libraries.

#ifndef GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_TD
#define GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_TD

include "graph/Dialect/Runtime/RuntimeAttrs.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Properties, because only their readers can upgrade what release 0.1 stored.
class Runtime_Property<string type, string name> : Property<type> {
  let convertToAttribute = "return store" # name # "($_ctxt, $_storage);";
  let convertFromAttribute = "return load" # name # "($_storage, $_attr, $_diag);";
  let writeToMlirBytecode =
      "$_writer.writeAttribute(store" # name # "(getContext(), $_storage));";
  let readFromMlirBytecode = [{
    ::mlir::Attribute stored;
    if (::mlir::failed($_reader.readAttribute(stored)) ||
        ::mlir::failed(load}] # name # [{($_storage, stored,
                                          [&] { return $_reader.emitError(); })))
      return ::mlir::failure();
  }];
  let hashProperty = "::llvm::hash_combine($_storage)";
  let storageTypeValueOverride = "{}";
}

// An op that names a routine. Bytecode has the two properties in this order.
class Runtime_RoutineOp<string mnemonic, dag rest, list<Trait> traits = []>
    : Op<Runtime_Dialect, mnemonic, traits> {
  let arguments = !con(
      (ins Runtime_Property<"::mlir::Attribute", "Options">:$options,
           Runtime_Property<"::mlir::graph::rt::Routine", "Routine">:$routine),
      rest);
  let hasVerifier = 1;
}

def Runtime_Operand : AnyTypeOf<[AnyRankedTensor, AnyMemRef]>;

def Runtime_CallOp : Runtime_RoutineOp<"call",
    (ins Variadic<Runtime_Operand>:$inputs, Variadic<Runtime_Operand>:$outputs),
    [AttrSizedOperandSegments, DestinationStyleOpInterface]> {
  let summary = "Runs a library routine";
  let description = [{
    With `beta = 1` among its options the routine adds to its output;
    otherwise it overwrites it. Before buffers are planned the operands are
    tensors, and the results are the outputs' new values.

    ```mlir
    graph_rt.call dnnl_matmul<beta = 1, transpose_a = true> ins(%x, %dy ...) outs(%dw ...)
    ```

    The routine decides which attribute holds its options, and how many tensors
    it takes. With `start = true` a collective goes on using its buffers after
    the call. The routine `wait` ends that: it has the same buffers and `op`.
  }];
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    custom<Routine>($routine, $options) (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`outs` `(` $outputs^ `:` type($outputs) `)`)? attr-dict (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return getOutputsMutable();
    }
    bool accumulates();
    /// Of the products that a call on static shapes needs, done the plain way.
    double countFlops();
    bool isStart();
    bool isWait() { return getRoutine() == Routine::wait; }
    /// The number that a collective and its wait share.
    std::optional<int64_t> getCollectiveNumber();
  }];
}

def Runtime_InitOp : Runtime_RoutineOp<"init",
    (ins TypeArrayAttr:$input_types, TypeArrayAttr:$output_types,
         Variadic<Index>:$sizes)> {
  let summary = "Prepares a routine for the sizes of a later call";
  let description = [{
    `sizes` fills the dynamic dimensions of the call's input and output types.
    The runtime keeps a bounded number of prepared routines.
  }];
  let assemblyFormat = [{
    custom<Routine>($routine, $options) `ins` $input_types `outs` $output_types
    `sizes` `(` $sizes `)` attr-dict
  }];
  let useCustomPropertiesEncoding = 1;
}

def Runtime_ProduceOp : Runtime_RoutineOp<"produce",
    (ins Variadic<Runtime_Operand>:$inputs)> {
  let summary = "Runs a routine that allocates its own results";
  let description = [{
    For results whose shapes are known only after the launch.
  }];
  let results = (outs Variadic<Runtime_Operand>:$results);
  let assemblyFormat = [{
    custom<Routine>($routine, $options) `(` $inputs `)` attr-dict `:`
    functional-type($inputs, $results)
  }];
}

def Runtime_SizesOp : Op<Runtime_Dialect, "sizes", [AttrSizedOperandSegments]> {
  let summary = "Ties a tensor to the host's numbers for its sizes";
  let description = [{
    Stands between `--graph-infer-sizes` and `--graph-lower-to-linalg`, for each
    tensor of dynamic shape. Sizes that are provably equal are one value. The
    result of a `strided_slice` also has its starts and then its steps as
    `positions`, and that of a `pad` its low counts.

    ```mlir
    graph_rt.sizes %y [%rows, 4] : tensor<?x4xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$tensor, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$static_sizes, Variadic<Index>:$positions,
                       OptionalAttr<DenseI64ArrayAttr>:$static_positions);
  let assemblyFormat = [{
    $tensor ` ` custom<DynamicIndexList>($sizes, $static_sizes)
    custom<Positions>($positions, $static_positions)
    attr-dict `:` type($tensor)
  }];
  let hasVerifier = 1;
}

def Runtime_CheckOp : Op<Runtime_Dialect, "check"> {
  let summary = "Ends the run with a message unless a condition holds";
  let description = [{
    `sizes` replaces the last question marks of the message. In the body of a
    linalg op there are at most two, and the kernel goes on to its end.
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$sizes);
  let assemblyFormat = "$condition `,` $message `(` $sizes `)` attr-dict";
}

def Runtime_CombineOp : Op<Runtime_Dialect, "combine", [
    NoMemoryEffect, AllTypesMatch<["term", "total"]>]> {
  let summary = "The sum or the extreme of a value over a kernel's reduced loops";
  let description = [{
    Stands in the body of a `linalg.generic` for a GPU, whose threads take the
    terms in an order of their own. The body may go on with the total, so a
    softmax is one kernel:

    ```mlir
    %top = graph_rt.combine maximumf %x : f32
    %shifted = arith.subf %x, %top : f32
    %weight = math.exp %shifted : f32
    %sum = graph_rt.combine addf %weight : f32
    %y = arith.divf %weight, %sum : f32
    ```

    Such a kernel accumulates nothing in its outputs. One that follows the
    reduced loops gets an element in each iteration, and any other gets just one.

    With `part %i of 64`, the reduced iterations are dealt out among 64 parts,
    and the kernel goes through those of part `%i` alone.
  }];
  let arguments = (ins AtomicRMWKindAttr:$kind,
                       AnyTypeOf<[AnyFloat, AnySignlessInteger]>:$term,
                       Optional<Index>:$part,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$parts);
  let results = (outs AnyTypeOf<[AnyFloat, AnySignlessInteger]>:$total);
  let builders = [
    OpBuilder<(ins "::mlir::arith::AtomicRMWKind":$kind, "::mlir::Value":$term), [{
      build($_builder, $_state, term.getType(), kind, term, Value(), IntegerAttr());
    }]>];
  let assemblyFormat = [{
    $kind $term (`part` $part^ `of` $parts)? attr-dict `:` type($term)
  }];
  let hasVerifier = 1;
}

#endif // GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_TD
