// Reads and checks the strategies and layouts that the user wrote.

#include "Annotations.h"

#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "llvm/ADT/StringSet.h"

#include <map>

using namespace mlir;
using namespace mlir::graph;

constexpr StringLiteral unsplit = "None";

InFlightDiagnostic Request::error() const {
  return emitError(loc) << "'" << opName << "' op " << mark << " ";
}

InFlightDiagnostic Request::errorAbout(unsigned dim) const {
  return error() << "splits dimension " << dim << " of " << tensorName << " ";
}

void Request::pad(ShardingGraph &graph, Slot &slot) const {
  for (auto [dim, axes] : llvm::enumerate(layout.dims))
    padToMultiple(graph, slot, static_cast<int64_t>(dim), countParts(axes));
}

LogicalResult Request::checkDivides(const Slot &slot) const {
  for (auto [dim, axes] : llvm::enumerate(layout.dims))
    if (slot.extents[dim] % countParts(axes))
      return errorAbout(dim)
             << (slot.type.isDynamicDim(dim)
                     ? "(dynamic, known to be a multiple of "
                     : "(size ")
             << (slot.type.isDynamicDim(dim) ? slot.extents[dim]
                                             : slot.type.getDimSize(dim))
             << ") into " << countParts(axes)
             << " parts; it must divide evenly";
  return success();
}

/// The product of positive sizes, or INT64_MAX if that is less.
static int64_t multiply(ArrayRef<int64_t> sizes) {
  uint64_t product = 1;
  for (int64_t size : sizes)
    product = llvm::SaturatingMultiply<uint64_t>(product, size);
  return std::min<uint64_t>(product, INT64_MAX);
}

static std::pair<SmallVector<StringRef>, SmallVector<int64_t>>
unzipMesh(ArrayAttr mesh) {
  SmallVector<StringRef> names;
  SmallVector<int64_t> sizes;
  for (auto axis : mesh.getAsRange<ArrayAttr>()) {
    names.push_back(cast<StringAttr>(axis[0]));
    sizes.push_back(cast<IntegerAttr>(axis[1]).getInt());
  }
  return {names, sizes};
}

LogicalResult AnnotationReader::checkMesh(Operation *op) {
  auto mesh = op->getAttrOfType<ArrayAttr>(marks::mesh);
  if (!mesh)
    return success();
  auto [names, sizes] = unzipMesh(mesh);
  auto error = [&] {
    return emitError(op->getLoc()) << "'" << op->getName() << "' op mesh ";
  };
  llvm::StringSet<> seen;
  for (StringRef name : names) {
    if (name.empty() || name == unsplit)
      return error() << "cannot name an axis \"" << name << '"';
    if (!seen.insert(name).second)
      return error() << "has two axes named \"" << name << '"';
  }
  if (seen.contains(interleavedAxis)) {
    if (names.back() != interleavedAxis)
      return error() << "must have \"" << interleavedAxis << "\" last";
    int64_t own = sizes.pop_back_val();
    if (own > maxChunks)
      return error() << "has " << own << " chunks, but there can be at most "
                     << maxChunks;
    if (chunks != 0 && own != chunks)
      return error() << "has " << own << " chunks, but another has " << chunks;
    chunks = own;
  }
  // Beside a strategy, the ranks that are left over repeat here as well.
  if (op->hasAttr(marks::strategy) ? devices % multiply(sizes) != 0
                                   : multiply(sizes) != devices)
    return error() << "has " << multiply(sizes) << " devices, but there are "
                   << devices;
  return success();
}

static LogicalResult checkRank(const Request &request, Type type, size_t rank) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return request.error() << "is for " << request.tensorName
                           << ", which is not a tensor";
  if (std::cmp_not_equal(rank, tensor.getRank()))
    return request.error() << "lists " << rank << " dimensions for "
                           << request.tensorName << ", which has "
                           << tensor.getRank();
  return success();
}

LogicalResult AnnotationReader::readLayout(Operation *op, Type type,
                                           ArrayAttr dims,
                                           Request &request) const {
  if (failed(checkRank(request, type, dims.size())))
    return failure();
  ArrayAttr mesh;
  for (; op && !mesh; op = op == module ? nullptr : op->getParentOp())
    mesh = op->getAttrOfType<ArrayAttr>(marks::mesh);
  if (!mesh)
    return request.error() << "needs a '" << marks::mesh
                           << "' on the op or the module";
  auto [names, sizes] = unzipMesh(mesh);
  if (!names.empty() && names.back() == interleavedAxis)
    sizes.back() = 1;
  sizes.push_back(std::max<int64_t>(devices / multiply(sizes), 1));
  MeshAxes all = getMeshAxes(sizes);
  llvm::StringMap<size_t> users;
  for (auto [dim, entry] : llvm::enumerate(dims)) {
    auto list = dyn_cast<ArrayAttr>(entry);
    MeshAxes axes;
    for (Attribute element : list ? list.getValue() : ArrayRef(entry)) {
      StringRef name = cast<StringAttr>(element);
      if (name == unsplit)
        continue;
      const StringRef *found = llvm::find(names, name);
      if (found == names.end())
        return request.errorAbout(dim)
               << "along \"" << name << "\", which is not in the mesh " << mesh;
      if (auto [user, isNew] = users.try_emplace(name, dim); !isNew)
        return request.errorAbout(dim)
               << "along \"" << name << "\", which already splits dimension "
               << user->second;
      request.isInterleaved |= name == interleavedAxis;
      axes.push_back(all[found - names.begin()]);
    }
    request.layout.dims.push_back(normalize(axes));
  }
  return success();
}

SmallVector<unsigned> graph::getAnnotatedOperands(Operation *op, size_t count) {
  SmallVector<unsigned> all;
  for (auto [index, type] : llvm::enumerate(op->getOperandTypes()))
    if (isa<RankedTensorType>(type))
      all.push_back(index);
  if (all.size() == count)
    return all;
  // A strategy for an output layer is that of its product.
  if (isa<LinearCrossEntropyOp>(op) && count == 2)
    return {0, 1};
  ShardingRule rule = getRuleOf(op);
  auto shaped = dyn_cast<ShapeDependenceOpInterface>(op);
  SmallVector<unsigned> data = llvm::filter_to_vector(all, [&](unsigned index) {
    return !llvm::is_contained(rule.unread, index) &&
           !(shaped && shaped.shapeNeedsValueOf(index));
  });
  if (data.size() > count && data.back() == rule.accumulator)
    data.pop_back();
  if (data.size() > count)
    llvm::erase_if(
        data, [&](unsigned index) { return rule.getShape(index).empty(); });
  return data.size() == count ? data : all;
}

SmallVector<ArrayAttr> graph::flattenStrategy(ArrayAttr strategy) {
  SmallVector<ArrayAttr> entries;
  for (auto entry : strategy.getAsRange<ArrayAttr>()) {
    if (!entry.empty() && isa<ArrayAttr>(entry[0]))
      llvm::append_range(entries, entry.getAsRange<ArrayAttr>());
    else
      entries.push_back(entry);
  }
  return entries;
}

/// Requests without layouts for the operands that `count` entries are for.
static FailureOr<Requests> listOperands(Operation *op, StringRef mark,
                                        size_t count) {
  Request blank{op->getLoc(), op->getName(), mark};
  SmallVector<unsigned> operands = getAnnotatedOperands(op, count);
  if (operands.size() != count)
    return blank.error() << "has " << count << " entries, but the op has "
                         << operands.size() << " tensor operands";
  Requests requests;
  for (unsigned operand : operands) {
    requests.push_back(blank);
    requests.back().tensorName = "operand " + std::to_string(operand);
    requests.back().operand = operand;
  }
  return requests;
}

namespace {

/// The device matrix of a strategy. The rule's factors come first. Dimensions
/// without one share an axis where their sizes and counts agree.
class DeviceMatrix {
public:
  explicit DeviceMatrix(Operation *op)
      : rule(getRuleOf(op)), sizes(rule.factors.size(), 1) {}

  /// Chooses the axis for a dimension, of which `siblings` have theirs.
  unsigned place(unsigned operand, unsigned dim, int64_t count,
                 ArrayRef<unsigned> siblings) {
    ArrayRef<unsigned> factors = rule.tensors[operand][dim];
    if (!factors.empty())
      return factors.front();
    SmallVector<unsigned> &alike =
        unruled[{rule.getShape(operand)[dim], count}];
    for (unsigned axis : alike)
      if (!llvm::is_contained(siblings, axis))
        return axis;
    alike.push_back(sizes.size());
    sizes.push_back(1);
    return alike.back();
  }

  ShardingRule rule;
  SmallVector<int64_t> sizes;

private:
  std::map<std::pair<int64_t, int64_t>, SmallVector<unsigned>> unruled;
};

} // namespace

static LogicalResult complainOfMismatch(const Request &request, unsigned dim,
                                        int64_t parts, const Request &other,
                                        unsigned otherDim, int64_t otherParts) {
  InFlightDiagnostic error = request.errorAbout(dim);
  error << "into " << parts << " parts, but dimension " << otherDim << " of "
        << other.tensorName << ", which goes with it, into " << otherParts;
  return error << (parts == otherParts ? " along other axes" : "");
}

FailureOr<Requests> AnnotationReader::readStrategy(Operation *op,
                                                   ArrayAttr strategy) const {
  SmallVector<ArrayAttr> entries = flattenStrategy(strategy);
  FailureOr<Requests> requests = listOperands(op, "strategy", entries.size());
  if (failed(requests) || requests->empty())
    return requests;
  DeviceMatrix matrix(op);
  SmallVector<SmallVector<unsigned>> maps;
  DenseMap<unsigned, std::pair<const Request *, unsigned>> firstUsers;
  for (auto [request, counts] : llvm::zip_equal(*requests, entries)) {
    Type type = op->getOperand(request.operand).getType();
    if (failed(checkRank(request, type, counts.size())))
      return failure();
    SmallVector<unsigned> &map = maps.emplace_back();
    for (auto [dim, entry] : llvm::enumerate(counts)) {
      int64_t count = cast<IntegerAttr>(entry).getInt();
      unsigned axis = matrix.place(request.operand, dim, count, map);
      auto [first, isNew] = firstUsers.try_emplace(axis, &request, dim);
      if (!isNew && matrix.sizes[axis] != count)
        return complainOfMismatch(request, dim, count, *first->second.first,
                                  first->second.second, matrix.sizes[axis]);
      matrix.sizes[axis] = count;
      map.push_back(axis);
    }
  }
  int64_t used = multiply(matrix.sizes);
  if (devices % used)
    return requests->front().error()
           << "needs " << used << " devices, "
           << (used > devices ? "but there are only "
                              : "which does not divide the device count ")
           << devices;
  // The ranks that are left over repeat the calculation.
  matrix.sizes.push_back(devices / used);
  MeshAxes axes = getMeshAxes(matrix.sizes);
  for (auto [request, map] : llvm::zip_equal(*requests, maps))
    for (unsigned axis : map)
      request.layout.dims.push_back(normalize(axes[axis]));
  return requests;
}

FailureOr<Requests> AnnotationReader::readOperands(Operation *op) const {
  auto strategy = op->getAttrOfType<ArrayAttr>(marks::strategy);
  auto layouts = op->getAttrOfType<ArrayAttr>(marks::inLayouts);
  if (strategy && layouts)
    return op->emitOpError() << "has both '" << marks::strategy << "' and '"
                             << marks::inLayouts << "'; give one";
  if (strategy)
    return readStrategy(op, strategy);
  if (!layouts)
    return Requests();
  FailureOr<Requests> requests = listOperands(op, "layout", layouts.size());
  if (failed(requests))
    return failure();
  for (auto [request, dims] : llvm::zip_equal(*requests, layouts))
    if (failed(readLayout(op, op->getOperand(request.operand).getType(),
                          cast<ArrayAttr>(dims), request)))
      return failure();
  return requests;
}

FailureOr<Requests> AnnotationReader::readResults(Operation *op) const {
  auto layouts = op->getAttrOfType<ArrayAttr>(marks::outLayouts);
  Requests requests;
  if (!layouts)
    return requests;
  if (layouts.size() != op->getNumResults())
    return op->emitOpError() << "has " << op->getNumResults()
                             << " results, but layouts for " << layouts.size();
  for (auto [index, dims] : llvm::enumerate(layouts)) {
    FailureOr<Request> request =
        readEdge(op, "result " + std::to_string(index),
                 op->getResult(index).getType(), cast<ArrayAttr>(dims));
    if (failed(request))
      return failure();
    request->operand = index;
    requests.push_back(*request);
  }
  return requests;
}

FailureOr<Request> AnnotationReader::readEdge(Operation *function,
                                              std::string name, Type type,
                                              ArrayAttr mark) const {
  Request request{function->getLoc(), function->getName(), "layout",
                  std::move(name)};
  if (failed(readLayout(function, type, mark, request)))
    return failure();
  return request;
}

LogicalResult graph::pin(Node &node, const Requests &requests,
                         ShardingGraph &graph) {
  const ShardingRule &rule = node.rule;
  SmallVector<std::pair<const Request *, unsigned>> users(rule.factors.size());
  for (const Request &request : requests) {
    if (failed(request.checkDivides(graph.slots[node.slots[request.operand]])))
      return failure();
    const FactorMap &map = rule.tensors[request.operand];
    TensorLayout split = projectOnFactors(request.layout, map, rule.factors);
    TensorLayout kept = composeFromFactors(split, map, rule.factors);
    for (auto [dim, axes] : llvm::enumerate(request.layout.dims)) {
      if (kept.dims[dim] != axes && !rule.isReshape &&
          node.reads(request.operand))
        return request.errorAbout(dim)
               << "into " << countParts(axes)
               << (graph.slots[node.slots[request.operand]].isPadded(dim)
                       ? " uneven"
                       : "")
               << " parts, but the op can take it in "
               << countParts(getBlockPrefix(kept.dims[dim]));
      for (unsigned factor : map[dim]) {
        const MeshAxes &wanted = split.dims[factor];
        auto [other, otherDim] = users[factor];
        if (other && node.split.dims[factor] != wanted)
          return complainOfMismatch(request, dim, countParts(wanted), *other,
                                    otherDim,
                                    countParts(node.split.dims[factor]));
        for (auto [user, taken] : llvm::zip_equal(users, node.split.dims))
          if (!other && llvm::any_of(wanted, [&taken = taken](MeshAxis axis) {
                return !isIndependent(axis, taken);
              }))
            return request.errorAbout(dim)
                   << "along an axis that already splits dimension "
                   << user.second << " of " << user.first->tensorName
                   << ", which does not go with it";
        users[factor] = {&request, dim};
        node.split.dims[factor] = wanted;
      }
    }
  }
  node.isPinned = true;
  return success();
}
