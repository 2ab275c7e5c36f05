// Writes a user's output file whole or not at all.

#include "graph/Support/Output.h"

#include "graph/Support/Tool.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

using namespace mlir;
namespace fs = llvm::sys::fs;

static llvm::Error writeAll(llvm::raw_fd_ostream &stream, StringRef path,
                            function_ref<llvm::Error(raw_ostream &)> write) {
  llvm::Error result = write(stream);
  stream.flush();
  std::error_code code = stream.error();
  stream.clear_error();
  if (result || !code)
    return result;
  return llvm::createFileError(path, code);
}

/// Replacing the file behind /dev/stdout would lose what others write to it.
static bool isStandardOutput(StringRef path) {
  fs::file_status named, own;
  return !fs::status(path, named) && !fs::status(STDOUT_FILENO, own) &&
         fs::is_regular_file(own) && fs::equivalent(named, own);
}

llvm::Error graph::writeOutput(StringRef path,
                               function_ref<llvm::Error(raw_ostream &)> write) {
  if (isStandardOutput(path))
    path = "-";
  SmallString<128> target;
  bool isResolved = !fs::real_path(path, target);
  // Renaming would replace a link that leads to no name.
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path)) ||
      (!isResolved && fs::is_symlink_file(path))) {
    std::error_code code;
    llvm::raw_fd_ostream stream(path, code);
    return code ? llvm::createFileError(path, code)
                : writeAll(stream, path, write);
  }

  if (!isResolved)
    target = path;
  // Only the suffix is a pattern: the user's path may hold a percent sign.
  SmallString<32> suffix;
  fs::createUniquePath(".draft-%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  // The longest names have no room for it.
  constexpr size_t longestStem = 200;
  size_t length = llvm::sys::path::filename(target).size();
  StringRef stem =
      target.str().drop_back(length - std::min(length, longestStem));
  std::string draft = (stem + suffix).str();
  std::error_code code;
  llvm::raw_fd_ostream stream(draft, code, fs::CD_CreateNew);
  if (code)
    return llvm::createFileError(path, code);
  ScratchFile removal(draft);
  if (llvm::ErrorOr<fs::perms> mode = fs::getPermissions(target))
    std::ignore = fs::setPermissions(draft, *mode);
  if (llvm::Error failure = writeAll(stream, path, write))
    return failure;
  code = fs::rename(draft, target);
  return code ? llvm::createFileError(path, code) : llvm::Error::success();
}
