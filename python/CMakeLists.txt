find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  message(NOTICE "graph-opt: Python 3.11 or later with nanobind was not found; "
    "the graph_opt package is left out")
  return()
endif()

nanobind_add_module(GraphPython NB_SUPPRESS_WARNINGS
  native/Bindings.cpp native/Communicator.cpp native/Module.cpp
  native/Primitives.cpp native/Program.cpp native/RemarkLog.cpp)
target_link_libraries(GraphPython PRIVATE Graph GraphRuntime)
set_target_properties(GraphPython PROPERTIES OUTPUT_NAME _native)

if(NOT SKBUILD)
  # Beside the sources, so that python/ is importable as it stands.
  set_target_properties(GraphPython PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/graph_opt")
endif()
