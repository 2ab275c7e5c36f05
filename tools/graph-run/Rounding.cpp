// Finds out how much of a program's results is rounding.

#include "Rounding.h"

#include "Difference.h"
#include "Launching.h"
#include "Widening.h"

#include <cmath>
#include <cstring>
#include <random>

using namespace mlir;
using namespace mlir::graph;

std::optional<HostTensors> graph::runInF64(const Side &side,
                                           ArrayRef<HostTensor> inputs,
                                           const Options &options) {
  // These errors would be about a program that the user has not written.
  ScopedDiagnosticHandler quiet(side.module->getContext(), [](Diagnostic &) {});
  OwningOpRef<ModuleOp> module = widen(side.module);
  if (!module)
    return std::nullopt;
  std::optional<LoadedProgram> program =
      LoadedProgram::load(*module, side.target, options);
  std::optional<HostTensors> wide = llvm::expectedToOptional(widen(inputs));
  if (!program || !wide)
    return std::nullopt;
  std::optional<Run> run =
      llvm::expectedToOptional(program->run(*wide, options.seed));
  return run ? std::optional(std::move(run->results)) : std::nullopt;
}

/// Scales each float by a random factor within 1 ± `amount`. Whole numbers
/// stay, as they may be labels or a mask.
static llvm::Expected<HostTensors> nudge(ArrayRef<HostTensor> inputs,
                                         uint64_t seed, double amount) {
  std::mt19937_64 bits(seed);
  HostTensors all;
  for (const HostTensor &input : inputs) {
    llvm::Expected<HostTensor> copy = HostTensor::allocate(input.getType());
    if (!copy)
      return copy.takeError();
    std::memcpy(copy->data(), input.data(), input.getBytes().size());
    for (int64_t i : llvm::seq(input.getType().isFloat() ? input.size() : 0))
      if (double x = input.getReal(i); x != std::trunc(x))
        copy->set(i,
                  x + x * amount * (static_cast<double>(bits()) * 0x1p-63 - 1));
    all.push_back(std::move(*copy));
  }
  return all;
}

FailureOr<std::vector<long double>>
graph::measureNoise(const Side &side, ArrayRef<HostTensor> inputs,
                    FloatType precision, const Options &options) {
  constexpr uint64_t pairs = 4;
  // The half types have few digits to spare.
  double amount = std::ldexp(precision.getWidth() < 32 ? 2 : 8,
                             -static_cast<int>(precision.getFPMantissaWidth()));
  std::optional<LoadedProgram> program =
      LoadedProgram::load(side.module, side.target, options);
  if (!program)
    return failure();
  std::vector<long double> noise(side.results.size());
  // Of two opposite changes, one pushes a near tie over.
  for (uint64_t trial : llvm::seq(2 * pairs)) {
    llvm::Expected<HostTensors> nudged =
        nudge(inputs, trial / 2, trial % 2 ? amount : -amount);
    if (!nudged)
      return fail(nudged.takeError());
    // Inputs that the program refuses tell nothing.
    std::optional<Run> run =
        llvm::expectedToOptional(program->run(*nudged, options.seed));
    if (!run)
      continue;
    for (auto [most, own, moved] : llvm::zip(noise, side.results, run->results))
      if (own.getType() == moved.getType())
        most = std::max(most, Difference(own, moved).distance);
  }
  return noise;
}
