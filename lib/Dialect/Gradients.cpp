// The marks that say which results are the gradients of which arguments.

#include "graph/Dialect/Gradients.h"

#include "graph/Dialect/EdgeLayout.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

/// Nothing unless the mark is an i64 in [0, end).
static std::optional<unsigned> matchNumberBelow(Attribute mark, int64_t end) {
  auto number = dyn_cast_or_null<IntegerAttr>(mark);
  if (!number || !number.getType().isSignlessInteger(64) ||
      number.getInt() < 0 || number.getInt() >= end)
    return std::nullopt;
  return number.getInt();
}

static std::optional<unsigned> readParameters(FunctionOpInterface function) {
  return matchNumberBelow(function->getDiscardableAttr(marks::parameters),
                          function.getNumArguments() + 1);
}

GradientMarks GradientMarks::read(FunctionOpInterface function) {
  GradientMarks found{{}, readParameters(function)};
  for (unsigned result : llvm::seq(function.getNumResults()))
    found.gradientOf.push_back(
        matchNumberBelow(function.getResultAttr(result, marks::gradientOf),
                         function.getNumArguments()));
  return found;
}

void GradientMarks::write(FunctionOpInterface function) const {
  Builder builder(function.getContext());
  if (parameters)
    function->setAttr(marks::parameters,
                      builder.getI64IntegerAttr(*parameters));
  SmallVector<DictionaryAttr> results;
  function.getAllResultAttrs(results);
  for (auto [all, argument] : llvm::zip_equal(results, gradientOf)) {
    if (!argument)
      continue;
    NamedAttrList list(all);
    list.set(marks::gradientOf, builder.getI64IntegerAttr(*argument));
    all = list.getDictionary(builder.getContext());
  }
  function.setAllResultAttrs(results);
}

bool GradientMarks::isMarked() const {
  return parameters ||
         llvm::any_of(gradientOf, [](auto of) { return of.has_value(); });
}

GradientMarks GradientMarks::flatten(ArrayRef<unsigned> argumentWidths,
                                     ArrayRef<unsigned> resultWidths) const {
  SmallVector<unsigned> starts{0};
  for (unsigned width : argumentWidths)
    starts.push_back(starts.back() + width);
  auto renumber = [&](std::optional<unsigned> argument) {
    return argument ? std::optional(starts[*argument]) : std::nullopt;
  };
  GradientMarks flat{{}, renumber(parameters)};
  for (auto [argument, width] : llvm::zip_equal(gradientOf, resultWidths))
    flat.gradientOf.append(width, renumber(argument));
  return flat;
}

LogicalResult graph::verifyParametersMark(Operation *op, Attribute value) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return op->emitOpError()
           << "mark '" << marks::parameters << "' belongs on a function";
  if (!readParameters(function))
    return op->emitOpError()
           << "mark '" << marks::parameters << "' must be an i64 from 0 to the "
           << function.getNumArguments() << " arguments, but is " << value;
  return success();
}

/// The first marked result answers for all, which keeps the time linear.
static LogicalResult verifyGradientsDiffer(FunctionOpInterface function,
                                           unsigned result) {
  for (unsigned earlier : llvm::reverse(llvm::seq(result)))
    if (function.getResultAttr(earlier, marks::gradientOf))
      return success();
  GradientMarks all = GradientMarks::read(function);
  DenseMap<unsigned, size_t> results;
  for (auto [index, argument] : llvm::enumerate(all.gradientOf))
    if (argument && !results.try_emplace(*argument, index).second)
      return function.emitOpError()
             << "results " << results[*argument] << " and " << index
             << " are both marked as the gradient of argument " << *argument;
  return success();
}

LogicalResult graph::verifyGradientMark(FunctionOpInterface function,
                                        unsigned result, Attribute value) {
  auto error = [&] {
    return function.emitOpError()
           << "mark '" << marks::gradientOf << "' of result " << result << " ";
  };
  std::optional<unsigned> parameters = readParameters(function);
  unsigned count = parameters.value_or(function.getNumArguments());
  std::optional<unsigned> argument = matchNumberBelow(value, count);
  if (!argument)
    return error() << "must be the i64 number of one of the " << count
                   << (parameters ? " parameters" : " arguments") << ", but is "
                   << value;

  Type from = function.getArgumentTypes()[*argument];
  Type to = function.getResultTypes()[result];
  // A rank may hold other blocks of the two. Passes change the layouts of a
  // private function's tensors, and upstream's lowerings their kind of type.
  bool isWhole = function.isPublic() &&
                 !function.getArgAttr(*argument, marks::layout) &&
                 !function.getResultAttr(result, marks::layout);
  if (isa<TupleType>(from) || isa<TupleType>(to) ||
      (isWhole && (isa<TensorType>(from) || isa<TensorType>(to)) &&
       failed(verifyCompatibleShape(from, to))))
    return error() << "needs two tensors of one shape, but the result is " << to
                   << " and argument " << *argument << " is " << from;
  return verifyGradientsDiffer(function, result);
}
