// How a command-line tool starts, and how it ends when it cannot go on.

#include "graph/Support/Tool.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <mutex>
#include <sys/uio.h>
#include <unistd.h>

using namespace mlir::graph;

/// Handlers get no context. It is null in a process that is not our tool.
static const char *toolName = nullptr;

/// It allocates nothing and takes no lock, so a signal handler may call it.
static void removeDraftsAndSay(const char *label, const char *message) {
  llvm::sys::RunInterruptHandlers();
  auto part = [](const char *text) {
    return iovec{const_cast<char *>(text), std::strlen(text)};
  };
  iovec line[] = {part(toolName), part(label), part(message), part("\n")};
  std::ignore = writev(STDERR_FILENO, line, std::size(line));
}

/// Ends by the signal itself, which tells a shell to stop its script too.
static void endInterrupted(int number) {
  removeDraftsAndSay(": ", "interrupted");
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  std::raise(number);
  // A container's first process survives its own signals.
  _exit(128 + number);
}

[[noreturn]] static void endWithError(const char *message) {
  // Of several threads that run out of memory, one reports it.
  static std::mutex first;
  first.lock();
  removeDraftsAndSay(": error: ", message);
  _exit(EXIT_FAILURE);
}

Tool::Tool(const char *name, int &argc, char **&argv) {
  toolName = name;
  std::pair<int, struct sigaction> interrupts[] = {
      {SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}};
  for (auto &[number, inherited] : interrupts)
    sigaction(number, nullptr, &inherited);

  // LLVM installs its handlers only this once, so ours stay.
  setUp.emplace(argc, argv);
  for (auto &[number, action] : interrupts) {
    // What nohup or a shell's `&` ignores stays ignored.
    if (action.sa_handler != SIG_IGN)
      action.sa_handler = endInterrupted;
    sigfillset(&action.sa_mask);
    sigaction(number, &action, nullptr);
  }
  std::signal(SIGXFSZ, SIG_IGN);

  // InitLLVM has sent a failed `new` here too.
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { endWithError("out of memory"); });
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { endWithError(reason); });
  llvm::setBugReportMsg("This crash is a bug in graph-opt. Please report it "
                        "with the input and the lines below.\n");
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream &os) {
    os << toolName << " " GRAPH_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
}

ScratchFile::ScratchFile(llvm::StringRef path) : path(path) {
  if (toolName)
    llvm::sys::RemoveFileOnSignal(path);
}

ScratchFile::~ScratchFile() {
  std::ignore = llvm::sys::fs::remove(path);
  llvm::sys::DontRemoveFileOnSignal(path);
}
