// A rank whose bytes two Python functions move.

#include "Communicator.h"

#include "Module.h"

using mlir::graph::python::Communicator;
namespace nb = nanobind;

static void check(bool hasSucceeded) {
  if (!hasSucceeded)
    throw mlir::graph::python::Error(graphLastError());
}

static nb::list viewTransfers(const GraphTransfer *transfers, int64_t count) {
  nb::list views;
  for (const auto &[peer, data, bytes] : llvm::ArrayRef(transfers, count))
    views.append(nb::make_tuple(
        peer, nb::steal(PyMemoryView_FromMemory(static_cast<char *>(data),
                                                bytes, PyBUF_WRITE))));
  return views;
}

template <typename Call>
int Communicator::callPython(Call call) {
  nb::gil_scoped_acquire acquired;
  try {
    call();
    return 0;
  } catch (const std::exception &error) {
    graphCommunicatorBreak(communicator, error.what());
    return 1;
  }
}

Communicator::Communicator(int64_t rank, int64_t ranks, nb::callable post,
                           nb::callable exchange)
    : post(std::move(post)), exchange(std::move(exchange)) {
  GraphCarrier carrier{
      this,
      [](void *context, int64_t to, const void *parcel, int64_t bytes) {
        auto &self = *static_cast<Communicator *>(context);
        self.callPython([&] { self.post(to, nb::bytes(parcel, bytes)); });
      },
      [](void *context, int channel, const GraphTransfer *sends,
         int64_t numSends, const GraphTransfer *receives, int64_t numReceives) {
        auto &self = *static_cast<Communicator *>(context);
        return self.callPython([&] {
          self.exchange(channel, viewTransfers(sends, numSends),
                        viewTransfers(receives, numReceives));
        });
      }};
  communicator = graphCommunicatorCreateCarried(rank, ranks, &carrier);
  check(communicator);
}

void Communicator::deliver(const nb::bytes &parcels) {
  check(graphCommunicatorDeliver(communicator, parcels.data(),
                                 static_cast<int64_t>(parcels.size())) == 0);
}

void Communicator::breakOff(const std::string &cause) {
  check(graphCommunicatorBreak(communicator, cause.c_str()) == 0);
}

void Communicator::finish(const std::optional<std::string> &failure) {
  check(graphCommunicatorFinish(communicator,
                                failure ? failure->c_str() : nullptr) == 0);
}
