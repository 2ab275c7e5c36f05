graph_layer(Fusion
  USES PassSupport GraphToLinalg
  SOURCES
    Kernels.cpp
    Recompute.cpp)
