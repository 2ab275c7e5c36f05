// Judges whether two runs gave the same results.
//
// A result past the tolerance is put to two questions. Do the sides agree in
// f64? If not, they compute different things. Is the second about as near to
// that as rounding leaves the first? If not, it has lost precision, or one of
// its kernels is wrong.

#include "Check.h"

#include "Difference.h"
#include "Printing.h"
#include "Widening.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::graph;

/// How many times the largest noise that was seen a result may be off.
constexpr long double noiseMargin = 3;
/// The share of the noise that may remain in f64, from constants that a pass
/// has folded in the program's own types.
constexpr long double shareLeftInF64 = 0.01;

namespace {

/// A result that is past the tolerance.
struct Suspect {
  size_t index;
  Difference difference;
  /// Between the sides in f64, if they ran so.
  std::optional<Difference> inF64;
  /// How far rounding moves it, and how far each side is from itself in f64.
  long double noise = 0, errorBefore = 0, errorAfter = 0;
  /// It is 0 in exact arithmetic, so only its noise gives it a scale.
  bool isZero = false;
  double tolerance = 0;

  bool agreesInF64() const {
    if (!inF64)
      return true;
    long double residue = isZero ? noiseMargin * noise
                                 : shareLeftInF64 * std::max(noise, errorAfter);
    return !inF64->firstNotFinite &&
           inF64->distance <= std::max(tolerance * inF64->size, residue);
  }
  bool isRounding() const {
    long double error = inF64 ? errorAfter : difference.distance;
    return agreesInF64() &&
           error <= std::max(tolerance * difference.size, noiseMargin * noise);
  }
};

class Judge {
public:
  Judge(const Side &before, const Side &after, ArrayRef<HostTensor> inputs,
        const Options &options);
  LogicalResult run();

private:
  LogicalResult findSuspects();
  void compareInF64();
  LogicalResult weighNoise();
  bool passes(const Suspect &suspect) const;
  std::string describeElement(size_t result, int64_t element) const;
  std::string describe(const Suspect &suspect) const;

  const Side &before, &after;
  ArrayRef<HostTensor> inputs;
  const Options &options;
  FloatType precision;
  double rtol;
  /// The worst comes first.
  std::vector<Suspect> suspects;
};

} // namespace

static double getDefaultTolerance(FloatType type) {
  if (type.isBF16())
    return 5e-2;
  if (type.isF16())
    return 1e-2;
  return type.isF32() ? 1e-4 : 1e-9;
}

Judge::Judge(const Side &before, const Side &after, ArrayRef<HostTensor> inputs,
             const Options &options)
    : before(before), after(after), inputs(inputs), options(options),
      precision(getLeastPreciseType(before.module)),
      rtol(options.rtol.getNumOccurrences() ? options.rtol.getValue()
                                            : getDefaultTolerance(precision)) {}

std::string Judge::describeElement(size_t result, int64_t element) const {
  return llvm::formatv("element {0} of result {1} is {2} before and {3} after",
                       element, result,
                       formatElement(before.results[result], element),
                       formatElement(after.results[result], element));
}

LogicalResult Judge::findSuspects() {
  if (before.results.size() != after.results.size())
    return fail(llvm::formatv(
        "check failed: the program has {0} results before and {1} after",
        before.results.size(), after.results.size()));
  size_t worst = 0;
  double most = 0;
  int64_t notFinite = 0;
  for (auto [index, a, b] : llvm::enumerate(before.results, after.results)) {
    if (a.getType() != b.getType())
      return fail(llvm::formatv(
          "check failed: result {0} is a {1} before and a {2} after", index,
          a.getType().str(), b.getType().str()));
    Difference difference(a, b);
    if (difference.firstNotFinite)
      return fail("check failed: " +
                  describeElement(index, *difference.firstNotFinite));
    notFinite += difference.notFinite;
    if (difference.getRelative() > most)
      std::tie(worst, most) = std::pair(index, difference.getRelative());
    double tolerance = a.getType().isFloat() ? rtol : 0;
    if (difference.getRelative() > tolerance)
      suspects.push_back(
          {.index = index, .difference = difference, .tolerance = tolerance});
  }
  std::ranges::sort(suspects, {}, [](const Suspect &each) {
    return std::pair(-each.difference.getRelative(), each.index);
  });

  raw_ostream &os = options.report();
  os << llvm::format("relative L2 difference: %.3g", most);
  if (most > 0)
    os << " in result " << worst << ", the worst";
  os << llvm::format(" (rtol %g)\n", rtol);
  if (notFinite != 0)
    llvm::WithColor::warning(llvm::errs(), "graph-run")
        << "the difference leaves out " << notFinite
        << " elements that are NaN or infinite in both runs\n";
  return success();
}

void Judge::compareInF64() {
  if (precision.isF64())
    return;
  std::optional<HostTensors> wideBefore = runInF64(before, inputs, options);
  std::optional<HostTensors> wideAfter =
      wideBefore ? runInF64(after, inputs, options) : std::nullopt;
  if (!wideAfter) {
    options.report() << "the program cannot run in f64, so only its noise "
                        "tells rounding from a fault\n";
    return;
  }
  for (Suspect &suspect : suspects) {
    const HostTensor &own = before.results[suspect.index];
    const HostTensor &a = (*wideBefore)[suspect.index];
    const HostTensor &b = (*wideAfter)[suspect.index];
    // The values may decide the shape.
    if (a.getType() != b.getType() || a.getType().shape != own.getType().shape)
      continue;
    suspect.inF64.emplace(a, b);
    suspect.errorBefore = Difference(a, own).distance;
    suspect.errorAfter = Difference(b, after.results[suspect.index]).distance;
  }
}

LogicalResult Judge::weighNoise() {
  auto noise = measureNoise(before, inputs, precision, options);
  if (failed(noise))
    return failure();
  for (Suspect &suspect : suspects) {
    suspect.noise = std::max(suspect.errorBefore, (*noise)[suspect.index]);
    suspect.isZero =
        before.results[suspect.index].getType().isFloat() &&
        (suspect.inF64 ? suspect.inF64->size <= suspect.noise / 2
                       : suspect.difference.size <= suspect.noise * 2);
  }

  // Terms that cancel exactly on one side may leave a residue on the other.
  // Unlike a fault, that changes altogether with the inputs' last digits.
  if (llvm::none_of(suspects, [](const Suspect &suspect) {
        return suspect.isZero && !suspect.isRounding();
      }))
    return success();
  noise = measureNoise(after, inputs, precision, options);
  if (failed(noise))
    return failure();
  for (Suspect &suspect : suspects)
    if (suspect.isZero)
      suspect.noise = std::max(suspect.noise, (*noise)[suspect.index]);
  return success();
}

/// A tolerance that the user gives is the bound, except where there is nothing
/// for it to be relative to.
bool Judge::passes(const Suspect &suspect) const {
  return suspect.isRounding() &&
         (!options.rtol.getNumOccurrences() || (suspect.isZero && rtol > 0));
}

std::string Judge::describe(const Suspect &suspect) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  auto show = [](long double number) { return llvm::format("%.3Lg", number); };
  const Difference &difference = suspect.difference;
  if (!before.results[suspect.index].getType().isFloat())
    return describeElement(suspect.index, *difference.first);
  os << "result " << suspect.index;
  if (suspect.isZero) {
    os << " should be 0, and differs by " << show(difference.distance)
       << "; rounding moves it by " << show(suspect.noise);
    return text;
  }
  os << " differs by " << show(difference.getRelative());
  if (suspect.inF64)
    os << ", and in f64 by " << show(suspect.inF64->getRelative());
  os << "; rounding moves it by " << show(suspect.noise / difference.size);
  return text;
}

LogicalResult Judge::run() {
  if (failed(findSuspects()))
    return failure();
  if (suspects.empty())
    return success();
  compareInF64();
  if (failed(weighNoise()))
    return failure();

  auto failing = llvm::filter_to_vector(
      suspects, [&](const Suspect &suspect) { return !passes(suspect); });
  auto count = [](size_t results) {
    return std::to_string(results) + (results == 1 ? " result" : " results");
  };
  if (failing.empty()) {
    options.report() << "rounding explains the " << count(suspects.size())
                     << " past rtol: " << describe(suspects.front()) << "\n";
    return success();
  }
  const Suspect *fault = llvm::find_if(
      failing, [](const Suspect &suspect) { return !suspect.isRounding(); });
  if (fault == failing.end())
    return fail("check failed: " + describe(failing.front()) +
                ". That is no fault, but it exceeds --rtol");
  return fail("check failed: " + describe(*fault) +
              ". Rounding does not explain that" +
              (failing.size() > 1 ? "; " + count(failing.size()) + " fail"
                                  : std::string()));
}

LogicalResult graph::judge(const Side &before, const Side &after,
                           ArrayRef<HostTensor> inputs,
                           const Options &options) {
  return Judge(before, after, inputs, options).run();
}
