graph_layer(Collectives
  USES DynamicShapes
  SOURCES
    AllReducePullDown.cpp
    Bucket.cpp
    CastBeforeGather.cpp
    Chunks.cpp
    FuseCollectives.cpp
    InterleaveCollectives.cpp
    Lockstep.cpp
    Pieces.cpp
    Replication.cpp
    Timing.cpp)
