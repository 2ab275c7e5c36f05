// Proves that a few results can stand for all that depends on one tensor, and
// puts them in.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_PROOF_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_PROOF_H

#include "Formulas.h"

namespace mlir::graph::hlo {

/// The anchor is a tensor in the midst of the pieces. A recovery pays only if
/// nothing needs it afterwards.
class Proof : public Formulas {
public:
  Proof(Value anchor, ArrayRef<int64_t> sizes);

  /// Results are numbered in the order in which they are offered. The pieces
  /// may go on from a statistic, but end at any other result.
  void offer(const Polynomial &value, IndexSet indices,
             bool isStatistic = false);
  void run();
  bool isComplete() const { return complete; }
  /// Whether what it found also holds with the unknowns and results of another.
  bool holdsIn(Proof &other) const;

  /// The uses by these ops of a tensor without a formula, beside one with.
  template <typename... Ops>
  SmallVector<OpOperand *> listPartners() const {
    return llvm::filter_to_vector(listAllPartners(), [](OpOperand *use) {
      return isa<Ops...>(use->getOwner());
    });
  }
  /// Of the op's other operand.
  const Formula &getBeside(OpOperand *partner) const;

  /// The widest float among these tensors and those that the results replace.
  Type findWidest(ArrayRef<View> operands, ArrayRef<unsigned> results) const;
  /// Has `e` build after the origins of these tensors, and after its last op.
  void moveAfter(ArrayRef<View> operands);
  /// With an axis for each of the indices.
  Expr arrange(const View &view, ArrayRef<int64_t> indices, Type element);
  void replace(unsigned result, Expr by, ArrayRef<int64_t> indices);

private:
  struct Offer {
    Polynomial value;
    IndexSet indices;
    bool isStatistic;
    SmallVector<Value> equals;
    /// Uses by adds, which a larger sum holds beside other addends.
    SmallVector<OpOperand *> addends;
    Numbers addendIndices;
  };

  bool isHandedOn(const View &view) const;
  SmallVector<OpOperand *> listAllPartners() const;
  SmallVector<OpOperand *> listOpenUses() const;
  bool joinAddends(ArrayRef<OpOperand *> uses);
  std::optional<Polynomial> addUp(ArrayRef<OpOperand *> uses) const;

  Value anchor;
  SmallVector<Offer, 0> offers;
  /// The `equals` of all offers.
  DenseSet<Value> replaced;
  bool complete = false;
  OpBuilder builder;
  TypeInference types;

public:
  expr::Expansion e;
};

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_RECOVERY_PROOF_H
