# The runtime: a core, and one library for each target whose dependencies exist.
# Its layers are core, then ranks, then cpu, cuda and mpi. A folder includes
# only those before it, as scripts/check_layers.py checks.

# Quick builds leave the compiler unoptimized, but the routines would be too slow.
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O0")
  add_compile_options(-O1)
endif()

add_library(GraphRuntimeHeaders INTERFACE)
target_include_directories(GraphRuntimeHeaders INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")

# graph_runtime_library(<target> <file name> <sources>...)
function(graph_runtime_library target name)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PUBLIC GraphRuntimeHeaders)
  # Never unloaded, since OpenMP's threads outlive the host's dlclose.
  target_link_options(${target} PRIVATE LINKER:--no-undefined,-z,nodelete)
  # Hidden, or oneDNN's inline C++ could bind to another version's in PyTorch.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    BUILD_RPATH "$ORIGIN")
endfunction()

find_package(Threads REQUIRED)
graph_runtime_library(GraphRuntime graph_runtime
  core/Api.cpp core/Calls.cpp core/Descriptor.cpp core/Device.cpp
  core/Error.cpp core/Faults.cpp core/HostDevice.cpp core/Memory.cpp
  core/Fork.cpp core/Problems.cpp core/UpdatedInputs.cpp
  core/Foreign.cpp core/Producers.cpp core/Program.cpp core/RoutineCache.cpp)
target_sources(GraphRuntime PRIVATE
  ranks/CarriedTransport.cpp
  ranks/Collective.cpp ranks/Combine.cpp ranks/Communicator.cpp
  ranks/HostLink.cpp ranks/Membership.cpp ranks/Rendezvous.cpp
  ranks/Routines.cpp ranks/Shuffles.cpp ranks/StartedCollectives.cpp
  ranks/ThreadLane.cpp ranks/ThreadTransport.cpp)
target_link_libraries(GraphRuntime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  graph_runtime_library(GraphRuntimeMpi graph_runtime_mpi
    mpi/Job.cpp mpi/MpiTransport.cpp mpi/PacedExchange.cpp)
  target_link_libraries(GraphRuntimeMpi PRIVATE GraphRuntime MPI::MPI_CXX)
else()
  message(NOTICE "graph-opt: MPI was not found; ranks can only be threads")
endif()

find_package(dnnl 3 CONFIG QUIET)
if(dnnl_FOUND)
  graph_runtime_library(GraphRuntimeCpu graph_runtime_cpu
    cpu/Convolution.cpp cpu/CpuDevice.cpp cpu/LoneCall.cpp cpu/Matmul.cpp
    cpu/PrimitiveChain.cpp cpu/Softmax.cpp cpu/attention/Arithmetic.cpp
    cpu/attention/Attention.cpp cpu/attention/Problem.cpp)
  target_sources(GraphRuntimeCpu PRIVATE
    cpu/Argsort.cpp cpu/GroupedMatmul.cpp cpu/Limits.cpp)
  foreach(isa AVX2 AVX512 BF16)
    add_library(GraphRuntime${isa} OBJECT
      cpu/simd/BlockProduct.cpp cpu/simd/ConvolutionProduct.cpp
      cpu/simd/Product.cpp cpu/simd/Routines.cpp cpu/simd/SmallProduct.cpp
      cpu/simd/Windows.cpp)
    if(NOT isa STREQUAL BF16)
      target_sources(GraphRuntime${isa} PRIVATE
        cpu/simd/Depthwise.cpp cpu/simd/Winograd.cpp cpu/simd/WinogradImages.cpp)
    endif()
    target_compile_definitions(GraphRuntime${isa} PRIVATE GRAPH_FOR_${isa})
    target_include_directories(GraphRuntime${isa} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(GraphRuntime${isa} PRIVATE GraphRuntimeHeaders)
    set_target_properties(GraphRuntime${isa} PROPERTIES POSITION_INDEPENDENT_CODE ON
      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_sources(GraphRuntimeCpu PRIVATE $<TARGET_OBJECTS:GraphRuntime${isa}>)
  endforeach()
  target_link_libraries(GraphRuntimeCpu
    PUBLIC GraphRuntime PRIVATE DNNL::dnnl -l:libgomp.so.1)
elseif(SKBUILD)
  # pip would hide a notice, and the package's default target would be missing.
  message(FATAL_ERROR "graph-opt: oneDNN 3 was not found; install the "
    "requirements of pyproject.toml's build-system")
else()
  message(NOTICE "graph-opt: oneDNN 3 was not found; the cpu target is left out")
endif()

include(GraphCuda)
if(TARGET GraphCudaLibraries)
  graph_runtime_library(GraphRuntimeCuda graph_runtime_cuda
    cuda/BatchNorm.cpp cuda/Convolution.cpp cuda/CudaDevice.cpp cuda/Matmul.cpp
    cuda/Pooling.cpp cuda/Routines.cpp cuda/StagedConvolution.cpp
    cuda/FusedBatchNorm.cpp cuda/Replayer.cpp cuda/Softmax.cpp cuda/Tensors.cpp)
  target_sources(GraphRuntimeCuda PRIVATE
    cuda/CudaMemory.cpp cuda/DeviceSeeds.cpp cuda/Handles.cpp cuda/PtxModule.cpp
    cuda/Search.cpp)
  target_link_libraries(GraphRuntimeCuda
    PUBLIC GraphRuntime PRIVATE GraphCudaLibraries)
  if(TARGET GraphCudnnFrontend)
    target_sources(GraphRuntimeCuda PRIVATE
      cuda/Attention.cpp cuda/AttentionGraph.cpp)
    target_link_libraries(GraphRuntimeCuda PRIVATE GraphCudnnFrontend ${CMAKE_DL_LIBS})
    target_compile_definitions(GraphRuntimeCuda PRIVATE GRAPH_HAS_CUDNN_FRONTEND)
    # It only describes problems, and optimizing it takes a minute.
    set_source_files_properties(cuda/AttentionGraph.cpp PROPERTIES
      COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS CUDNN_FRONTEND_SKIP_JSON_LIB)
  else()
    message(NOTICE "graph-opt: cudnn_frontend.h was not found; the cuda target "
      "has no fused attention")
  endif()
  if(TARGET GraphNcclLibrary)
    graph_runtime_library(GraphRuntimeNccl graph_runtime_nccl
      cuda/NcclLane.cpp cuda/NcclLink.cpp)
    target_link_libraries(GraphRuntimeNccl
      PRIVATE GraphRuntime GraphCudaLibraries GraphNcclLibrary)
  else()
    message(NOTICE "graph-opt: NCCL was not found; the cuda target has no "
      "collectives")
  endif()
else()
  message(NOTICE "graph-opt: CUDA 13 with cuDNN 9 was not found; the cuda "
    "target is left out (scripts/setup --full installs them)")
endif()
