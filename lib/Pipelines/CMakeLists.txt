graph_layer(Pipelines
  USES Concats Accumulation Layout Partition Optimizer Recompute Pipeline
    UpstreamToGraph StablehloToGraph Closures Recurrences GraphToRuntime Fusion
    Buffers MachineCode Verifier Report
  HEADERS graph/Registration.h graph/Transforms/Passes.h
  SOURCES
    ConditionalPasses.cpp
    Lowering.cpp
    Optimize.cpp
    Registration.cpp)
