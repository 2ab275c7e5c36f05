// Matrix products on cuBLASLt.

#include "cuda/Routines.h"

using namespace graph::runtime;

static cudaDataType getDataType(GraphElementType element) {
  switch (element) {
  case GraphF16:
    return CUDA_R_16F;
  case GraphBF16:
    return CUDA_R_16BF;
  case GraphF32:
    return CUDA_R_32F;
  case GraphF64:
    return CUDA_R_64F;
  default:
    fail("cuBLAS does not compute in ", graphElementTypeName(element));
  }
}

namespace {
using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

/// cuBLAS is column-major, so it sees every matrix transposed, and is asked for
/// c' = b' * a'.
class Matmul final : public CudaRoutine {
public:
  explicit Matmul(const Descriptor &descriptor)
      : problem(descriptor), a(describe(problem.element, problem.m, problem.k,
                                        problem.transposeA, problem.batchedA)),
        b(describe(problem.element, problem.k, problem.n, problem.transposeB,
                   problem.batchedB)),
        c(describe(problem.resultElement, problem.m, problem.n, false, true)) {}

  void attach(const CudaContext &device) override {
    CudaRoutine::attach(device);
    describeProduct();
    chooseAlgorithm();
    reserveScratch(static_cast<int64_t>(chosen.workspaceSize));
  }

  void run(void **buffers, std::byte *scratch) override {
    if (problem.hasBias)
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, buffers[2]);
    void *result = buffers[problem.getResultBuffer()];
    GRAPH_CHECKED(cublasLtMatmul, context->cublas, product.get(),
                  getScalar(problem.element, true), buffers[1], b.get(),
                  buffers[0], a.get(),
                  getScalar(problem.element, problem.accumulate), result,
                  c.get(), result, c.get(), &chosen.algo, scratch,
                  chosen.workspaceSize, context->stream);
  }

private:
  template <typename Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) {
    GRAPH_CHECKED(cublasLtMatmulDescSetAttribute, product.get(), attribute,
                  static_cast<const void *>(&value), sizeof value);
  }
  Layout describe(GraphElementType element, int64_t rows, int64_t columns,
                  bool isTransposed, bool isBatched) const;
  void describeProduct();
  void chooseAlgorithm();

  MatmulProblem problem;
  Layout a, b, c;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> product;
  cublasLtMatmulHeuristicResult_t chosen{};
};
} // namespace

Layout Matmul::describe(GraphElementType element, int64_t rows, int64_t columns,
                        bool isTransposed, bool isBatched) const {
  if (isTransposed)
    std::swap(rows, columns);
  cublasLtMatrixLayout_t created = nullptr;
  GRAPH_CHECKED(cublasLtMatrixLayoutCreate, &created, getDataType(element),
                toInt(columns), toInt(rows), columns);
  Layout layout(created);
  if (problem.batch == 1)
    return layout;
  int32_t count = toInt(problem.batch);
  int64_t stride = isBatched ? rows * columns : 0;
  GRAPH_CHECKED(cublasLtMatrixLayoutSetAttribute, created,
                CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count);
  GRAPH_CHECKED(cublasLtMatrixLayoutSetAttribute, created,
                CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                sizeof stride);
  return layout;
}

void Matmul::describeProduct() {
  bool isDouble = problem.element == GraphF64,
       usesTf32 = problem.element == GraphF32 && context->tf32Products;
  cublasLtMatmulDesc_t created = nullptr;
  GRAPH_CHECKED(cublasLtMatmulDescCreate, &created,
                isDouble   ? CUBLAS_COMPUTE_64F
                : usesTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                           : CUBLAS_COMPUTE_32F,
                isDouble ? CUDA_R_64F : CUDA_R_32F);
  product.reset(created);
  set(CUBLASLT_MATMUL_DESC_TRANSA,
      problem.transposeB ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(CUBLASLT_MATMUL_DESC_TRANSB,
      problem.transposeA ? CUBLAS_OP_T : CUBLAS_OP_N);
  if (problem.hasBias)
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
}

void Matmul::chooseAlgorithm() {
  cublasLtMatmulPreference_t created = nullptr;
  GRAPH_CHECKED(cublasLtMatmulPreferenceCreate, &created);
  Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference(
      created);
  auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute,
                    auto value) {
    GRAPH_CHECKED(cublasLtMatmulPreferenceSetAttribute, created, attribute,
                  &value, sizeof value);
  };
  // What NVIDIA recommends for its largest GPUs.
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{32} << 20);
  // The other ways to split a sum round its parts to the result's type.
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  for (auto matrix : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
                      CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                      CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
                      CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
    prefer(matrix, uint32_t{16});
  int count = 0;
  GRAPH_CHECKED(cublasLtMatmulAlgoGetHeuristic, context->cublas, product.get(),
                b.get(), a.get(), c.get(), c.get(), created, 1, &chosen,
                &count);
  if (count == 0)
    fail("cuBLAS has no algorithm for this product");
}

std::unique_ptr<CudaRoutine>
graph::runtime::describeMatmul(const Descriptor &descriptor) {
  return std::make_unique<Matmul>(descriptor);
}
