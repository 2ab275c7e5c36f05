// Moves and reduces CUDA memory among ranks, with NCCL.

#include "cuda/DeviceCount.h"
#include "ranks/Link.h"

#include <nccl.h>

#include <algorithm>
#include <cstring>
#include <thread>

using namespace graph::runtime;

namespace graph::runtime {
static void check(ncclResult_t status, const char *function) {
  if (status != ncclSuccess)
    fail(function, " failed: ", ncclGetErrorString(status));
}
} // namespace graph::runtime

static ncclDataType_t getDataType(GraphElementType element) {
  switch (element) {
  case GraphF16:
    return ncclFloat16;
  case GraphBF16:
    return ncclBfloat16;
  case GraphF32:
    return ncclFloat32;
  case GraphF64:
    return ncclFloat64;
  case GraphI8:
    return ncclInt8;
  case GraphI32:
    return ncclInt32;
  case GraphI64:
    return ncclInt64;
  default:
    fail("NCCL cannot reduce ", graphElementTypeName(element));
  }
}

static ncclRedOp_t getReductionOp(Combiner combiner) {
  if (combiner == Combiner::Sum)
    return ncclSum;
  return combiner == Combiner::Max ? ncclMax : ncclMin;
}

namespace {
/// NCCL may deadlock unless all GPUs run their communicators' ops in one order.
/// The hosts meet before each op, so they queue in one order, and an event
/// holds the streams to it.
class NcclLink final : public Link {
public:
  explicit NcclLink(Rendezvous &rendezvous)
      : rendezvous(rendezvous), endOfLastTurn(createEvent()) {}
  ~NcclLink() override;

  void inTurn(const std::function<void()> &work) override;

  void setStream(void *current) override {
    stream = static_cast<cudaStream_t>(current);
  }

  void fillZeros(std::byte *data, int64_t bytes) override {
    GRAPH_CHECKED(cudaMemsetAsync, data, 0, bytes, stream);
  }

  void copyRows(Rows to, Rows from, int64_t rowBytes, int64_t rows) override {
    if (rows == 1)
      GRAPH_CHECKED(cudaMemcpyAsync, to.data, from.data, rowBytes,
                    cudaMemcpyDefault, stream);
    else
      GRAPH_CHECKED(cudaMemcpy2DAsync, to.data, to.stride, from.data,
                    from.stride, rowBytes, rows, cudaMemcpyDefault, stream);
  }

  void exchange(const Group &group, std::span<const Transfer> sends,
                std::span<const Transfer> receives) override {
    ncclComm_t communicator = getCommunicator(group);
    inTurn([&] {
      ncclResult_t status = ncclGroupStart();
      auto queue = [&](auto call, std::span<const Transfer> transfers) {
        for (const Transfer &transfer : transfers)
          if (transfer.bytes > 0 && status == ncclSuccess)
            status =
                call(transfer.data, transfer.bytes, ncclInt8,
                     static_cast<int>(transfer.peer), communicator, stream);
      };
      queue(ncclSend, sends);
      queue(ncclRecv, receives);
      ncclResult_t ended = ncclGroupEnd();
      check(status, "ncclSend or ncclRecv");
      check(ended, "ncclGroupEnd");
    });
  }

  void reduce(const Group &group, const Reduction &reduction, std::byte *in,
              std::byte *out, std::byte *scratch) override {
    ncclDataType_t type = getDataType(reduction.element);
    ncclRedOp_t op = getReductionOp(reduction.combiner);
    ncclComm_t communicator = getCommunicator(group);
    inTurn([&] {
      if (reduction.scatters)
        GRAPH_CHECKED(ncclReduceScatter, in, out,
                      reduction.count / group.size(), type, op, communicator,
                      stream);
      else
        GRAPH_CHECKED(ncclAllReduce, in, out, reduction.count, type, op,
                      communicator, stream);
    });
  }

private:
  ncclComm_t getCommunicator(const Group &group);
  bool hasFailed() const;

  Rendezvous &rendezvous;
  cudaStream_t stream = nullptr;
  Event endOfLastTurn;
  bool isInTurn = false;
  std::map<std::vector<int64_t>, ncclComm_t> communicators;
};
} // namespace

/// An abort would cut short the ops of a run that has returned with its work
/// queued. ncclCommDestroy would wait for ranks that may have failed.
NcclLink::~NcclLink() {
  while (cudaEventQuery(endOfLastTurn.get()) == cudaErrorNotReady &&
         !hasFailed())
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  cudaGetLastError(); // Or the next library to ask would take it for its own.
  for (auto &[ranks, communicator] : communicators)
    ncclCommAbort(communicator);
}

bool NcclLink::hasFailed() const {
  return std::ranges::any_of(communicators, [](const auto &entry) {
    ncclResult_t status = ncclSuccess;
    return ncclCommGetAsyncError(entry.second, &status) != ncclSuccess ||
           status != ncclSuccess;
  });
}

void NcclLink::inTurn(const std::function<void()> &work) {
  if (isInTurn)
    return work();
  GRAPH_CHECKED(cudaStreamWaitEvent, stream, endOfLastTurn.get(), 0);
  isInTurn = true;
  try {
    work();
  } catch (...) {
    isInTurn = false;
    throw;
  }
  isInTurn = false;
  GRAPH_CHECKED(cudaEventRecord, endOfLastTurn.get(), stream);
}

/// Made when a group first meets, which involves no other rank.
ncclComm_t NcclLink::getCommunicator(const Group &group) {
  if (auto known = communicators.find(group.ranks);
      known != communicators.end())
    return known->second;
  ncclUniqueId id;
  std::string bytes;
  if (group.position == 0) {
    GRAPH_CHECKED(ncclGetUniqueId, &id);
    bytes.assign(id.internal, sizeof id.internal);
  }
  const char *name = "the creation of an NCCL communicator";
  bytes = rendezvous.meet({name, name}, group.ranks, bytes);
  std::memcpy(id.internal, bytes.data(), sizeof id.internal);

  ncclComm_t communicator = nullptr;
  GRAPH_CHECKED(ncclCommInitRank, &communicator, static_cast<int>(group.size()),
                id, static_cast<int>(group.position));
  communicators[group.ranks] = communicator;
  // A kernel that waits for a member would block the CUDA calls with which that
  // member, if it is a thread of this process, is still setting up.
  rendezvous.meet({name, name}, group.ranks);
  return communicator;
}

void graphSelectNcclGpu(const Place *place) {
  int count = countDevices();
  if (place->localRanks > count)
    fail("NCCL needs a GPU for each rank, but this machine runs ",
         place->localRanks, " ranks and has ", count,
         count == 1 ? " GPU" : " GPUs");
  GRAPH_CHECKED(cudaSetDevice, static_cast<int>(place->localRank));
}

Link *graphOpenNcclLink(Rendezvous *rendezvous) {
  return new NcclLink(*rendezvous);
}
