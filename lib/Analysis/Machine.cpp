// The speeds of a device and its link, and the file that holds them.

#include "graph/Analysis/Machine.h"

#include "graph/Support/Output.h"
#include "graph/Support/Source.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::graph;
using llvm::createStringError;

namespace {
struct Figure {
  StringLiteral name;
  double Machine::*member;
  double least;
};
} // namespace

constexpr int64_t fileVersion = 1;
constexpr double notGiven = -1;
// The bounds keep every simulated time finite.
constexpr double largestFigure = 1e30;
constexpr Figure figures[] = {
    {"compute-rate", &Machine::computeRate, 1},
    {"memory-bandwidth", &Machine::memoryBandwidth, 1},
    {"link-latency", &Machine::linkLatency, 0},
    {"link-bandwidth", &Machine::linkBandwidth, 1}};

static llvm::Error set(Machine &machine, const Figure &figure, double value) {
  if (!(value >= figure.least && value <= largestFigure))
    return createStringError("%s is %g; it must be from %g to %g",
                             figure.name.data(), value, figure.least,
                             largestFigure);
  machine.*figure.member = value;
  return llvm::Error::success();
}

static llvm::Expected<Machine> parseMachine(StringRef text) {
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(text);
  if (!json)
    return json.takeError();
  llvm::json::Object *object = json->getAsObject();
  int64_t stored = object ? object->getInteger("version").value_or(0) : 0;
  if (stored > fileVersion)
    return createStringError("the file has version " + Twine(stored) +
                             ", but this release reads up to " +
                             Twine(fileVersion));
  if (stored != fileVersion)
    return createStringError("expected an object with \"version\": 1");
  object->erase("version");

  Machine machine;
  for (const auto &[key, value] : *object) {
    const Figure *figure = llvm::find_if(
        figures, [&](const Figure &known) { return known.name == key.str(); });
    if (figure == std::end(figures))
      return createStringError("unknown key \"" + key.str() + "\"");
    if (!value.getAsNumber())
      return createStringError(figure->name + " must be a number");
    if (llvm::Error error = set(machine, *figure, *value.getAsNumber()))
      return error;
  }
  return machine;
}

llvm::Expected<Machine> graph::readMachine(StringRef path) {
  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> file = readSource(path, &message);
  if (!file)
    return createStringError(message);
  llvm::Expected<Machine> machine = parseMachine(file->getBuffer());
  if (!machine)
    return llvm::createFileError(path, machine.takeError());
  return machine;
}

llvm::Error graph::writeMachine(const Machine &machine, StringRef path) {
  return writeOutput(path, [&](raw_ostream &out) {
    llvm::json::Object object{{"version", fileVersion}};
    for (const Figure &figure : figures)
      object[figure.name] = machine.*figure.member;
    out << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(object)));
    return llvm::Error::success();
  });
}

FailureOr<Machine> graph::resolveMachine(Location loc, StringRef file,
                                         const Machine &overrides) {
  llvm::Expected<Machine> machine =
      file.empty() ? Machine() : readMachine(file);
  if (!machine)
    return emitFileError(loc.getContext(), file)
           << llvm::toString(machine.takeError());
  for (const Figure &figure : figures)
    if (double value = overrides.*figure.member; value != notGiven)
      if (llvm::Error error = set(*machine, figure, value))
        return emitError(loc, llvm::toString(std::move(error)));
  return *machine;
}
