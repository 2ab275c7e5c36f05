// Makes ranks agree on an op before its data moves, so that none can hang.
//
// The first member of a group leads: the others tell it that they have Arrived,
// it compares their ops with its own, and it answers Go. So a rank only ever
// waits for one other, and a deadlock is a cycle of such waits.
//
// Cycles are found by edge chasing. A rank that is about to block sends the one
// it waits for a Probe, with the number of messages that it has had from there.
// That rank drops the probe if it has posted more, as the wait may yet end, and
// otherwise passes it on once it is blocked itself. A probe that comes back to
// a rank on its path has crossed only waits that cannot end. The last rank of a
// cycle to block always starts such a probe.
//
// A rank that offers a tensor can always stop waiting, so it is on no probe's
// path. It sends an empty one, and spills the tensor if any probe reaches it.
//
// A started op has no leader: each member tells all others, and hears them out
// only when it needs to. Before a rank turns to other partners it confirms what
// it has started, so no op that all have announced can be queued behind one
// that some third rank has not, which would be a wait that no probe can see.

#include "ranks/Rendezvous.h"

#include "core/Error.h"

#include <algorithm>
#include <utility>

using namespace graph::runtime;

static std::string nameRank(int64_t rank) {
  return "rank " + std::to_string(rank);
}

static std::string describeLeaving(int64_t rank) {
  return nameRank(rank) + " has left the job";
}

Rendezvous::Rendezvous(std::unique_ptr<Transport> opened)
    : transport(std::move(opened)), peers(getPlace().ranks) {}

Rendezvous::~Rendezvous() {
  reportErrors(false, [&] {
    leave();
    if (transport->closesTogether())
      for (const Peer &peer : peers)
        while (!peer.hasLeft)
          file(*transport->collect(/*wait=*/true));
    return true;
  });
}

void Rendezvous::leave() {
  if (!std::exchange(hasPostedLeft, true))
    for (int64_t rank = 0; rank < getPlace().ranks; ++rank)
      post(rank, Left, {});
}

void Rendezvous::abandon(std::string message) {
  cause = std::move(message);
  throw CollectiveError(cause);
}

void Rendezvous::post(int64_t to, Kind kind, Message message) {
  // It may have stopped listening, but not before it has heard the same.
  if (peers[to].hasLeft && kind != Left)
    return;
  message.from = getPlace().rank;
  message.kind = kind;
  transport->post(to, std::move(message));
  peers[to].posted += kind != Probe;
}

/// Drops probes: a rank that is not blocked in an op is part of no cycle.
void Rendezvous::file(Message message) {
  Peer &peer = peers[message.from];
  if (message.kind == Probe)
    return;
  ++peer.collected;
  if (message.kind == Left)
    peer.hasLeft = true;
  else if (message.kind == Accepted && peer.spilled[message.number] > 0)
    --peer.spilled[message.number];
  else
    peer.inbox.push_back(std::move(message));
}

/// A probe's text has a line for each wait on its path.
void Rendezvous::forwardProbe(Message probe, const Operation &op,
                              int64_t awaited) {
  std::string wait = "\n  " + nameRank(getPlace().rank) + " waits for ";
  if (size_t start = probe.text.find(wait); start != std::string::npos)
    abandon("ranks wait for each other:" + probe.text.substr(start));
  probe.text += wait + nameRank(awaited) + " in " + op.name;
  probe.number = peers[awaited].collected;
  post(awaited, Probe, std::move(probe));
}

bool Rendezvous::waitForMessage(const Operation &op, int64_t from,
                                bool yields) {
  bool hasProbed = false;
  for (int64_t before = peers[from].collected;
       peers[from].collected == before;) {
    std::optional<Message> message = transport->collect(hasProbed);
    if (!message) {
      if (yields)
        post(from, Probe, {.number = before});
      else
        forwardProbe({}, op, from);
      hasProbed = true;
    } else if (message->kind != Probe) {
      file(std::move(*message));
    } else if (message->number == peers[message->from].posted) {
      if (yields)
        return false;
      forwardProbe(std::move(*message), op, from);
    }
  }
  return true;
}

std::optional<Message> Rendezvous::await(const Operation &op, int64_t from,
                                         Kind kind,
                                         std::optional<int64_t> number,
                                         bool yields) {
  std::deque<Message> &inbox = peers[from].inbox;
  for (size_t index = 0;; ++index) {
    while (index == inbox.size()) {
      if (peers[from].hasLeft)
        abandon(describeLeaving(from));
      if (!waitForMessage(op, from, yields))
        return std::nullopt;
    }
    Message &message = inbox[index];
    if (message.kind == Finished && !message.text.empty())
      abandon(message.text);
    if (message.kind == Finished)
      abandon(nameRank(getPlace().rank) + " waits in " + op.name + " for " +
              nameRank(from) + ", which has finished without it");
    if (message.kind == kind && (!number || message.number == *number)) {
      Message found = std::move(message);
      inbox.erase(inbox.begin() + static_cast<ptrdiff_t>(index));
      return found;
    }
  }
}

void Rendezvous::checkArrival(const Operation &op, const Message &arrival) {
  if (arrival.key == op.key && arrival.number == op.identity)
    return;
  std::string own = nameRank(getPlace().rank), other = nameRank(arrival.from);
  if (arrival.key != op.key)
    abandon("ranks issue different collectives:\n  " + own + " is in " +
            op.name + "\n  " + other + " is in " + arrival.text);

  // Two branches may each hold their own half of a collective. That is taken
  // for a mistake only when the same two ops then meet the other way round.
  auto &meetings = peers[arrival.from].unlikeMeetings;
  auto earlier = meetings.find({arrival.number, op.identity});
  if (earlier != meetings.end())
    abandon("ranks issue collectives in opposite orders:\n  " + own +
            " issues " + earlier->second + " and then " + op.name + "\n  " +
            other + " issues the first of them last, as " + arrival.text);
  meetings.try_emplace({op.identity, arrival.number}, op.name);
}

std::string Rendezvous::meet(const Operation &op,
                             std::span<const int64_t> members,
                             std::string contribution) {
  confirm(nextTicket);
  if (int64_t leader = members.front(); leader != getPlace().rank) {
    post(leader, Arrived,
         {.number = op.identity,
          .key = op.key,
          .text = op.name,
          .payload = std::move(contribution)});
    return await(op, leader, Go)->payload;
  }
  for (int64_t member : members.subspan(1)) {
    Message arrival = *await(op, member, Arrived);
    checkArrival(op, arrival);
    contribution += arrival.payload;
  }
  for (int64_t member : members.subspan(1))
    post(member, Go, {.payload = contribution});
  return contribution;
}

int64_t Rendezvous::announce(const Operation &op,
                             const std::vector<int64_t> &partners) {
  if (partners != announcedTo) {
    confirm(nextTicket);
    announcedTo = partners;
  }
  for (int64_t partner : partners)
    post(partner, Started,
         {.number = op.identity, .key = op.key, .text = op.name});
  if (!partners.empty())
    unconfirmed.push_back({&op, nextTicket});
  return nextTicket++;
}

void Rendezvous::confirm(int64_t ticket) {
  for (; !unconfirmed.empty() && unconfirmed.front().ticket <= ticket;
       unconfirmed.pop_front()) {
    Announcement &first = unconfirmed.front();
    while (first.answered < announcedTo.size()) {
      Message answer = *await(*first.op, announcedTo[first.answered], Started);
      ++first.answered;
      first.isRefused = answer.key != first.op->key;
      checkArrival(*first.op, answer);
    }
  }
}

/// Each partner now either announces an op, or finishes without it: none can go
/// on waiting for this rank.
std::optional<int64_t> Rendezvous::withdraw(const char *failure) {
  if (!unconfirmed.empty())
    postFinished(failure);
  for (Announcement &next : std::exchange(unconfirmed, {})) {
    try {
      while (!next.isRefused && next.answered < announcedTo.size())
        next.isRefused =
            await(*next.op, announcedTo[next.answered++], Started)->key !=
            next.op->key;
    } catch (const CollectiveError &) {
      next.isRefused = true;
    }
    if (next.isRefused)
      return next.ticket;
  }
  return std::nullopt;
}

void Rendezvous::send(const Operation &op, int64_t to, int64_t tag,
                      std::string payload) {
  post(to, Sent,
       {.number = tag,
        .key = op.key,
        .text = op.name,
        .payload = std::move(payload)});
}

std::string Rendezvous::receive(const Operation &op, int64_t from,
                                int64_t tag) {
  Message message = *await(op, from, Sent, tag);
  if (message.key != op.key)
    abandon("a message has another type than its receiver expects:\n  " +
            nameRank(from) + " is in " + message.text + "\n  " +
            nameRank(getPlace().rank) + " is in " + op.name);
  return std::move(message.payload);
}

/// The sender alone decides, since an acceptance may cross a spill.
bool Rendezvous::offer(const Operation &op, int64_t to, int64_t tag,
                       const std::function<std::string()> &spill) {
  send(op, to, tag, {});
  bool isAccepted = await(op, to, Accepted, tag, /*yields=*/true).has_value();
  peers[to].spilled[tag] += !isAccepted;
  post(to, Settled, {.number = tag, .payload = isAccepted ? "" : spill()});
  return isAccepted;
}

std::string Rendezvous::accept(const Operation &op, int64_t from, int64_t tag) {
  receive(op, from, tag);
  post(from, Accepted, {.number = tag});
  return await(op, from, Settled, tag)->payload;
}

/// Empties the inbox up to a message of `kind`, and returns its text.
std::string Rendezvous::awaitEnd(int64_t from, Kind kind,
                                 std::string &unreceived) {
  Peer &peer = peers[from];
  while (true) {
    while (peer.inbox.empty()) {
      if (peer.hasLeft)
        return describeLeaving(from);
      file(*transport->collect(/*wait=*/true));
    }
    Message message = std::move(peer.inbox.front());
    peer.inbox.pop_front();
    if (message.kind == kind)
      return message.text;
    if (unreceived.empty())
      unreceived = nameRank(getPlace().rank) +
                   " has finished without receiving " + nameRank(from) + "'s " +
                   message.text;
  }
}

void Rendezvous::postFinished(const char *failure) {
  if (std::exchange(hasPostedFinished, true))
    return;
  const Place &place = getPlace();
  std::string own = cause;
  if (own.empty() && failure)
    own = place.ranks == 1 ? failure : nameRank(place.rank) + ": " + failure;
  for (int64_t rank = 0; rank < place.ranks; ++rank)
    post(rank, Finished, {.text = own});
}

void Rendezvous::finish(const char *failure) {
  const Place &place = getPlace();
  postFinished(failure);
  hasPostedFinished = false;
  cause.clear();
  ++step;

  std::string verdict, unreceived;
  auto keepFirst = [&](std::string text) {
    if (verdict.empty())
      verdict = std::move(text);
  };
  for (int64_t rank = 0; rank < place.ranks; ++rank) {
    keepFirst(awaitEnd(rank, Finished, unreceived));
    peers[rank].unlikeMeetings.clear();
    peers[rank].spilled.clear();
  }
  keepFirst(unreceived);

  // Only its receiver knows of a message that was left, so rank 0 decides.
  if (place.rank != 0) {
    post(0, Verdict, {.text = verdict});
    verdict = awaitEnd(0, Verdict, unreceived);
  } else {
    for (int64_t rank = 1; rank < place.ranks; ++rank)
      keepFirst(awaitEnd(rank, Verdict, unreceived));
    for (int64_t rank = 1; rank < place.ranks; ++rank)
      post(rank, Verdict, {.text = verdict});
  }
  if (!verdict.empty())
    fail(verdict);
}
