graph_layer(Accumulation
  USES DynamicShapes
  SOURCES
    AccumulateAcrossCalls.cpp
    AccumulateScatters.cpp
    CalleeFamilies.cpp
    CudnnInplaceAggregate.cpp
    FuseBatchNorm.cpp
    InplaceGroup.cpp
    SumAggregator.cpp)
