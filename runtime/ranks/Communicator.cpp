// All that one rank knows of its job, and the C functions around it.

#include "ranks/Communicator.h"

#include "core/Error.h"

#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <numeric>
#include <unistd.h>
#include <utility>

using namespace graph::runtime;

/// A function of the optional library libgraph_runtime_`part`, which lies
/// beside this one and is never unloaded.
template <typename Function>
static Function *loadOptional(const std::string &part, const char *function) {
  Dl_info self;
  dladdr(reinterpret_cast<void *>(&graphIsUnderMpi), &self);
  std::filesystem::path path = self.dli_fname;
  path.replace_filename("libgraph_runtime_" + part + ".so");
  if (!std::filesystem::exists(path))
    fail("this build has no ", part, " runtime: ", path.string(),
         " is missing");
  // Open MPI's plugins look for its symbols in the global scope.
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
  void *address = library ? dlsym(library, function) : nullptr;
  if (!address)
    fail(dlerror());
  return reinterpret_cast<Function *>(address);
}

#define LOAD_OPTIONAL(part, function)                                          \
  loadOptional<decltype(function)>(part, #function)

GraphCommunicator::GraphCommunicator(std::unique_ptr<Transport> transport)
    : rendezvous(std::move(transport)),
      hostLink(createHostLink(rendezvous.getTransport())) {}

Link &GraphCommunicator::getLink(const GraphDevice &device) {
  if (device.isHost())
    return *hostLink;
  if (!ncclLink)
    ncclLink.reset(LOAD_OPTIONAL("nccl", graphOpenNcclLink)(&rendezvous));
  ncclLink->setStream(device.getStream());
  return *ncclLink;
}

void GraphCommunicator::forgetInheritedLane() {
  if (pid_t own = getpid(); std::exchange(processOfLane, own) != own)
    std::ignore = hostLane.release();
}

Lane &GraphCommunicator::getLane(const GraphDevice &device) {
  forgetInheritedLane();
  if (device.isHost() && !hostLane)
    hostLane = createThreadLane(rendezvous);
  if (device.isHost())
    return *hostLane;
  if (!ncclLane)
    ncclLane.reset(LOAD_OPTIONAL("nccl", graphOpenNcclLane)(&rendezvous,
                                                            &getLink(device)));
  ncclLane->setStream(device.getStream());
  return *ncclLane;
}

void GraphCommunicator::broadcast(int64_t root, void *data, int64_t bytes) {
  const Place &place = getPlace();
  if (root < 0 || root >= place.ranks || bytes < 0)
    fail("cannot broadcast ", bytes, " bytes from rank ", root, " of ",
         place.ranks);
  Group all{std::vector<int64_t>(place.ranks), place.rank};
  std::iota(all.ranks.begin(), all.ranks.end(), 0);
  std::string name = "the broadcast of " + std::to_string(bytes) +
                     " bytes of the host from rank " + std::to_string(root);
  rendezvous.meet({name, name}, all.ranks);

  std::vector<Transfer> sends, receives;
  if (place.rank != root)
    receives.push_back({root, static_cast<std::byte *>(data), bytes});
  else
    for (int64_t rank : all.ranks)
      if (rank != root)
        sends.push_back({rank, static_cast<std::byte *>(data), bytes});
  hostLink->exchange(all, sends, receives);
}

void GraphCommunicator::count(int64_t op, const Traffic &call) {
  auto [record, isNew] = traffic.try_emplace(op, call);
  ++record->second.calls;
  if (!isNew)
    record->second.bytesReceived += call.bytesReceived;
}

void GraphCommunicator::finish(const char *failure) {
  lastProfile = std::exchange(profile, {});
  lastViews.clear();
  lastTraffic = std::exchange(traffic, {});
  for (const auto &[op, record] : lastTraffic)
    lastViews.push_back({record.op.c_str(), record.line, record.column,
                         record.group.data(), std::ssize(record.group),
                         record.calls, record.bytesReceived});
  rendezvous.finish(failure);
}

int graphCommunicatorCreateThreads(int64_t ranks,
                                   GraphCommunicator **communicators) {
  return reportErrors(1, [&] {
    if (ranks < 1 || ranks > GRAPH_MAX_THREAD_RANKS)
      fail("threads can be 1 to ", GRAPH_MAX_THREAD_RANKS, " ranks, not ",
           ranks);
    std::vector<std::unique_ptr<GraphCommunicator>> made;
    for (std::unique_ptr<Transport> &transport : connectThreads(ranks))
      made.push_back(std::make_unique<GraphCommunicator>(std::move(transport)));
    for (std::unique_ptr<GraphCommunicator> &communicator : made)
      *communicators++ = communicator.release();
    return 0;
  });
}

int graphIsUnderMpi() {
  // Open MPI's launcher sets the first, and MPICH's the second.
  return std::getenv("OMPI_COMM_WORLD_SIZE") || std::getenv("PMI_SIZE");
}

GraphCommunicator *graphCommunicatorCreateMpi() {
  return reportErrors<GraphCommunicator *>(nullptr, [] {
    return new GraphCommunicator(std::unique_ptr<Transport>(
        LOAD_OPTIONAL("mpi", graphOpenMpiTransport)()));
  });
}

void graphCommunicatorLeave(GraphCommunicator *communicator) {
  reportErrors(false, [&] {
    communicator->getRendezvous().leave();
    return true;
  });
}

void graphCommunicatorDestroy(GraphCommunicator *communicator) {
  delete communicator;
}

int64_t graphCommunicatorRank(const GraphCommunicator *communicator) {
  return communicator->getPlace().rank;
}

int64_t graphCommunicatorSize(const GraphCommunicator *communicator) {
  return communicator->getPlace().ranks;
}

int graphCommunicatorSelectGpu(GraphCommunicator *communicator) {
  return reportErrors(1, [&] {
    LOAD_OPTIONAL("nccl", graphSelectNcclGpu)(&communicator->getPlace());
    return 0;
  });
}

int graphCommunicatorBroadcast(GraphCommunicator *communicator, int64_t root,
                               void *data, int64_t bytes) {
  return reportErrors(1, [&] {
    communicator->broadcast(root, data, bytes);
    return 0;
  });
}

int graphCommunicatorFinish(GraphCommunicator *communicator,
                            const char *failure) {
  return reportErrors(1, [&] {
    communicator->finish(failure);
    return 0;
  });
}

const GraphTraffic *
graphCommunicatorTraffic(const GraphCommunicator *communicator,
                         int64_t *count) {
  *count = std::ssize(communicator->getTraffic());
  return communicator->getTraffic().data();
}

double graphCommunicatorBlockedSeconds(const GraphCommunicator *communicator) {
  return communicator->lastProfile.blockedSeconds;
}

const GraphSpan *graphCommunicatorSpans(const GraphCommunicator *communicator,
                                        int64_t *count) {
  *count = std::ssize(communicator->lastProfile.spans);
  return communicator->lastProfile.spans.data();
}
