# Unit tests of lib/Parallel. They are kept out of bin/.

add_executable(check-layouts KnownCases.cpp SeededCases.cpp Simulation.cpp)
target_link_libraries(check-layouts PRIVATE Graph)
set_target_properties(check-layouts PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
