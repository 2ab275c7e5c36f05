// Names a compilation by everything that its result depends on.

#include "CacheKey.h"

#include "graph/Codegen/LLVM/MachineCode.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <link.h>
#include <unistd.h>

using namespace mlir;

/// The notes of the loaded library that holds `code`, which include its build
/// ID. They are read from memory, as the file may have been rebuilt since.
template <typename Function>
static std::string readBuildNotes(Function *code) {
  struct Search {
    uintptr_t address;
    std::string notes;
  } search{reinterpret_cast<uintptr_t>(code)};
  auto visit = [](dl_phdr_info *library, size_t, void *context) {
    auto &[address, notes] = *static_cast<Search *>(context);
    ArrayRef segments(library->dlpi_phdr, library->dlpi_phnum);
    auto getStart = [&](auto &segment) {
      return library->dlpi_addr + segment.p_vaddr;
    };
    if (llvm::none_of(segments, [&, address = address](auto &segment) {
          return address - getStart(segment) < segment.p_memsz;
        }))
      return 0;
    for (auto &segment : segments)
      if (segment.p_type == PT_NOTE)
        notes.append(reinterpret_cast<char *>(getStart(segment)),
                     segment.p_memsz);
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.notes;
}

static std::vector<std::string> describeCompiler() {
  std::vector<std::string> facts{GRAPH_VERSION,
                                 readBuildNotes(&describeCompiler),
                                 readBuildNotes(&writeBytecodeToFile),
                                 readBuildNotes(&llvm::sys::getHostCPUName),
                                 llvm::sys::getHostCPUName().str()};
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.getValue())
      facts.push_back(feature.getKey().str());
  for (char **variable = environ; *variable; ++variable)
    if (StringRef text = *variable;
        text.starts_with("GRAPH_") && !text.starts_with("GRAPH_CACHE"))
      facts.push_back(text.str());
  llvm::sys::fs::file_status libdevice;
  if (!llvm::sys::fs::status(graph::getLibdevicePath(), libdevice))
    facts.push_back(
        llvm::utostr(libdevice.getSize()) + " bytes of libdevice from " +
        llvm::itostr(llvm::sys::toTimeT(libdevice.getLastModificationTime())));
  llvm::sort(facts);
  return facts;
}

FailureOr<std::string> graph::computeCacheKey(ModuleOp module,
                                              StringRef options) {
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  if (failed(writeBytecodeToFile(module, stream)))
    return failure();
  llvm::BLAKE3 hash;
  auto add = [&](StringRef part) {
    hash.update(llvm::utostr(part.size()) + ":");
    hash.update(part);
  };
  add(bytecode);
  add(options);
  llvm::for_each(describeCompiler(), add);
  return llvm::toHex(hash.final<cacheKeyLength / 2>(), /*LowerCase=*/true);
}
