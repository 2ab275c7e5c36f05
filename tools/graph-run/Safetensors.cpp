// Reads and writes lists of tensors as safetensors files.
//
// A file is the length of a JSON header as a little-endian u64, the header, and
// the tensors' bytes with no gaps. It is read as a stream, so that no data is
// held twice, and none is read unless the header fits the program.

#include "Safetensors.h"

#include "graph/Support/Output.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cstdio>

using namespace mlir;
using namespace mlir::graph;
using llvm::Error;
using llvm::Expected;
namespace json = llvm::json;

namespace {
struct Entry {
  std::string name;
  uint64_t number = 0;
  HostType type;
  int64_t begin = 0;
  int64_t end = 0;
};
} // namespace

/// Indexed by GraphElementType.
static constexpr StringLiteral dtypeNames[] = {
    "F16", "BF16", "F32", "F64", "BOOL", "I8", "I16", "I32", "I64"};
static_assert(std::size(dtypeNames) == GraphI64 + 1);

static constexpr size_t lengthBytes = sizeof(uint64_t);
static constexpr size_t maxHeaderMebibytes = 16;

template <typename... Values>
static Error refuse(const char *format, Values &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Values>(values)...).str());
}

/// LLVM's JSON parser recurses, so a deep header would overflow the stack.
static bool nestsTooDeeply(StringRef header) {
  constexpr int64_t limit = 32;
  int64_t depth = 0;
  bool inString = false;
  for (size_t i = 0; i < header.size() && depth <= limit; ++i) {
    char c = header[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\';
    else
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > limit;
}

static Expected<Entry> parseEntry(StringRef name, const json::Value &value) {
  std::string dtype;
  std::vector<int64_t> shape, offsets;
  json::Path::Root root(name);
  json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("dtype", dtype) || !fields.map("shape", shape) ||
      !fields.map("data_offsets", offsets))
    return refuse("bad header: {0}", toString(root.getError()));

  const StringLiteral *known = llvm::find(dtypeNames, dtype);
  if (known == std::end(dtypeNames))
    return refuse("tensor '{0}' has dtype {1}; it must be one of {2}", name,
                  dtype, llvm::make_range(dtypeNames, std::end(dtypeNames)));
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return refuse("tensor '{0}' has a negative size", name);
  if (offsets.size() != 2 || offsets[0] < 0 || offsets[1] < offsets[0])
    return refuse("the data_offsets of tensor '{0}' must be a begin and an "
                  "end, with 0 <= begin <= end",
                  name);

  Entry entry{.name = name.str(), .begin = offsets[0], .end = offsets[1]};
  entry.type.element = static_cast<GraphElementType>(known - dtypeNames);
  entry.type.shape.assign(shape.begin(), shape.end());
  if (entry.type.getBytes() != entry.end - entry.begin)
    return refuse("tensor '{0}' has {1} bytes, which is not the size of a {2}",
                  name, entry.end - entry.begin, entry.type.str());
  return entry;
}

static Expected<std::vector<Entry>> parseHeader(StringRef header) {
  if (nestsTooDeeply(header))
    return refuse("bad header: it nests too deeply");
  Expected<json::Value> value = json::parse(header);
  if (!value)
    return refuse("bad header: {0}", toString(value.takeError()));
  const json::Object *object = value->getAsObject();
  if (!object)
    return refuse("bad header: it must be a JSON object");

  // The object is unordered, and messages should not be.
  std::vector<Entry> entries;
  for (const auto *member : json::sortedElements(*object)) {
    if (member->first == "__metadata__")
      continue;
    if (Error error = parseEntry(member->first, member->second)
                          .moveInto(entries.emplace_back()))
      return error;
  }
  return entries;
}

/// Checks that the tensors follow each other without gaps or overlaps.
static Error checkOffsets(MutableArrayRef<Entry> entries) {
  llvm::sort(entries, [](const Entry &a, const Entry &b) {
    return std::tie(a.begin, a.end, a.name) < std::tie(b.begin, b.end, b.name);
  });
  int64_t covered = 0;
  for (const Entry &entry : entries) {
    if (entry.begin != covered)
      return refuse("tensor '{0}' begins at offset {1}, but the data before it "
                    "ends at {2}",
                    entry.name, entry.begin, covered);
    covered = entry.end;
  }
  return Error::success();
}

static Error sortByNumber(MutableArrayRef<Entry> entries) {
  constexpr StringLiteral advice =
      "name the inputs by their position, with one prefix: \"0\", \"1\", ... "
      "or \"arg0\", \"arg1\", ...";
  auto getPrefix = [](StringRef name) { return name.rtrim("0123456789"); };
  for (Entry &entry : entries) {
    StringRef name = entry.name, prefix = getPrefix(name);
    if (name.drop_front(prefix.size()).getAsInteger(10, entry.number))
      return refuse("the name '{0}' does not end in a position; {1}", name,
                    advice);
    if (prefix != getPrefix(entries.front().name))
      return refuse("the names '{0}' and '{1}' have different prefixes; {2}",
                    entries.front().name, name, advice);
  }
  llvm::sort(entries, [](const Entry &a, const Entry &b) {
    return std::tie(a.number, a.name) < std::tie(b.number, b.name);
  });
  for (size_t i = 1; i < entries.size(); ++i)
    if (entries[i - 1].number == entries[i].number)
      return refuse("the names '{0}' and '{1}' give the same position; {2}",
                    entries[i - 1].name, entries[i].name, advice);
  return Error::success();
}

static Expected<HostTensors> allocateTensors(ArrayRef<Entry> entries,
                                             ArrayRef<HostType> types) {
  if (entries.size() != types.size())
    return refuse("the file holds {0} tensors, but the program takes {1}",
                  entries.size(), types.size());
  HostTensors tensors;
  for (auto [position, entry, type] : llvm::enumerate(entries, types)) {
    if (!type.admits(entry.type))
      return refuse("tensor '{0}' is a {1}, but input {2} is a {3}", entry.name,
                    entry.type.str(), position, type.str());
    Expected<HostTensor> tensor = HostTensor::allocate(entry.type);
    if (!tensor)
      return tensor.takeError();
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

static Error readData(std::FILE *file, ArrayRef<Entry> entries,
                      MutableArrayRef<HostTensor> tensors) {
  auto order = llvm::to_vector(llvm::seq(entries.size()));
  std::ranges::sort(order, {}, [&](size_t i) { return entries[i].begin; });
  size_t described = 0, found = 0;
  for (size_t i : order) {
    size_t bytes = tensors[i].getBytes().size();
    described += bytes;
    found += std::fread(tensors[i].data(), 1, bytes, file);
  }
  if (found != described || std::fgetc(file) != EOF)
    return refuse(
        "the header describes {0} bytes of data, but the file has {1}",
        described, found == described ? "more" : std::to_string(found));

  auto isBoolean = [](char byte) { return byte == 0 || byte == 1; };
  for (auto [entry, tensor] : llvm::zip_equal(entries, tensors))
    if (entry.type.element == GraphI1 &&
        !llvm::all_of(tensor.getBytes(), isBoolean))
      return refuse("boolean tensor '{0}' holds a byte other than 0 and 1",
                    entry.name);
  return Error::success();
}

static Expected<std::vector<Entry>> readHeader(std::FILE *file) {
  char length[lengthBytes];
  if (size_t found = std::fread(length, 1, lengthBytes, file);
      found < lengthBytes)
    return refuse("not a safetensors file: it has only {0} bytes", found);
  uint64_t announced = llvm::support::endian::read64le(length);
  if (announced > maxHeaderMebibytes << 20)
    return refuse("not a safetensors file: it announces a header of {0} bytes, "
                  "which is past the limit of {1} MiB",
                  announced, maxHeaderMebibytes);
  std::string header(announced, 0);
  if (size_t found = std::fread(header.data(), 1, announced, file);
      found < announced)
    return refuse("not a safetensors file, or cut short: it announces a header "
                  "of {0} bytes, but only {1} follow",
                  announced, found);
  return parseHeader(header);
}

static Expected<HostTensors>
readTensors(std::FILE *file, ArrayRef<HostType> types, bool onlyLeading) {
  Expected<std::vector<Entry>> entries = readHeader(file);
  if (!entries)
    return entries.takeError();
  if (Error error = checkOffsets(*entries))
    return error;
  if (Error error = sortByNumber(*entries))
    return error;
  Expected<HostTensors> tensors = allocateTensors(
      *entries, onlyLeading ? types.take_front(entries->size()) : types);
  if (!tensors)
    return tensors;
  if (Error error = readData(file, *entries, *tensors))
    return error;
  return tensors;
}

Expected<HostTensors> graph::readSafetensors(StringRef path,
                                             ArrayRef<HostType> types,
                                             bool onlyLeading) {
  std::FILE *file = path == "-" ? stdin : std::fopen(path.str().c_str(), "rb");
  if (!file)
    return llvm::createFileError(path, llvm::errnoAsErrorCode());
  Expected<HostTensors> tensors = readTensors(file, types, onlyLeading);
  std::error_code code =
      std::ferror(file) ? llvm::errnoAsErrorCode() : std::error_code();
  if (file != stdin)
    std::fclose(file);
  if (tensors)
    return tensors;
  // A file that cannot be read looks like one that is cut short.
  std::string reason = toString(tensors.takeError());
  return llvm::createFileError(
      path, llvm::createStringError(code ? code.message() : reason));
}

static std::string makeHeader(ArrayRef<HostTensor> tensors) {
  json::Object entries;
  size_t begin = 0;
  for (auto [position, tensor] : llvm::enumerate(tensors)) {
    size_t end = begin + tensor.getBytes().size();
    entries[std::to_string(position)] =
        json::Object{{"dtype", dtypeNames[tensor.getType().element]},
                     {"shape", json::Array(tensor.getType().shape)},
                     {"data_offsets", json::Array{begin, end}}};
    begin = end;
  }
  std::string header = llvm::formatv("{0}", json::Value(std::move(entries)));
  header.resize(llvm::alignTo(header.size(), lengthBytes), ' ');
  return header;
}

Error graph::writeSafetensors(StringRef path, ArrayRef<HostTensor> tensors) {
  return writeOutput(path, [&](raw_ostream &os) {
    std::string header = makeHeader(tensors);
    llvm::support::endian::write<uint64_t>(os, header.size(),
                                           llvm::endianness::little);
    os << header;
    for (const HostTensor &tensor : tensors)
      os << tensor.getBytes();
    return Error::success();
  });
}
