graph_layer(Optimizer
  USES Collectives DynamicShapes
  SOURCES
    AttachOptimizer.cpp
    BriefWeights.cpp
    ParameterGroups.cpp
    ShardWeights.cpp
    StepEditor.cpp)
