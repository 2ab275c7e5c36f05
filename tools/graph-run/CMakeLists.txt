add_executable(graph-run
  Calibration.cpp
  Check.cpp
  Difference.cpp
  graph-run.cpp
  Launching.cpp
  Options.cpp
  Printing.cpp
  RankRunner.cpp
  Rounding.cpp
  Runner.cpp
  Safetensors.cpp
  SeededInputs.cpp
  Timing.cpp
  Tracer.cpp
  Widening.cpp)
target_link_libraries(graph-run PRIVATE Graph GraphRuntime)
