// Replaces calls of the math library by arithmetic that vectorizes.

#ifndef GRAPH_CODEGEN_CPU_VECTORMATH_H
#define GRAPH_CODEGEN_CPU_VECTORMATH_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// Makes polynomials of exp, log, tanh, erf and erfc in f32. Infinities and NaN
/// come out as from the library; a subnormal result may become 0.
void approximateMath(ModuleOp module);

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_CPU_VECTORMATH_H
