graph_layer(Optimizer
  USES DynamicShapes
  SOURCES
    AttachOptimizer.cpp
    ParameterGroups.cpp
    StepEditor.cpp)
