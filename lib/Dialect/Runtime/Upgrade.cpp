// The stored form of a routine and its options, in text and in bytecode.

#include "Upgrade.h"

using namespace mlir;
using namespace mlir::graph;

Attribute rt::storeRoutine(MLIRContext *context, Routine routine) {
  return StringAttr::get(context, stringifyRoutine(routine));
}

LogicalResult rt::loadRoutine(Routine &routine, Attribute stored,
                              ErrorEmitter emitError) {
  auto name = dyn_cast<StringAttr>(stored);
  std::optional<Routine> found = name ? symbolizeRoutine(name) : std::nullopt;
  if (!found)
    return emitError() << "the runtime has no routine " << stored;
  routine = *found;
  return success();
}

Attribute rt::storeOptions(MLIRContext *context, Attribute options) {
  // An op without them is invalid, but a diagnostic may print it.
  return options ? options : UnitAttr::get(context);
}

LogicalResult rt::loadOptions(Attribute &options, Attribute stored,
                              ErrorEmitter emitError) {
  auto old = dyn_cast<DictionaryAttr>(stored);
  options = old ? decodeOptions(old, emitError) : stored;
  return success(options != nullptr);
}
