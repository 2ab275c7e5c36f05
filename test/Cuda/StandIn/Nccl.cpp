// Stands in for NCCL, between ranks that are threads of this process, or with
// STAND_IN_NCCL processes that leave their messages in that folder.

#include "SecondStream.h"
#include "Timeline.h"
#include "View.h"

#include <nccl.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>

using namespace standin;

struct ncclComm { // NOLINT(readability-identifier-naming)
  int clique, rank, ranks;
  Moment endOfLastOp;
  /// By peer, the messages so far in the folder.
  std::map<int, int> sent, received;
};

namespace {
struct Network {
  std::mutex mutex;
  std::condition_variable changed;
  /// By clique, source and target.
  std::map<std::tuple<int, int, int>, std::deque<std::string>> channels;
  std::atomic<int> cliques = 0;
  /// By clique, the ranks that have their communicator.
  std::map<int, int> members;
};
} // namespace

static Network network;
static const char *const folder = std::getenv("STAND_IN_NCCL");
/// The receives of this thread's open group.
static thread_local std::vector<std::function<void()>> deferred;

static void noteOp(ncclComm_t comm, cudaStream_t stream) {
  second::noteCollective(stream);
  comm->endOfLastOp = spend(1);
  std::lock_guard lock(network.mutex);
  require(folder || network.members[comm->clique] == comm->ranks,
          "no op starts while a member is creating its communicator");
}

static std::string getMessagePath(int clique, int from, int to, int number) {
  std::string path = folder + std::string("/message");
  for (int part : {clique, from, to, number})
    path += "-" + std::to_string(part);
  return path;
}

static void put(ncclComm_t comm, int to, const void *data, size_t bytes) {
  require(to >= 0 && to < comm->ranks, "a peer is a rank of the communicator");
  requireOnDevice(data, bytes);
  if (folder) {
    std::string path =
        getMessagePath(comm->clique, comm->rank, to, comm->sent[to]++);
    std::ofstream(path + ".part")
        .write(static_cast<const char *>(data),
               static_cast<std::streamsize>(bytes));
    return std::filesystem::rename(path + ".part", path);
  }
  std::lock_guard lock(network.mutex);
  network.channels[{comm->clique, comm->rank, to}].emplace_back(
      static_cast<const char *>(data), bytes);
  network.changed.notify_all();
}

static void take(ncclComm_t comm, int from, void *data, size_t bytes) {
  if (folder) {
    std::string path =
        getMessagePath(comm->clique, from, comm->rank, comm->received[from]++);
    while (!std::filesystem::exists(path))
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    require(std::filesystem::file_size(path) == bytes,
            "partners agree on the size");
    std::ifstream(path).read(static_cast<char *>(data),
                             static_cast<std::streamsize>(bytes));
    std::filesystem::remove(path);
    return;
  }
  std::unique_lock lock(network.mutex);
  auto &channel = network.channels[{comm->clique, from, comm->rank}];
  network.changed.wait(lock, [&] { return !channel.empty(); });
  require(channel.front().size() == bytes, "partners agree on the size");
  std::memcpy(data, channel.front().data(), bytes);
  channel.pop_front();
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
  int clique = ++network.cliques + (folder ? getpid() << 8 : 0);
  std::memcpy(id->internal, &clique, sizeof clique);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id,
                              int rank) {
  *comm = new ncclComm{0, rank, ranks};
  std::memcpy(&(*comm)->clique, id.internal, sizeof(int));
  std::lock_guard lock(network.mutex);
  ++network.members[(*comm)->clique];
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t, ncclResult_t *status) {
  *status = ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  require(isKnownToBePast(comm->endOfLastOp),
          "an abort waits for an event after the communicator's ops");
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclGroupEnd() {
  for (const auto &receive : deferred)
    receive();
  deferred.clear();
  return ncclSuccess;
}

ncclResult_t ncclSend(const void *data, size_t count, ncclDataType_t type,
                      int peer, ncclComm_t comm, cudaStream_t stream) {
  noteOp(comm, stream);
  second::noteWork(stream, nullptr, 0);
  require(type == ncclInt8, "the stand-in sends only bytes");
  trace("ncclSend");
  put(comm, peer, data, count);
  return ncclSuccess;
}

ncclResult_t ncclRecv(void *data, size_t count, ncclDataType_t, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  noteOp(comm, stream);
  second::noteWork(stream, data, count);
  requireOnDevice(data, count);
  deferred.emplace_back([=] { take(comm, peer, data, count); });
  return ncclSuccess;
}

/// Rank r gets the reduction of the `count` elements from `r * step` on.
template <typename T>
static ncclResult_t reduceAs(const void *in, void *out, size_t count,
                             size_t step, ncclRedOp_t op, ncclComm_t comm,
                             cudaStream_t stream) {
  size_t bytes = count * sizeof(T);
  noteOp(comm, stream);
  second::noteWork(stream, out, bytes);
  if (count == 0)
    return ncclSuccess;
  requireOnDevice(out, bytes);
  for (int rank = 0; rank < comm->ranks; ++rank)
    put(comm, rank, static_cast<const T *>(in) + rank * step, bytes);
  auto *result = static_cast<T *>(out);
  take(comm, 0, result, bytes);
  std::vector<T> next(count);
  for (int rank = 1; rank < comm->ranks; ++rank) {
    take(comm, rank, next.data(), bytes);
    for (size_t i = 0; i < count; ++i)
      result[i] = op == ncclSum   ? result[i] + next[i]
                  : op == ncclMax ? std::max(result[i], next[i])
                                  : std::min(result[i], next[i]);
  }
  return ncclSuccess;
}

static auto chooseReduction(ncclDataType_t type) {
  require(type == ncclFloat32 || type == ncclFloat64 || type == ncclInt32 ||
              type == ncclInt64,
          "the stand-in reduces only elements of 32 or 64 bits");
  return type == ncclFloat32   ? reduceAs<float>
         : type == ncclFloat64 ? reduceAs<double>
         : type == ncclInt32   ? reduceAs<int32_t>
                               : reduceAs<int64_t>;
}

ncclResult_t ncclAllReduce(const void *in, void *out, size_t count,
                           ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream) {
  return chooseReduction(type)(in, out, count, 0, op, comm, stream);
}

ncclResult_t ncclReduceScatter(const void *in, void *out, size_t count,
                               ncclDataType_t type, ncclRedOp_t op,
                               ncclComm_t comm, cudaStream_t stream) {
  return chooseReduction(type)(in, out, count, count, op, comm, stream);
}
