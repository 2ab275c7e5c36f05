# Test-only companions of the CUDA runtime. They are kept out of lib/ and bin/.

add_library(GraphCudaStandIn MODULE
  StandIn/Attention.cpp StandIn/BatchNorm.cpp StandIn/Convolution.cpp StandIn/Device.cpp
  StandIn/Capture.cpp StandIn/Activation.cpp StandIn/Timeline.cpp
  StandIn/Launch.cpp StandIn/Matmul.cpp StandIn/Pooling.cpp
  StandIn/SecondStream.cpp StandIn/Softmax.cpp StandIn/View.cpp)
target_include_directories(GraphCudaStandIn PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_link_libraries(GraphCudaStandIn
  PRIVATE GraphCudaLibraries GraphRuntimeHeaders)
target_sources(GraphCudaStandIn PRIVATE
  StandIn/Ptx/Accesses.cpp StandIn/Ptx/Bitwise.cpp StandIn/Ptx/Comparisons.cpp
  StandIn/Ptx/Conversions.cpp StandIn/Ptx/Decoder.cpp StandIn/Ptx/Exchanges.cpp
  StandIn/Ptx/FloatBits.cpp StandIn/Ptx/Floats.cpp StandIn/Ptx/Grid.cpp
  StandIn/Ptx/Integers.cpp StandIn/Ptx/Memory.cpp StandIn/Ptx/Module.cpp
  StandIn/Ptx/Moves.cpp StandIn/Ptx/Opcode.cpp StandIn/Ptx/Scanner.cpp
  StandIn/Ptx/Symbols.cpp StandIn/Ptx/Traffic.cpp StandIn/Ptx/Warp.cpp)
if(TARGET GraphNcclLibrary)
  target_sources(GraphCudaStandIn PRIVATE StandIn/Nccl.cpp)
  target_link_libraries(GraphCudaStandIn PRIVATE GraphNcclLibrary)
endif()

add_executable(check-cuda-descriptors CheckDescriptors.cpp)
target_include_directories(check-cuda-descriptors
  PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_link_libraries(check-cuda-descriptors
  PRIVATE GraphRuntimeCuda GraphCudaLibraries)

set_target_properties(GraphCudaStandIn check-cuda-descriptors PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
