// One op of StableHLO while it is converted.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_SITE_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_SITE_H

#include "Importer.h"

namespace mlir::graph::hlo {

/// No verifier has seen an unregistered op. So whatever reads an attribute also
/// checks it, reports the op's first fault, and returns harmless numbers.
class Site {
public:
  Site(Operation *op, Importer &importer, OpBuilder &builder, bool isSpread);
  Site(const Site &) = delete;

  bool require(bool holds, const Twine &rule) { return e.require(holds, rule); }
  bool isSound() const { return !e.hasFailed(); }

  /// Of the first result.
  RankedTensorType getType();
  bool isUnsigned(unsigned operand = 0) const;
  /// The op of this name that gives an operand, or null.
  Operation *findSource(unsigned operand, StringRef name) const;
  /// Reads an operand of that op.
  Expr read(Value source) { return e.read(importer.lookUp(source)); }

  /// A name such as "dimension_numbers.offset_dims" is a field of one of
  /// StableHLO's own attributes. An absent list is empty.
  Numbers getList(StringRef name, Operation *owner = nullptr);
  /// So many numbers, which are all `otherwise` if the list is absent.
  Numbers getList(StringRef name, int64_t size, int64_t otherwise,
                  int64_t least = -maxNumber);
  /// Distinct axes below `rank`.
  Numbers getAxes(StringRef name, int64_t rank);
  int64_t getNumber(StringRef name, int64_t otherwise, int64_t least,
                    int64_t most);
  /// The low and the high counts in the attribute `padding`.
  std::pair<Numbers, Numbers> getPadding(int64_t rank);
  /// The attribute as it is printed, which is all that both a registered and an
  /// opaque one offer. Empty if it is absent.
  std::string getText(StringRef name, Operation *owner = nullptr) const;

  /// What a region on scalars gives for each element of these tensors.
  Results applyRegion(unsigned number, ArrayRef<Expr> arguments,
                      unsigned numResults);
  /// The op that a region of two arguments applies to them, if that is all that
  /// it does. Otherwise null.
  Operation *findCombiner(unsigned region) const;
  bool combinesWith(unsigned region, StringRef name) const;

  /// Past this, arithmetic on an attribute's numbers could overflow.
  static constexpr int64_t maxNumber = int64_t{1} << 31;

  Operation *op;
  Importer &importer;
  const bool isSpread;
  TypeInference types;
  expr::Expansion e;
  Results inputs;
};

/// Of an operand with unsigned integers if `fromUnsigned`, to a type of the
/// source, which may be unsigned too.
Expr convertElements(Expr x, bool fromUnsigned, Type element);
/// Signed integers that are ordered as the elements are, and floats in their
/// total order.
Expr toOrderedInteger(Expr x, bool isUnsigned);
/// Builds a loop of so many trips, whose body gets the trip's number and the
/// tensors so far.
Results repeat(expr::Expansion &e, int64_t trips, ArrayRef<Expr> initial,
               function_ref<Results(Expr, Results)> body);
/// Combines the tensors along their first axis by the site's first region, and
/// then the initial values with that.
Results reduceFirstAxis(Site &site, Results terms, ArrayRef<Expr> initial);
/// Combines each row of `updates` with the row of x at its place, by a region.
/// A place of `nowhere` drops the update.
Expr scatterRows(Site &site, unsigned region, Expr x, Expr places, Expr updates,
                 bool areDistinct);

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_SITE_H
