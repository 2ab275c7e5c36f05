# Finds CUDA 13 with cuBLAS and cuDNN 9, as a toolkit or as NVIDIA's wheels.
# Defines the target GraphCudaLibraries if it does, and always sets GRAPH_PTXAS
# and GRAPH_LIBDEVICE to a path or to nothing.

set(toolkit /usr/local/cuda)
if(DEFINED ENV{CUDA_HOME})
  set(toolkit "$ENV{CUDA_HOME}")
endif()
set(GRAPH_CUDA_TOOLKIT "${toolkit}" CACHE PATH "A CUDA 13 toolkit with cuDNN 9")

# Everything comes from the one installation that `roots` make up, or nothing.
# The wheels have no unversioned library names, which FindCUDAToolkit needs.
function(graph_find_cuda roots)
  set(where PATHS ${roots} NO_DEFAULT_PATH NO_CACHE)
  set(includes "")
  foreach(header cuda_runtime_api.h crt/host_defines.h cublasLt.h cudnn.h)
    unset(found)
    find_path(found ${header} PATH_SUFFIXES include ${where})
    if(NOT found)
      return()
    endif()
    list(APPEND includes "${found}")
  endforeach()
  set(libraries "")
  foreach(library libcudart.so.13 libcublasLt.so.13 libcudnn.so.9
          libnvrtc.so.13)
    unset(found)
    find_file(found ${library} PATH_SUFFIXES lib64 lib ${where})
    if(NOT found)
      return()
    endif()
    list(APPEND libraries "${found}")
  endforeach()
  find_program(ptxas ptxas PATH_SUFFIXES bin ${where})
  find_file(libdevice libdevice.10.bc PATH_SUFFIXES nvvm/libdevice ${where})
  if(NOT ptxas OR NOT libdevice)
    return()
  endif()

  list(REMOVE_DUPLICATES includes)
  add_library(GraphCudaLibraries INTERFACE IMPORTED GLOBAL)
  target_include_directories(GraphCudaLibraries INTERFACE ${includes})
  target_link_libraries(GraphCudaLibraries INTERFACE ${libraries})
  set(GRAPH_PTXAS "${ptxas}" CACHE INTERNAL "")
  set(GRAPH_LIBDEVICE "${libdevice}" CACHE INTERNAL "")
endfunction()

set(GRAPH_PTXAS "" CACHE INTERNAL "")
set(GRAPH_LIBDEVICE "" CACHE INTERNAL "")
graph_find_cuda("${GRAPH_CUDA_TOOLKIT}")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  file(GLOB wheels "${prefix}/lib/python3*/site-packages/nvidia")
  if(wheels AND NOT TARGET GraphCudaLibraries)
    graph_find_cuda("${wheels}/cu13;${wheels}/cudnn")
  endif()
endforeach()

# NCCL comes apart from the toolkit. GraphNcclLibrary is defined if it is found.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND "/lib/python3*/site-packages/nvidia/nccl"
  OUTPUT_VARIABLE wheels)
set(where PATHS "${GRAPH_CUDA_TOOLKIT}" ${wheels} NO_CACHE)
find_path(ncclInclude nccl.h PATH_SUFFIXES include ${where})
find_library(ncclLibrary libnccl.so.2 PATH_SUFFIXES lib64 lib ${where})
if(ncclInclude AND ncclLibrary)
  add_library(GraphNcclLibrary INTERFACE IMPORTED GLOBAL)
  target_include_directories(GraphNcclLibrary INTERFACE "${ncclInclude}")
  target_link_libraries(GraphNcclLibrary INTERFACE "${ncclLibrary}")
endif()

# cuDNN's graph API is used through NVIDIA's headers, which come apart too.
find_path(frontendInclude cudnn_frontend.h PATH_SUFFIXES include NO_CACHE
  PATHS "${PROJECT_SOURCE_DIR}/.deps/cudnn-frontend" "${GRAPH_CUDA_TOOLKIT}")
if(frontendInclude AND TARGET GraphCudaLibraries)
  add_library(GraphCudnnFrontend INTERFACE IMPORTED GLOBAL)
  target_include_directories(GraphCudnnFrontend INTERFACE "${frontendInclude}")
endif()
