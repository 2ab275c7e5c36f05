// Plays the ranks' collectives and messages against each other.

#include "Checks.h"
#include "RankPaths.h"

#include "mlir/IR/TypeUtilities.h"

#include <deque>

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::verifier;

namespace {

/// The ranks that meet in an op, and how many of them are there now.
struct Group {
  ArrayRef<int64_t> ranks;
  size_t arrived = 0;
};

class OrderChecker {
public:
  explicit OrderChecker(std::vector<const Path *> paths)
      : paths(std::move(paths)), states(this->paths.size()) {}

  LogicalResult run();

private:
  struct State {
    size_t position = 0;
    /// That of the collective in which the rank stands, if it does.
    Group *group = nullptr;
    /// The other end of the send or receive in which it stands, or -1.
    int64_t peer = -1;
  };
  /// A source, a target and a tag.
  using Channel = std::tuple<int64_t, int64_t, int64_t>;
  using Identity = decltype(Meeting::identity);

  const Meeting &getMeeting(int64_t rank) const {
    return *paths[rank]->meetings[states[rank].position];
  }
  Group *findGroup(const Meeting &meeting, int64_t rank);
  int64_t findPeer(const Meeting &meeting, int64_t rank);
  bool exchange(int64_t rank);
  void arrive(int64_t rank);
  void release(int64_t rank);
  LogicalResult play();
  int64_t findAwaited(int64_t rank) const;
  InFlightDiagnostic &describeWaits(InFlightDiagnostic &problem,
                                    int64_t rank) const;
  LogicalResult checkMessages();
  LogicalResult compare(int64_t leader, int64_t rank);
  LogicalResult reportStuck(int64_t rank);
  bool isUncertain() const;

  std::vector<const Path *> paths;
  std::vector<State> states;
  std::map<std::vector<int64_t>, Group> groups;
  /// For each rank, by the op's groups and the length of a row.
  DenseMap<std::pair<Attribute, int64_t>, std::vector<Group *>> groupOfRank;
  std::deque<Group *> complete;
  std::deque<int64_t> released;
  /// The sends that no receive has taken yet.
  std::map<Channel, std::deque<const Meeting *>> channels;
  DenseMap<std::pair<Attribute, unsigned>, std::vector<int64_t>> peerOfRank;
  bool sendsBlock = true;
  /// A send, and a receive of another type that has met it.
  std::pair<const Meeting *, const Meeting *> mismatch;
  /// A leader's ops that have met another of a member's.
  DenseMap<std::tuple<int64_t, int64_t, Identity, Identity>, Operation *>
      unlikeMeetings;
};

} // namespace

Group *OrderChecker::findGroup(const Meeting &meeting, int64_t rank) {
  // All ranks that a permutation names meet.
  bool isOneGroup = meeting.name == "collective_permute";
  int64_t size = isOneGroup ? meeting.groups.size() : meeting.groupSize;
  std::vector<Group *> &table =
      groupOfRank[{meeting.groups, isOneGroup ? 0 : size}];
  if (!table.empty())
    return table[rank];
  table.resize(states.size());
  for (ArrayRef<int64_t> rest = meeting.groups; !rest.empty();
       rest = rest.drop_front(size)) {
    std::vector<int64_t> row = rest.take_front(size);
    llvm::erase_if(row, [](int64_t member) { return member < 0; });
    if (isOneGroup) {
      llvm::sort(row);
      row.erase(llvm::unique(row), row.end());
    }
    auto &[members, group] = *groups.try_emplace(std::move(row)).first;
    group.ranks = members;
    for (int64_t member : members)
      table[member] = &group;
  }
  return table[rank];
}

/// -1 if the rank has no part in the op.
int64_t OrderChecker::findPeer(const Meeting &meeting, int64_t rank) {
  unsigned own = meeting.isSend() ? 0 : 1;
  std::vector<int64_t> &table = peerOfRank[{meeting.groups, own}];
  if (table.empty()) {
    table.resize(states.size(), -1);
    for (ArrayRef<int64_t> rest = meeting.groups; rest.size() > 1;
         rest = rest.drop_front(2))
      if (std::min(rest[0], rest[1]) >= 0)
        table[rest[own]] = rest[1 - own];
  }
  return table[rank];
}

/// Ends the send or receive in which the rank stands.
void OrderChecker::release(int64_t rank) {
  ++states[rank].position;
  states[rank].peer = -1;
  released.push_back(rank);
}

/// Returns whether the rank can go on.
bool OrderChecker::exchange(int64_t rank) {
  const Meeting &own = getMeeting(rank);
  int64_t peer = findPeer(own, rank), tag = own.tag.value_or(0);
  if (peer < 0)
    return true;
  auto &sent = channels[own.isSend() ? Channel{rank, peer, tag}
                                     : Channel{peer, rank, tag}];
  if (own.isSend())
    sent.push_back(&own);
  bool isAwaited = states[peer].peer == rank && getMeeting(peer).tag == tag &&
                   getMeeting(peer).isSend() != own.isSend();
  if (own.isSend() ? !isAwaited : sent.empty()) {
    if (own.isSend() && !sendsBlock)
      return true;
    states[rank].peer = peer;
    return false;
  }
  const Meeting *receive = own.isSend() ? &getMeeting(peer) : &own;
  auto getType = [](const Meeting *end) {
    return cast<TypeAttr>(end->key).getValue();
  };
  Type from = getType(sent.front()), to = getType(receive);
  if (from != to && !mismatch.first &&
      ((isa<ShapedType>(from) && isa<ShapedType>(to) &&
        cast<ShapedType>(from).getShape() != cast<ShapedType>(to).getShape()) ||
       getElementTypeOrSelf(from) != getElementTypeOrSelf(to)))
    mismatch = {sent.front(), receive};
  sent.pop_front();
  if (isAwaited)
    release(peer);
  return true;
}

void OrderChecker::arrive(int64_t rank) {
  State &state = states[rank];
  state.group = nullptr;
  for (; state.position < paths[rank]->meetings.size(); ++state.position) {
    if (getMeeting(rank).tag) {
      if (!exchange(rank))
        return;
    } else if ((state.group = findGroup(getMeeting(rank), rank))) {
      if (++state.group->arrived == state.group->ranks.size())
        complete.push_back(state.group);
      return;
    }
  }
}

bool OrderChecker::isUncertain() const {
  return llvm::any_of(llvm::zip_equal(paths, states), [](auto rank) {
    return std::get<0>(rank)->firstUncertain <= std::get<1>(rank).position;
  });
}

/// A warning if the program may yet be right.
static InFlightDiagnostic complain(const Meeting &meeting, bool isUncertain) {
  if (isUncertain)
    return meeting.op->emitWarning("unless branches, loops or closures that "
                                   "cannot be followed make up for it, ");
  return meeting.op->emitError("ranks disagree: ");
}

LogicalResult OrderChecker::compare(int64_t leader, int64_t rank) {
  const Meeting &own = getMeeting(leader), &other = getMeeting(rank);
  if (own.key != other.key) {
    InFlightDiagnostic error = complain(own, isUncertain());
    error << "rank " << leader << " issues this " << own.name << " when rank "
          << rank << " issues another collective";
    error.attachNote(other.op->getLoc())
        << "rank " << rank << " issues this " << other.name;
    return error;
  }
  if (own.identity == other.identity)
    return success();
  // Two branches may each hold their half of a collective, but two values must
  // not meet both ways round.
  Operation *earlier =
      unlikeMeetings.lookup({leader, rank, other.identity, own.identity});
  unlikeMeetings.try_emplace({leader, rank, own.identity, other.identity},
                             own.op);
  if (!earlier)
    return success();
  InFlightDiagnostic error = complain(own, isUncertain());
  error << "rank " << leader << " issues this " << own.name
        << " after another, and rank " << rank << " before it";
  error.attachNote(earlier->getLoc())
      << "rank " << leader << " issues this one first";
  error.attachNote(other.op->getLoc())
      << "rank " << rank << " issues that one last, here";
  return error;
}

LogicalResult OrderChecker::reportStuck(int64_t rank) {
  Group *group = states[rank].group;
  const auto *absent = llvm::find_if(group->ranks, [&](int64_t other) {
    return states[other].group != group;
  });
  InFlightDiagnostic error = complain(getMeeting(rank), isUncertain());
  error << "rank " << rank << " waits in this " << getMeeting(rank).name;
  if (absent == group->ranks.end())
    return error << ", whose group names a rank twice";
  error << " for rank " << *absent;
  if (!states[*absent].group && states[*absent].peer < 0)
    return error << ", which finishes without it";
  error << ", which is in another collective";
  error.attachNote(getMeeting(*absent).op->getLoc())
      << "rank " << *absent << " waits in this " << getMeeting(*absent).name;
  return error;
}

/// Until no rank can move.
LogicalResult OrderChecker::play() {
  while (!released.empty() || !complete.empty()) {
    if (!released.empty()) {
      int64_t rank = released.front();
      released.pop_front();
      arrive(rank);
      continue;
    }
    Group &group = *complete.front();
    complete.pop_front();
    for (int64_t rank : group.ranks.drop_front())
      if (failed(compare(group.ranks.front(), rank)))
        return failure();
    group.arrived = 0;
    for (int64_t rank : group.ranks) {
      ++states[rank].position;
      arrive(rank);
    }
  }
  return success();
}

/// -1 if the rank has finished.
int64_t OrderChecker::findAwaited(int64_t rank) const {
  if (Group *group = states[rank].group)
    for (int64_t other : group->ranks)
      if (states[other].group != group)
        return other;
  return states[rank].peer;
}

/// A note for each rank that holds this one up, until they repeat or end.
InFlightDiagnostic &OrderChecker::describeWaits(InFlightDiagnostic &problem,
                                                int64_t rank) const {
  DenseSet<int64_t> seen;
  for (; findAwaited(rank) >= 0 && seen.insert(rank).second;
       rank = findAwaited(rank))
    problem.attachNote(getMeeting(rank).op->getLoc())
        << "rank " << rank << " waits in this " << getMeeting(rank).name
        << " for rank " << findAwaited(rank);
  if (findAwaited(rank) < 0)
    problem << "rank " << rank << " finishes while another waits for it";
  else
    problem << "the ranks wait for each other in a cycle";
  return problem;
}

LogicalResult OrderChecker::checkMessages() {
  if (auto [send, receive] = mismatch; send) {
    InFlightDiagnostic error = complain(*receive, isUncertain());
    error << "this receive of " << receive->key << " meets a send of "
          << send->key;
    error.attachNote(send->op->getLoc()) << "the send is here";
    return error;
  }
  for (auto [rank, state] : llvm::enumerate(states))
    if (state.peer >= 0) {
      InFlightDiagnostic error = complain(getMeeting(rank), isUncertain());
      return describeWaits(error, rank);
    }
  for (auto [rank, state] : llvm::enumerate(states))
    if (state.group)
      return reportStuck(rank);
  for (auto &[channel, sent] : channels)
    if (!sent.empty())
      return complain(*sent.front(), isUncertain())
             << "rank " << std::get<1>(channel)
             << " never receives this message of rank " << std::get<0>(channel);
  return success();
}

// The runtime's sends go on without their receive if they must. So ranks that
// are stuck only while sends block get a warning, if nothing worse follows.
LogicalResult OrderChecker::run() {
  llvm::append_range(released, llvm::seq(std::ssize(states)));
  if (failed(play()))
    return success(isUncertain());
  SmallVector<int64_t> senders;
  for (auto [rank, state] : llvm::enumerate(states))
    if (state.peer >= 0 && getMeeting(rank).isSend())
      senders.push_back(int64_t(rank));
  std::optional<InFlightDiagnostic> cycle;
  if (!senders.empty() && !isUncertain()) {
    cycle.emplace(emitWarning(getMeeting(senders.front()).op->getLoc(),
                              "if sends block, "));
    describeWaits(*cycle, senders.front());
  }
  sendsBlock = false;
  for (int64_t rank : senders)
    release(rank);
  if (succeeded(play()) && succeeded(checkMessages()))
    return success();
  if (cycle)
    cycle->abandon();
  return success(isUncertain());
}

LogicalResult verifier::checkOrder(ModuleOp module,
                                   SymbolTableCollection &symbols) {
  RankPaths paths(module, symbols);
  if (!paths.mayDiverge())
    return success();
  bool isSound = true;
  for (auto entry : module.getOps<FunctionOpInterface>()) {
    if (!entry.isPublic() || entry.isExternal())
      continue;
    std::vector<const Path *> followed = paths.follow(entry);
    if (followed.empty())
      emitWarning(entry.getLoc())
          << "the order of the collectives of @" << entry.getName()
          << " is not checked: there are too many of them, or of ranks";
    else
      isSound &= succeeded(OrderChecker(std::move(followed)).run());
  }
  return success(isSound);
}
