// Sums a profile, and reads and writes its file.

#include "graph/Analysis/Profile.h"

#include "graph/Support/Output.h"
#include "graph/Support/Source.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::graph;
namespace json = llvm::json;

constexpr int64_t profileVersion = 1;
constexpr std::pair<StringLiteral, std::string Profile::Row::*> rowTexts[] = {
    {"op", &Profile::Row::op},
    {"layer", &Profile::Row::layer},
    {"tensors", &Profile::Row::tensors}};
constexpr std::pair<StringLiteral, double Profile::Row::*> rowTimes[] = {
    {"seconds", &Profile::Row::seconds},
    {"arithmetic", &Profile::Row::arithmetic},
    {"traffic", &Profile::Row::traffic},
    {"bound", &Profile::Row::bound},
    {"unbounded", &Profile::Row::unbounded}};

static void addRow(Profile::Row &sum, const Profile::Row &row) {
  sum.calls += row.calls;
  for (auto time : llvm::make_second_range(rowTimes))
    sum.*time += row.*time;
}

json::Object Profile::Limits::listPeaks() const {
  json::Object listed;
  for (const auto &[element, peak] : peaks)
    listed[element] = peak;
  return listed;
}

Profile::Row Profile::getTotal() const {
  Row total;
  for (const Row &row : rows)
    addRow(total, row);
  return total;
}

std::vector<Profile::Row> Profile::groupBy(std::string Row::*key) const {
  llvm::MapVector<StringRef, Row> groups;
  for (const Row &row : rows) {
    Row &group = groups[row.*key];
    group.*key = row.*key;
    addRow(group, row);
  }
  auto sums = llvm::make_second_range(groups);
  std::vector<Row> sorted(sums.begin(), sums.end());
  std::ranges::sort(sorted, {}, [&](const Row &row) {
    return std::pair(-row.getLoss(), StringRef(row.*key));
  });
  return sorted;
}

StringRef graph::findLayer(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  if (!named)
    return "";
  StringRef name = named.getName().strref();
  name.consume_back(" (backward)");
  // MindSpore's names are paths that end in the op.
  return name.rsplit('/').first;
}

namespace mlir::graph {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by its argument's type.
bool fromJSON(const json::Value &value, Profile::Row &row, json::Path path) {
  json::ObjectMapper fields(value, path);
  auto read = [&](const auto &field) {
    return fields.map(field.first, row.*field.second);
  };
  return fields && fields.map("calls", row.calls) &&
         llvm::all_of(rowTexts, read) && llvm::all_of(rowTimes, read);
}

} // namespace mlir::graph

static llvm::Expected<Profile> parseProfile(StringRef text) {
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  const json::Object *object = value->getAsObject();
  if (!object || object->getInteger("version") != profileVersion)
    return llvm::createStringError("expected an object with \"version\": 1");
  Profile profile;
  json::Path::Root root("the profile");
  json::ObjectMapper fields(*value, root);
  if (fields.map("peaks", profile.limits.peaks) &&
      fields.map("bandwidth", profile.limits.bandwidth) &&
      fields.map("rows", profile.rows))
    return profile;
  return root.getError();
}

llvm::Expected<Profile> graph::readProfile(StringRef path) {
  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> file = readSource(path, &message);
  if (!file)
    return llvm::createStringError(message);
  llvm::Expected<Profile> profile = parseProfile(file->getBuffer());
  if (!profile)
    return llvm::createFileError(path, profile.takeError());
  return profile;
}

llvm::Error graph::writeProfile(const Profile &profile, StringRef path) {
  json::Array rows;
  for (const Profile::Row &row : profile.rows) {
    json::Object fields{{"calls", row.calls}};
    for (auto [name, text] : rowTexts)
      fields[name] = toUtf8(row.*text);
    for (auto [name, time] : rowTimes)
      fields[name] = row.*time;
    rows.push_back(std::move(fields));
  }
  json::Value whole = json::Object{{"version", profileVersion},
                                   {"peaks", profile.limits.listPeaks()},
                                   {"bandwidth", profile.limits.bandwidth},
                                   {"rows", std::move(rows)}};
  return writeOutput(path, [&](raw_ostream &out) {
    out << llvm::formatv("{0:1}\n", whole);
    return llvm::Error::success();
  });
}
