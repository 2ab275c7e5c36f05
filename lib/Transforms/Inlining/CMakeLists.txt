graph_layer(Inlining
  USES DynamicShapes
  SOURCES
    CallOpener.cpp
    Inline.cpp)
