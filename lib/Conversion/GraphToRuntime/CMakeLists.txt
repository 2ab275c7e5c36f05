graph_layer(GraphToRuntime
  USES GraphToLinalg
  SOURCES
    AttentionCalls.cpp
    CollectiveCalls.cpp
    LibraryCalls.cpp
    PythonCalls.cpp
    UpstreamCalls.cpp)

set_source_files_properties(AttentionCalls.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "GRAPH_HAS_CUDNN_FRONTEND=$<TARGET_EXISTS:GraphCudnnFrontend>")
