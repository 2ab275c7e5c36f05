graph_layer(Fusion
  USES GraphToLinalg
  SOURCES
    Kernels.cpp
    MergeUpdates.cpp
    Passes.cpp
    Recompute.cpp)
