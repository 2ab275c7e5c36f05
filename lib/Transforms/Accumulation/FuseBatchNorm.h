// The batch-norm fusions, which in-place aggregation also runs.

#ifndef GRAPH_LIB_TRANSFORMS_ACCUMULATION_FUSEBATCHNORM_H
#define GRAPH_LIB_TRANSFORMS_ACCUMULATION_FUSEBATCHNORM_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::graph {

class Remarks;

void fuseBatchNorms(FunctionOpInterface function);
/// The remarks go where those of `callers` go, under this pass's own name.
void fuseBatchNorms(FunctionOpInterface function, const Remarks &callers);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ACCUMULATION_FUSEBATCHNORM_H
