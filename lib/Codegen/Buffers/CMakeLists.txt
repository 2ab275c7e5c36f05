graph_layer(Buffers
  USES GraphToLinalg
  SOURCES
    Bufferize.cpp
    BufferizeEdges.cpp
    Frames.cpp
    Hazards.cpp
    OrderUpdates.cpp
    Packing.cpp
    Passes.cpp
    PlannedRun.cpp
    Rooms.cpp
    Storage.cpp
    UpdateSchedule.cpp
    Updates.cpp)

set_source_files_properties(Packing.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/runtime")
