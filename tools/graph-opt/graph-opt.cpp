// mlir-opt with the graph dialect and its passes.

#include "graph/Pipelines/Passes.h"
#include "graph/Registration.h"
#include "graph/Support/LineWrapper.h"
#include "graph/Support/Output.h"
#include "graph/Support/Source.h"
#include "graph/Support/Tool.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;

static int fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "graph-opt") << message << "\n";
  return EXIT_FAILURE;
}

/// One of MLIR's flags, or null if the command line has it.
static llvm::cl::Option *findUnlessGiven(StringRef flag) {
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(flag);
  return option && option->getNumOccurrences() == 0 ? option : nullptr;
}

static void setUnlessGiven(StringRef flag, StringRef value) {
  if (llvm::cl::Option *option = findUnlessGiven(flag))
    option->addOccurrence(0, flag, value);
}

/// Whether the source names its parameters or layers, which it does in its
/// locations. MlirOptMain never shows its module, so this parses it once more.
static bool hasNames(llvm::MemoryBufferRef source,
                     const DialectRegistry &registry) {
  if (!isBytecode(source) && !source.getBuffer().contains("loc("))
    return false;
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  ScopedDiagnosticHandler quiet(&context, [](Diagnostic &) {});
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), SMLoc());
  Block top;
  if (failed(parseSourceFile(sources, &top,
                             {&context, /*verifyAfterParse=*/false})))
    return false;
  auto isNamed = [](Location loc) {
    return static_cast<bool>(loc->findInstanceOf<NameLoc>());
  };
  bool found = false;
  top.walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      found = found || isNamed(argument.getLoc());
    for (Operation &op : *block)
      found = found || isNamed(op.getLoc());
  });
  return found;
}

int main(int argc, char **argv) {
  graph::Tool tool("graph-opt", argc, argv);
  DialectRegistry registry;
  graph::registerEverything(registry);
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Optimizes training graphs\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(
        llvm::outs(), llvm::MemoryBuffer::getMemBuffer(""), registry, config));

  config.setPassPipelineSetupFn([fromFlags = config](PassManager &passes) {
    graph::limitUpstreamInlining(passes);
    LogicalResult result = fromFlags.setupPassPipeline(passes);
    if (findUnlessGiven("verify-each"))
      graph::skipVerifierBetweenStages(passes);
    return result;
  });

  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> source = graph::readSource(input, &error);
  if (!source)
    return fail(error);
  // That op may be a function or the module, of any length.
  setUnlessGiven("mlir-print-op-on-diagnostic", "false");
  if (hasNames(*source, registry))
    setUnlessGiven("mlir-print-debuginfo", "true");

  // Unlike mlir-opt, replace the output only once it is complete.
  bool optimized = true;
  llvm::Error written = graph::writeOutput(output, [&](raw_ostream &stream) {
    graph::LineWrapper text(stream);
    raw_ostream &out = config.shouldEmitBytecode() ? stream : text;
    optimized =
        succeeded(MlirOptMain(out, std::move(source), registry, config));
    return optimized ? llvm::Error::success() : llvm::createStringError("");
  });
  if (!written)
    return EXIT_SUCCESS;
  std::string reason = llvm::toString(std::move(written));
  return optimized ? fail("cannot write " + reason) : EXIT_FAILURE;
}
