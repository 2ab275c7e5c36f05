// The transport between ranks that are threads of one process.

#include "ranks/Transport.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <sched.h>
#include <thread>
#include <utility>

using namespace graph::runtime;

Transport::~Transport() = default;

namespace {

struct Mailbox {
  /// Changes the mailbox, and wakes its owner.
  template <typename Change>
  void deliver(Change change) {
    {
      std::lock_guard lock(mutex);
      change();
    }
    changed.notify_one();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Message> messages;
  /// The others' blocks that the owner may copy, each under its sender's rank.
  std::vector<Transfer> offers;
  /// The owner's blocks that others have copied.
  size_t taken = 0;
  bool isInterrupted = false;
};

/// A mailbox for each rank.
using Channel = std::shared_ptr<std::vector<Mailbox>>;

class ThreadTransport final : public Transport {
public:
  ThreadTransport(Channel channel, Channel lane, Place where)
      : mailboxes(std::move(channel)), lane(std::move(lane)),
        own((*mailboxes)[where.rank]) {
    place = where;
  }

  std::unique_ptr<Transport> openLane() override {
    return std::make_unique<ThreadTransport>(lane, nullptr, place);
  }

  void interrupt() override {
    own.deliver([&] { own.isInterrupted = true; });
  }

  void post(int64_t to, Message message) override {
    Mailbox &theirs = (*mailboxes)[to];
    theirs.deliver([&] { theirs.messages.push_back(std::move(message)); });
  }

  std::optional<Message> collect(bool wait) override {
    std::unique_lock lock(own.mutex);
    own.changed.wait(lock, [&] {
      return !wait || !own.messages.empty() ||
             std::exchange(own.isInterrupted, false);
    });
    if (own.messages.empty())
      return std::nullopt;
    Message message = std::move(own.messages.front());
    own.messages.pop_front();
    return message;
  }

  /// The receiver copies, straight from the sender's memory.
  void exchange(std::span<const Transfer> sends,
                std::span<const Transfer> receives) override {
    for (const Transfer &send : sends) {
      Mailbox &theirs = (*mailboxes)[send.peer];
      theirs.deliver([&] {
        theirs.offers.push_back({place.rank, send.data, send.bytes});
      });
    }
    for (const Transfer &receive : receives) {
      std::memcpy(receive.data, awaitOffer(receive.peer), receive.bytes);
      Mailbox &theirs = (*mailboxes)[receive.peer];
      theirs.deliver([&] { ++theirs.taken; });
    }
    std::unique_lock lock(own.mutex);
    own.changed.wait(lock, [&] { return own.taken == sends.size(); });
    own.taken = 0;
  }

private:
  const std::byte *awaitOffer(int64_t sender) {
    std::unique_lock lock(own.mutex);
    auto offer = own.offers.end();
    own.changed.wait(lock, [&] {
      offer = std::ranges::find(own.offers, sender, &Transfer::peer);
      return offer != own.offers.end();
    });
    const std::byte *data = offer->data;
    own.offers.erase(offer);
    return data;
  }

  Channel mailboxes, lane;
  Mailbox &own;
};

} // namespace

static int64_t countUsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0)
    return std::thread::hardware_concurrency();
  return CPU_COUNT(&cores);
}

std::vector<std::unique_ptr<Transport>>
graph::runtime::connectThreads(int64_t ranks) {
  Channel channel = std::make_shared<std::vector<Mailbox>>(ranks),
          lane = std::make_shared<std::vector<Mailbox>>(ranks);
  int64_t cores = countUsableCores();
  std::vector<std::unique_ptr<Transport>> transports;
  transports.reserve(ranks);
  for (int64_t rank = 0; rank < ranks; ++rank)
    transports.push_back(std::make_unique<ThreadTransport>(
        channel, lane, Place{rank, ranks, rank, ranks, cores}));
  return transports;
}
