graph_sources(
  Buffers/Bufferize.cpp
  Buffers/BufferizeEdges.cpp
  Buffers/Frames.cpp
  Buffers/Liveness.cpp
  Buffers/Packing.cpp
  Buffers/Storage.cpp
  Buffers/Updates.cpp
  Closures/ConvertClosures.cpp
  Closures/ForwardResults.cpp
  Closures/Layouts.cpp
  ConvertGraph.cpp
  GPU/GpuKernel.cpp
  GPU/IntroduceCombines.cpp
  GPU/KernelFrame.cpp
  GPU/LaneExchange.cpp
  GPU/LoopMatch.cpp
  GPU/MergeKernels.cpp
  GPU/PadProducts.cpp
  GPU/SharedTask.cpp
  GPU/SplitReductions.cpp
  GPU/Stages.cpp
  GPU/ThreadPlan.cpp
  GPU/VectorBody.cpp
  LLVM/Descriptor.cpp
  LLVM/Kernel.cpp
  LLVM/Externals.cpp
  LLVM/HostBuilder.cpp
  LLVM/HostChecks.cpp
  LLVM/HostCode.cpp
  LLVM/HostLaunches.cpp
  LLVM/Image.cpp
  LLVM/KernelBuilder.cpp
  LLVM/KernelLibrary.cpp
  LLVM/LoopNest.cpp
  LLVM/LowerToLLVM.cpp
  LLVM/MachineCode.cpp
  LLVM/ScalarCode.cpp
  LLVM/VectorMath.cpp
  Library/AttentionCalls.cpp
  Library/CollectiveCalls.cpp
  Library/LibraryCalls.cpp
  Library/PythonCalls.cpp
  Library/UpstreamCalls.cpp
  Linalg/Barriers.cpp
  Linalg/Convolution.cpp
  Linalg/Elementwise.cpp
  Linalg/Emitter.cpp
  Linalg/Indexing.cpp
  Linalg/Kernels.cpp
  Linalg/LowerOps.cpp
  Linalg/Normalization.cpp
  Linalg/Pooling.cpp
  Linalg/Recompute.cpp
  Linalg/Reduction.cpp
  Linalg/Scalar.cpp
  Linalg/Shape.cpp
  Raise/Moves.cpp
  Raise/Products.cpp
  Raise/Raiser.cpp
  Raise/RaiseToGraph.cpp
  Raise/Sources.cpp
  Raise/Tosa.cpp
  Raise/Windows.cpp
  RuntimeOps.cpp
  Shapes/CheckUpstream.cpp
  Shapes/GuardKernels.cpp
  Shapes/HoistPhases.cpp
  Shapes/InferOnHost.cpp
  Shapes/ShapeTable.cpp
  Target.cpp)

set_source_files_properties(LLVM/MachineCode.cpp TARGET_DIRECTORY Graph PROPERTIES
  COMPILE_DEFINITIONS "GRAPH_LIBDEVICE=\"${GRAPH_LIBDEVICE}\""
  SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(Library/AttentionCalls.cpp TARGET_DIRECTORY Graph
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "GRAPH_HAS_CUDNN_FRONTEND=$<TARGET_EXISTS:GraphCudnnFrontend>")
set_source_files_properties(Buffers/Packing.cpp TARGET_DIRECTORY Graph PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/runtime")
