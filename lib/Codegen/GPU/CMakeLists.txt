graph_layer(GpuKernels
  USES Kernels
  SOURCES
    GpuKernel.cpp
    IntroduceCombines.cpp
    KernelBatch.cpp
    KernelFrame.cpp
    LaneExchange.cpp
    LoopMatch.cpp
    MergeKernels.cpp
    PadProducts.cpp
    Passes.cpp
    SharedTask.cpp
    SplitReductions.cpp
    Stages.cpp
    ThreadPlan.cpp
    VectorBody.cpp)
