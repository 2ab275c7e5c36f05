graph_layer(Kernels
  USES GraphToLinalg
  SOURCES
    Kernel.cpp
    LoopNest.cpp)
