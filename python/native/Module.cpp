// A module of IR with a context of its own, whose diagnostics become
// exceptions.

#include "Module.h"

#include "Primitives.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Pipelines/Passes.h"
#include "graph/Registration.h"
#include "graph/Support/LineWrapper.h"
#include "graph/Support/Source.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "graph/Transforms/Partition/StrategyFile.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using graph::python::Module;

static void checkNesting(StringRef text, StringRef name) {
  if (std::optional<std::string> problem = graph::findDeepNesting({text, name}))
    throw graph::python::Error(*problem);
}

Module::Module(StringRef text) {
  DialectRegistry registry;
  registerEverything(registry);
  context.appendDialectRegistry(registry);
  addLiveRegistry(context, interruption);
  recordRemarks(context, remarks);
  context.printOpOnDiagnostic(false);
  text.consume_front("\xEF\xBB\xBF");
  checkNesting(text, "<text>");
  check([&] {
    module = parseSourceString<ModuleOp>(text, &context, "<text>");
    return success(static_cast<bool>(module));
  });
}

static void printDiagnostic(raw_ostream &out, Diagnostic &diagnostic) {
  Location location = diagnostic.getLocation();
  auto file = location->findInstanceOf<FileLineColLoc>();
  if (auto named = location->findInstanceOf<NameLoc>())
    out << named.getName().getValue() << ": ";
  else if (file && file.getLine() != 0)
    out << file.getFilename().getValue() << ':' << file.getLine() << ':'
        << file.getColumn() << ": ";
  else if (file && file.getFilename() != "<text>")
    out << file.getFilename().getValue() << ": ";
  DiagnosticSeverity severity = diagnostic.getSeverity();
  out << (severity == DiagnosticSeverity::Error     ? "error: "
          : severity == DiagnosticSeverity::Warning ? "warning: "
                                                    : "note: ")
      << diagnostic << '\n';
}

std::string graph::python::toMessage(StringRef report) {
  report = report.rtrim();
  return llvm::json::isUTF8(report) ? report.str()
                                    : llvm::json::fixUTF8(report);
}

void Module::check(function_ref<LogicalResult()> action) {
  llvm::raw_string_ostream out(report);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Remark)
      return;
    printDiagnostic(out, diagnostic);
    for (Diagnostic &note : diagnostic.getNotes())
      printDiagnostic(out, note);
  });
  LogicalResult result = action();
  if (interruption)
    std::rethrow_exception(std::exchange(interruption, nullptr));
  if (failed(result))
    throw Error(report);
}

std::string Module::getStrategies() {
  std::lock_guard lock(mutex);
  if ((*module)->hasAttr(marks::partitioned))
    throw Error("a partitioned module no longer holds its strategies");
  return saveStrategies(*module);
}

void Module::setStrategies(StringRef json, StringRef origin) {
  std::lock_guard lock(mutex);
  report.clear();
  OwningOpRef<ModuleOp> copy = module->clone();
  check([&] { return loadStrategies(*copy, json, origin); });
  module = std::move(copy);
}

graph::GradientMarks Module::getGradientMarks() {
  std::lock_guard lock(mutex);
  auto entry = module->lookupSymbol<FunctionOpInterface>("main");
  if (!entry)
    throw Error("the module defines no function @main");
  return GradientMarks::read(entry);
}

std::vector<int64_t> Module::getListMark(const std::string &name) {
  std::lock_guard lock(mutex);
  Operation *entry = module->lookupSymbol("main");
  auto list = entry ? entry->getAttrOfType<DenseI64ArrayAttr>(name) : nullptr;
  return list ? list.asArrayRef().vec() : std::vector<int64_t>();
}

std::string Module::print(bool locations) {
  std::lock_guard lock(mutex);
  std::string text;
  llvm::raw_string_ostream out(text);
  {
    LineWrapper wrapper(out);
    module->print(wrapper, OpPrintingFlags().enableDebugInfo(locations));
  }
  return text;
}

OwningOpRef<ModuleOp> Module::transformed(StringRef pipeline) {
  report.clear();
  remarks.clear();
  checkNesting(pipeline, "<pipeline>");
  // Taken literally, this anchor would mean the modules nested in ours.
  pipeline = pipeline.trim();
  if (pipeline.ends_with(")") && pipeline.consume_front("builtin.module("))
    pipeline = pipeline.drop_back();

  auto passes =
      PassManager::on<ModuleOp>(&context, PassManager::Nesting::Implicit);
  limitUpstreamInlining(passes);
  std::string message;
  llvm::raw_string_ostream out(message);
  if (failed(parsePassPipeline(pipeline, passes, out)))
    throw Error(message);
  skipVerifierBetweenStages(passes);

  OwningOpRef<ModuleOp> copy = module->clone();
  check([&] { return passes.run(*copy); });
  return copy;
}

std::string Module::runPasses(StringRef pipeline) {
  std::lock_guard lock(mutex);
  module = transformed(pipeline);
  return toMessage(report);
}

graph::RemarkLog Module::getRemarks() {
  std::lock_guard lock(mutex);
  return remarks;
}

Module::Notes Module::compile(StringRef pipeline, CompileCache &cache,
                              function_ref<LogicalResult(ModuleOp)> backEnd) {
  std::lock_guard lock(mutex);
  OwningOpRef<ModuleOp> optimized = transformed(pipeline);
  cache.keepRemarks(remarks);
  check([&] { return backEnd(*optimized); });
  return {std::exchange(remarks, {}), toMessage(report)};
}
