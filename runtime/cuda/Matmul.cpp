// Matrix products on cuBLAS.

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
class Matmul final : public CudaRoutine {
public:
  explicit Matmul(const Descriptor &descriptor)
      : problem(descriptor), type(getDataType(problem.element)),
        resultType(getDataType(problem.resultElement)),
        batch(toInt(problem.batch)), m(toInt(problem.m)), n(toInt(problem.n)),
        k(toInt(problem.k)) {}

  /// cuBLAS is column-major, so it sees every matrix transposed, and is asked
  /// for c' = b' * a'.
  void run(void **buffers, std::byte *scratch) override {
    auto getOperation = [](bool transposed) {
      return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    GRAPH_CHECKED(
        cublasGemmStridedBatchedEx, context->cublas,
        getOperation(problem.transposeB), getOperation(problem.transposeA), n,
        m, k, getScalar(problem.element, true), buffers[1], type,
        problem.transposeB ? k : n, problem.batchedB ? problem.k * n : 0,
        buffers[0], type, problem.transposeA ? m : k,
        problem.batchedA ? problem.m * k : 0,
        getScalar(problem.element, problem.accumulate), buffers[2], resultType,
        n, problem.m * n, batch,
        problem.element == GraphF64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
  }

private:
  MatmulProblem problem;
  cudaDataType type, resultType;
  int batch, m, n, k;
};
} // namespace

std::unique_ptr<CudaRoutine>
graph::runtime::describeMatmul(const Descriptor &descriptor) {
  return std::make_unique<Matmul>(descriptor);
}
