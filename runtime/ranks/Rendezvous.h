// Makes ranks agree on an op before its data moves, so that none can hang.

#ifndef GRAPH_RUNTIME_RANKS_RENDEZVOUS_H
#define GRAPH_RUNTIME_RANKS_RENDEZVOUS_H

#include "core/Error.h"
#include "ranks/Transport.h"

#include <deque>
#include <functional>
#include <map>
#include <stdexcept>

namespace graph::runtime {

struct Operation {
  /// What partners must agree on: kind, types, attributes and ranks.
  std::string key;
  /// For messages: "all_reduce of tensor<4xf32> at line 3, column 8".
  std::string name;
  /// Ops that do the same to the same value share this number.
  int64_t identity = 0;
};

/// A wait ends with an error if the partner is in another op, has finished or
/// has failed, or if ranks wait for each other in a cycle. No clock is used.
class GRAPH_API Rendezvous {
public:
  explicit Rendezvous(std::unique_ptr<Transport> transport);
  ~Rendezvous();

  Transport &getTransport() { return *transport; }
  const Place &getPlace() const { return transport->getPlace(); }

  /// Returns once all `members` are in the op, with their contributions joined
  /// in that order.
  std::string meet(const Operation &op, std::span<const int64_t> members,
                   std::string contribution = {});

  /// Tells the op's other members that this rank has started it, and returns
  /// its ticket. It waits only to confirm earlier ops of other partners. `op`
  /// must stay until it is confirmed or withdrawn.
  int64_t announce(const Operation &op, const std::vector<int64_t> &partners);
  /// Returns once all members have announced the ops up to `ticket`. Their data
  /// can then move, whatever any rank does next.
  void confirm(int64_t ticket);
  /// Tells all ranks of a failure if any op is unconfirmed, and returns the
  /// first that some member will never announce.
  std::optional<int64_t> withdraw(const char *failure);

  /// The sender goes on at once.
  void send(const Operation &op, int64_t to, int64_t tag, std::string payload);
  std::string receive(const Operation &op, int64_t from, int64_t tag);

  /// For data that moves best while both ranks are there: returns true once the
  /// receiver is. If some rank waits for this one first, it sends what `spill`
  /// gives, which must not be empty, and returns false.
  bool offer(const Operation &op, int64_t to, int64_t tag,
             const std::function<std::string()> &spill);
  /// Returns what was spilled, or nothing if the sender is there.
  std::string accept(const Operation &op, int64_t from, int64_t tag);

  /// Ends a step on all ranks. Throws the same error on each if any has failed.
  void finish(const char *failure);
  /// Whoever waits for this rank from now on fails.
  void leave();
  /// The number of steps that have ended.
  int64_t getStep() const { return step; }

private:
  enum Kind : int64_t {
    Arrived,
    Go,
    Started,
    Sent,
    Accepted,
    Settled,
    Finished,
    Verdict,
    Left,
    Probe
  };

  struct Peer {
    std::deque<Message> inbox;
    /// Of all messages so far but probes.
    int64_t posted = 0, collected = 0;
    bool hasLeft = false;
    /// By tag: the spilled offers that it has yet to accept.
    std::map<int64_t, int64_t> spilled;
    /// This rank's ops that have met another of the peer's, by both identities.
    std::map<std::pair<int64_t, int64_t>, std::string> unlikeMeetings;
  };

  struct Announcement {
    const Operation *op;
    int64_t ticket;
    /// How many partners have answered, and whether one had another op.
    size_t answered = 0;
    bool isRefused = false;
  };

  void post(int64_t to, Kind kind, Message message);
  void file(Message message);
  /// If it `yields`, it gives up once another rank waits for this one.
  std::optional<Message> await(const Operation &op, int64_t from, Kind kind,
                               std::optional<int64_t> number = std::nullopt,
                               bool yields = false);
  bool waitForMessage(const Operation &op, int64_t from, bool yields);
  void forwardProbe(Message probe, const Operation &op, int64_t awaited);
  void checkArrival(const Operation &op, const Message &arrival);
  std::string awaitEnd(int64_t from, Kind kind, std::string &unreceived);
  void postFinished(const char *failure);
  [[noreturn]] void abandon(std::string message);

  std::unique_ptr<Transport> transport;
  std::vector<Peer> peers;
  /// Why this rank has given up the step, if that was decided here.
  std::string cause;
  bool hasPostedFinished = false, hasPostedLeft = false;
  int64_t step = 0, nextTicket = 0;
  /// All of them have the same partners.
  std::deque<Announcement> unconfirmed;
  std::vector<int64_t> announcedTo;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_RANKS_RENDEZVOUS_H
