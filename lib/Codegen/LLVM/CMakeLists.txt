graph_layer(MachineCode
  USES Buffers CpuKernels GpuKernels
  SOURCES
    Externals.cpp
    HostBuilder.cpp
    HostChecks.cpp
    HostCode.cpp
    HostLaunches.cpp
    Image.cpp
    KernelLibrary.cpp
    LowerToLLVM.cpp
    MachineCode.cpp
    ScalarCode.cpp)

set_source_files_properties(MachineCode.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "GRAPH_LIBDEVICE=\"${GRAPH_LIBDEVICE}\"")
