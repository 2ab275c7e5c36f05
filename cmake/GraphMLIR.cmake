# Finds MLIR 22 and defines the helpers for code that is built against it.

find_package(MLIR CONFIG QUIET HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "graph-opt needs MLIR 22, which was not found. Install "
    "it (on Debian: libmlir-22-dev mlir-22-tools llvm-22-dev), or point "
    "-DMLIR_DIR at the folder that holds MLIRConfig.cmake.")
elseif(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "graph-opt needs MLIR 22, but ${MLIR_DIR} has "
    "${LLVM_PACKAGE_VERSION}. Point -DMLIR_DIR at an MLIR 22 installation.")
endif()

# With the shared libraries, driver, plugin and Python module can meet in a
# process, which must never hold two copies of a dialect or of LLVM's options.
include(CMakeDependentOption)
cmake_dependent_option(GRAPH_STATIC
  "Build libGraph.a, and link MLIR's static libraries" OFF "TARGET MLIR" ON)

add_library(GraphMLIR INTERFACE)
if(GRAPH_STATIC)
  set(llvm LLVM)
  if(NOT LLVM_LINK_LLVM_DYLIB)
    llvm_map_components_to_libnames(llvm
      irreader linker orcjit passes ${LLVM_TARGETS_TO_BUILD})
  endif()
  target_link_libraries(GraphMLIR INTERFACE
    MLIRExecutionEngineUtils MLIRLspServerLib MLIROptLib
    MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses
    MLIRToLLVMIRTranslationRegistration ${llvm})
else()
  target_link_libraries(GraphMLIR INTERFACE MLIR LLVM)
endif()
target_include_directories(GraphMLIR INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_include_directories(GraphMLIR SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_compile_definitions(GraphMLIR INTERFACE
  GRAPH_VERSION="${PROJECT_VERSION}")
target_compile_options(GraphMLIR INTERFACE -fvisibility-inlines-hidden)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(GraphMLIR INTERFACE -fno-rtti)
endif()

set(GraphOpt_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
include(GraphTableGen)
