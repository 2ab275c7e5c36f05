graph_layer(Fusion
  USES GraphToLinalg
  SOURCES
    Kernels.cpp
    Passes.cpp
    Recompute.cpp)
