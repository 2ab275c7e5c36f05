graph_layer(RuntimeDialect
  SOURCES
    BufferTypes.cpp
    Descriptor.cpp
    RuntimeOps.cpp)
