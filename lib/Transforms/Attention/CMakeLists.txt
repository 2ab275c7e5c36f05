graph_layer(Attention
  USES DynamicShapes
  SOURCES
    MaskReader.cpp
    MaskRewrite.cpp
    RepeatedHeads.cpp
    SimplifyAttention.cpp)
