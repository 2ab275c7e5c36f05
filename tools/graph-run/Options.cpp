// graph-run's command line, and how it reports a failure.

#include "Options.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::graph;

LogicalResult graph::fail(const Twine &message) {
  llvm::outs().flush();
  llvm::WithColor::error(llvm::errs(), "graph-run") << message << "\n";
  return failure();
}

LogicalResult graph::fail(llvm::Error error) {
  return fail(toString(std::move(error)));
}

static LogicalResult refuseWith(const Twine &mode,
                                ArrayRef<const cl::Option *> others) {
  for (const cl::Option *other : others)
    if (other->getNumOccurrences())
      return fail("--" + other->ArgStr + " does not go with " + mode);
  return success();
}

static LogicalResult validateModes(const Options &options) {
  if (!options.file.getNumOccurrences() && options.measureMachine.empty())
    return fail("no program is given; see --help");
  if (!options.file.getNumOccurrences())
    return refuseWith("--measure-machine, unless a program is given",
                      {&options.inputs, &options.weights, &options.outputs,
                       &options.passes, &options.check, &options.checkTarget,
                       &options.library, &options.trace, &options.profile,
                       &options.simulate, &options.machine});
  if (options.simulate)
    return refuseWith("--simulate, which runs nothing",
                      {&options.inputs, &options.weights, &options.outputs,
                       &options.check, &options.checkTarget, &options.library,
                       &options.repeat, &options.print, &options.traffic,
                       &options.perRank, &options.ranks, &options.profile,
                       &options.measureMachine});
  if (options.machine.getNumOccurrences())
    return fail("--machine needs --simulate");
  return options.checks()
             ? refuseWith("a check", {&options.trace, &options.profile,
                                      &options.measureMachine})
             : success();
}

LogicalResult graph::validate(const Options &options) {
  if (options.ranks.getNumOccurrences() && options.ranks < 1)
    return fail("--ranks must be at least 1");
  if (!(options.rtol >= 0))
    return fail("--rtol must be zero or more");
  if (options.rtol.getNumOccurrences() && !options.checks())
    return fail("--rtol needs --check or --check-target");
  if ((options.file == "-") + (options.inputs == "-") +
          (options.weights == "-") >
      1)
    return fail("only one of the program, --inputs and --weights can be "
                "standard input");
  for (const auto *path :
       {&options.inputs, &options.weights, &options.outputs, &options.library,
        &options.trace, &options.machine, &options.measureMachine})
    if (path->getNumOccurrences() && path->empty())
      return fail("--" + path->ArgStr + " needs a file name");
  llvm::StringMap<StringRef> writers;
  for (const auto *path : options.getWritten()) {
    if (llvm::sys::fs::equivalent(*path, options.file))
      return fail("--" + path->ArgStr + " would overwrite the program, '" +
                  options.file + "'");
    auto [writer, isFirst] = writers.try_emplace(*path, path->ArgStr);
    if (!isFirst && !path->empty() && *path != "/dev/null")
      return fail("--" + writer->second + " and --" + path->ArgStr +
                  " both name '" + *path + "'");
  }
  return validateModes(options);
}
