graph_layer(Closures
  USES DynamicShapes
  SOURCES
    ConvertClosures.cpp
    ForwardResults.cpp
    Layouts.cpp)
