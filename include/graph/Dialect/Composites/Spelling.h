// How a graph.prim in MindSpore's spelling becomes a typed op.

#ifndef GRAPH_DIALECT_COMPOSITES_SPELLING_H
#define GRAPH_DIALECT_COMPOSITES_SPELLING_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::graph {

class PrimOp;

/// A prim's operands and attributes on their way to a typed op. An attribute
/// is converted afterwards to the kind that the op takes, or dropped if the op
/// has none of that name.
struct PrimCall {
  void setDefault(StringRef name, int64_t value);
  void rename(StringRef from, StringRef to);
  /// Makes `format` NCHW or NHWC, from either of its names and encodings.
  void readFormat();
  /// Nothing unless the attribute holds integers.
  std::optional<SmallVector<int64_t>> getIntegers(StringRef name) const;
  /// Makes the attribute the next operand, as a list of sizes.
  void appendSizes(StringRef name);
  void refuse(const Twine &why) { refusal = why.str(); }

  ImplicitLocOpBuilder builder;
  SmallVector<Value> operands;
  NamedAttrList attributes;
  /// The trailing operands that are not constant, by attribute name.
  llvm::StringMap<Value> computed;
  std::string refusal;
};

struct Spelling {
  SmallVector<StringRef, 2> names;
  /// -1 for any number, given one by one or as a tuple.
  int numOperands;
  /// The attributes that may follow the operands as further operands.
  SmallVector<StringRef, 3> attributes = {};
  void (*adapt)(PrimCall &) = nullptr;
};

/// The spellings of all typed ops.
class Spellings {
public:
  explicit Spellings(MLIRContext *context);

  /// The typed op that has this spelling.
  std::optional<OperationName> lookup(StringRef name) const;

  /// Whether `replace` would succeed.
  bool hasNativeDefinition(PrimOp prim) const;

  /// Replaces the prim by its typed op, which keeps its location and marks.
  /// Otherwise changes nothing, and returns null and the reason.
  Operation *replace(PrimOp prim, std::string &reason) const;

private:
  struct Entry {
    OperationName op;
    Spelling spelling;
  };

  void add(OperationName op, const Spelling &spelling);
  void addPrimitives(MLIRContext *context);
  /// Builds the typed op in `scratch`, whose last op gives the prim's results.
  Operation *build(PrimOp prim, Block &scratch, std::string &reason) const;

  llvm::StringMap<Entry> entries;
};

} // namespace mlir::graph

#endif // GRAPH_DIALECT_COMPOSITES_SPELLING_H
