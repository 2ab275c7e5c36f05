// The transport whose bytes the caller moves, and the C functions around it.

#include "core/Error.h"
#include "ranks/Communicator.h"

#include <array>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <utility>

using namespace graph::runtime;

namespace {

/// A message's channel, sender, kind and number, and the lengths of its three
/// strings, which follow.
using ParcelHead = std::array<int64_t, 7>;

/// What has come for a rank, on its own channel and on its lane.
struct Inboxes {
  template <typename Change>
  void change(Change change) {
    {
      std::lock_guard lock(mutex);
      change();
    }
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::array<std::deque<Message>, 2> messages;
  std::optional<std::string> breakage;
};

class CarriedTransport final : public Transport {
public:
  CarriedTransport(Place where, GraphCarrier carrier,
                   std::shared_ptr<Inboxes> inboxes, int channel)
      : carrier(carrier), inboxes(std::move(inboxes)), channel(channel) {
    place = where;
  }

  void post(int64_t to, Message message) override;
  std::optional<Message> collect(bool wait) override;
  void exchange(std::span<const Transfer> sends,
                std::span<const Transfer> receives) override;

  std::unique_ptr<Transport> openLane() override {
    return std::make_unique<CarriedTransport>(place, carrier, inboxes, 1);
  }
  void interrupt() override {
    inboxes->change([&] { isInterrupted = true; });
  }

  void deliver(std::string_view parcels);
  void breakOff(const char *cause) {
    inboxes->change(
        [&] { inboxes->breakage = inboxes->breakage.value_or(cause); });
  }

private:
  GraphCarrier carrier;
  std::shared_ptr<Inboxes> inboxes;
  int channel;
  bool isInterrupted = false;
};

} // namespace

void CarriedTransport::post(int64_t to, Message message) {
  if (to == place.rank)
    return inboxes->change(
        [&] { inboxes->messages[channel].push_back(std::move(message)); });
  ParcelHead head{channel,
                  message.from,
                  message.kind,
                  message.number,
                  std::ssize(message.key),
                  std::ssize(message.text),
                  std::ssize(message.payload)};
  std::string parcel(reinterpret_cast<char *>(head.data()), sizeof head);
  parcel += message.key + message.text + message.payload;
  carrier.post(carrier.context, to, parcel.data(), std::ssize(parcel));
}

void CarriedTransport::deliver(std::string_view parcels) {
  auto take = [&](int64_t bytes) {
    if (bytes < 0 || bytes > std::ssize(parcels))
      fail("a parcel is cut short");
    std::string taken(parcels.substr(0, bytes));
    parcels.remove_prefix(bytes);
    return taken;
  };
  while (!parcels.empty()) {
    ParcelHead head;
    std::memcpy(head.data(), take(sizeof head).data(), sizeof head);
    auto [to, from, kind, number, key, text, payload] = head;
    if (to < 0 || to > 1 || from < 0 || from >= place.ranks)
      fail("a parcel is from no rank of this job");
    Message message{from, kind, number, take(key), take(text), take(payload)};
    inboxes->change(
        [&] { inboxes->messages[head[0]].push_back(std::move(message)); });
  }
}

std::optional<Message> CarriedTransport::collect(bool wait) {
  std::deque<Message> &messages = inboxes->messages[channel];
  std::unique_lock lock(inboxes->mutex);
  inboxes->changed.wait(lock, [&] {
    return !wait || !messages.empty() || inboxes->breakage ||
           std::exchange(isInterrupted, false);
  });
  if (messages.empty() && inboxes->breakage)
    throw CollectiveError(*inboxes->breakage);
  if (messages.empty())
    return std::nullopt;
  Message message = std::move(messages.front());
  messages.pop_front();
  return message;
}

void CarriedTransport::exchange(std::span<const Transfer> sends,
                                std::span<const Transfer> receives) {
  std::vector<GraphTransfer> all;
  for (std::span<const Transfer> transfers : {sends, receives})
    for (const auto &[peer, data, bytes] : transfers)
      all.push_back({peer, data, bytes});
  if (all.empty() ||
      carrier.exchange(carrier.context, channel, all.data(), std::ssize(sends),
                       all.data() + sends.size(), std::ssize(receives)) == 0)
    return;
  std::lock_guard lock(inboxes->mutex);
  throw CollectiveError(inboxes->breakage.value_or("a transfer has failed"));
}

static CarriedTransport &getCarried(GraphCommunicator *communicator) {
  auto *carried = dynamic_cast<CarriedTransport *>(
      &communicator->getRendezvous().getTransport());
  if (!carried)
    fail("the communicator has no carrier");
  return *carried;
}

GraphCommunicator *graphCommunicatorCreateCarried(int64_t rank, int64_t ranks,
                                                  const GraphCarrier *carrier) {
  return reportErrors<GraphCommunicator *>(nullptr, [&] {
    if (rank < 0 || rank >= ranks)
      fail("there is no rank ", rank, " of ", ranks);
    if (!carrier || !carrier->post || !carrier->exchange)
      fail("the carrier lacks a function");
    // Whoever starts the processes shares out the cores.
    return new GraphCommunicator(std::make_unique<CarriedTransport>(
        Place{rank, ranks}, *carrier, std::make_shared<Inboxes>(), 0));
  });
}

int graphCommunicatorDeliver(GraphCommunicator *communicator,
                             const void *parcels, int64_t bytes) {
  return reportErrors(1, [&] {
    getCarried(communicator)
        .deliver({static_cast<const char *>(parcels),
                  static_cast<size_t>(std::max<int64_t>(bytes, 0))});
    return 0;
  });
}

int graphCommunicatorBreak(GraphCommunicator *communicator, const char *cause) {
  return reportErrors(1, [&] {
    getCarried(communicator).breakOff(cause);
    return 0;
  });
}
