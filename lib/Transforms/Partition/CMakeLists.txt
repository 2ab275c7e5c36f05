graph_layer(Partition
  USES Composites
  SOURCES
    Annotations.cpp
    CheckStages.cpp
    DynamicBatch.cpp
    FunctionEdges.cpp
    PartialSums.cpp
    Partitioner.cpp
    Propagation.cpp
    Redistributor.cpp
    RewriteForRank.cpp
    ShardCollectives.cpp
    ShardingGraph.cpp
    SizeDivisors.cpp
    StepParallel.cpp
    StrategyFile.cpp
    WeightSharding.cpp)
