// Turns symbolic sizes into the host's arithmetic, and requirements into
// checks.

#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Conversion/GraphToLinalg/Shapes/Phases.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/PhaseOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/ScopedHashTable.h"

using namespace mlir;
using namespace mlir::graph;
using arith::CmpIPredicate;

/// Keeps every byte count far from overflow, and every size exact as a double.
constexpr double maxElements = 0x1p40;

namespace {

class HostInference {
public:
  HostInference(FunctionOpInterface function, ShapeTable &table)
      : table(table), builder(function.getLoc(), function.getContext()) {}

  LogicalResult visit(Block &block);

private:
  LogicalResult record(ValueRange values);
  void checkNames(Block &block);
  void checkSizeDivision(DivOp op);
  void visit(Operation *op);

  void check(const Requirement &requirement, const Twine &subject);

  Extents getExtents(ArrayRef<Size> sizes);
  Value emit(Size size);
  Value emit(const Atom &atom);
  Value compare(CmpIPredicate predicate, Size size, int64_t number) {
    return arith::CmpIOp::create(builder, predicate, emit(size),
                                 emit(shapes.getContext().get(number)));
  }

  ShapeTable &table;
  ImplicitLocOpBuilder builder;
  SymbolicShapes shapes;
  llvm::ScopedHashTable<const void *, Value> emitted;
};

} // namespace

Value HostInference::emit(const Atom &atom) {
  if (Value known = emitted.lookup(&atom))
    return known;
  Size one = shapes.getContext().get(1);
  Value result;
  switch (atom.kind) {
  case Atom::Dimension:
    result = tensor::DimOp::create(builder, atom.source, atom.index);
    break;
  case Atom::Element: {
    SmallVector<Value, 1> position(getTensorType(atom.source).getRank(),
                                   emit(one * atom.index));
    result = arith::IndexCastOp::create(
        builder, builder.getIndexType(),
        tensor::ExtractOp::create(builder, atom.source, position));
    break;
  }
  case Atom::Quotient: {
    Value dividend = emit(atom.operands[0]);
    result = arith::FloorDivSIOp::create(builder, dividend,
                                         emit(max(atom.operands[1], one)));
    break;
  }
  case Atom::Choice: {
    Value isNegative = compare(CmpIPredicate::slt, atom.operands[0], 0);
    Value then = emit(atom.operands[1]), otherwise = emit(atom.operands[2]);
    result = arith::SelectOp::create(builder, isNegative, then, otherwise);
    break;
  }
  case Atom::Broadcast:
    result = emit(one);
    for (Size size : atom.operands) {
      Value isOne = compare(CmpIPredicate::eq, size, 1);
      result = arith::SelectOp::create(builder, isOne, result, emit(size));
    }
  }
  emitted.insert(&atom, result);
  return result;
}

Value HostInference::emit(Size size) {
  if (Value known = emitted.lookup(size.getKey()))
    return known;
  Value sum;
  if (std::optional<int64_t> number = size.getConstant())
    sum = arith::ConstantIndexOp::create(builder, *number);
  else
    for (const auto &[atoms, coefficient] : size.getTerms()) {
      Value product;
      if (coefficient != 1 || atoms.empty())
        product = emit(shapes.getContext().get(coefficient));
      for (unsigned number : atoms) {
        Value factor = emit(shapes.getContext().getAtom(number));
        product =
            product ? arith::MulIOp::create(builder, product, factor) : factor;
      }
      sum = sum ? arith::AddIOp::create(builder, sum, product) : product;
    }
  emitted.insert(size.getKey(), sum);
  return sum;
}

Extents HostInference::getExtents(ArrayRef<Size> sizes) {
  return llvm::map_to_vector<4>(sizes, [&](Size size) {
    std::optional<int64_t> number = size.getConstant();
    return number ? Extent(*number) : Extent(emit(size));
  });
}

void HostInference::check(const Requirement &requirement,
                          const Twine &subject) {
  Value holds;
  for (Size difference : requirement.differences) {
    Value isZero = compare(CmpIPredicate::eq, difference, 0);
    holds = holds ? arith::OrIOp::create(builder, holds, isZero) : isZero;
  }
  if (!holds)
    holds = compare(CmpIPredicate::sge, requirement.margin, 0);

  std::string message = (subject + " " + requirement.complaint + ": ").str();
  llvm::raw_string_ostream text(message);
  SmallVector<Value> sizes;
  auto spell = [&](const SymbolicType &type) {
    text << "tensor<";
    for (Size size : type.shape) {
      text << "?x";
      sizes.push_back(emit(size));
    }
    text << type.element << ">";
  };
  llvm::interleave(requirement.evidence, text, spell, " and ");
  rt::CheckOp::create(builder, holds, message, sizes);
}

/// Arguments whose dimensions share a name are taken to agree from here on.
void HostInference::checkNames(Block &block) {
  for (BlockArgument argument : block.getArguments()) {
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (!type || type.hasStaticShape())
      continue;
    SymbolicType given{{}, type.getElementType()},
        named{shapes.getShape(argument), given.element};
    for (int64_t dim : llvm::seq(type.getRank()))
      given.shape.push_back(shapes.getOwnSize(argument, dim));
    for (auto [have, want] : llvm::zip_equal(given.shape, named.shape))
      if (have != want)
        check({{have - want},
               {},
               "differs from the type that earlier arguments give it",
               {given, named}},
              "argument " + Twine(argument.getArgNumber()));
  }
}

LogicalResult HostInference::record(ValueRange values) {
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (!type)
      continue;
    double elements = 1;
    for (int64_t size : type.getShape())
      elements *= std::max<int64_t>(size, 1);
    if (elements > maxElements)
      return emitError(value.getLoc())
             << "cannot lower " << type
             << ", which is past the limit of 2^40 elements";
    if (type.hasStaticShape())
      continue;
    SymbolicShape symbols = shapes.getShape(value);
    Extents shape = getExtents(symbols);
    // A size that is certain to fail its check must not become part of a type.
    for (auto [extent, size] : llvm::zip_equal(shape, symbols))
      if (extent.isStatic() &&
          (extent.number < 0 || extent.number > maxElements))
        extent = emit(size);
    table.set(value, shape);
  }
  return success();
}

/// A division of sizes may never become a kernel, which would check it.
void HostInference::checkSizeDivision(DivOp op) {
  if (!isSizeArithmetic(op))
    return;
  for (Size divisor : shapes.getElements(op.getRhs()))
    if (divisor.isNonNegative() && !(divisor - 1).isNonNegative())
      rt::CheckOp::create(builder, compare(CmpIPredicate::ne, divisor, 0),
                          "'graph.div' op divides by a size of zero",
                          ValueRange());
}

void HostInference::visit(Operation *op) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  for (const Requirement &requirement : shapes.infer(op))
    check(requirement, "'" + op->getName().getStringRef() + "' op");
  if (isa<StridedSliceOp>(op)) {
    SmallVector<SymbolicRange> ranges = shapes.getRanges(op);
    SymbolicShape positions;
    for (Size SymbolicRange::*part :
         {&SymbolicRange::start, &SymbolicRange::step})
      for (const SymbolicRange &range : ranges)
        positions.push_back(range.*part);
    table.setPositions(op, getExtents(positions));
  } else if (auto pad = dyn_cast<PadOp>(op)) {
    table.setPositions(op, getExtents(shapes.getElements(pad.getLow())));
  } else if (auto division = dyn_cast<DivOp>(op)) {
    checkSizeDivision(division);
  } else if (!isa_and_nonnull<GraphDialect>(op->getDialect())) {
    checkUpstreamOp(op, table);
  }
}

/// Whether a result has a size that only the op itself can tell.
static bool hasOwnSizes(Operation *op, SymbolicShapes &shapes) {
  return llvm::any_of(op->getResults(), [&](Value result) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    return type && !type.hasStaticShape() &&
           llvm::any_of(llvm::seq(type.getRank()), [&](int64_t dim) {
             return type.isDynamicDim(dim) &&
                    shapes.getShape(result)[dim] ==
                        shapes.getOwnSize(result, dim);
           });
  });
}

LogicalResult HostInference::visit(Block &block) {
  decltype(emitted)::ScopeTy scope(emitted);
  SmallVector<Operation *> ops(llvm::make_pointer_range(block));
  builder.setInsertionPointToStart(&block);
  checkNames(block);
  if (failed(record(block.getArguments())))
    return failure();
  for (Operation *op : ops) {
    visit(op);
    if (hasOwnSizes(op, shapes))
      builder.setInsertionPointAfter(op);
    if (failed(record(op->getResults())))
      return failure();
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        if (failed(visit(inner)))
          return failure();
  }
  return success();
}

FailureOr<ShapeTable> graph::inferOnHost(ModuleOp module) {
  ShapeTable table;
  for (Operation &op : *module.getBody()) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (!function) {
      auto isOurs = [](Operation *inner) {
        return isa_and_nonnull<GraphDialect>(inner->getDialect())
                   ? WalkResult(
                         inner->emitOpError("must be in a function of the "
                                            "outermost module to be lowered"))
                   : WalkResult::advance();
      };
      if (op.walk(isOurs).wasInterrupted())
        return failure();
      continue;
    }
    HostInference inference(function, table);
    for (Block &block : function.getFunctionBody())
      if (failed(inference.visit(block)))
        return failure();
  }
  return table;
}
