// Declares graph_opt._native. Keep _native.pyi in step with it.

#include "Program.h"

#include "graph/Support/LineWrapper.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace mlir::graph::python;

static void callCatching(nb::list &errors, nb::handle function,
                         nb::handle argument) {
  try {
    function(argument);
  } catch (const nb::python_error &error) {
    errors.append(error.value());
  }
}

static std::string wrapLines(const std::string &text) {
  std::string wrapped;
  llvm::raw_string_ostream out(wrapped);
  mlir::graph::LineWrapper(out) << text;
  return wrapped;
}

/// NumPy exports no dtype that another package has added.
static nb::ndarray<>
exportBfloat16(const nb::ndarray<const uint16_t, nb::c_contig> &bits) {
  std::vector<size_t> shape(bits.shape_ptr(), bits.shape_ptr() + bits.ndim());
  nb::dlpack::dtype type{static_cast<uint8_t>(nb::dlpack::dtype_code::Bfloat),
                         16, 1};
  return {const_cast<uint16_t *>(bits.data()),
          shape.size(),
          shape.data(),
          nb::cast(bits),
          nullptr,
          type};
}

NB_MODULE(_native, scope) {
  const nb::call_guard<nb::gil_scoped_release> withoutGil;
  // PyTorch's caches hold programs until after the interpreter has finished.
  nb::set_leak_warnings(false);
  scope.attr("__version__") = GRAPH_VERSION;

  nb::exception<Error> error(scope, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "graph_opt";
  error.attr("__doc__") = "Bad input, a failed pass or a failed run.";

  scope.def("call_catching", &callCatching, "errors"_a, "function"_a,
            "argument"_a, "Appends what the call raises to `errors`.");
  scope.def("export_bfloat16", &exportBfloat16, "bits"_a.noconvert(),
            "A DLPack capsule of bf16 on the memory of these integers.");
  scope.def("wrap_lines", &wrapLines, "text"_a, withoutGil,
            "Breaks the long lines of MLIR text, as graph-opt does.");

  nb::class_<Module>(scope, "Module", "A module of the graph dialect.",
                     nb::dynamic_attr())
      .def_static(
          "parse",
          [](const std::string &text) {
            return std::make_unique<Module>(text);
          },
          "text"_a, withoutGil, "Parses and verifies MLIR text.")
      .def(
          "run_passes",
          [](Module &self, const std::string &pipeline) {
            std::string warnings;
            {
              nb::gil_scoped_release released;
              warnings = self.runPasses(pipeline);
            }
            if (!warnings.empty() &&
                PyErr_WarnEx(PyExc_UserWarning, warnings.c_str(), 1) != 0)
              throw nb::python_error();
          },
          "pipeline"_a,
          "Runs a pass pipeline in place. If it fails, nothing changes.")
      .def("get_strategies", &Module::getStrategies, withoutGil,
           "The annotations, as the text of a strategy file.")
      .def(
          "set_strategies",
          [](Module &self, const nb::bytes &json, const nb::bytes &origin) {
            llvm::StringRef name(origin.c_str(), origin.size());
            llvm::StringRef text(json.c_str(), json.size());
            nb::gil_scoped_release released;
            self.setStrategies(text, name);
          },
          "json"_a, "origin"_a = nb::bytes("strategies"),
          "Adds the annotations in the text of a strategy file.")
      .def(
          "_result_marks",
          [](Module &self) {
            mlir::graph::GradientMarks marks = self.getGradientMarks();
            using List = std::vector<std::optional<unsigned>>;
            return std::pair(
                List(marks.gradientOf.begin(), marks.gradientOf.end()),
                List(marks.updates.begin(), marks.updates.end()));
          },
          withoutGil, "Each result's graph.gradient_of, and its graph.updates.")
      .def("_list_mark", &Module::getListMark, "name"_a, withoutGil)
      .def("_last_remarks", &Module::getRemarks, withoutGil)
      .def("to_text", &Module::print, nb::kw_only(), "locations"_a = false,
           withoutGil, "Text that parse() reads back.")
      .def(
          "__str__", [](Module &self) { return self.print(false); }, withoutGil)
      .attr("__module__") = "graph_opt";

  using mlir::graph::Traffic;
  nb::class_<Traffic>(scope, "Traffic", "What one collective did on one rank.")
      .def_ro("rank", &Traffic::rank)
      .def_ro("op", &Traffic::op)
      .def_ro("line", &Traffic::line)
      .def_ro("column", &Traffic::column)
      .def_ro("group", &Traffic::group)
      .def_ro("calls", &Traffic::calls)
      .def_ro("bytes_received", &Traffic::bytesReceived);

  nb::class_<Communicator>(scope, "Communicator")
      .def(nb::init<int64_t, int64_t, nb::callable, nb::callable>(), "rank"_a,
           "ranks"_a, "post"_a, "exchange"_a)
      .def("deliver", &Communicator::deliver, "parcels"_a)
      .def("break_off", &Communicator::breakOff, "cause"_a)
      .def("leave", &Communicator::leave)
      .def("finish", &Communicator::finish, "failure"_a.none(), withoutGil);

  nb::class_<Program>(scope, "Program")
      .def(
          "__init__",
          [](Program *self, Module &module, const std::string &target,
             const std::string &pipeline, int64_t ranks, bool perRank,
             const nb::bytes &cache, std::optional<int64_t> memoryLimit,
             Communicator *communicator) {
            std::string place(cache.c_str(), cache.size());
            nb::gil_scoped_release released;
            new (self) Program(module, target, pipeline, ranks, perRank, place,
                               memoryLimit, communicator);
          },
          "module"_a, "target"_a, "pipeline"_a, "ranks"_a = 1,
          "per_rank"_a = false, "cache"_a = nb::bytes(""),
          "memory_limit"_a = nb::none(), "communicator"_a = nb::none(),
          nb::keep_alive<1, 9>())
      .def_prop_ro("warnings", &Program::getWarnings)
      .def_prop_ro("draws_numbers", &Program::drawsNumbers)
      .def_prop_ro("follows_torch", &Program::followsTorch)
      .def_prop_ro("from_cache", &Program::isFromCache)
      .def_prop_ro("traffic", &Program::getTraffic, withoutGil)
      .def_prop_ro("output_types", &Program::getOutputTypes)
      .def_prop_ro("gradient_of", &Program::getGradientOf)
      .def_prop_ro("updates", &Program::getUpdates)
      .def_prop_ro("can_share_memory", &Program::listSharingOutputs)
      .def_prop_ro("parameter_count", &Program::getParameterCount)
      .def_prop_ro("peak_bytes", &Program::getPeakBytes, withoutGil)
      .def_prop_ro("seed_state", &Program::getSeedState, withoutGil)
      .def_prop_ro("remarks", &Program::getRemarks)
      .def("set_foreign_handler", &Program::setForeignHandler, "address"_a)
      .def("allow_tf32", &Program::allowTf32, "products"_a, "convolutions"_a)
      .def("set_gpu_allocator", &Program::setGpuAllocator, "allocate"_a,
           "release"_a, "lends_per_run"_a)
      .def("seed", &Program::seed, "seed"_a, withoutGil)
      .def("release_memory", &Program::releaseMemory, withoutGil)
      .def("wait", &Program::wait, withoutGil)
      .def("run", &Program::run, "inputs"_a.noconvert(),
           "outputs"_a.noconvert(), "stream"_a, "allocate"_a = nb::none(),
           withoutGil);
}
