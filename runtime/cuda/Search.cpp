// Times algorithms, and remembers the winners for the whole process.

#include "cuda/Search.h"

#include <mutex>

using namespace graph::runtime;

std::optional<float>
graph::runtime::timeOnDevice(const CudaContext &context,
                             const std::function<bool()> &queue) {
  constexpr int repeats = 3;
  Event start = createEvent(cudaEventDefault),
        end = createEvent(cudaEventDefault);
  // The first call loads kernels, and keeps the GPU busy while the rest queue.
  bool works = queue();
  GRAPH_CHECKED(cudaEventRecord, start.get(), context.stream);
  for (int repeat = 0; works && repeat < repeats; ++repeat)
    works = queue();
  if (!works) {
    cudaGetLastError(); // Or the next library to ask would take it for its own.
    return std::nullopt;
  }
  GRAPH_CHECKED(cudaEventRecord, end.get(), context.stream);
  GRAPH_CHECKED(cudaEventSynchronize, end.get());
  float milliseconds = 0;
  GRAPH_CHECKED(cudaEventElapsedTime, &milliseconds, start.get(), end.get());
  return milliseconds / repeats;
}

Algorithm graph::runtime::searchOnce(const CudaContext &context,
                                     std::vector<int64_t> problem,
                                     const std::function<Algorithm()> &search) {
  static std::mutex mutex;
  // Never destroyed, as another thread may be running when the process exits.
  static auto &winners = *new std::map<std::vector<int64_t>, Algorithm>;
  problem.push_back(context.gpu);
  std::unique_lock lock(mutex);
  if (auto known = winners.find(problem); known != winners.end())
    return known->second;
  // A search waits for its GPU, which may be waiting for another thread's.
  lock.unlock();
  Algorithm winner = search();
  lock.lock();
  return winners.try_emplace(std::move(problem), winner).first->second;
}
