// Keeps machine code on disk between processes.
//
// An entry is one file: a checksum, the remarks as a line of JSON, and the
// object file. It appears whole, by renaming, and is checked after it is read
// into memory, so processes share a folder without locks.

#include "graph/Execution/CompileCache.h"

#include "CacheKey.h"
#include "graph/Support/Output.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <sys/time.h>

using namespace mlir;
using namespace mlir::graph;
using llvm::sys::Process;
namespace fs = llvm::sys::fs;

constexpr StringLiteral extension = ".graph-code";
constexpr size_t checksumBytes = 32;

llvm::Expected<CompileCache> CompileCache::open(StringRef place, Warn warn) {
  CompileCache cache;
  cache.warn = std::move(warn);
  SmallString<128> folder(place);
  if (folder.empty())
    folder = Process::GetEnv("GRAPH_CACHE").value_or("");
  if (folder == "off")
    return cache;
  if (folder.empty() && llvm::sys::path::cache_directory(folder))
    llvm::sys::path::append(folder, "graph-opt");
  cache.folder = folder.str();

  if (std::optional<std::string> bound = Process::GetEnv("GRAPH_CACHE_MIB")) {
    uint32_t mebibytes = 0;
    if (!llvm::to_integer(*bound, mebibytes, 10) || mebibytes == 0)
      return llvm::createStringError(
          "GRAPH_CACHE_MIB must be a positive number of mebibytes, but is '" +
          *bound + "'");
    cache.maxBytes = uint64_t(mebibytes) << 20;
  }
  return cache;
}

std::string CompileCache::getPath(StringRef key) const {
  return (folder + "/" + key + extension).str();
}

/// It covers the key, so an entry under another's name fails too.
static std::string computeChecksum(StringRef key, StringRef contents) {
  llvm::BLAKE3 hash;
  hash.update(key);
  hash.update(contents);
  return llvm::toStringRef(hash.final<checksumBytes>()).str();
}

llvm::Expected<CompileCache::Entry> CompileCache::read(StringRef key) const {
  // A mapped file that somebody truncates would raise SIGBUS.
  auto file = llvm::MemoryBuffer::getFile(getPath(key), /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  StringRef bytes = (*file)->getBuffer(),
            contents = bytes.substr(checksumBytes);
  if (!bytes.starts_with(computeChecksum(key, contents)))
    return llvm::createStringError("it is corrupt or truncated");
  auto [line, object] = contents.split('\n');
  llvm::Expected<RemarkLog> log = llvm::json::parse<RemarkLog>(line);
  if (!log)
    return log.takeError();
  return Entry{std::move(*log), object};
}

std::error_code CompileCache::write(StringRef key, const Entry &entry) const {
  llvm::json::Array log;
  for (const auto &remark : entry.remarks) {
    llvm::json::Object fields;
    for (const auto &[name, text] : remark)
      fields[name] = text;
    log.push_back(std::move(fields));
  }
  std::string contents;
  llvm::raw_string_ostream(contents)
      << llvm::json::Value(std::move(log)) << '\n'
      << entry.object;
  contents.insert(0, computeChecksum(key, contents));
  if (contents.size() > maxBytes)
    return std::make_error_code(std::errc::file_too_large);
  // Whoever can write here can run code as this user.
  if (std::error_code code = fs::create_directories(
          folder, /*IgnoreExisting=*/true, fs::perms::owner_all))
    return code;
  makeRoom(contents.size());
  return llvm::errorToErrorCode(
      writeOutput(getPath(key), [&](raw_ostream &out) {
        out << contents;
        return llvm::Error::success();
      }));
}

/// An entry, or the draft of one that a killed process left.
static bool belongsToCache(StringRef name) {
  return name.substr(cacheKeyLength).starts_with(extension) &&
         llvm::all_of(name.take_front(cacheKeyLength), llvm::isHexDigit);
}

void CompileCache::makeRoom(uint64_t incoming) const {
  std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> files;
  uint64_t total = incoming;
  std::error_code code;
  for (fs::directory_iterator file(folder, code), end; file != end && !code;
       file.increment(code)) {
    if (!belongsToCache(llvm::sys::path::filename(file->path())))
      continue;
    if (llvm::ErrorOr<fs::basic_file_status> status = file->status()) {
      files.emplace_back(status->getLastModificationTime(), status->getSize(),
                         file->path());
      total += status->getSize();
    }
  }
  llvm::sort(files);
  for (const auto &[lastUse, size, path] : files)
    if (total > maxBytes && !fs::remove(path))
      total -= size;
}

FailureOr<SmallString<0>> CompileCache::getOrCompile(ModuleOp module,
                                                     StringRef options,
                                                     Compile compile) {
  hit = false;
  if (folder.empty())
    return compile();
  FailureOr<std::string> key = computeCacheKey(
      module, (options + (remarks ? " with remarks" : " alone")).str());
  if (failed(key))
    return compile();
  RemarkLog unused;
  RemarkLog &log = remarks ? *remarks : unused;

  std::string path = getPath(*key);
  if (fs::is_regular_file(path)) {
    llvm::Expected<Entry> entry = read(*key);
    if (entry) {
      hit = true;
      utimes(path.c_str(), nullptr);
      llvm::append_range(log, entry->remarks);
      return std::move(entry->object);
    }
    std::string reason = llvm::toString(entry.takeError());
    // Otherwise another process has just evicted it.
    if (fs::exists(path))
      warn("compiling again, as the cache entry '" + path +
           "' cannot be used: " + reason);
  }

  // A hit could not repeat a diagnostic, so such code is not kept.
  bool isSilent = true;
  ScopedDiagnosticHandler listener(module.getContext(), [&](Diagnostic &) {
    isSilent = false;
    return failure();
  });
  size_t earlier = log.size();
  FailureOr<SmallString<0>> object = compile();
  if (failed(object) || !isSilent)
    return object;
  if (std::error_code code =
          write(*key, {ArrayRef(log).drop_front(earlier), *object}))
    warn("cannot keep the compiled code in the cache '" + folder +
         "': " + code.message() +
         " (GRAPH_CACHE names another folder, or "
         "'off'; GRAPH_CACHE_MIB bounds its size)");
  return object;
}
