graph_layer(CpuKernels
  USES Kernels
  SOURCES
    KernelBuilder.cpp
    VectorMath.cpp)
