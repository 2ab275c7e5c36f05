graph_layer(Recurrences
  USES DynamicShapes
  SOURCES
    Cells.cpp
    CountWhileLoops.cpp
    LoopOverSteps.cpp)
