add_subdirectory(Redistribution)

add_executable(check-op-rules CheckOpRules.cpp)
target_link_libraries(check-op-rules PRIVATE Graph)
add_dependencies(check-op-rules GraphTableGen)
set_target_properties(check-op-rules PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
