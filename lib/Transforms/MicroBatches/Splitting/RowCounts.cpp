// Counts of rows or of their elements, over the rows of all ranks.

#include "RowCounts.h"

#include "Ranks.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

const Atom &RowCounts::getAtom(unsigned number) {
  return axes.getShapes().getContext().getAtom(number);
}

/// A choice may equal the rows for most counts, but not for 0.
bool RowCounts::growsWithRows(unsigned atom) {
  return getAtom(atom).kind != Atom::Choice &&
         axes.holdsRows(axes.evaluate(atom));
}

bool RowCounts::readsRows(unsigned atom) {
  return growsWithRows(atom) ||
         llvm::any_of(getAtom(atom).operands,
                      [&](Size operand) { return readsRows(operand); });
}

bool RowCounts::readsRows(Size size) {
  return llvm::any_of(size.getTerms(), [&](const auto &term) {
    return llvm::any_of(term.first,
                        [&](unsigned atom) { return readsRows(atom); });
  });
}

bool RowCounts::isCount(Value value) {
  return isSizeList(value) && !matchSizes(value) &&
         llvm::any_of(axes.getShapes().getElements(value),
                      [&](Size size) { return readsRows(size); });
}

Count RowCounts::isNegative(Count count) {
  return counts.min(counts.max(counts.sub(0, count), 0), 1);
}

Count RowCounts::build(const Atom &atom, bool isTotal) {
  SmallVector<Count> x = llvm::map_to_vector(
      atom.operands, [&](Size operand) { return build(operand, isTotal); });
  switch (atom.kind) {
  case Atom::Dimension:
    return counts.getSize(atom.source, atom.index);
  case Atom::Element: {
    Count length = getTensorType(atom.source).getNumElements();
    return counts.getEntry(counts.reshape(atom.source, length), atom.index);
  }
  case Atom::Quotient: {
    Count divisor = counts.max(x[1], 1), sign = isNegative(x[0]);
    Count down = counts.mul(counts.sub(divisor, 1), sign);
    return counts.div(counts.sub(x[0], down), divisor);
  }
  case Atom::Choice: {
    Count taken = isNegative(x[0]);
    return counts.add(x[2], counts.mul(counts.sub(x[1], x[2]), taken));
  }
  case Atom::Broadcast: {
    Count size = 1;
    for (Count other : x) {
      Count isFilled = counts.min(counts.min(size, other), 1);
      size = counts.mul(counts.max(size, other), isFilled);
    }
    return size;
  }
  }
  llvm_unreachable("unknown kind of atom");
}

Count RowCounts::sumOverRanks(Size addend) {
  if (addend == 0)
    return 0;
  if (!sums.contains(addend.getKey())) {
    Value own = counts.createList(build(addend, /*isTotal=*/false));
    sums[addend.getKey()] = reduceOverRanks(builder, own, ranks);
  }
  return Count(sums.at(addend.getKey()));
}

Count RowCounts::build(Size size, bool isTotal) {
  SizeContext &context = size.getContext();
  Size::Terms addends;
  Count rest = 0;
  for (const auto &[atoms, coefficient] : size.getTerms()) {
    auto readers = llvm::filter_to_vector(
        atoms, [&](unsigned atom) { return readsRows(atom); });
    if (isTotal && readers.size() == 1 && growsWithRows(readers.front())) {
      addends[atoms] = coefficient;
      continue;
    }
    Count product = coefficient;
    for (unsigned atom : atoms)
      product = counts.mul(
          product, isTotal && growsWithRows(atom)
                       ? sumOverRanks(context.get(Size::Terms{{{atom}, 1}}))
                       : build(getAtom(atom), isTotal));
    rest = counts.add(rest, product);
  }
  return counts.add(rest, sumOverRanks(context.get(std::move(addends))));
}

Value RowCounts::createTotal(Value list) {
  Value total = counts.createList(
      llvm::map_to_vector(axes.getShapes().getElements(list), [&](Size size) {
        return build(size, /*isTotal=*/true);
      }));
  return getTensorType(list).getRank() ? total : counts.reshape(total, {});
}
