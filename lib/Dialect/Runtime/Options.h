// The options of a routine, as the keys and values of its descriptor.

#ifndef GRAPH_LIB_DIALECT_RUNTIME_OPTIONS_H
#define GRAPH_LIB_DIALECT_RUNTIME_OPTIONS_H

#include "graph/Dialect/Runtime/RuntimeAttrs.h"

namespace mlir::graph::rt {

using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// The values are integers, floats, arrays of i64 and words.
DictionaryAttr encodeOptions(Attribute options);
/// The inverse. Null, after an error, if no attribute has just these keys.
Attribute decodeOptions(DictionaryAttr encoded, ErrorEmitter emitError);

/// Without the attribute's name, which follows from the routine.
void printOptions(AsmPrinter &printer, Attribute options);

} // namespace mlir::graph::rt

#endif // GRAPH_LIB_DIALECT_RUNTIME_OPTIONS_H
