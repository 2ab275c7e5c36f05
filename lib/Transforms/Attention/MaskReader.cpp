// Reads a mask as a formula, and simplifies that for keys before or after their
// query.

#include "MaskReader.h"

#include "graph/Dialect/Axes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallSet.h"

using namespace mlir;
using namespace mlir::graph;

MaskPart MaskPart::getWhole(Value mask) {
  auto axes = llvm::reverse(llvm::seq(getTensorType(mask).getRank()));
  return MaskPart{mask, llvm::to_vector(axes)}.getOperand(mask);
}

MaskPart MaskPart::getOperand(Value operand) const {
  ArrayRef<int64_t> shape = getTensorType(operand).getShape();
  MaskPart part{operand,
                llvm::to_vector(ArrayRef(axes).take_back(shape.size()))};
  for (auto [axis, size] : llvm::zip_equal(part.axes, shape))
    if (size == 1)
      axis = noAxis;
  return part;
}

size_t MaskTerm::countAxes() const {
  llvm::SmallSet<int64_t, 8> axes;
  for (SmallVector<const MaskTerm *> open{this}; !open.empty();) {
    const MaskTerm *term = open.pop_back_val();
    llvm::append_range(open, llvm::make_pointer_range(term->operands));
    if (!term->number && term->operands.empty())
      axes.insert_range(term->part.axes);
  }
  axes.erase(MaskPart::noAxis);
  return axes.size();
}

/// The one number that a constant holds, if sums of it cannot overflow.
static std::optional<double> matchNumber(Value value) {
  if (APFloat real(0.0); matchPattern(value, m_ConstantFloat(&real)))
    return real.convertToDouble();
  APInt integer;
  if (!matchPattern(value, m_ConstantInt(&integer)) ||
      !integer.isSignedIntN(32))
    return std::nullopt;
  return integer.getBitWidth() == 1
             ? static_cast<double>(integer.getBoolValue())
             : static_cast<double>(integer.getSExtValue());
}

static SmallVector<int64_t> listLongDims(Value tensor) {
  RankedTensorType type = getTensorType(tensor);
  return llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
    return type.getDimSize(dim) != 1;
  });
}

Size MaskReader::getLength(int64_t axis) {
  return shapes.getShape(axis == MaskPart::keyAxis ? op.getK() : op.getQ())
      .end()[-2];
}

/// The operand of an op that only repeats it, or adds or drops sizes of 1.
std::optional<MaskPart> MaskReader::lookThrough(const MaskPart &part) {
  if (auto repeat = part.value.getDefiningOp<BroadcastToOp>())
    return part.getOperand(repeat.getX());
  if (auto depend = part.value.getDefiningOp<DependOp>()) {
    if (!llvm::is_contained(skipped, depend))
      skipped.push_back(depend);
    return part.getOperand(depend.getValue());
  }
  auto reshape = part.value.getDefiningOp<ReshapeOp>();
  if (!reshape)
    return std::nullopt;
  SmallVector<int64_t> from = listLongDims(reshape.getX()),
                       to = listLongDims(reshape);
  if (from.size() != to.size())
    return std::nullopt;
  SymbolicShape before = shapes.getShape(reshape.getX()),
                after = shapes.getShape(reshape);
  MaskPart source{reshape.getX(),
                  SmallVector<int64_t>(before.size(), MaskPart::noAxis)};
  for (auto [own, other] : llvm::zip_equal(from, to)) {
    if (from.size() > 1 && before[own] != after[other])
      return std::nullopt;
    source.axes[own] = part.axes[other];
  }
  return source;
}

auto MaskReader::readPositions(const MaskPart &part) -> std::optional<Linear> {
  Type element = getElementTypeOrSelf(part.value);
  if (!takeStep() || !(element.isInteger(64) || element.isInteger(32)))
    return std::nullopt;
  std::optional<Linear> sum = readSum(part);
  if (!sum || element.isInteger(64))
    return sum;
  // JAX counts in 32 bits, which must not wrap.
  int64_t most = std::abs(sum->back());
  for (int64_t axis : {MaskPart::keyAxis, MaskPart::queryAxis})
    most += std::abs((*sum)[axis]) *
            std::min<int64_t>(getLength(axis).getConstant().value_or(INT32_MAX),
                              INT32_MAX);
  return most < INT32_MAX ? sum : std::nullopt;
}

auto MaskReader::readSum(const MaskPart &part) -> std::optional<Linear> {
  if (auto cast = part.value.getDefiningOp<CastOp>())
    return readPositions(part.getOperand(cast.getX()));
  if (std::optional<double> number = matchNumber(part.value))
    return Linear{0, 0, static_cast<int64_t>(*number)};
  if (std::optional<MaskPart> source = lookThrough(part))
    return readPositions(*source);
  Linear sum{};
  if (auto iota = part.value.getDefiningOp<IotaOp>()) {
    int64_t dim = normalizeAxis(iota.getAxis(), iota.getType().getRank()),
            axis = part.axes[dim];
    if (axis == MaskPart::noAxis)
      return sum;
    // A dynamic size of 1 would broadcast.
    if (axis > MaskPart::queryAxis ||
        shapes.getShape(iota)[dim] != getLength(axis))
      return std::nullopt;
    sum[axis] = 1;
    return sum;
  }
  Operation *maker = part.value.getDefiningOp();
  bool subtracts = isa_and_nonnull<SubOp>(maker);
  if (!subtracts && !(maker && maker->hasTrait<Sum>()))
    return std::nullopt;
  for (auto [number, operand] : llvm::enumerate(maker->getOperands())) {
    std::optional<Linear> addend = readPositions(part.getOperand(operand));
    if (!addend)
      return std::nullopt;
    for (auto [total, own] : llvm::zip_equal(sum, *addend))
      total += subtracts && number == 1 ? -own : own;
  }
  return sum;
}

bool MaskReader::isNeverNegative(const Linear &sum) {
  auto [perKey, perQuery, least] = sum;
  if (perKey == -perQuery) {
    if (assumed == Keys::UpToQuery && perQuery >= 0)
      return least >= 0;
    if (assumed == Keys::AfterQuery && perKey >= 0)
      return least + perKey >= 0;
  }
  for (int64_t axis : {MaskPart::keyAxis, MaskPart::queryAxis}) {
    if (sum[axis] >= 0)
      continue;
    std::optional<int64_t> length = getLength(axis).getConstant();
    if (!length || *length > INT32_MAX)
      return false;
    least += sum[axis] * (*length - 1);
  }
  return least >= 0;
}

/// What an ordering of positions gives, if that is the same at all of them.
std::optional<bool> MaskReader::decide(CompareOp compare,
                                       const MaskPart &part) {
  StringRef predicate = compare.getPredicate();
  if (predicate == "eq" || predicate == "ne")
    return std::nullopt;
  std::optional<Linear> high = readPositions(part.getOperand(compare.getLhs())),
                        low = readPositions(part.getOperand(compare.getRhs()));
  if (!high || !low)
    return std::nullopt;
  if (predicate.starts_with("l"))
    std::swap(high, low);
  auto isAbove = [&](const Linear &a, const Linear &b, bool strictly) {
    return isNeverNegative({a[0] - b[0], a[1] - b[1], a[2] - b[2] - strictly});
  };
  bool isStrict = predicate.ends_with("t");
  if (isAbove(*high, *low, isStrict))
    return true;
  if (isAbove(*low, *high, !isStrict))
    return false;
  return std::nullopt;
}

static bool isBit(std::optional<double> number) {
  return number == 0 || number == 1;
}

/// The op's result where that is exact in any type.
static std::optional<double> foldNumbers(Operation *op,
                                         ArrayRef<MaskTerm> operands) {
  std::optional<double> a = operands.front().number, b = operands.back().number;
  if (!a || !b)
    return std::nullopt;
  if (isa<LogicalNotOp>(op))
    return *a == 0;
  if (auto cast = dyn_cast<CastOp>(op)) {
    Type from = getElementTypeOrSelf(cast.getX()),
         to = getElementTypeOrSelf(cast);
    if (to.isInteger(1))
      return *a != 0;
    bool widens = from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth();
    if (isBit(a) || (isa<FloatType>(from) && isa<FloatType>(to) &&
                     (widens || std::isinf(*a))))
      return a;
  }
  if (auto compare = dyn_cast<CompareOp>(op);
      compare && llvm::is_contained({"eq", "ne"}, compare.getPredicate()))
    return (*a == *b) == (compare.getPredicate() == "eq");
  if (isa<SubOp>(op) && isBit(a) && isBit(b))
    return *a - *b;
  if (isa<MulOp>(op) && (isBit(a) || isBit(b)))
    return *a * *b;
  return std::nullopt;
}

/// The operand that the op gives back, if the constants among them tell.
static const MaskTerm *findDecidingOperand(Operation *op,
                                           ArrayRef<MaskTerm> operands) {
  if (isa<SelectOp>(op)) {
    if (std::optional<double> condition = operands[0].number)
      return &operands[*condition != 0 ? 1 : 2];
    return operands[1].number && operands[1].number == operands[2].number
               ? &operands[1]
               : nullptr;
  }
  double neutral = 0, absorbing = -INFINITY;
  if (isa<LogicalAndOp>(op))
    neutral = 1, absorbing = 0;
  else if (isa<LogicalOrOp>(op))
    absorbing = 1;
  else if (!isa<AddOp>(op))
    return nullptr;
  for (int side : {0, 1}) {
    if (operands[side].number == absorbing)
      return &operands[side];
    if (operands[side].number == neutral)
      return &operands[1 - side];
  }
  return nullptr;
}

/// Whether the term stands for the tensor as it is, so that nothing is gained
/// by computing it again.
static bool isUntouched(const MaskTerm &term, Value tensor) {
  return term.part.value == tensor && term.operands.empty() &&
         (!term.number ||
          (matchNumber(tensor) && listLongDims(tensor).empty()));
}

MaskTerm MaskReader::simplify(const MaskPart &part) {
  Operation *maker = part.value.getDefiningOp();
  if (std::optional<double> number = matchNumber(part.value))
    return {part, number};
  if (!maker || !takeStep())
    return {part};
  size_t edges = skipped.size();
  auto keep = [&] {
    skipped.truncate(edges);
    return MaskTerm{part};
  };
  if (std::optional<MaskPart> source = lookThrough(part)) {
    MaskTerm term = simplify(*source);
    bool isSame = !term.number && isUntouched(term, source->value) &&
                  term.countAxes() == MaskTerm{part}.countAxes();
    return isSame ? keep() : term;
  }
  if (!maker->hasTrait<Pointwise>() || maker->getNumResults() != 1 ||
      !maker->getDiscardableAttrDictionary().empty())
    return keep();
  if (auto compare = dyn_cast<CompareOp>(maker))
    if (std::optional<bool> holds = decide(compare, part))
      return {part, *holds};

  MaskTerm term{part};
  bool isSame = true;
  for (Value operand : maker->getOperands()) {
    term.operands.push_back(simplify(part.getOperand(operand)));
    isSame &= isUntouched(term.operands.back(), operand);
  }
  if (std::optional<double> number = foldNumbers(maker, term.operands))
    return {part, number};
  if (const MaskTerm *operand = findDecidingOperand(maker, term.operands))
    return *operand;
  // A choice between two numbers stays in sight, as it may be a boolean mask.
  bool choosesNumbers = isa<SelectOp>(maker) && term.operands[1].number &&
                        term.operands[2].number;
  return isSame && !choosesNumbers ? keep() : term;
}
