graph_layer(Support
  SOURCES
    LineWrapper.cpp
    Output.cpp
    Source.cpp
    Target.cpp
    Tool.cpp)
