graph_layer(Support
  SOURCES
    Output.cpp
    Source.cpp
    Target.cpp
    Tool.cpp)
