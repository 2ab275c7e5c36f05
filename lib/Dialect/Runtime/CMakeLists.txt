graph_layer(RuntimeDialect
  USES Support
  SOURCES
    BufferTypes.cpp
    Descriptor.cpp
    RoutineFlops.cpp
    Routines.cpp
    RuntimeAttrs.cpp
    RuntimeOps.cpp
    Upgrade.cpp)
