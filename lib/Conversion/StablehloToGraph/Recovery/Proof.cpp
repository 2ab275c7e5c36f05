// Proves that a few results can stand for all that depends on one tensor.

#include "Proof.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph::hlo {

Proof::Proof(Value anchor, ArrayRef<int64_t> sizes)
    : Formulas(anchor, sizes), anchor(anchor),
      builder(OpBuilder::atBlockBegin(block)), types(anchor.getDefiningOp()),
      e(builder, anchor.getLoc(), types, nullptr) {}

void Proof::offer(const Polynomial &value, IndexSet indices, bool isStatistic) {
  offers.push_back({value, indices, isStatistic, {}, {}, {}});
}

/// Whether the tensor's one reader only rounds or moves it. Replacing that
/// allows a narrower type, or saves a copy.
bool Proof::isHandedOn(const View &view) const {
  if (!view.tensor.hasOneUse())
    return false;
  Operation *user = *view.tensor.user_begin();
  if (!isPlain(user) || user->getBlock() != block)
    return false;
  RankedTensorType type = getTensorType(user->getResult(0));
  if (isa<ReshapeOp>(user))
    return reshapeIndices(view, type.getShape(), algebra.sizes).has_value();
  return isa<TransposeOp>(user) ||
         (isFloatCast(user) &&
          type.getElementTypeBitWidth() <
              view.getElementType().getIntOrFloatBitWidth());
}

void Proof::run() {
  spread([&](Value tensor, const Formula &formula) {
    if (isHandedOn({tensor, formula.indices}))
      return false;
    for (Offer &offer : offers)
      if (!(offer.indices & ~toSet(formula.indices)) &&
          formula.value == offer.value) {
        offer.equals.push_back(tensor);
        replaced.insert(tensor);
        return !offer.isStatistic;
      }
    return false;
  });
  if (!isSound || !find(anchor))
    return;
  SmallVector<OpOperand *> open = listOpenUses();
  complete = open.empty() ? !ended.empty() : joinAddends(open);
}

/// By ops without a formula, of what follows from the anchor and is no result.
SmallVector<OpOperand *> Proof::listOpenUses() const {
  SmallVector<OpOperand *> open;
  SetVector<Value> inner;
  inner.insert(anchor);
  for (size_t next = 0; next < inner.size(); ++next)
    for (OpOperand &use : inner[next].getUses()) {
      Operation *user = use.getOwner();
      if (user->getNumResults() != 1 || !find(user->getResult(0)))
        open.push_back(&use);
      else if (!replaced.contains(user->getResult(0)))
        inner.insert(user->getResult(0));
    }
  return open;
}

std::optional<Polynomial> Proof::addUp(ArrayRef<OpOperand *> uses) const {
  Polynomial sum{nullptr, {}};
  for (OpOperand *use : uses) {
    const Formula *addend = find(use->get());
    if (!addend)
      return std::nullopt;
    sum = addend->value + sum;
  }
  return sum;
}

static bool isPlainAdd(Operation *op) {
  return isa<AddOp>(op) && isPlain(op) &&
         llvm::all_equal(op->getOperandTypes());
}

/// The last add of those that hand on their sum to nothing else.
static Operation *findWholeSum(Operation *add) {
  while (add->hasOneUse() && isPlainAdd(*add->user_begin()) &&
         add->user_begin()->getBlock() == add->getBlock())
    add = *add->user_begin();
  return add;
}

/// JAX adds the parts of a gradient one by one to what other readers gave.
bool Proof::joinAddends(ArrayRef<OpOperand *> uses) {
  Numbers indices = find(uses.front()->get())->indices;
  Operation *whole = findWholeSum(uses.front()->getOwner());
  DenseSet<Operation *> adds;
  for (OpOperand *use : uses)
    if (!isPlainAdd(use->getOwner()) || !adds.insert(use->getOwner()).second ||
        use->getOwner()->getBlock() != block ||
        findWholeSum(use->getOwner()) != whole ||
        use->get().getType() != whole->getResult(0).getType() ||
        !mergeIndices(indices, find(use->get())->indices) ||
        !areDistinct(indices))
      return false;
  std::optional<Polynomial> sum = addUp(uses);
  for (Offer &offer : offers)
    if (!(offer.indices & ~toSet(indices)) && sum == offer.value) {
      offer.addendIndices = indices;
      offer.addends.assign(uses.begin(), uses.end());
      llvm::sort(offer.addends, [](OpOperand *a, OpOperand *b) {
        return a->getOwner()->isBeforeInBlock(b->getOwner());
      });
      return true;
    }
  return false;
}

bool Proof::holdsIn(Proof &other) const {
  other.spread([](Value, const Formula &) { return false; });
  for (auto [own, offer] : llvm::zip_equal(offers, other.offers)) {
    for (Value tensor : own.equals)
      if (const Formula *formula = other.find(tensor);
          !formula || formula->value != offer.value)
        return false;
    if (!own.addends.empty() && other.addUp(own.addends) != offer.value)
      return false;
  }
  return true;
}

SmallVector<OpOperand *> Proof::listAllPartners() const {
  // Each costs a proof, and a tensor may have any number of readers.
  constexpr size_t maxPartners = 16;
  SmallVector<OpOperand *> partners;
  for (Value tensor : llvm::make_filter_range(
           llvm::make_first_range(llvm::reverse(known)), std::not_fn(isShared)))
    for (OpOperand &use : tensor.getUses()) {
      Operation *user = use.getOwner();
      if (user->getNumOperands() != 2 || user->getBlock() != block ||
          !isPlain(user) || find(user->getResult(0)))
        continue;
      OpOperand &other = user->getOpOperand(1 - use.getOperandNumber());
      if ((!find(other.get()) || ended.contains(other.get())) &&
          partners.size() < maxPartners)
        partners.push_back(&other);
    }
  return partners;
}

const Formula &Proof::getBeside(OpOperand *partner) const {
  return *find(
      partner->getOwner()->getOperand(1 - partner->getOperandNumber()));
}

Type Proof::findWidest(ArrayRef<View> operands,
                       ArrayRef<unsigned> results) const {
  // The ops compute in f32 whatever they are given, but never in f64.
  if (getElementTypeOrSelf(anchor).isF64())
    return getElementTypeOrSelf(anchor);
  SmallVector<Type> elements;
  for (const View &operand : operands)
    if (operand)
      elements.push_back(
          operand.getElementType().isF64()
              ? operand.getElementType()
              : operand.findOrigin(algebra.sizes).getElementType());
  for (unsigned result : results) {
    if (result >= offers.size())
      continue;
    for (Value tensor : offers[result].equals)
      elements.push_back(getElementTypeOrSelf(tensor));
    for (OpOperand *use : offers[result].addends)
      elements.push_back(getElementTypeOrSelf(use->get()));
  }
  if (llvm::all_equal(elements))
    return elements.front();
  Builder builder(anchor.getContext());
  return llvm::is_contained(elements, builder.getF64Type())
             ? Type(builder.getF64Type())
             : builder.getF32Type();
}

static bool isBeforeNext(OpBuilder &builder, Operation *op) {
  return op->isBeforeInBlock(&*builder.getInsertionPoint());
}

void Proof::moveAfter(ArrayRef<View> operands) {
  for (const View &operand : operands)
    if (Operation *op =
            operand ? operand.findOrigin(algebra.sizes).tensor.getDefiningOp()
                    : nullptr;
        op && op->getBlock() == block && !isBeforeNext(e.getBuilder(), op))
      e.getBuilder().setInsertionPointAfter(op);
}

Expr Proof::arrange(const View &view, ArrayRef<int64_t> indices, Type element) {
  auto shape = llvm::map_to_vector(indices, [&](int64_t index) {
    return multiplyAll(pick(algebra.sizes, splitIndices(index)));
  });
  return view.findOrigin(algebra.sizes)
      .arrange(e, algebra.sizes, indices,
               RankedTensorType::get(shape, element));
}

void Proof::replace(unsigned result, Expr by, ArrayRef<int64_t> indices) {
  auto arrangeLike = [&](Value tensor, ArrayRef<int64_t> own) {
    return View::fit(by.value, indices)
        .arrange(e, algebra.sizes, own, getTensorType(tensor))
        .value;
  };
  auto isInReach = [&](OpOperand &use) {
    Operation *user = block->findAncestorOpInBlock(*use.getOwner());
    return !user || !isBeforeNext(e.getBuilder(), user);
  };
  Offer &offer = offers[result];
  for (Value tensor : offer.equals)
    tensor.replaceUsesWithIf(arrangeLike(tensor, find(tensor)->indices),
                             isInReach);
  if (offer.addends.empty() || !isInReach(*offer.addends.back()))
    return;
  offer.addends.back()->set(
      arrangeLike(offer.addends.back()->get(), offer.addendIndices));
  for (OpOperand *use : llvm::drop_end(offer.addends))
    use->getOwner()->getResult(0).replaceAllUsesWith(
        use->getOwner()->getOperand(1 - use->getOperandNumber()));
}

} // namespace mlir::graph::hlo
