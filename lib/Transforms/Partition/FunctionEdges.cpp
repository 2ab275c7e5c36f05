// The layouts of the public functions' arguments and results, and the batch.

#include "FunctionEdges.h"

#include "OuterRanks.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Planning.h"
#include "graph/Dialect/Sharding/Marks.h"

using namespace mlir;
using namespace mlir::graph;

StringRef graph::getArgumentName(BlockArgument argument) {
  auto named = argument.getLoc()->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : "";
}

static LogicalResult readDivisors(FunctionOpInterface function, unsigned index,
                                  Slot &slot) {
  auto list = function.getArgAttrOfType<ArrayAttr>(index, marks::divisors);
  if (!list)
    return success();
  if (list.size() != slot.extents.size())
    return function.emitOpError()
           << "lists " << list.size() << " divisors for argument " << index
           << ", which has " << slot.extents.size() << " dimensions";
  auto get = [](Attribute number) {
    return cast<IntegerAttr>(number).getInt();
  };
  for (auto [dim, entry] : llvm::enumerate(list)) {
    auto pair = dyn_cast<ArrayAttr>(entry);
    if (slot.type.isDynamicDim(dim))
      slot.extents[dim] =
          pair ? getKnownDivisor(get(pair[0]), get(pair[1])) : get(entry);
  }
  return success();
}

LogicalResult FunctionEdges::add(const AnnotationReader &reader,
                                 FunctionOpInterface function, unsigned index,
                                 bool isResult) {
  Type type = isResult ? function.getResultTypes()[index]
                       : function.getArgumentTypes()[index];
  FunctionEdge edge{function, index, isResult};
  if (Attribute mark = isResult ? function.getResultAttr(index, marks::sharding)
                                : function.getArgAttr(index, marks::sharding)) {
    std::string name =
        (isResult ? "result " : "argument ") + std::to_string(index);
    if (!isResult && !getArgumentName(function.getArgument(index)).empty())
      name += " '" + getArgumentName(function.getArgument(index)).str() + "'";
    FailureOr<Request> request =
        reader.readEdge(function, name, type, cast<ArrayAttr>(mark));
    if (failed(request))
      return failure();
    if (request->isInterleaved && !isResult &&
        !function.getArgAttr(index, marks::batch))
      return request->error()
             << "splits " << name << " along \"" << interleavedAxis
             << "\", which is only for the batch and for what ops compute";
    edge.request = *request;
  }
  if (!isa<RankedTensorType>(type))
    return success();
  edge.slot = isResult
                  ? &graph.slots[graph.getResultSlots(function, index).front()]
                  : &graph.getSlot(function.getArgument(index));
  edge.isBatch = !isResult && function.getArgAttr(index, marks::batch) &&
                 !edge.slot->extents.empty();
  if (isResult ? function.getResultAttr(index, marks::layout)
               : function.getArgAttr(index, marks::layout))
    edge.outer = (isResult ? EdgeLayout::ofResult
                           : EdgeLayout::ofArgument)(function, index);
  edges.push_back(edge);
  return isResult ? success() : readDivisors(function, index, *edge.slot);
}

/// Gives a gradient or an update the layout that its argument was given.
void FunctionEdges::followArguments() {
  DenseMap<Value, const FunctionEdge *> arguments;
  DenseMap<Operation *, GradientMarks> marked;
  for (FunctionOpInterface function : graph.entries)
    marked[function] = GradientMarks::read(function);
  for (FunctionEdge &edge : edges) {
    if (!edge.isResult) {
      arguments[edge.function.getArgument(edge.index)] = &edge;
      continue;
    }
    const GradientMarks &own = marked[edge.function];
    std::optional<unsigned> of = own.gradientOf[edge.index]
                                     ? own.gradientOf[edge.index]
                                     : own.updates[edge.index];
    const FunctionEdge *argument =
        of ? arguments.lookup(edge.function.getArgument(*of)) : nullptr;
    if (argument && !edge.request &&
        argument->slot->type.getRank() == edge.slot->type.getRank())
      edge.request = argument->request;
  }
}

LogicalResult FunctionEdges::read(const AnnotationReader &reader,
                                  bool splitsBatch) {
  for (FunctionOpInterface function : graph.entries) {
    for (unsigned index : llvm::seq(function.getNumArguments()))
      if (failed(add(reader, function, index, /*isResult=*/false)))
        return failure();
    for (unsigned index : llvm::seq(function.getNumResults()))
      if (failed(add(reader, function, index, /*isResult=*/true)))
        return failure();
  }
  if (options.outerRanks)
    followArguments();
  if (!splitsBatch || options.outerRanks)
    return success();
  batchAxes = normalize(MeshAxis{1, options.devices});
  for (const FunctionEdge &edge : edges)
    if (edge.request)
      batchAxes = subtract(batchAxes, edge.request->layout.getSplitAxes());
  assumeBatchDivides();
  return success();
}

/// A dynamic batch is what the ranks' equal batches add up to.
void FunctionEdges::assumeBatchDivides() {
  DenseSet<std::pair<const Slot *, unsigned>> unmarked;
  if (llvm::none_of(edges, std::mem_fn(&FunctionEdge::isBatch)))
    unmarked = findDynamicBatch(graph, edges);
  for (FunctionEdge &edge : edges) {
    if (edge.isResult || edge.request ||
        edge.function.getArgAttr(edge.index, marks::divisors))
      continue;
    for (auto [dim, extent] : llvm::enumerate(edge.slot->extents))
      if (edge.slot->type.isDynamicDim(dim) &&
          ((edge.isBatch && dim == 0) || unmarked.contains({edge.slot, dim})))
        extent = countParts(batchAxes);
    edge.isBatch |= unmarked.contains({edge.slot, 0});
  }
}

/// If the function only takes equal pieces of dimension 0, such as
/// micro-batches, it is each piece that the axes should split.
MeshAxes FunctionEdges::fitToPieces(const Slot &slot,
                                    ArrayRef<MeshAxis> axes) const {
  int64_t pieces = 0;
  for (unsigned index : slot.nodes) {
    const Node &node = graph.nodes[index];
    int64_t count = 1;
    if (node.reads(0) && &graph.slots[node.slots[0]] == &slot)
      if (ArrayRef<unsigned> dim = node.rule.tensors[0][0];
          dim.size() == 2 && node.rule.factors[dim[0]].kind == Factor::Whole &&
          node.rule.factors[dim[1]].kind == Factor::Free)
        count = node.rule.factors[dim[0]].size;
    pieces = pieces == 0 || pieces == count ? count : 1;
  }
  MeshAxes all{MeshAxis::gap(std::max<int64_t>(pieces, 1))};
  llvm::append_range(all, axes);
  all = normalize(all);
  return normalize(takeMajor(all, slot.extents[0]));
}

SmallVector<const Node *>
FunctionEdges::listMicroBatchSlices(const Slot &batch) const {
  SmallVector<const Node *> slices;
  for (unsigned index : batch.nodes)
    if (const Node &node = graph.nodes[index];
        isa<StridedSliceOp>(node.op) &&
        llvm::any_of(node.op->getUsers(), [](Operation *user) {
          return user->hasAttr(marks::micro);
        }))
      slices.push_back(&node);
  return slices;
}

/// Where there are micro-batches, it is each of them that the ranks share.
void FunctionEdges::padBatch() {
  int64_t parts = countParts(batchAxes);
  for (FunctionEdge &edge : edges) {
    if (!edge.isBatch || edge.request)
      continue;
    SmallVector<const Node *> slices = listMicroBatchSlices(*edge.slot);
    for (const Node *slice : slices)
      padToMultiple(graph, graph.slots[slice->slots.back()], 0, parts);
    if (slices.empty())
      padToMultiple(graph, *edge.slot, 0, parts);
  }
  if (llvm::any_of(edges, std::mem_fn(&FunctionEdge::isBatch)))
    return;
  auto first = llvm::find_if(graph.nodes,
                             [](const Node &node) { return node.rule.batch; });
  if (first == graph.nodes.end())
    return;
  for (auto [dim, factors] : llvm::enumerate(first->rule.tensors[0]))
    if (ArrayRef(factors).equals(*first->rule.batch))
      padToMultiple(graph, graph.slots[first->slots[0]],
                    static_cast<int64_t>(dim), parts);
}

void FunctionEdges::pad() {
  for (FunctionEdge &edge : edges)
    if (edge.request)
      edge.request->pad(graph, *edge.slot);
  if (!batchAxes.empty())
    padBatch();
}

LogicalResult FunctionEdges::install() {
  for (FunctionEdge &edge : edges) {
    if (!edge.request)
      continue;
    Slot &slot = *edge.slot;
    if (failed(edge.request->checkDivides(slot)))
      return failure();
    if (slot.isClosed)
      return edge.request->error()
             << "is for " << edge.request->tensorName
             << ", which code that is not partitioned also sees";
    slot.layout = edge.request->layout;
    if (!slot.extents.empty() && !edge.isResult)
      slot.layout.dims[0] = fitToPieces(slot, slot.layout.dims[0]);
    slot.isClosed = true;
  }
  return success();
}

bool FunctionEdges::usesBatchAxes(const TensorLayout &layout) const {
  return subtract(batchAxes, layout.getSplitAxes()) != batchAxes;
}

int64_t FunctionEdges::splitMarkedBatch(Propagation &propagation) {
  int64_t parts = countParts(batchAxes);
  for (FunctionEdge &edge : edges) {
    if (!edge.isBatch || edge.request)
      continue;
    SmallVector<const Node *> slices = listMicroBatchSlices(*edge.slot);
    // A micro-batch of an uneven size is not split with its batch.
    if (llvm::none_of(slices, [&](const Node *slice) {
          const Slot &part = graph.slots[slice->slots.back()];
          return part.isPadded(0) || (!part.type.isDynamicDim(0) &&
                                      slice->rule.tensors[0][0].empty());
        })) {
      MeshAxes axes = fitToPieces(*edge.slot, batchAxes);
      propagation.offer(*edge.slot, 0, axes);
      parts = std::min(parts, countParts(axes));
    }
    for (const Node *slice : slices) {
      Slot &part = graph.slots[slice->slots.back()];
      if (!part.type.isDynamicDim(0))
        propagation.offer(part, 0, batchAxes);
      parts = std::min(parts, countParts(part.layout.dims[0]));
    }
  }
  return parts;
}

int64_t FunctionEdges::splitUnmarkedBatch(Propagation &propagation) {
  bool hasBatchedOp = false;
  for (Node &node : graph.nodes) {
    hasBatchedOp |= node.rule.batch.has_value();
    if (node.rule.batch && !usesBatchAxes(node.split))
      propagation.offer(node, *node.rule.batch, batchAxes);
  }
  // Beside such an op, another dimension 0 is a weight's and not a batch.
  for (FunctionEdge &edge : edges) {
    if (hasBatchedOp || edge.isResult || edge.slot->extents.empty())
      continue;
    propagation.offer(*edge.slot, 0, fitToPieces(*edge.slot, batchAxes));
    if (usesBatchAxes(edge.slot->layout))
      break;
  }
  int64_t repeats = countParts(batchAxes);
  for (const Slot &slot : graph.slots)
    repeats = std::min(
        repeats, countParts(subtract(batchAxes, slot.layout.getSplitAxes())));
  return countParts(batchAxes) / repeats;
}

void FunctionEdges::splitBatch(Propagation &propagation) {
  if (batchAxes.empty() || edges.empty())
    return;
  batchParts = llvm::any_of(edges, std::mem_fn(&FunctionEdge::isBatch))
                   ? splitMarkedBatch(propagation)
                   : splitUnmarkedBatch(propagation);
}

void FunctionEdges::warnOfRepeats() const {
  const FunctionEdge *batch =
      llvm::find_if(edges, std::mem_fn(&FunctionEdge::isBatch));
  bool isMarked = batch != edges.end();
  int64_t parts = batchParts;
  int64_t ranks = countParts(batchAxes);
  if (parts == ranks || edges.empty())
    return;
  FunctionOpInterface function = (isMarked ? batch : edges.begin())->function;
  InFlightDiagnostic warning =
      emitWarning(isMarked ? function.getArgument(batch->index).getLoc()
                           : function.getLoc());
  warning << "the batch";
  if (isMarked && !batch->slot->type.isDynamicDim(0))
    warning << " of " << batch->slot->type.getDimSize(0);
  warning << " splits into " << parts << (parts == 1 ? " part" : " parts")
          << " for " << ranks << " devices, so " << ranks - parts
          << " of them repeat the work of others; to use all, the batch, or "
             "each micro-batch, needs a static size above 1 or a multiple of "
          << ranks;
}

void FunctionEdges::settle() {
  for (FunctionEdge &edge : edges) {
    TensorLayout &layout = edge.slot->layout;
    edge.isData = edge.isBatch || usesBatchAxes(layout);
    if (edge.request) {
      layout = edge.request->layout;
      continue;
    }
    for (MeshAxes &axes : layout.dims) {
      if (options.outerRanks ||
          (options.fullBatch && !edge.isResult && usesBatchAxes({{axes}, {}})))
        axes.clear();
      // A rank's share of the batch is not what it needs of each micro-batch,
      // but an all-to-all makes it so.
      if (edge.isBatch)
        llvm::erase_if(axes, [](MeshAxis axis) { return axis.isGap(); });
      axes = normalize(getBlockPrefix(axes));
    }
  }
}

/// Dynamic sizes of one name stay equal only if they are split alike.
static void renameDims(FunctionOpInterface function, unsigned index,
                       const TensorLayout &layout) {
  auto names = function.getArgAttrOfType<ArrayAttr>(index, marks::dims);
  if (!names)
    return;
  SmallVector<Attribute> local;
  for (auto [name, axes] :
       llvm::zip_equal(names.getAsRange<StringAttr>(), layout.dims))
    local.push_back(
        name.empty() || axes.empty()
            ? name
            : StringAttr::get(name.getContext(),
                              name.getValue() + "/" + Twine(countParts(axes))));
  function.setArgAttr(index, marks::dims,
                      ArrayAttr::get(names.getContext(), local));
}

/// A rank plans for its own part of each dynamic size.
static void splitPlannedSizes(FunctionOpInterface function, unsigned index,
                              const TensorLayout &layout) {
  DenseI64ArrayAttr mark = getPlannedMark(function, index);
  if (!mark)
    return;
  auto type = cast<ShapedType>(function.getArgumentTypes()[index]);
  SmallVector<int64_t> sizes(mark.asArrayRef());
  for (auto [dim, size, axes] : llvm::enumerate(sizes, layout.dims))
    if (type.isDynamicDim(dim))
      size = llvm::divideCeilSigned(size, countParts(axes));
  function.setArgAttr(index, marks::planned,
                      DenseI64ArrayAttr::get(function.getContext(), sizes));
}

static EdgeLayout getEdgeLayout(const Slot &slot, Stage stage) {
  MeshAxes mesh = completeMesh(slot.layout.getSplitAxes(), stage.size);
  EdgeLayout edge{{}, {}, stage.firstRank};
  for (MeshAxis axis : mesh)
    edge.mesh.push_back(axis.size);
  for (auto [dim, axes] : llvm::enumerate(slot.layout.dims)) {
    edge.dims.emplace_back();
    for (MeshAxis axis : axes)
      edge.dims.back().push_back(llvm::find(mesh, axis) - mesh.begin());
    edge.padding.push_back(
        slot.getPadding(slot.layout, static_cast<int64_t>(dim)));
  }
  return edge;
}

/// Null for a tensor that all ranks hold whole.
FailureOr<Attribute> FunctionEdges::createMark(const FunctionEdge &edge,
                                               Stage stage) const {
  if (options.stages == 1 && !edge.outer &&
      edge.slot->layout.getSplitAxes().empty())
    return Attribute();
  std::optional<EdgeLayout> layout = getEdgeLayout(*edge.slot, stage);
  if (options.outerRanks)
    layout = nestLayouts(edge.outer.value_or(EdgeLayout{{*options.outerRanks}}),
                         *layout);
  if (!layout)
    return edge.request->error()
           << "splits " << edge.request->tensorName
           << " unevenly along a dimension that is split already";
  return Attribute(layout->toAttribute(edge.slot->type.getContext()));
}

LogicalResult FunctionEdges::mark() const {
  // Setting one argument's marks copies the list of all, so they go in at once.
  const FunctionEdge *edge = edges.begin();
  for (FunctionOpInterface function : graph.entries) {
    auto own = function->getAttrOfType<IntegerAttr>(marks::stage);
    Stage stage = *Stage::get(options.devices * options.stages, options.stages,
                              own ? own.getInt() : 0);
    MLIRContext *context = function.getContext();
    for (const FunctionEdge *e = edge;
         e != edges.end() && e->function == function; ++e)
      if (!e->isResult) {
        renameDims(function, e->index, e->slot->layout);
        splitPlannedSizes(function, e->index, e->slot->layout);
      }
    SmallVector<DictionaryAttr> arguments, results;
    function.getAllArgAttrs(arguments);
    function.getAllResultAttrs(results);
    for (; edge != edges.end() && edge->function == function; ++edge) {
      DictionaryAttr &all = (edge->isResult ? results : arguments)[edge->index];
      NamedAttrList list(all);
      for (StringRef name :
           {marks::sharding, marks::batch, marks::divisors, marks::fusion})
        list.erase(name);
      FailureOr<Attribute> layout = createMark(*edge, stage);
      if (failed(layout))
        return failure();
      if (*layout)
        list.set(marks::layout, *layout);
      all = list.getDictionary(context);
    }
    function.setAllArgAttrs(arguments);
    function.setAllResultAttrs(results);
  }
  return success();
}
