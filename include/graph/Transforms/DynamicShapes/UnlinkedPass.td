// The base of the passes that rewrite kernels; see UnlinkedPass.h.

#ifndef GRAPH_TRANSFORMS_DYNAMICSHAPES_UNLINKEDPASS_TD
#define GRAPH_TRANSFORMS_DYNAMICSHAPES_UNLINKEDPASS_TD

include "mlir/Pass/PassBase.td"

class Graph_UnlinkedPass<string flag>
    : PassBase<flag, "::mlir::graph::UnlinkedPass">;

#endif // GRAPH_TRANSFORMS_DYNAMICSHAPES_UNLINKEDPASS_TD
