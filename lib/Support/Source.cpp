// Reads a user's .mlir file.

#include "graph/Support/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

constexpr int maxNesting = 512;
/// The parser of affine expressions recurses at each operator.
constexpr int maxOperators = 512;
/// What an alias may stand for, beyond the length of the file.
constexpr size_t maxAliasBytes = 1 << 24;
constexpr uint64_t maxSourceBytes = uint64_t{4} << 30;

namespace {

/// Follows text just far enough to measure it with its aliases written out.
class NestingScanner {
public:
  explicit NestingScanner(StringRef text) : text(text) {}

  /// Returns the complaint, if any, and stops at its place.
  std::optional<std::string> run();
  size_t getPosition() const { return at; }

private:
  struct Alias {
    int depth = 0;
    size_t bytes = 0;
    /// Locations and debug information share parts and are never written out.
    bool isWrittenOut = false;
  };

  StringRef takeName();
  std::optional<std::string> visitAlias(StringRef name);
  std::optional<std::string> reach(int level);

  StringRef text;
  size_t at = 0;
  int depth = 0, operators = 0;
  /// The bracket that opened each level.
  char openers[maxNesting + 2] = {};
  llvm::StringMap<Alias> aliases;
  /// The alias whose definition is being read, and where its value starts.
  Alias *defining = nullptr;
  size_t valueStart = 0;
};

} // namespace

/// Leaves `at` on the name's last character.
StringRef NestingScanner::takeName() {
  bool hasSigil = !llvm::isAlpha(text[at]);
  size_t start = at;
  while (at + 1 < text.size() &&
         (llvm::isAlnum(text[at + 1]) ||
          StringRef(hasSigil ? "_$.-" : "_$.").contains(text[at + 1])))
    ++at;
  return text.slice(start, at + 1);
}

std::optional<std::string> NestingScanner::reach(int level) {
  if (defining)
    defining->depth = std::max(defining->depth, level);
  if (level <= maxNesting)
    return std::nullopt;
  return llvm::formatv("brackets nest past the limit of {0}", maxNesting);
}

std::optional<std::string> NestingScanner::visitAlias(StringRef name) {
  StringRef rest = text.substr(at + 1);
  if (depth == 0 && (rest = rest.ltrim()).consume_front("=")) {
    rest = rest.ltrim();
    valueStart = text.size() - rest.size();
    defining = &(aliases[name] = Alias{.isWrittenOut = name[0] == '!' ||
                                                       rest.starts_with("[") ||
                                                       rest.starts_with("{")});
    return std::nullopt;
  }
  Alias used = aliases.lookup(name);
  if (defining && defining->isWrittenOut &&
      (defining->bytes += used.bytes) > text.size() + maxAliasBytes)
    return llvm::formatv("aliases expand past the limit of {0} MiB",
                         maxAliasBytes >> 20);
  std::optional<std::string> problem = reach(depth + used.depth);
  return problem ? *problem + ", with those of " + name.str() : problem;
}

std::optional<std::string> NestingScanner::run() {
  for (; at < text.size(); ++at) {
    char c = text[at];
    size_t start = at;
    // Each of these starts an op, or a part of one, unless it is the value.
    if (depth == 0 && at != valueStart && StringRef("%@{\"").contains(c))
      defining = nullptr;
    std::optional<std::string> problem;
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
    } else if (c == '/' && text.substr(at).starts_with("//")) {
      start = at = std::min(text.find_first_of("\n\r", at), text.size());
    } else if (text.substr(at, 2) == "->" || text.substr(at, 2) == "<=") {
      ++at;
    } else if (c == '>' && depth > 0 && openers[depth] != '<') {
      // The comparison of an affine set.
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      depth = std::max(depth - 1, 0);
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      problem = reach(++depth);
      openers[depth] = c;
    } else if (c == '!' || c == '#') {
      problem = visitAlias(takeName());
    } else if (c == ',' || c == ':' || c == '=') {
      operators = 0;
    } else if (llvm::isAlpha(c)) {
      StringRef word = takeName();
      operators += word == "mod" || word == "floordiv" || word == "ceildiv";
    } else {
      operators += c == '+' || c == '-' || c == '*';
    }
    if (operators > maxOperators)
      problem = llvm::formatv(
          "an expression is past the limit of {0} operators", maxOperators);
    if (problem)
      return problem;
    if (defining)
      defining->bytes += at + 1 - start;
  }
  return std::nullopt;
}

std::optional<std::string>
graph::findDeepNesting(llvm::MemoryBufferRef source) {
  if (isBytecode(source))
    return std::nullopt;
  NestingScanner scanner(source.getBuffer());
  std::optional<std::string> problem = scanner.run();
  if (!problem)
    return std::nullopt;
  StringRef before = source.getBuffer().take_front(scanner.getPosition());
  return llvm::formatv("{0}:{1}:{2}: {3}", source.getBufferIdentifier(),
                       before.count('\n') + 1,
                       before.size() - before.rfind('\n'), *problem);
}

std::unique_ptr<llvm::MemoryBuffer> graph::readSource(StringRef path,
                                                      std::string *error) {
  auto refuse = [&](const Twine &message) {
    *error = message.str();
    return nullptr;
  };
  uint64_t bytes = 0;
  if (!llvm::sys::fs::file_size(path, bytes) && bytes > maxSourceBytes)
    return refuse(path + " is larger than the limit of " +
                  Twine(maxSourceBytes >> 30) + " GiB");
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, error);
  if (!file)
    return nullptr;
  StringRef text = file->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return refuse(path + " is in UTF-16; save it as UTF-8");
  if (std::optional<std::string> problem = findDeepNesting(*file))
    return refuse(*problem);
  if (!text.consume_front("\xEF\xBB\xBF"))
    return file;
  return llvm::MemoryBuffer::getMemBufferCopy(text,
                                              file->getBufferIdentifier());
}
