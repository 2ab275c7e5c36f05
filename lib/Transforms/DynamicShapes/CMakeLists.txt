graph_layer(DynamicShapes
  USES PassSupport
  SOURCES
    LinkCustomOp.cpp
    Unlink.cpp
    UnlinkedPass.cpp
    ValueOrigins.cpp)
