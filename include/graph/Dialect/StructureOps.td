// Functions, calls, closures, tuples and ordering.

#ifndef GRAPH_STRUCTURE_OPS_TD
#define GRAPH_STRUCTURE_OPS_TD

include "graph/Dialect/GraphBase.td"
include "graph/Dialect/GraphInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"

def Graph_FuncOp : Graph_Op<"func", [
    AutomaticAllocationScope, FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "A func-graph";
  let description = [{
    A function of one block, or a declaration. `no_inline` marks a lazy cell:
    it is compiled once, and `--inline` leaves its calls alone.

    ```mlir
    graph.func private @cell(%x: tensor<4xf32>) -> tensor<4xf32> attributes {no_inline} {
      graph.return %x : tensor<4xf32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs,
                       UnitAttr:$no_inline);
  let regions = (region MaxSizedRegion<1>:$body);
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::FunctionType":$type), [{
      build($_builder, $_state, name, type, {}, {}, {}, false);
    }]>];
  let extraClassDeclaration = [{
    ::mlir::Region *getCallableRegion() {
      return isExternal() ? nullptr : &getBody();
    }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() {
      return getFunctionType().getResults();
    }
    bool isDeclaration() { return isExternal(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

def Graph_ReturnOp : Graph_Op<"return", [
    Pure, HasParent<"FuncOp">, ReturnLike, Terminator]> {
  let summary = "Ends a func-graph";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Graph_CallOp : Graph_Op<"call", [
    CallOpInterface, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls any function op";
  let arguments = (ins FlatSymbolRefAttr:$callee,
                       Variadic<AnyType>:$arg_operands,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Variadic<AnyType>);
  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$results,
                   "::mlir::FlatSymbolRefAttr":$callee,
                   "::mlir::ValueRange":$arguments), [{
      build($_builder, $_state, results, callee, arguments, {}, {});
    }]>];
  let extraClassDeclaration = [{
    ::mlir::CallInterfaceCallable getCallableForCallee() {
      return getCalleeAttr();
    }
    void setCalleeFromCallable(::mlir::CallInterfaceCallable callee) {
      setCalleeAttr(::llvm::cast<::mlir::FlatSymbolRefAttr>(
          ::llvm::cast<::mlir::SymbolRefAttr>(callee)));
    }
  }];
  let assemblyFormat = [{
    $callee `(` $arg_operands `)` attr-dict `:`
    functional-type($arg_operands, results)
  }];
}

def Graph_PartialOp : Graph_Op<"partial", [Graph_Bundling,
    Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Binds a function's leading arguments";
  let description = [{
    ```mlir
    %back = graph.partial @cell_grad(%x) : (tensor<4xf32>) -> !graph.closure<(tensor<4xf32>) -> tensor<4xf32>>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$captures);
  let results = (outs Graph_ClosureType:$closure);
  let assemblyFormat = [{
    $callee `(` $captures `)` attr-dict `:` functional-type($captures, results)
  }];
}

def Graph_ApplyOp : Graph_Op<"apply", [CallOpInterface]> {
  let summary = "Calls a closure";
  let description = [{
    ```mlir
    %dw = graph.apply %back(%dy) : (tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Graph_ClosureType:$closure,
                       Variadic<AnyType>:$arg_operands,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Variadic<AnyType>:$results);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$closure, "::mlir::ValueRange":$arguments), [{
      auto type = ::llvm::cast<ClosureType>(closure.getType());
      build($_builder, $_state, type.getSignature().getResults(), closure,
            arguments, {}, {});
    }]>];
  let extraClassDeclaration = [{
    ::mlir::CallInterfaceCallable getCallableForCallee() {
      return ::mlir::Value(getClosure());
    }
    void setCalleeFromCallable(::mlir::CallInterfaceCallable callee) {
      getClosureMutable().assign(::llvm::cast<::mlir::Value>(callee));
    }
  }];
  let assemblyFormat = [{
    $closure `(` $arg_operands `)` attr-dict `:`
    custom<ClosureSignature>(type($closure), type($arg_operands), type($results))
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def Graph_MakeTupleOp : Graph_InferredOp<"make_tuple", [Graph_Bundling]> {
  let summary = "Groups values";
  let arguments = (ins Variadic<AnyType>:$elements);
  let results = (outs AnyTuple:$result);
  let assemblyFormat = [{
    $elements attr-dict `:` custom<TupleOf>(type($elements), type($result))
  }];
  let hasFolder = 1;
}

def Graph_TupleGetItemOp : Graph_InferredOp<"tuple_get_item", [Graph_Forwarding]> {
  let summary = "Takes one element of a tuple";
  let arguments = (ins AnyTuple:$tuple, I64Attr:$index);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $tuple `[` $index `]` attr-dict `:`
    custom<TupleItem>(ref($index), type($tuple), type($result))
  }];
  let hasFolder = 1;
}

def Graph_DependOp : Graph_Op<"depend", [Graph_Forwarding,
    Pure, AllTypesMatch<["value", "result"]>, Graph_PermutableOpInterface,
    Graph_Sharded]> {
  let summary = "Orders a value's users after other values";
  let description = [{
    The result is `value`, available only once every `after` value has been
    computed. The op is pure, so the edge lives as long as its result is used.

    ```mlir
    %later = graph.depend %y after(%g : tensor<4xf32>) : tensor<4xf32>
    ```
  }];
  let arguments = (ins AnyType:$value, Variadic<AnyType>:$after);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $value (`after` `(` $after^ `:` type($after) `)`)? attr-dict `:` type($value)
  }];
  let hasFolder = 1;
}

def Graph_PrimOp : Graph_Op<"prim", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>, Graph_Sharded]> {
  let summary = "An op known only by its name";
  let description = [{
    Passes carry it along. Without `side_effects` it may be merged with an
    equal one, moved, or erased when unused.

    ```mlir
    graph.prim "Print"(%x) attrs {prefix = "loss"} side_effects : (tensor<f32>) -> ()
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<AnyType>:$inputs,
                       OptionalAttr<DictionaryAttr>:$attrs,
                       UnitAttr:$side_effects);
  let results = (outs Variadic<AnyType>);
  let assemblyFormat = [{
    $name `(` $inputs `)` (`attrs` $attrs^)? (`side_effects` $side_effects^)?
  }] # Graph_Signature<>.text;
}

#endif // GRAPH_STRUCTURE_OPS_TD
