graph_layer(UpstreamToGraph
  USES PassSupport
  SOURCES
    Moves.cpp
    Products.cpp
    RaiseToGraph.cpp
    Raiser.cpp
    Sources.cpp
    Tosa.cpp
    Windows.cpp)
