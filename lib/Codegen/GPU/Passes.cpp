// The passes that prepare reductions for a GPU.

#include "graph/Codegen/GPU/Passes.h"

#include "Reductions.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {

#define GEN_PASS_DEF_INTRODUCECOMBINES
#define GEN_PASS_DEF_MERGEREDUCTIONS
#define GEN_PASS_DEF_SPLITREDUCTIONS
#include "graph/Codegen/GPU/Passes.h.inc"

namespace {

struct IntroduceCombines : impl::IntroduceCombinesBase<IntroduceCombines> {
  void runOnOperation() override {
    forEachFunction(getOperation(), introduceCombines);
  }
};

struct MergeReductions : impl::MergeReductionsBase<MergeReductions> {
  void runOnOperation() override {
    forEachFunction(getOperation(), mergeAroundCombines);
  }
};

struct SplitReductions : impl::SplitReductionsBase<SplitReductions> {
  void runOnOperation() override {
    forEachFunction(getOperation(), splitLongReductions);
  }
};

} // namespace
} // namespace mlir::graph
