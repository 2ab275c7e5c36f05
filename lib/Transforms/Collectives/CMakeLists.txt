graph_layer(Collectives
  USES DynamicShapes
  SOURCES
    AllReducePullDown.cpp
    Bucket.cpp
    CastBeforeGather.cpp
    ChunkedChain.cpp
    CollectiveTiming.cpp
    DelegateCollectives.cpp
    FuseCollectives.cpp
    InterleaveCollectives.cpp
    Lockstep.cpp
    Replication.cpp
    StaticSlicing.cpp)
