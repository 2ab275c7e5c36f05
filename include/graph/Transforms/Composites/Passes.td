// The passes that expand composites and bind Python primitives.

#ifndef GRAPH_TRANSFORMS_COMPOSITES_PASSES_TD
#define GRAPH_TRANSFORMS_COMPOSITES_PASSES_TD

include "graph/Transforms/DynamicShapes/UnlinkedPass.td"

def ExpandComposites : Graph_UnlinkedPass<"expand-composites"> {
  let summary = "Replaces composite ops by simpler ones";
  let description = [{
    First gives each prim in MindSpore's spelling its typed op. Then replaces
    each chosen composite by a call of a private func-graph, which all uses with
    the same types and attributes share. Composites inside it are inlined,
    unless `skip` or `target` leaves them.

    ```mlir
    %y = graph.prim "Square"(%x)
    ```

    becomes

    ```mlir
    %y = graph.call @square_0(%x)
    graph.func private @square_0(%x) {
      %y = graph.mul %x, %x
      graph.return %y
    }
    ```

    An op is expanded whole or stays, with a remark. Not handled: a prim with
    `side_effects` (except `Dropout`) or a `batch_rank`, one that is bound to
    Python, one whose operands, attributes or results do not fit its op, and axes
    that are not constant.
  }];
  let options = [
    Option<"inlineBodies", "inline", "bool", "false",
           "Put the simpler ops in place of the composite, with no call">,
    ListOption<"ops", "ops", "std::string",
               "Expand only these: mnemonics, spellings or names in the library">,
    ListOption<"skip", "skip", "std::string", "Leave these, named as for ops">,
    ListOption<"targets", "target", "std::string",
               "Leave the ops that one of these targets (cpu, cuda) makes one "
               "library call of">,
    Option<"library", "library", "std::string", "",
           "A .mlir file whose functions define further composites">,
    Option<"dumpDir", "dump-dir", "std::string", "",
           "A directory to write each body to, as <its symbol>.mlir">,
    Option<"bind", "bind", "bool", "false",
           "Also run --bind-python-prims, and leave an op whose body has a prim "
           "that cannot be bound">,
    Option<"registry", "registry", "std::string", "",
           "The registry for bind, as for --bind-python-prims">];
  let dependentDialects = ["::mlir::graph::GraphDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect", "::mlir::scf::SCFDialect"];
}

def BindPythonPrims : Pass<"bind-python-prims", "::mlir::ModuleOp"> {
  let summary = "Binds primitives without a native definition to Python";
  let description = [{
    In each function that a public one, or `main`, can reach, marks the prims that
    have no native definition and whose name is registered in Python. A prim that
    is registered with side effects gets `side_effects`. Nothing else about the op
    changes.

    ```mlir
    %y = graph.prim "Scale"(%x) attrs {factor = 2.0}
    ```

    becomes

    ```mlir
    %y = graph.prim "Scale"(%x) attrs {factor = 2.0} {graph.bound}
    ```

    A prim that lacks a required attribute gets a warning and stays unbound. So
    does one with a type or an attribute that Python cannot be given.
  }];
  let options = [
    Option<"registry", "registry", "std::string", "",
           "A file that graph_opt.write_registry wrote (default in Python the "
           "live registry, and elsewhere an empty one)">,
    Option<"overrideNative", "override-native", "bool", "false",
           "Bind the prims that have a native definition too">];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

#endif // GRAPH_TRANSFORMS_COMPOSITES_PASSES_TD
