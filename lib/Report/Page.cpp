// Writes a report as one HTML page. The markup is fixed: all that comes from
// the module goes into one block of JSON, which the page's script reads.

#include "Page.h"

#include "graph/Support/Output.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::graph;
namespace json = llvm::json;

/// page/page.html, with the style and the scripts in place.
constexpr StringLiteral page =
#include "graph/Report/Page.inc"
    ;

/// A layer has its ops, their gradients and its parameters.
static StringRef findLayer(Location loc, const Report &report) {
  auto named = loc->findInstanceOf<NameLoc>();
  if (named && report.tensorNames.contains(named.getName()))
    return named.getName().strref().rsplit('.').first;
  return findLayer(loc);
}

namespace {

/// Names and locations repeat, so tables hold their numbers in one list.
class DataWriter {
public:
  explicit DataWriter(raw_ostream &stream) : out(stream) {}

  void write(const Report &report);

private:
  void writeSimulation(const Report &report);
  void writeMeasured(const Profile &profile);
  void writeTable(StringRef name, ArrayRef<StringRef> texts,
                  ArrayRef<StringRef> numbers, function_ref<void()> writeRows);
  void writeRow(ArrayRef<StringRef> texts, ArrayRef<json::Value> numbers);

  json::OStream out;
  llvm::StringMap<size_t> positions;
  json::Array strings;
};

} // namespace

void DataWriter::writeTable(StringRef name, ArrayRef<StringRef> texts,
                            ArrayRef<StringRef> numbers,
                            function_ref<void()> writeRows) {
  out.attributeObject(name, [&] {
    out.attribute("texts", json::Array(texts));
    out.attribute("numbers", json::Array(numbers));
    out.attributeArray("rows", writeRows);
  });
}

void DataWriter::writeRow(ArrayRef<StringRef> texts,
                          ArrayRef<json::Value> numbers) {
  out.array([&] {
    for (StringRef text : texts) {
      auto [position, isNew] = positions.try_emplace(text, strings.size());
      if (isNew)
        strings.push_back(toUtf8(text));
      out.value(position->second);
    }
    for (const json::Value &number : numbers)
      out.value(number);
  });
}

static json::Object describeTotals(const Totals &totals) {
  json::Array roles;
  for (Role role : allRoles)
    roles.push_back(json::Object{{"name", getRoleName(role)},
                                 {"time", totals.communication[role]},
                                 {"exposed", totals.exposed[role]}});
  return json::Object{{"step", totals.time},
                      {"compute", totals.compute},
                      {"peakBytes", totals.peakBytes},
                      {"roles", std::move(roles)}};
}

void DataWriter::writeSimulation(const Report &report) {
  const Timeline &timeline = *report.timeline;
  const Machine &machine = report.machine;
  out.attribute("entry", toUtf8(report.entry));
  out.attribute("devices", timeline.devices);
  out.attribute("machine",
                json::Object{{"computeRate", machine.computeRate},
                             {"memoryBandwidth", machine.memoryBandwidth},
                             {"linkLatency", machine.linkLatency},
                             {"linkBandwidth", machine.linkBandwidth}});
  out.attribute("totals", describeTotals(timeline.totals));
  writeTable("events", {"kind", "name", "location", "role"},
             {"begin", "end", "bytes", "rank"}, [&] {
               for (const Timeline::Event &event : timeline.events)
                 writeRow(
                     {getKindName(event.kind), event.name, event.location,
                      getRoleName(event.role)},
                     {event.begin, event.end, event.bytesMoved, event.rank});
             });
  out.attribute("bubble", timeline.getBubble());
  writeTable("ranks", {}, {"rank", "peakBytes"}, [&] {
    for (const auto &[rank, own] : timeline.ranks)
      writeRow({}, {rank, own.peakBytes});
  });
  // Of a pipeline, the curve is that of the rank with the highest peak.
  auto fullest = llvm::find_if(timeline.ranks, [&](const auto &rank) {
    return rank.second.peakBytes == timeline.totals.peakBytes;
  });
  writeTable("memory", {}, {"time", "bytes"}, [&] {
    for (auto [time, bytes, rank] : timeline.memory)
      if (fullest == timeline.ranks.end() || rank == fullest->first)
        writeRow({}, {time, bytes});
  });
}

void DataWriter::writeMeasured(const Profile &profile) {
  Profile::Row total = profile.getTotal();
  out.attribute("peaks", profile.limits.listPeaks());
  out.attribute("bandwidth", profile.limits.bandwidth);
  out.attribute("seconds", total.seconds);
  out.attribute("bound", total.bound);
  out.attribute("arithmetic", total.arithmetic);
  out.attribute("unbounded", total.unbounded);
  for (auto [name, key] : {std::pair("ops", &Profile::Row::op),
                           std::pair("layers", &Profile::Row::layer)})
    writeTable(name, {"name"}, {"calls", "seconds", "bound"}, [&] {
      for (const Profile::Row &row : profile.groupBy(key))
        writeRow({row.*key}, {row.calls, row.seconds, row.bound});
    });
}

void DataWriter::write(const Report &report) {
  auto writeRemarks = [&] {
    for (const JournalEntry &entry : report.remarks)
      writeRow({entry.isMade ? "made" : "declined", entry.pass, entry.name,
                entry.reason, entry.function, describeLocation(entry.loc),
                findLayer(entry.loc, report), entry.metric},
               {entry.bytes});
  };
  out.object([&] {
    out.attribute("timelineNotice", toUtf8(report.timelineNotice));
    out.attribute("remarksNotice", report.remarksNotice);
    if (report.timeline)
      out.attributeObject("simulation", [&] { writeSimulation(report); });
    if (report.profile)
      out.attributeObject("profile", [&] { writeMeasured(*report.profile); });
    writeTable("remarks",
               {"outcome", "pass", "name", "reason", "function", "location",
                "layer", "metric"},
               {"bytes"}, writeRemarks);
    out.attribute("strings", std::move(strings));
  });
}

void graph::writePage(const Report &report, raw_ostream &out) {
  std::string data;
  llvm::raw_string_ostream stream(data);
  DataWriter(stream).write(report);

  // Only a `<` can end a script element or begin a comment in it, and in JSON
  // it stands only inside strings.
  auto [before, after] = page.split("%DATA%");
  out << before;
  llvm::interleave(llvm::split(data, '<'), out, "\\u003c");
  out << after;
}
