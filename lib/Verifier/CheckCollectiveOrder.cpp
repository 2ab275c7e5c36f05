// Plays the ranks' collectives against each other.

#include "Checks.h"
#include "RankPaths.h"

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
    /// That of the op in which the rank stands; null once it has finished.
    Group *group = nullptr;
  };
  using Identity = decltype(Meeting::identity);

  const Meeting &getMeeting(int64_t rank) const {
    return *paths[rank]->meetings[states[rank].position];
  }
  Group *findGroup(const Meeting &meeting, int64_t rank);
  void arrive(int64_t rank);
  LogicalResult compare(int64_t leader, int64_t rank);
  LogicalResult reportStuck(int64_t rank);
  bool isUncertain() const;

  std::vector<const Path *> paths;
  std::vector<State> states;
  std::map<std::vector<int64_t>, Group> groups;
  /// For each rank, by the op's groups and the length of a row.
  DenseMap<std::pair<Attribute, int64_t>, std::vector<Group *>> groupOfRank;
  std::deque<Group *> complete;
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

void OrderChecker::arrive(int64_t rank) {
  State &state = states[rank];
  for (; state.position < paths[rank]->meetings.size(); ++state.position)
    if ((state.group = findGroup(getMeeting(rank), rank))) {
      if (++state.group->arrived == state.group->ranks.size())
        complete.push_back(state.group);
      return;
    }
  state.group = nullptr;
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
  if (!states[*absent].group)
    return error << ", which finishes without it";
  error << ", which is in another collective";
  error.attachNote(getMeeting(*absent).op->getLoc())
      << "rank " << *absent << " waits in this " << getMeeting(*absent).name;
  return error;
}

LogicalResult OrderChecker::run() {
  for (int64_t rank : llvm::seq(std::ssize(states)))
    arrive(rank);
  for (; !complete.empty(); complete.pop_front()) {
    Group &group = *complete.front();
    for (int64_t rank : group.ranks.drop_front())
      if (failed(compare(group.ranks.front(), rank)))
        return success(isUncertain());
    group.arrived = 0;
    for (int64_t rank : group.ranks) {
      ++states[rank].position;
      arrive(rank);
    }
  }
  for (auto [rank, state] : llvm::enumerate(states))
    if (state.group && failed(reportStuck(rank)))
      return success(isUncertain());
  return success();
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
