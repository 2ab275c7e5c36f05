// A rank whose bytes two Python functions move.

#ifndef GRAPH_PYTHON_NATIVE_COMMUNICATOR_H
#define GRAPH_PYTHON_NATIVE_COMMUNICATOR_H

#include "graph_runtime_ranks.h"

#include <nanobind/nanobind.h>

#include <optional>
#include <string>

namespace mlir::graph::python {

/// The methods are those of graph_runtime_ranks.h.
class Communicator {
public:
  /// `post(to, parcel)` and `exchange(channel, sends, receives)` are as in
  /// GraphCarrier. A transfer is a pair of a rank and a memoryview.
  Communicator(int64_t rank, int64_t ranks, nanobind::callable post,
               nanobind::callable exchange);
  Communicator(const Communicator &) = delete;
  ~Communicator() { graphCommunicatorDestroy(communicator); }

  GraphCommunicator *get() const { return communicator; }

  void deliver(const nanobind::bytes &parcels);
  void breakOff(const std::string &cause);
  void leave() { graphCommunicatorLeave(communicator); }
  void finish(const std::optional<std::string> &failure);

private:
  /// Returns 0, or breaks off with what `call` has raised.
  template <typename Call>
  int callPython(Call call);

  nanobind::callable post, exchange;
  GraphCommunicator *communicator;
};

} // namespace mlir::graph::python

#endif // GRAPH_PYTHON_NATIVE_COMMUNICATOR_H
