graph_layer(RuntimeDialect
  USES Support
  SOURCES
    BufferTypes.cpp
    Descriptor.cpp
    Routines.cpp
    RuntimeAttrs.cpp
    RuntimeOps.cpp
    Upgrade.cpp)
