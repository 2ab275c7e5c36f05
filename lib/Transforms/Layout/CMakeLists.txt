graph_layer(Layout
  USES DynamicShapes
  SOURCES
    ChannelsLast.cpp
    LayoutAcrossCalls.cpp
    LayoutPlan.cpp
    LayoutRewrite.cpp)
