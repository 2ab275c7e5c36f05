// Describes a prim's attributes and types in a form that Python can read.

#include "graph/Dialect/BoundPrims.h"

#include "graph/Dialect/GraphOps.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;

constexpr int maxDepth = 32;
constexpr int64_t maxDenseElements = 1 << 16;

namespace {
/// Writes JSON, with Python's spelling of NaN and the infinities.
class AttributeWriter {
public:
  explicit AttributeWriter(raw_ostream &out) : json(out) {}

  void write(Attribute value, int depth);
  /// Empty if every value could be written.
  StringRef getProblem() const { return problem; }

private:
  void refuse(StringRef reason) {
    problem = reason;
    json.value(nullptr);
  }
  void writeText(StringRef text);
  void writeInteger(IntegerAttr integer);
  void writeReal(double number);
  void writeDictionary(DictionaryAttr dictionary, int depth);
  void writeDense(DenseIntOrFPElementsAttr dense, int depth);
  void writeRows(DenseElementsAttr::iterator<Attribute> &next,
                 ArrayRef<int64_t> shape);

  llvm::json::OStream json;
  StringRef problem;
};
} // namespace

void AttributeWriter::writeText(StringRef text) {
  llvm::json::isUTF8(text) ? json.value(text)
                           : refuse("holds text that is not UTF-8");
}

void AttributeWriter::writeInteger(IntegerAttr integer) {
  if (integer.getType().isInteger(1))
    return json.value(!integer.getValue().isZero());
  json.rawValue(llvm::toString(integer.getValue(), 10,
                               !integer.getType().isUnsignedInteger()));
}

void AttributeWriter::writeReal(double number) {
  json.rawValue([&](raw_ostream &out) {
    if (std::isnan(number))
      out << "NaN";
    else if (std::isinf(number))
      out << (number < 0 ? "-Infinity" : "Infinity");
    else // The exponent keeps 2.0 from reading as an integer.
      out << llvm::format("%.16e", number);
  });
}

void AttributeWriter::writeDictionary(DictionaryAttr dictionary, int depth) {
  for (NamedAttribute entry : dictionary)
    if (!llvm::json::isUTF8(entry.getName()))
      return refuse("has a name that is not UTF-8");
  json.object([&] {
    for (NamedAttribute entry : dictionary) {
      json.attributeBegin(entry.getName());
      write(entry.getValue(), depth + 1);
      json.attributeEnd();
    }
  });
}

void AttributeWriter::writeRows(DenseElementsAttr::iterator<Attribute> &next,
                                ArrayRef<int64_t> shape) {
  if (shape.empty())
    return write(*next++, 0);
  json.array([&] {
    for (int64_t row = 0; row < shape.front(); ++row)
      writeRows(next, shape.drop_front());
  });
}

void AttributeWriter::writeDense(DenseIntOrFPElementsAttr dense, int depth) {
  ArrayRef<int64_t> shape = dense.getType().getShape();
  double count = 1;
  for (int64_t size : shape)
    count *= std::max<int64_t>(size, 1);
  if (count > maxDenseElements || depth + std::ssize(shape) > maxDepth)
    return refuse("is past the limit of 65536 elements and 32 levels");
  auto next = dense.value_begin<Attribute>();
  writeRows(next, shape);
}

void AttributeWriter::write(Attribute value, int depth) {
  if (depth > maxDepth)
    return refuse("is nested deeper than the limit of 32 levels");
  auto writeList = [&](auto items, auto writeItem) {
    json.array([&] { llvm::for_each(items, writeItem); });
  };
  llvm::TypeSwitch<Attribute>(value)
      .Case([&](UnitAttr) { json.value(true); })
      .Case([&](IntegerAttr integer) { writeInteger(integer); })
      .Case([&](FloatAttr real) { writeReal(real.getValueAsDouble()); })
      .Case([&](StringAttr text) { writeText(text); })
      .Case([&](TypeAttr type) { writeText(debugString(type.getValue())); })
      .Case([&](DictionaryAttr entries) { writeDictionary(entries, depth); })
      .Case([&](DenseIntOrFPElementsAttr dense) { writeDense(dense, depth); })
      .Case([&](ArrayAttr list) {
        writeList(list, [&](Attribute item) { write(item, depth + 1); });
      })
      .Case<DenseBoolArrayAttr, DenseI8ArrayAttr, DenseI16ArrayAttr,
            DenseI32ArrayAttr, DenseI64ArrayAttr>([&](auto list) {
        writeList(list.asArrayRef(), [&](auto item) { json.value(item); });
      })
      .Case<DenseF32ArrayAttr, DenseF64ArrayAttr>([&](auto list) {
        writeList(list.asArrayRef(), [&](double item) { writeReal(item); });
      })
      .Default([&](Attribute) { refuse("has no Python form"); });
}

llvm::Expected<std::string> graph::encodeAttributes(PrimOp prim) {
  DictionaryAttr attributes =
      prim.getAttrs().value_or(DictionaryAttr::get(prim.getContext()));
  auto encode = [](Attribute value, raw_ostream &out) {
    AttributeWriter writer(out);
    writer.write(value, 0);
    return writer.getProblem();
  };
  std::string text;
  llvm::raw_string_ostream out(text);
  if (encode(attributes, out).empty())
    return text;
  for (NamedAttribute entry : attributes) {
    llvm::raw_null_ostream nowhere;
    StringRef problem =
        encode(DictionaryAttr::get(prim.getContext(), entry), nowhere);
    if (!problem.empty())
      return llvm::createStringError(
          "its attribute " + debugString(entry.getName()) + " " + problem);
  }
  llvm_unreachable("one of the attributes has the problem");
}

SmallVector<Type> graph::flattenTuples(TypeRange types) {
  SmallVector<Type> flat;
  for (Type type : types) {
    if (auto tuple = dyn_cast<TupleType>(type))
      tuple.getFlattenedTypes(flat);
    else
      flat.push_back(type);
  }
  return flat;
}
