graph_layer(Overlap
  USES Collectives
  SOURCES
    BlockScheduler.cpp
    ListScheduler.cpp
    MemoryBudget.cpp
    OverlapCollectives.cpp
    Simulate.cpp
    TaskGraph.cpp)
