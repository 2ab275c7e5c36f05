graph_layer(Plugin
  USES Pipelines)

# It is loaded beside libGraph, and so is no part of it.
add_library(GraphPlugin MODULE Plugin.cpp)
set_target_properties(GraphPlugin PROPERTIES PREFIX "")
if(GRAPH_STATIC)
  # MLIR's symbols come from the host, so its libraries must stay out.
  add_dependencies(GraphPlugin Graph)
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET GraphPlugin APPEND PROPERTY ${property}
      "$<TARGET_PROPERTY:GraphMLIR,INTERFACE_${property}>")
  endforeach()
  target_link_libraries(GraphPlugin PRIVATE "$<TARGET_FILE:Graph>" GraphRuntime)
else()
  target_link_libraries(GraphPlugin PRIVATE Graph)
endif()
