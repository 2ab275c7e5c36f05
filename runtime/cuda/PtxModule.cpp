// A program's generated kernels, loaded on a GPU.

#include "cuda/PtxModule.h"

#include <charconv>

using namespace graph::runtime;

/// The number after the first `directive`, or `otherwise`.
static int readDirective(std::string_view text, std::string_view directive,
                         int otherwise) {
  if (size_t at = text.find(directive); at != std::string_view::npos)
    std::from_chars(text.data() + at + directive.size(),
                    text.data() + text.size(), otherwise);
  return otherwise;
}

PtxModule::PtxModule(const char *ptx, int gpu) : text(ptx) {
  int major = 0, minor = 0, needed = readDirective(text, ".target sm_", 0);
  GRAPH_CHECKED(cudaDeviceGetAttribute, &major,
                cudaDevAttrComputeCapabilityMajor, gpu);
  GRAPH_CHECKED(cudaDeviceGetAttribute, &minor,
                cudaDevAttrComputeCapabilityMinor, gpu);
  if (10 * major + minor < needed)
    fail("this GPU has compute capability ", major, ".", minor,
         ", but the program needs ", needed / 10, ".", needed % 10,
         needed == 80 ? " for its bf16" : "");
  cudaLibrary_t loaded = nullptr;
  GRAPH_CHECKED(cudaLibraryLoadData, &loaded, ptx, nullptr, nullptr, 0, nullptr,
                nullptr, 0);
  library.reset(loaded);
}

PtxModule::Kernel PtxModule::getKernel(const char *name) {
  Kernel &kernel = kernels[name];
  if (kernel.handle)
    return kernel;
  GRAPH_CHECKED(cudaLibraryGetKernel, &kernel.handle, library.get(), name);
  std::string_view heading =
      text.substr(text.find(".entry " + std::string(name) + "("));
  kernel.blockSize =
      readDirective(heading.substr(0, heading.find('{')), ".reqntid ", 256);
  return kernel;
}
