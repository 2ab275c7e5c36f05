// Copies a kernel's body for several neighbouring iterations at once.

#ifndef GRAPH_LIB_CODEGEN_GPU_VECTORBODY_H
#define GRAPH_LIB_CODEGEN_GPU_VECTORBODY_H

#include "KernelFrame.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::graph {

/// A value in each of the iterations, or just one if they all have the same.
using Elements = SmallVector<Value, 8>;

/// Covers `width` iterations of the last loop. A GPU computes on scalars, so
/// only loads and stores become vectors, in the body's own loops and branches
/// too. A copy of this goes on from what the original has computed.
class VectorBody {
public:
  VectorBody(KernelFrame &frame, int64_t width)
      : indices(frame.nest.loops.size()), width(width), frame(&frame) {}

  /// Gives the operand's block argument its value.
  void load(OpOperand &operand);
  /// The same, or zeros.
  void loadIf(OpOperand &operand, Scalar condition);
  void store(OpOperand &output, const Elements &values) {
    write(locate(output), values);
  }
  void emit(Operation *op);

  Elements get(Value value) const;
  void set(Value value, Elements elements) {
    known[value] = std::move(elements);
  }

  /// `width` elements for each of the values, and the way back.
  SmallVector<Value> spread(ValueRange values) const;
  void gather(ValueRange values, ValueRange elements);
  /// Takes what the other has computed since this was copied from it.
  void adopt(const VectorBody &other) { known.insert_range(other.known); }

  /// Of each loop, in the first of the iterations.
  SmallVector<Scalar> indices;
  int64_t width;

private:
  /// Where the iterations find their elements in a buffer.
  struct Access {
    Value buffer;
    /// Only the first's, if the others follow it as an aligned vector.
    SmallVector<Scalar, 8> positions;
    bool isVector = false;
  };

  Access locate(OpOperand &operand);
  Access locate(Value buffer, ValueRange position);
  Elements read(const Access &access);
  void write(const Access &access, const Elements &values);

  bool isUniform(ValueRange values) const;
  bool isInvariant(Operation *op) const;
  void emitIndex(linalg::IndexOp op);
  void emitScalars(Operation *op);
  void emitStructured(Operation *op);
  void emitOneByOne(Operation *op);
  void emitWithBlocks(Operation *op);

  KernelFrame *frame;
  DenseMap<Value, Elements> known;
  /// The indices that count up from a multiple of `width`.
  DenseSet<Value> ramps;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_GPU_VECTORBODY_H
