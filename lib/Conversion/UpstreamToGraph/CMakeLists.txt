graph_layer(UpstreamToGraph
  USES PassSupport RuntimeDialect
  SOURCES
    LegalizeUpstream.cpp
    Moves.cpp
    Products.cpp
    RaiseToGraph.cpp
    Raiser.cpp
    Sources.cpp
    Tosa.cpp
    Windows.cpp)
