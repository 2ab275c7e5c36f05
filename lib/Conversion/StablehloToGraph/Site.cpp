// Reads the attributes and the regions of an op of StableHLO.

#include "Site.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ScopedPrinter.h"

namespace mlir::graph::hlo {

Site::Site(Operation *op, Importer &importer, OpBuilder &builder, bool isSpread)
    : op(op), importer(importer), isSpread(isSpread), types(op),
      e(builder, op->getLoc(), types, nullptr) {
  for (Value operand : op->getOperands())
    inputs.push_back(read(operand));
}

RankedTensorType Site::getType() {
  return require(op->getNumResults() > 0, "needs a result")
             ? getTensorType(op->getResult(0))
             : RankedTensorType::get({}, e.getIndexType());
}

bool Site::isUnsigned(unsigned operand) const {
  return getElementTypeOrSelf(op->getOperand(operand)).isUnsignedInteger();
}

Operation *Site::findSource(unsigned operand, StringRef name) const {
  Operation *source = op->getOperand(operand).getDefiningOp();
  return source && source->getName().getStringRef() == name ? source : nullptr;
}

std::string Site::getText(StringRef name, Operation *owner) const {
  Attribute attribute = (owner ? owner : op)->getAttr(name);
  return attribute ? llvm::to_string(attribute) : "";
}

static std::optional<Numbers> readField(StringRef text, StringRef field) {
  SmallVector<StringRef, 3> parts;
  Numbers numbers;
  if (llvm::Regex(("[<, ]" + field + " *= *(\\[[^]]*|[^[,>]*)").str())
          .match(text, &parts))
    for (StringRef digits : llvm::split(parts[1].ltrim('['), ','))
      if (!digits.trim().empty() &&
          digits.trim().getAsInteger(10, numbers.emplace_back()))
        return std::nullopt;
  return numbers;
}

static std::optional<Numbers> readNumbers(Attribute attribute) {
  if (!attribute)
    return Numbers();
  if (auto array = dyn_cast<DenseI64ArrayAttr>(attribute))
    return Numbers(array.asArrayRef());
  if (auto flags = dyn_cast<DenseBoolArrayAttr>(attribute))
    return llvm::to_vector_of<int64_t>(flags.asArrayRef());
  if (auto number = dyn_cast<IntegerAttr>(attribute))
    return Numbers{static_cast<int64_t>(number.getValue().getLimitedValue())};
  auto elements = dyn_cast<DenseIntElementsAttr>(attribute);
  if (!elements || elements.size() > UINT8_MAX ||
      !elements.getElementType().isInteger(64))
    return std::nullopt;
  return llvm::to_vector(elements.getValues<int64_t>());
}

Numbers Site::getList(StringRef name, Operation *owner) {
  auto [whole, field] = name.split('.');
  std::optional<Numbers> numbers =
      field.empty() ? readNumbers((owner ? owner : op)->getAttr(name))
                    : readField(getText(whole, owner), field);
  auto isModest = [](int64_t n) { return n >= -maxNumber && n <= maxNumber; };
  if (require(numbers && llvm::all_of(*numbers, isModest),
              name + " must be integers of at most 2^31"))
    return *numbers;
  return {};
}

Numbers Site::getList(StringRef name, int64_t size, int64_t otherwise,
                      int64_t least) {
  Numbers numbers = getList(name);
  if (!numbers.empty() &&
      require(std::ssize(numbers) == size,
              name + " must have " + Twine(size) + " entries") &&
      require(*llvm::min_element(numbers) >= least,
              name + " must be at least " + Twine(least)))
    return numbers;
  return Numbers(size, otherwise);
}

Numbers Site::getAxes(StringRef name, int64_t rank) {
  Numbers axes = getList(name);
  if (require(axes.size() + listOthers(axes, rank).size() == size_t(rank),
              name + " must be distinct axes below " + Twine(rank)))
    return axes;
  return {};
}

int64_t Site::getNumber(StringRef name, int64_t otherwise, int64_t least,
                        int64_t most) {
  int64_t number = getList(name, 1, otherwise, least).front();
  return require(number <= most, name + " must be at most " + Twine(most))
             ? number
             : least;
}

std::pair<Numbers, Numbers> Site::getPadding(int64_t rank) {
  std::pair<Numbers, Numbers> sides;
  for (auto [place, count] : llvm::enumerate(getList("padding", 2 * rank, 0)))
    (place % 2 ? sides.second : sides.first).push_back(count);
  return sides;
}

Results Site::applyRegion(unsigned number, ArrayRef<Expr> arguments,
                          unsigned numResults) {
  Block &block = op->getRegion(number).front();
  Results results(numResults, arguments.front());
  if (!require(block.getNumArguments() == arguments.size() &&
                   block.back().getNumOperands() == numResults,
               "needs a region of " + Twine(arguments.size()) +
                   " arguments and " + Twine(numResults) + " results"))
    return results;
  SmallVector<Value> given;
  for (auto [argument, own] :
       llvm::zip_equal(arguments, block.getArguments())) {
    require(argument.getElementType() ==
                getElementTypeOrSelf(dropSign(own.getType())),
            "needs a region on the element types of its operands");
    given.push_back(argument.value);
  }
  if (!isSound())
    return results;
  for (auto [result, value] :
       llvm::zip(results, importer.convert(block, given, e.getBuilder(), true)))
    result = broadcastTo(e.read(value), arguments.back().getShape());
  return results;
}

Operation *Site::findCombiner(unsigned region) const {
  Block &block = op->getRegion(region).front();
  Operation &first = block.front();
  return block.getNumArguments() == 2 && first.getNextNode() == &block.back() &&
                 llvm::equal(first.getOperands(), block.getArguments()) &&
                 llvm::equal(first.getResults(), block.back().getOperands())
             ? &first
             : nullptr;
}

bool Site::combinesWith(unsigned region, StringRef name) const {
  Operation *combiner = findCombiner(region);
  return combiner && combiner->getName().stripDialect() == name &&
         getElementTypeOrSelf(combiner->getOperand(0)) ==
             getElementTypeOrSelf(op->getOperand(0));
}

} // namespace mlir::graph::hlo
