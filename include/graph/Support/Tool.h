// How a command-line tool starts, and how it ends when it cannot go on.

#ifndef GRAPH_SUPPORT_TOOL_H
#define GRAPH_SUPPORT_TOOL_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/InitLLVM.h"

#include <optional>
#include <string>

namespace mlir::graph {

/// Takes the place of llvm::InitLLVM at the top of `main`, and sets --version.
///
/// SIGINT, SIGTERM and SIGHUP print "<name>: interrupted" and end the process
/// by that signal. A failed allocation or one of LLVM's fatal errors prints an
/// error and exits with 1. Drafts of files are removed first. A write past the
/// limit on file sizes fails like one to a full disk.
class Tool {
public:
  /// `name` must be a literal.
  Tool(const char *name, int &argc, char **&argv);

private:
  std::optional<llvm::InitLLVM> setUp;
};

/// Removes the file at `path` when the scope ends, or a Tool's process does.
/// Unlike LLVM's TempFile, it installs no signal handlers in another host.
class ScratchFile {
public:
  explicit ScratchFile(llvm::StringRef path);
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile();

private:
  std::string path;
};

} // namespace mlir::graph

#endif // GRAPH_SUPPORT_TOOL_H
