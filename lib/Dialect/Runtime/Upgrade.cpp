// The stored form of a routine and its options, in text and in bytecode.

#include "Upgrade.h"

#include "graph/Dialect/Runtime/RuntimeOps.h"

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

// Release 0.1 sorted these four by name. TableGen would put the properties
// last.

LogicalResult rt::InitOp::readProperties(DialectBytecodeReader &reader,
                                         OperationState &state) {
  auto &own = state.getOrAddProperties<Properties>();
  auto emitError = [&] { return reader.emitError(); };
  Attribute options, routine;
  return success(succeeded(reader.readAttribute(own.input_types)) &&
                 succeeded(reader.readAttribute(options)) &&
                 succeeded(reader.readAttribute(own.output_types)) &&
                 succeeded(reader.readAttribute(routine)) &&
                 succeeded(loadOptions(own.options, options, emitError)) &&
                 succeeded(loadRoutine(own.routine, routine, emitError)));
}

void rt::InitOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeAttribute(getInputTypes());
  writer.writeAttribute(storeOptions(getContext(), getOptions()));
  writer.writeAttribute(getOutputTypes());
  writer.writeAttribute(storeRoutine(getContext(), getRoutine()));
}
