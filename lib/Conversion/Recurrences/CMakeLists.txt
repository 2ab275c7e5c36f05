graph_layer(Recurrences
  USES DynamicShapes
  SOURCES
    Cells.cpp
    LoopOverSteps.cpp)
