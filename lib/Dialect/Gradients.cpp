// The marks that say which results are the gradients or the new values of
// which arguments.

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

static GradientMarks::Arguments readArguments(FunctionOpInterface function,
                                              StringRef mark) {
  return llvm::map_to_vector(
      llvm::seq(function.getNumResults()), [&](unsigned result) {
        return matchNumberBelow(function.getResultAttr(result, mark),
                                function.getNumArguments());
      });
}

GradientMarks GradientMarks::read(FunctionOpInterface function) {
  return {readArguments(function, marks::gradientOf),
          readArguments(function, marks::updates), readParameters(function)};
}

void GradientMarks::write(FunctionOpInterface function) const {
  Builder builder(function.getContext());
  if (parameters)
    function->setAttr(marks::parameters,
                      builder.getI64IntegerAttr(*parameters));
  SmallVector<DictionaryAttr> results;
  function.getAllResultAttrs(results);
  for (auto [all, of, updated] :
       llvm::zip_equal(results, gradientOf, updates)) {
    NamedAttrList list(all);
    if (of)
      list.set(marks::gradientOf, builder.getI64IntegerAttr(*of));
    if (updated)
      list.set(marks::updates, builder.getI64IntegerAttr(*updated));
    all = list.getDictionary(builder.getContext());
  }
  function.setAllResultAttrs(results);
}

bool GradientMarks::isMarked() const {
  auto isSet = [](std::optional<unsigned> of) { return of.has_value(); };
  return parameters || llvm::any_of(gradientOf, isSet) ||
         llvm::any_of(updates, isSet);
}

GradientMarks GradientMarks::flatten(ArrayRef<unsigned> argumentWidths,
                                     ArrayRef<unsigned> resultWidths) const {
  SmallVector<unsigned> starts{0};
  for (unsigned width : argumentWidths)
    starts.push_back(starts.back() + width);
  auto renumber = [&](std::optional<unsigned> argument) {
    return argument ? std::optional(starts[*argument]) : std::nullopt;
  };
  GradientMarks flat{{}, {}, renumber(parameters)};
  for (auto [of, updated, width] :
       llvm::zip_equal(gradientOf, updates, resultWidths)) {
    flat.gradientOf.append(width, renumber(of));
    flat.updates.append(width, renumber(updated));
  }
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
static LogicalResult verifyArgumentsDiffer(FunctionOpInterface function,
                                           unsigned result, StringRef mark) {
  for (unsigned earlier : llvm::reverse(llvm::seq(result)))
    if (function.getResultAttr(earlier, mark))
      return success();
  DenseMap<unsigned, size_t> results;
  for (auto [index, argument] : llvm::enumerate(readArguments(function, mark)))
    if (argument && !results.try_emplace(*argument, index).second)
      return function.emitOpError()
             << "results " << results[*argument] << " and " << index
             << " both name argument " << *argument << " in '" << mark << "'";
  return success();
}

/// `parameters` is given if the mark must name one of those.
static LogicalResult verifyNamesArgument(FunctionOpInterface function,
                                         unsigned result, StringRef mark,
                                         Attribute value,
                                         std::optional<unsigned> parameters) {
  auto error = [&] {
    return function.emitOpError()
           << "mark '" << mark << "' of result " << result << " ";
  };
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
                 (isa<TensorType>(from) || isa<TensorType>(to)) &&
                 !function.getArgAttr(*argument, marks::layout) &&
                 !function.getResultAttr(result, marks::layout);
  bool isUpdate = mark == marks::updates;
  if (isa<TupleType>(from) || isa<TupleType>(to) ||
      (isWhole && failed(verifyCompatibleShape(from, to))) ||
      (isWhole && isUpdate &&
       getElementTypeOrSelf(from) != getElementTypeOrSelf(to)))
    return error() << "needs two tensors of one "
                   << (isUpdate ? "type" : "shape") << ", but the result is "
                   << to << " and argument " << *argument << " is " << from;
  return verifyArgumentsDiffer(function, result, mark);
}

LogicalResult graph::verifyGradientMark(FunctionOpInterface function,
                                        unsigned result, Attribute value) {
  return verifyNamesArgument(function, result, marks::gradientOf, value,
                             readParameters(function));
}

LogicalResult graph::verifyUpdateMark(FunctionOpInterface function,
                                      unsigned result, Attribute value) {
  return verifyNamesArgument(function, result, marks::updates, value,
                             /*parameters=*/std::nullopt);
}
