// Lets the passes of a context see the primitives that are registered now.

#include "Primitives.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Composites/PrimBinder.h"
#include "mlir/Support/DebugStringHelper.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
namespace nb = nanobind;

static auto listTypes(TypeRange types) {
  std::vector<std::pair<std::vector<int64_t>, std::string>> list;
  for (Type type : types) {
    auto tensor = cast<RankedTensorType>(type);
    list.emplace_back(tensor.getShape().vec(),
                      debugString(tensor.getElementType()));
  }
  return list;
}

namespace {
class PythonRegistry final : public graph::LiveRegistry {
public:
  PythonRegistry(Dialect *dialect, std::exception_ptr &interruption)
      : LiveRegistry(dialect), interruption(interruption) {}

  llvm::Expected<std::string> describe() const override {
    return ask("describe");
  }

  llvm::Error checkTypes(StringRef name, StringRef attributes,
                         TypeRange operands, TypeRange results) const override {
    llvm::Expected<std::string> problem =
        ask("find_type_problem", name.str(), attributes.str(),
            listTypes(operands), listTypes(results));
    if (!problem)
      return problem.takeError();
    return problem->empty() ? llvm::Error::success()
                            : llvm::createStringError(*problem);
  }

private:
  /// Calls a function of the registry that returns text.
  template <typename... Arguments>
  llvm::Expected<std::string> ask(const char *function,
                                  const Arguments &...arguments) const {
    if (interruption)
      return llvm::createStringError("interrupted");
    nb::gil_scoped_acquire gil;
    try {
      auto registry = nb::module_::import_("graph_opt.primitives.registry");
      return nb::cast<std::string>(registry.attr(function)(arguments...));
    } catch (const nb::python_error &error) {
      if (!error.matches(PyExc_Exception))
        interruption = std::current_exception();
      return llvm::createStringError(error.what());
    } catch (const std::exception &error) {
      return llvm::createStringError(error.what());
    }
  }

  std::exception_ptr &interruption;
};
} // namespace

void graph::python::addLiveRegistry(MLIRContext &context,
                                    std::exception_ptr &interruption) {
  context.getOrLoadDialect<GraphDialect>()->addInterface<PythonRegistry>(
      interruption);
}
