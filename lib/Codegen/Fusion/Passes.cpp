// The passes that form kernels on tensors, for every target.

#include "graph/Codegen/Fusion/Passes.h"

#include "Kernels.h"
#include "MergeUpdates.h"
#include "Recompute.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {

#define GEN_PASS_DEF_FUSEKERNELS
#define GEN_PASS_DEF_FUSEWIDENINGS
#define GEN_PASS_DEF_GENERALIZEKERNELS
#define GEN_PASS_DEF_MERGEUPDATES
#define GEN_PASS_DEF_RECOMPUTEKERNELS
#include "graph/Codegen/Fusion/Passes.h.inc"

namespace {

struct GeneralizeKernels : impl::GeneralizeKernelsBase<GeneralizeKernels> {
  void runOnOperation() override {
    forEachFunction(getOperation(), generalizeKernels);
  }
};

struct FuseWidenings : impl::FuseWideningsBase<FuseWidenings> {
  void runOnOperation() override {
    forEachFunction(getOperation(), fuseWidenings);
  }
};

struct MergeUpdates : impl::MergeUpdatesBase<MergeUpdates> {
  void runOnOperation() override {
    llvm::for_each(getOperation().getOps<func::FuncOp>(), mergeUpdates);
  }
};

struct FuseKernels : impl::FuseKernelsBase<FuseKernels> {
  void runOnOperation() override {
    forEachFunction(getOperation(), fuseKernels);
  }
};

struct RecomputeKernels : impl::RecomputeKernelsBase<RecomputeKernels> {
  using Base::Base;

  void runOnOperation() override {
    bool hasCheckpoints =
        getOperation()->removeAttr(rt::checkpointsMark) != nullptr;
    rewriteEach(listFunctions(getOperation()),
                category.empty() ? getArgument() : StringRef(category),
                [&](FunctionOpInterface function, const Remarks &remarks) {
                  recomputeKernels(function, hasCheckpoints, remarks);
                });
  }
};

} // namespace
} // namespace mlir::graph
