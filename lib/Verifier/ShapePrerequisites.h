// What must be known before a kernel's shapes can be inferred.

#ifndef GRAPH_VERIFIER_SHAPEPREREQUISITES_H
#define GRAPH_VERIFIER_SHAPEPREREQUISITES_H

#include "graph/Dialect/PhaseOps.h"

#include <deque>

namespace mlir::graph::verifier {

struct ShapePrerequisite {
  /// A parameter or a result, in the kernel's function.
  Value source;
  /// Otherwise its shape will do.
  bool isValue;
};

/// Walks back from an operand through tuples, `depend`, calls and arithmetic on
/// sizes, to the least that would suffice.
class PrerequisiteFinder {
public:
  PrerequisiteFinder(SymbolTableCollection &symbols, size_t numOps)
      : symbols(symbols), spareSteps((1 << 20) + 16 * numOps) {}

  SmallVector<ShapePrerequisite> find(Value operand, bool isValue);

  /// Whether some walk ran out of steps, and so left needs out.
  bool wasCutShort() const { return isCutShort; }

private:
  /// A call that the walk has entered. Null is the kernel's function.
  struct Frame {
    /// The result, in the kernel's function, of the call that leads here.
    Value outermost;
    ValueRange arguments;
    const Frame *caller;
    ValueRange captures;
    const Frame *capturer;
  };

  /// What remains to be done to a value: take an element, or else apply it.
  struct Access {
    OpResult result;
    const Frame *frame;
    const Access *next;
  };

  struct Item {
    Value value;
    const Frame *frame;
    const Access *access;
    bool isValue;
  };

  void step(Item item);
  void stepOut(Item item, BlockArgument parameter);
  bool stepInto(Item item, OpResult result, Operation *namer,
                SymbolRefAttr callee, const Frame &frame);
  void stop(const Item &item);

  SymbolTableCollection &symbols;
  DynamicTypes dynamicTypes;
  size_t spareSteps;
  bool isCutShort = false;
  std::deque<Frame> frames;
  std::deque<Access> accesses;
  SmallVector<Item> pending;
  SmallVector<ShapePrerequisite> needs;
};

} // namespace mlir::graph::verifier

#endif // GRAPH_VERIFIER_SHAPEPREREQUISITES_H
