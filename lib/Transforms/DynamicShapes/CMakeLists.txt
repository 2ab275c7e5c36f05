graph_layer(DynamicShapes
  USES PassSupport
  SOURCES
    LinkCustomOp.cpp
    Origins.cpp
    Unlink.cpp
    UnlinkedPass.cpp)
