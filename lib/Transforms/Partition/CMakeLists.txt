graph_layer(Partition
  USES Composites
  SOURCES
    Annotations.cpp
    Divisors.cpp
    DynamicBatch.cpp
    Edges.cpp
    PartialSums.cpp
    Partitioner.cpp
    Propagation.cpp
    Redistributor.cpp
    Rewrite.cpp
    ShardingGraph.cpp
    Shards.cpp
    Stages.cpp
    StepParallel.cpp
    StrategyFile.cpp
    Weights.cpp)
