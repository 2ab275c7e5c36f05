// The text by which a program describes a call or itself to the runtime.

#include "graph/Dialect/Runtime/Descriptor.h"

#include "Options.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace mlir;

static bool isWord(StringRef text) {
  return !text.empty() && llvm::all_of(text, [](char c) {
    return llvm::isAlnum(c) || c == '_';
  });
}

static bool isRuntimeElement(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
         llvm::any_of(std::array{1, 8, 16, 32, 64}, [&](unsigned width) {
           return type.isSignlessInteger(width);
         });
}

static bool writeOption(raw_ostream &out, Attribute value) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    out << integer.getValue();
  else if (auto real = dyn_cast<FloatAttr>(value))
    out << llvm::format("%.17g", real.getValueAsDouble());
  else if (auto list = dyn_cast<DenseI64ArrayAttr>(value))
    llvm::interleave(list.asArrayRef(), out, ",");
  else if (auto word = dyn_cast<StringAttr>(value); word && isWord(word))
    out << word.getValue();
  else
    return false;
  return true;
}

FailureOr<std::string>
graph::writeDescriptor(Operation *op, StringRef routine, TypeRange inputs,
                       TypeRange outputs, ArrayRef<NamedAttribute> options) {
  std::string text = routine.str();
  llvm::raw_string_ostream out(text);
  for (auto [key, types] :
       {std::pair(" in=", inputs), std::pair(" out=", outputs)})
    for (Type type : types) {
      auto buffer = dyn_cast<MemRefType>(type);
      if (!buffer || !buffer.getLayout().isIdentity() ||
          !isRuntimeElement(buffer.getElementType()))
        return op->emitError() << "the runtime takes only tensors of the graph "
                                  "dialect's element types, not "
                               << type;
      out << key << buffer.getElementType() << ":";
      llvm::interleave(
          buffer.getShape(), out,
          [&](int64_t size) {
            ShapedType::isDynamic(size) ? out << "?" : out << size;
          },
          "x");
    }
  for (NamedAttribute option : options) {
    out << " " << option.getName().getValue() << "=";
    if (!isWord(option.getName()) || !writeOption(out, option.getValue()))
      return op->emitError() << "option " << option.getName()
                             << " cannot be passed to the runtime";
  }
  return text;
}

FailureOr<std::string>
graph::writeDescriptor(Operation *op, graph::rt::Routine routine,
                       TypeRange inputs, TypeRange outputs, Attribute options) {
  return writeDescriptor(op, stringifyRoutine(routine), inputs, outputs,
                         rt::encodeOptions(options).getValue());
}
