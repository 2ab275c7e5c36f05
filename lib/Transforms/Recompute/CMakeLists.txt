graph_layer(Recompute
  USES MicroBatches
  SOURCES
    CellPair.cpp
    Eviction.cpp
    LaunchList.cpp
    MemorySurvey.cpp
    Recompute.cpp
    Repeater.cpp)
