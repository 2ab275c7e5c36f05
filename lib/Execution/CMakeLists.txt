graph_layer(Execution
  USES Pipelines
  SOURCES
    CacheKey.cpp
    CompileCache.cpp
    Edge.cpp
    Executable.cpp
    HostTensor.cpp
    Launcher.cpp
    MemoryLimit.cpp
    PeakMeter.cpp
    Rank.cpp)

target_link_libraries(Graph PUBLIC GraphRuntime PRIVATE ${CMAKE_DL_LIBS})
# The compile cache tells builds apart by it.
target_link_options(Graph PUBLIC LINKER:--build-id=sha1)
