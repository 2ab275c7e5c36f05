graph_layer(GraphToRuntime
  USES GraphToLinalg
  SOURCES
    AttentionCalls.cpp
    CollectiveCalls.cpp
    LibraryCalls.cpp
    Models/AttentionModels.cpp
    Models/DataModels.cpp
    Models/LayerModels.cpp
    Models/Models.cpp
    Models/ProductModels.cpp
    PythonCalls.cpp
    UpstreamCalls.cpp)

set_source_files_properties(Models/AttentionModels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "GRAPH_HAS_CUDNN_FRONTEND=$<TARGET_EXISTS:GraphCudnnFrontend>")
