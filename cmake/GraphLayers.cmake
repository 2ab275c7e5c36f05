# graph_layer(<name> [USES <layers>...] [HEADERS <paths>...] SOURCES <files>...)
#
# Makes the current folder of lib/ an object library within libGraph. It may
# include the layers that it uses, and those that they use;
# scripts/check_layers.py holds it to that. Its public headers are in the twin
# folder of include/graph, or listed as HEADERS. A Passes.td there gives
# register<name>Passes().
function(graph_layer name)
  cmake_parse_arguments(layer "" "" "USES;HEADERS;SOURCES" ${ARGN})
  foreach(used IN LISTS layer_USES)
    if(NOT TARGET GraphLayer${used})
      message(FATAL_ERROR "${name} uses ${used}, which is not below it")
    endif()
  endforeach()
  if(NOT layer_SOURCES)
    return()
  endif()

  set(target GraphLayer${name})
  add_library(${target} OBJECT ${layer_SOURCES})
  target_link_libraries(${target} PRIVATE GraphMLIR GraphRuntimeHeaders)
  add_dependencies(${target} GraphTableGen)
  target_sources(Graph PRIVATE $<TARGET_OBJECTS:${target}>)
  graph_group_by_folder(${target})

  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}/lib" "${CMAKE_CURRENT_SOURCE_DIR}")
  if(EXISTS "${PROJECT_SOURCE_DIR}/include/graph/${folder}/Passes.td")
    set(CMAKE_CURRENT_SOURCE_DIR "${PROJECT_SOURCE_DIR}/include/graph/${folder}")
    set(CMAKE_CURRENT_BINARY_DIR "${PROJECT_BINARY_DIR}/include/graph/${folder}")
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    graph_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name ${name})
  endif()

  if(name STREQUAL GraphDialect)
    target_precompile_headers(${target} PRIVATE
      <mlir/Dialect/Arith/IR/Arith.h>
      <mlir/Dialect/Func/IR/FuncOps.h>
      <mlir/Dialect/LLVMIR/LLVMDialect.h>
      <mlir/Dialect/Linalg/IR/Linalg.h>
      <mlir/Dialect/Math/IR/Math.h>
      <mlir/Dialect/MemRef/IR/MemRef.h>
      <mlir/Dialect/SCF/IR/SCF.h>
      <mlir/Dialect/Tensor/IR/Tensor.h>
      <mlir/IR/Matchers.h>
      <mlir/IR/Remarks.h>
      <mlir/Pass/PassManager.h>
      <graph/Dialect/GraphOps.h>)
  elseif(TARGET GraphLayerGraphDialect)
    target_precompile_headers(${target} REUSE_FROM GraphLayerGraphDialect)
  endif()
endfunction()
