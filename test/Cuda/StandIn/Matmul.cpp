// Stands in for cuBLASLt's matrix product. The descriptors are the real ones.

#include "Capture.h"
#include "View.h"

#include <cstring>
#include <optional>

using namespace standin;

constexpr size_t productWorkspaceBytes = 400;

template <typename Value, typename Getter, typename Descriptor, typename Name>
static Value getAttribute(Getter getter, Descriptor descriptor, Name name) {
  Value value{};
  size_t bytes = 0;
  require(!getter(descriptor, name, static_cast<void *>(&value), sizeof value,
                  &bytes),
          "an attribute can be read");
  return value;
}

/// Column-major matrices, indexed by {matrix, 0, row, column} once transposed.
static View viewMatrices(cublasLtMatrixLayout_t layout, const void *data,
                         int32_t operation) {
  auto get = [&]<typename Value>(Value, cublasLtMatrixLayoutAttribute_t name) {
    return static_cast<int>(
        getAttribute<Value>(cublasLtMatrixLayoutGetAttribute, layout, name));
  };
  int type = get(uint32_t{}, CUBLASLT_MATRIX_LAYOUT_TYPE);
  Index sizes{get(int32_t{}, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT), 1,
              get(uint64_t{}, CUBLASLT_MATRIX_LAYOUT_ROWS),
              get(uint64_t{}, CUBLASLT_MATRIX_LAYOUT_COLS)};
  Index strides{get(int64_t{}, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET), 0,
                1, get(int64_t{}, CUBLASLT_MATRIX_LAYOUT_LD)};
  require(strides[3] >= sizes[2], "columns do not overlap");
  require(reinterpret_cast<uintptr_t>(data) % 16 == 0,
          "a matrix is as aligned as the heuristic was told");
  if (operation != CUBLAS_OP_N) {
    std::swap(sizes[2], sizes[3]);
    std::swap(strides[2], strides[3]);
  }
  return {type == CUDA_R_64F   ? CUDNN_DATA_DOUBLE
          : type == CUDA_R_32F ? CUDNN_DATA_FLOAT
          : type == CUDA_R_16F ? CUDNN_DATA_HALF
                               : CUDNN_DATA_BFLOAT16,
          sizes, strides, data};
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t,
    cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
    cublasLtMatmulPreference_t preference, int,
    cublasLtMatmulHeuristicResult_t *results, int *count) {
  require(getAttribute<uint32_t>(cublasLtMatmulPreferenceGetAttribute,
                                 preference,
                                 CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) ==
              CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE,
          "the parts of a split sum are not rounded");
  *results = {.workspaceSize = productWorkspaceBytes};
  *count = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t product,
                              const void *alpha, const void *aData,
                              cublasLtMatrixLayout_t aLayout, const void *bData,
                              cublasLtMatrixLayout_t bLayout, const void *beta,
                              const void *cData, cublasLtMatrixLayout_t cLayout,
                              void *dData, cublasLtMatrixLayout_t dLayout,
                              const cublasLtMatmulAlgo_t *, void *workspace,
                              size_t workspaceBytes, cudaStream_t stream) {
  auto get = [&](cublasLtMatmulDescAttributes_t name) {
    return getAttribute<int32_t>(cublasLtMatmulDescGetAttribute, product, name);
  };
  require(cData == dData && cLayout == dLayout, "a sum is kept in place");
  require(workspaceBytes >= productWorkspaceBytes, "the workspace suffices");
  View a = viewMatrices(aLayout, aData, get(CUBLASLT_MATMUL_DESC_TRANSA)),
       b = viewMatrices(bLayout, bData, get(CUBLASLT_MATMUL_DESC_TRANSB)),
       c = viewMatrices(dLayout, dData, CUBLAS_OP_N);
  require(a.sizes[2] == c.sizes[2] && a.sizes[3] == b.sizes[2] &&
              b.sizes[3] == c.sizes[3] && a.sizes[0] == c.sizes[0] &&
              b.sizes[0] == c.sizes[0],
          "the sizes of a product agree");
  int computeType = get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
  bool usesTf32 = computeType == CUBLAS_COMPUTE_32F_FAST_TF32;
  require(usesTf32 ? isAsked("tf32") && a.type == CUDNN_DATA_FLOAT
                   : computeType == (c.type == CUDNN_DATA_DOUBLE
                                         ? CUBLAS_COMPUTE_64F
                                         : CUBLAS_COMPUTE_32F),
          "sums are in at least f32, and TF32 is only on request");
  std::optional<View> bias;
  if (get(CUBLASLT_MATMUL_DESC_EPILOGUE) == CUBLASLT_EPILOGUE_BIAS)
    bias.emplace(c.type, Index{1, 1, c.sizes[2], 1}, Index{0, 0, 1, 0},
                 getAttribute<void *>(cublasLtMatmulDescGetAttribute, product,
                                      CUBLASLT_MATMUL_DESC_BIAS_POINTER));

  auto work = [=] {
    if (isAsked("skip-products"))
      return;
    if (usesTf32)
      trace("tf32 product");
    requireOnDevice(workspace, workspaceBytes);
    std::memset(workspace, 0xFF, workspaceBytes);
    forEachIndex(c.sizes, [&](const Index &at) {
      double sum = bias ? bias->get({0, 0, at[2], 0}) : 0;
      for (int inner = 0; inner < a.sizes[3]; ++inner)
        sum +=
            a.get({at[0], 0, at[2], inner}) * b.get({at[0], 0, inner, at[3]});
      c.blend(at, sum, alpha, beta);
    });
  };
  if (!record(stream, work))
    work();
  return CUBLAS_STATUS_SUCCESS;
}
