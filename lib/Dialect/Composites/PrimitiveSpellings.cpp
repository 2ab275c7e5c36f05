// MindSpore's spellings of the ops that are not composites.

#include "graph/Dialect/Composites/Spelling.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

/// True also of an attribute that is absent.
static bool isZero(const PrimCall &prim, StringRef name) {
  return !prim.attributes.get(name) ||
         prim.getIntegers(name) == SmallVector<int64_t>{0};
}

/// No axis means every axis, or none in skip mode.
static void adaptReduction(PrimCall &prim) {
  auto x = dyn_cast<RankedTensorType>(prim.operands.front().getType());
  bool listsNone = !prim.attributes.get("axis") ||
                   prim.getIntegers("axis") == SmallVector<int64_t>();
  prim.rename("axis", "axes");
  if (x && listsNone)
    prim.attributes.set(
        "axes", prim.builder.getDenseI64ArrayAttr(llvm::to_vector(llvm::seq(
                    isZero(prim, "skip_mode") ? x.getRank() : int64_t(0)))));
}

static void adaptTranspose(PrimCall &prim) {
  prim.rename("input_perm", "perm");
  std::optional<SmallVector<int64_t>> order = prim.getIntegers("perm");
  if (!order)
    return prim.refuse("it needs a list of integers as 'perm'");
  for (int64_t &axis : *order)
    axis = normalizeAxis(axis, std::ssize(*order));
  prim.attributes.set("permutation", prim.builder.getDenseI64ArrayAttr(*order));
}

/// A size of -1 keeps the operand's.
static void adaptBroadcast(PrimCall &prim) {
  auto x = dyn_cast<RankedTensorType>(prim.operands.front().getType());
  if (auto sizes = prim.getIntegers("shape"); sizes && x) {
    for (auto [size, own] :
         llvm::zip(llvm::reverse(*sizes), llvm::reverse(x.getShape())))
      if (size == -1 && ShapedType::isStatic(own))
        size = own;
    prim.attributes.set("shape", prim.builder.getDenseI64ArrayAttr(*sizes));
  }
  prim.appendSizes("shape");
}

static void adaptStridedSlice(PrimCall &prim) {
  for (StringRef list : {"begin", "end", "strides"})
    prim.appendSizes(list);
  for (StringRef mask : {"begin_mask", "end_mask", "ellipsis_mask",
                         "new_axis_mask", "shrink_axis_mask"})
    if (!isZero(prim, mask))
      prim.refuse("its " + mask + " is not 0");
}

static void adaptGather(PrimCall &prim) {
  if (!isZero(prim, "batch_dims"))
    prim.refuse("its batch_dims is not 0");
}

static void adaptMatmul(PrimCall &prim) {
  prim.rename("transpose_x1", "transpose_a");
  prim.rename("transpose_x2", "transpose_b");
}

template <char First, char Second>
static void setPredicate(PrimCall &prim) {
  prim.attributes.set("predicate",
                      prim.builder.getStringAttr(std::string{First, Second}));
}

void Spellings::addPrimitives(MLIRContext *context) {
  auto spell = [&](StringRef mnemonic, const Spelling &spelling) {
    add(OperationName(("graph." + mnemonic).str(), context), spelling);
  };
  for (StringRef name : {"Abs", "Cos", "Erf", "Erfc", "Exp", "Expm1", "Floor",
                         "Log", "Log1p", "Neg", "Rsqrt", "Sin", "Sqrt", "Tanh"})
    spell(name.lower(), {{name}, 1});
  for (StringRef name : {"Maximum", "Minimum", "Mul", "Pow", "Sub"})
    spell(name.lower(), {{name}, 2});
  spell("add", {{"Add", "TensorAdd"}, 2});
  spell("add_n", {{"AddN"}, -1});
  spell("div", {{"Div", "RealDiv"}, 2});
  spell("relu", {{"ReLU", "Relu"}, 1});
  spell("relu_grad", {{"ReluGrad", "ReLUGrad"}, 2});
  spell("logical_and", {{"LogicalAnd"}, 2});
  spell("logical_or", {{"LogicalOr"}, 2});
  spell("logical_not", {{"LogicalNot"}, 1});
  spell("compare", {{"Equal"}, 2, {}, setPredicate<'e', 'q'>});
  spell("compare", {{"NotEqual"}, 2, {}, setPredicate<'n', 'e'>});
  spell("compare", {{"Less"}, 2, {}, setPredicate<'l', 't'>});
  spell("compare", {{"LessEqual"}, 2, {}, setPredicate<'l', 'e'>});
  spell("compare", {{"Greater"}, 2, {}, setPredicate<'g', 't'>});
  spell("compare", {{"GreaterEqual"}, 2, {}, setPredicate<'g', 'e'>});
  spell("select", {{"Select"}, 3});
  spell("cast", {{"Cast"}, 1, {"dst_type"}});
  spell("matmul", {{"MatMul", "BatchMatMul"},
                   2,
                   {"transpose_a", "transpose_b"},
                   adaptMatmul});
  spell("reduce_sum",
        {{"ReduceSum"}, 1, {"axis", "keep_dims", "skip_mode"}, adaptReduction});
  spell("reduce_mean",
        {{"ReduceMean"}, 1, {"axis", "keep_dims"}, adaptReduction});
  spell("reduce_max",
        {{"ReduceMax"}, 1, {"axis", "keep_dims"}, adaptReduction});
  spell("reshape", {{"Reshape"}, 1, {"shape"}, [](PrimCall &prim) {
                      prim.appendSizes("shape");
                    }});
  spell("broadcast_to", {{"BroadcastTo"}, 1, {"shape"}, adaptBroadcast});
  spell("transpose", {{"Transpose"}, 1, {"perm"}, adaptTranspose});
  spell("concat", {{"Concat"}, -1, {"axis"}, [](PrimCall &prim) {
                     prim.setDefault("axis", 0);
                   }});
  spell("strided_slice",
        {{"StridedSlice"},
         1,
         {"begin", "end", "strides", "begin_mask", "end_mask", "ellipsis_mask",
          "new_axis_mask", "shrink_axis_mask"},
         adaptStridedSlice});
  spell("gather", {{"Gather"}, 2, {"axis", "batch_dims"}, adaptGather});
  spell("shape", {{"TensorShape"}, 1});
  spell("non_zero", {{"NonZero"}, 1});
  spell("masked_select", {{"MaskedSelect"}, 2});
}
