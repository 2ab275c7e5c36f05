// Writes a timeline as a Perfetto trace.

#include "graph/Analysis/Timeline.h"

#include "graph/Support/Output.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <charconv>

using namespace mlir;
using namespace mlir::graph;
namespace json = llvm::json;

StringRef graph::getRoleName(Role role) {
  constexpr StringLiteral names[] = {"other", "weights", "gradients"};
  return names[size_t(role)];
}

StringRef graph::getKindName(Timeline::Kind kind) {
  constexpr StringLiteral names[] = {"kernel", "call", "blocking", "wait",
                                     "transfer"};
  return names[size_t(kind)];
}

double Timeline::getBubble() const {
  double busy = 0;
  for (const Totals &own : llvm::make_second_range(ranks))
    busy += own.time - own.waiting;
  return ranks.empty() || totals.time == 0
             ? 0
             : 1 - (busy / (totals.time * double(ranks.size())));
}

std::string graph::describeLocation(Location loc) {
  SmallVector<std::string, 2> parts;
  if (auto name = loc->findInstanceOf<NameLoc>())
    parts.push_back(name.getName().str());
  if (auto place = loc->findInstanceOf<FileLineColLoc>())
    parts.push_back((place.getFilename().strref() + ":" +
                     Twine(place.getLine()) + ":" + Twine(place.getColumn()))
                        .str());
  return llvm::join(parts, " at ");
}

constexpr double microsecondsPerSecond = 1e6;
constexpr int computeLane = 0, communicationLane = 1;

static json::Object toJson(const TimeByRole &times) {
  json::Object object;
  for (Role role : allRoles)
    object[getRoleName(role)] = times[role];
  return object;
}

static void writeLaneNames(json::OStream &out, int64_t rank) {
  auto write = [&](StringRef what, int lane, const Twine &name) {
    out.value(json::Object{{"ph", "M"},
                           {"name", what},
                           {"pid", rank},
                           {"tid", lane},
                           {"args", json::Object{{"name", name.str()}}}});
  };
  write("process_name", computeLane, "rank " + Twine(rank));
  write("thread_name", computeLane, "compute");
  write("thread_name", communicationLane, "communication");
}

/// The JSON writer's own way with a double, printf, takes several times as
/// long.
static void writeTime(json::OStream &out, StringRef key, double seconds) {
  // Without an exponent, the longest double has fewer than 330 characters.
  char text[512];
  char *end =
      std::to_chars(text, std::end(text), seconds * microsecondsPerSecond,
                    std::chars_format::fixed)
          .ptr;
  out.attributeBegin(key);
  out.rawValue(StringRef(text, end - text));
  out.attributeEnd();
}

static void writeEvent(json::OStream &out, const Timeline::Event &event) {
  bool isTransfer = event.kind == Timeline::Kind::Transfer;
  out.attribute("ph", "X");
  out.attribute("name", toUtf8(event.name));
  out.attribute("cat", getKindName(event.kind));
  out.attribute("pid", event.rank);
  out.attribute("tid", isTransfer ? communicationLane : computeLane);
  writeTime(out, "ts", event.begin);
  writeTime(out, "dur", event.end - event.begin);
  out.attributeObject("args", [&] {
    if (!event.location.empty())
      out.attribute("location", toUtf8(event.location));
    if (event.kind != Timeline::Kind::Kernel &&
        event.kind != Timeline::Kind::Call) {
      out.attribute("role", getRoleName(event.role));
      out.attribute("bytes", event.bytesMoved);
    }
  });
}

static void writeSample(json::OStream &out, Timeline::MemorySample sample) {
  out.attribute("ph", "C");
  out.attribute("name", "memory");
  out.attribute("pid", sample.rank);
  writeTime(out, "ts", sample.time);
  out.attributeObject("args", [&] { out.attribute("bytes", sample.bytes); });
}

static void writeEvents(json::OStream &out, const Timeline &timeline) {
  SetVector<int64_t> ranks;
  for (const Timeline::Event &event : timeline.events) {
    if (ranks.insert(event.rank))
      writeLaneNames(out, event.rank);
    out.object([&] { writeEvent(out, event); });
  }
  for (Timeline::MemorySample sample : timeline.memory)
    out.object([&] { writeSample(out, sample); });
}

llvm::Error graph::writeTrace(const Timeline &timeline, StringRef path) {
  return writeOutput(path, [&](raw_ostream &stream) {
    const Totals &totals = timeline.totals;
    json::Object figures{{"simulated", timeline.isSimulated},
                         {"devices", timeline.devices},
                         {"step", totals.time},
                         {"compute", totals.compute},
                         {"communication", toJson(totals.communication)},
                         {"exposed", toJson(totals.exposed)},
                         {"peak_bytes", totals.peakBytes}};
    json::Array ranks;
    for (const auto &[rank, own] : timeline.ranks)
      ranks.push_back(json::Object{{"rank", rank},
                                   {"compute", own.compute},
                                   {"exposed", toJson(own.exposed)},
                                   {"peak_bytes", own.peakBytes}});
    if (!ranks.empty()) {
      figures["bubble"] = timeline.getBubble();
      figures["ranks"] = std::move(ranks);
    }
    json::OStream out(stream);
    out.object([&] {
      out.attribute("otherData", std::move(figures));
      out.attributeArray("traceEvents", [&] { writeEvents(out, timeline); });
    });
    stream << '\n';
    return llvm::Error::success();
  });
}
