// Preloaded, this gives PyTorch's f32 products to oneDNN. Its own BLAS is MKL,
// which takes slow kernels on processors other than Intel's.

#include <oneapi/dnnl/dnnl.h>

/// BLAS is column-major and oneDNN row-major, so the operands change places.
void sgemm_(const char *transposeA, const char *transposeB, const int *m,
            const int *n, const int *k, const float *alpha, const float *a,
            const int *strideA, const float *b, const int *strideB,
            const float *beta, float *c, const int *strideC) {
  dnnl_sgemm(*transposeB, *transposeA, *n, *m, *k, *alpha, b, *strideB, a,
             *strideA, *beta, c, *strideC);
}
