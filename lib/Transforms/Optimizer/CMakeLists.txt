graph_layer(Optimizer
  USES DynamicShapes
  SOURCES
    AttachOptimizer.cpp
    ParameterGroups.cpp
    ShardWeights.cpp
    StepEditor.cpp)
