// The dialect in which a lowered program calls its libraries.

#ifndef GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_TD
#define GRAPH_DIALECT_RUNTIME_RUNTIMEOPS_TD

include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Runtime_Dialect : Dialect {
  let name = "graph_rt";
  let cppNamespace = "::mlir::graph::rt";
  let summary = "Calls of the graph runtime";
}

def Runtime_Operand : AnyTypeOf<[AnyRankedTensor, AnyMemRef]>;

def Runtime_CallOp : Op<Runtime_Dialect, "call", [
    AttrSizedOperandSegments, DestinationStyleOpInterface]> {
  let summary = "Runs a library routine";
  let description = [{
    With `beta = 1` among its options the routine adds to its output;
    otherwise it overwrites it. Before buffers are planned the operands are
    tensors, and the results are the outputs' new values.

    With `start = 1` a collective goes on using its buffers after the call. The
    routine `wait` ends that: it has the same buffers, and the same `op` option.
  }];
  let arguments = (ins StrAttr:$routine, DictionaryAttr:$options,
                       Variadic<Runtime_Operand>:$inputs,
                       Variadic<Runtime_Operand>:$outputs);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $routine $options (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`outs` `(` $outputs^ `:` type($outputs) `)`)? attr-dict (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return getOutputsMutable();
    }
    bool isStart() { return getOptions().contains("start"); }
    bool isWait() { return getRoutine() == "wait"; }
  }];
}

def Runtime_InitOp : Op<Runtime_Dialect, "init"> {
  let summary = "Prepares a routine for the sizes of a later call";
  let description = [{
    `sizes` fills the dynamic dimensions of the call's input and output types.
    The runtime keeps a bounded number of prepared routines.
  }];
  let arguments = (ins StrAttr:$routine, DictionaryAttr:$options,
                       TypeArrayAttr:$input_types, TypeArrayAttr:$output_types,
                       Variadic<Index>:$sizes);
  let assemblyFormat = [{
    $routine $options `ins` $input_types `outs` $output_types
    `sizes` `(` $sizes `)` attr-dict
  }];
}

def Runtime_ProduceOp : Op<Runtime_Dialect, "produce"> {
  let summary = "Runs a routine that allocates its own results";
  let description = [{
    For results whose shapes are known only after the launch.
  }];
  let arguments = (ins StrAttr:$routine, DictionaryAttr:$options,
                       Variadic<Runtime_Operand>:$inputs);
  let results = (outs Variadic<Runtime_Operand>:$results);
  let assemblyFormat = [{
    $routine $options `(` $inputs `)` attr-dict `:`
    functional-type($inputs, $results)
  }];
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
