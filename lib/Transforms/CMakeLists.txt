graph_layer(PassSupport
  USES Analysis
  SOURCES
    DeadOps.cpp
    EachFunction.cpp
    FunctionBuilding.cpp
    GrowthBudget.cpp
    Journal.cpp
    Remarks.cpp)
