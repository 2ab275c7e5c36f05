// The passes that add and remove the phases of dynamic kernels.

#ifndef GRAPH_TRANSFORMS_DYNAMICSHAPES_PASSES_TD
#define GRAPH_TRANSFORMS_DYNAMICSHAPES_PASSES_TD

include "mlir/Pass/PassBase.td"

def LinkCustomOp : Pass<"link-custom-op", "::mlir::ModuleOp"> {
  let summary = "Splits dynamic-shape kernels into infer, init and launch";
  let description = [{
    Each kernel with a dynamic operand or result gets a `graph.infer`, which
    computes its result shapes, and a `graph.init`, which prepares its descriptors
    and workspace. Both stand as early in the kernel's block as their edges allow.

    ```mlir
    %u = graph.unique %x
    %y = graph.relu %u
    ```

    becomes

    ```mlir
    %s0 = graph.infer "graph.unique" id 0 after(%x)
    %r0 = graph.init %s0
    %x0 = graph.depend %x after(%r0)
    %u = graph.unique %x0
    %s1 = graph.infer "graph.relu" id 1 after(%u)
    %r1 = graph.init %s1
    %u1 = graph.depend %u after(%r1)
    %y = graph.relu %u1
    ```

    Not handled: ops of other dialects get no phases, and a shape that a callee
    or a region computes is known only once that has run.
  }];
  let dependentDialects = ["::mlir::graph::GraphDialect"];
}

def Unlink : Pass<"graph-unlink", "::mlir::ModuleOp"> {
  let summary = "Removes the phases and edges of --link-custom-op";
  let description = [{
    Erases each `graph.infer` and `graph.init`, and the `graph.depend` edges on
    them. Other edges stay, and so does a phase that some other op reads.
  }];
}

#endif // GRAPH_TRANSFORMS_DYNAMICSHAPES_PASSES_TD
