graph_layer(Concats
  USES DynamicShapes
  SOURCES
    ConcatAcrossCalls.cpp
    MergeConcatSlice.cpp)
