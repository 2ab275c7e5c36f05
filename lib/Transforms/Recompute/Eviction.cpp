// Plays a block through as a cache of buffers that knows all later reads.
//
// A buffer is wanted while it has readers to come, or while it is an input of
// the launch that will restore a wanted one, which then "holds" it. A wanted
// buffer is either resident or absent, and an absent one holds its inputs. So
// whatever is absent can be restored, and nothing else takes memory.
//
// An eviction reaches back to the buffer's last read, so it only ever lowers
// what was held before.

#include "Eviction.h"

#include <numeric>
#include <queue>

using namespace mlir;
using namespace mlir::graph;

/// The launches that restoring one buffer may take. A few layers have as many.
constexpr unsigned mostRecipeLaunches = 128;
/// In launches. A buffer that is read again within these frees memory too
/// briefly for its bytes to count in full.
constexpr double briefAbsence = 16;
/// How much worse than it was queued a candidate may be, and still be taken.
constexpr double staleScoreSlack = 1.1;

namespace {

class Evictor {
public:
  struct Limits {
    int64_t budget;
    /// For what a cell's closure captures.
    int64_t captureBudget;
    int64_t smallest;
  };

  Evictor(const LaunchList &list, Limits limits);

  /// Whether the plan keeps the limits.
  bool run();

  EvictionPlan plan;
  /// What the closure captured, if the run came so far.
  std::optional<int64_t> capturedBytes;
  /// By how much a launch would have passed the budget.
  int64_t excess = 0;

private:
  struct State {
    unsigned nextReader = 0, holders = 0, locks = 0;
    /// The first launch before which a holder will be restored.
    unsigned due = UINT_MAX;
    /// Tells the newest entry of the queue, and the last recipe that met it.
    unsigned version = 0, seen = 0;
    bool isResident = false;
    /// Made by the cell. Its caller keeps that until the closure has returned,
    /// if the closure reads it.
    bool isFromCell = false, isReadByClosure = false;
  };
  /// What evicting a buffer takes beyond that.
  struct Recipe {
    /// Unwanted buffers that are to be kept after all, or restored on the way.
    SmallVector<unsigned> revived, restored;
    double time = 0, score = 0;
  };
  struct Candidate {
    double score;
    unsigned buffer, version;
    auto operator<=>(const Candidate &) const = default;
  };

  bool hasReaders(unsigned buffer) const {
    return states[buffer].nextReader < list.buffers[buffer].readers.size();
  }
  bool isWanted(unsigned buffer) const {
    return hasReaders(buffer) || states[buffer].holders > 0;
  }
  bool isPinned(unsigned buffer) const {
    return states[buffer].isFromCell && states[buffer].isReadByClosure;
  }
  const LaunchList::Launch &getMaker(unsigned buffer) const {
    return list.launches[list.buffers[buffer].launch];
  }
  int64_t weigh(unsigned buffer) const {
    return list.buffers[buffer].bytes *
           (states[buffer].isFromCell ? list.closures : 1);
  }
  unsigned getNextNeed(unsigned buffer) const;

  std::optional<Recipe> findRecipe(unsigned buffer);
  void evict(unsigned buffer, const Recipe &recipe);
  bool evictCheapest();
  void settle(unsigned buffer);
  int64_t countNewBytes(const LaunchList::Launch &launch) const;
  bool execute(unsigned number, bool isRepetition);
  bool restoreInputsAndExecute(unsigned number);

  const LaunchList &list;
  Limits limits;
  std::vector<State> states;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  unsigned now = 0, recipes = 0;
  int64_t live = 0;
  double spareTime = 0;
};

} // namespace

Evictor::Evictor(const LaunchList &list, Limits limits)
    : list(list), limits(limits), states(list.buffers.size()) {
  for (const LaunchList::Launch &launch : list.launches)
    spareTime += launch.time;
}

unsigned Evictor::getNextNeed(unsigned buffer) const {
  const State &state = states[buffer];
  unsigned read = hasReaders(buffer)
                      ? list.buffers[buffer].readers[state.nextReader]
                      : UINT_MAX;
  // The holder that was due first may be back while others still wait.
  return state.holders > 0 && (state.due >= now || read == UINT_MAX)
             ? std::min(read, std::max(state.due, now + (state.due < now)))
             : read;
}

std::optional<Evictor::Recipe> Evictor::findRecipe(unsigned buffer) {
  unsigned need = getNextNeed(buffer);
  if (need <= now || states[buffer].locks > 0 || isPinned(buffer))
    return std::nullopt;
  Recipe recipe;
  int64_t bytes = weigh(buffer), gain = bytes;
  ++recipes;
  // With each buffer, whether it is only priced: what stays resident for a
  // while is likely to be evicted in its turn.
  SmallVector<std::pair<unsigned, bool>> pending{{buffer, false}};
  for (unsigned steps = 0; !pending.empty(); ++steps) {
    auto [next, isOnlyPriced] = pending.pop_back_val();
    const LaunchList::Launch &maker = getMaker(next);
    if (!maker.isRepeatable || steps == mostRecipeLaunches)
      return std::nullopt;
    recipe.time += maker.time;
    for (unsigned input : maker.inputs) {
      const LaunchList::Buffer &source = list.buffers[input];
      State &state = states[input];
      bool isThereAnyway =
          state.isResident && (source.readers.back() >= need ||
                               state.holders > 0 || isPinned(input));
      if (isThereAnyway || (isOnlyPriced && state.seen == recipes))
        continue;
      bool isUnwanted = !state.isResident && !isWanted(input);
      bool mustDecide = isUnwanted && !isOnlyPriced;
      if (state.seen == recipes &&
          (!mustDecide || llvm::is_contained(recipe.revived, input) ||
           llvm::is_contained(recipe.restored, input)))
        continue;
      state.seen = recipes;
      if (state.isResident && source.isOverwritten)
        return std::nullopt;
      if ((state.isResident || isUnwanted) && !source.isOverwritten &&
          2 * (gain - weigh(input)) >= bytes) {
        gain -= weigh(input);
        if (mustDecide)
          recipe.revived.push_back(input);
        continue;
      }
      if (mustDecide)
        recipe.restored.push_back(input);
      pending.emplace_back(input, !mustDecide);
    }
  }
  double absence = need - now;
  recipe.score = recipe.time / static_cast<double>(gain) *
                 (absence + briefAbsence) / absence;
  return recipe;
}

void Evictor::evict(unsigned buffer, const Recipe &recipe) {
  unsigned need = getNextNeed(buffer);
  states[buffer].isResident = false;
  live -= weigh(buffer);
  plan.choices.push_back({buffer, recipe.time});
  for (unsigned absent : llvm::concat<const unsigned>(
           ArrayRef(buffer), ArrayRef(recipe.restored)))
    for (unsigned input : getMaker(absent).inputs) {
      State &state = states[input];
      state.due = state.holders++ > 0 && state.due >= now
                      ? std::min(state.due, need)
                      : need;
    }
  for (unsigned kept : recipe.revived) {
    states[kept].isResident = true;
    live += weigh(kept);
    settle(kept);
  }
}

/// Scores mostly grow with time, so a queued one serves as a lower bound.
bool Evictor::evictCheapest() {
  while (!queue.empty()) {
    auto [score, buffer, version] = queue.top();
    queue.pop();
    if (version != states[buffer].version || !states[buffer].isResident)
      continue;
    std::optional<Recipe> recipe = findRecipe(buffer);
    if (!recipe)
      continue;
    if (recipe->score <= staleScoreSlack * score) {
      evict(buffer, *recipe);
      return true;
    }
    queue.push({recipe->score, buffer, version});
  }
  return false;
}

/// Frees a resident buffer that is no longer wanted, or offers it anew.
void Evictor::settle(unsigned buffer) {
  State &state = states[buffer];
  const LaunchList::Buffer &own = list.buffers[buffer];
  if (!state.isResident || state.locks > 0 || isPinned(buffer))
    return;
  if (!isWanted(buffer)) {
    state.isResident = false;
    live -= weigh(buffer);
  } else if (limits.budget != INT64_MAX && own.bytes >= limits.smallest &&
             !own.isInFlight && getMaker(buffer).isRepeatable) {
    queue.push({0, buffer, ++state.version});
  }
}

/// The launch's inputs must be locked, and count it as done.
int64_t Evictor::countNewBytes(const LaunchList::Launch &launch) const {
  llvm::SmallDenseMap<int64_t, unsigned> dying;
  if (launch.worksInPlace)
    for (unsigned input : launch.inputs)
      if (!isWanted(input) && states[input].locks == 1 && !isPinned(input))
        ++dying[list.buffers[input].bytes];
  int64_t bytes = 0;
  for (unsigned output : launch.getOutputs()) {
    unsigned &count = dying[list.buffers[output].bytes];
    if (count > 0)
      --count;
    else
      bytes += list.buffers[output].bytes;
  }
  return bytes;
}

bool Evictor::execute(unsigned number, bool isRepetition) {
  const LaunchList::Launch &launch = list.launches[number];
  SmallVector<unsigned, 1> made;
  for (unsigned output : launch.getOutputs()) {
    ++states[output].locks;
    if (!states[output].isResident && isWanted(output))
      made.push_back(output);
  }
  for (unsigned input : launch.inputs) {
    State &state = states[input];
    state.isReadByClosure = list.isInClosure(now);
    if (isRepetition)
      state.holders -= made.size();
    else
      ++state.nextReader;
  }
  int64_t held = 0;
  while ((held = live + countNewBytes(launch)) >
         limits.budget - launch.innerBytes)
    if (!evictCheapest()) {
      excess = held + launch.innerBytes - limits.budget;
      return false;
    }
  plan.peakBytes = std::max(plan.peakBytes, held + launch.innerBytes);

  for (unsigned output : made) {
    State &state = states[output];
    state.isResident = true;
    state.isFromCell = !list.isInClosure(now);
    state.isReadByClosure = false;
    live += weigh(output);
  }
  auto unlock = [&](unsigned buffer) {
    --states[buffer].locks;
    settle(buffer);
  };
  llvm::for_each(launch.inputs, unlock);
  llvm::for_each(launch.getOutputs(), unlock);
  if (!isRepetition) {
    plan.heldBytes.push_back(held);
    return true;
  }
  plan.repetitions.push_back({number, now, std::move(made)});
  spareTime -= launch.time;
  return spareTime >= 0 && plan.repetitions.size() <= 2 * list.launches.size();
}

bool Evictor::restoreInputsAndExecute(unsigned number) {
  // Launches, each with the count of its inputs that are there and locked.
  SmallVector<std::pair<unsigned, unsigned>> pending{{number, 0}};
  while (!pending.empty()) {
    auto &[launch, ready] = pending.back();
    ArrayRef<unsigned> inputs = list.launches[launch].inputs;
    if (ready == inputs.size()) {
      if (!execute(launch, /*isRepetition=*/pending.size() > 1))
        return false;
      pending.pop_back();
    } else if (State &state = states[inputs[ready]]; state.isResident) {
      ++state.locks;
      ++ready;
    } else {
      pending.emplace_back(list.buffers[inputs[ready]].launch, 0);
    }
  }
  return true;
}

bool Evictor::run() {
  for (; now < list.launches.size(); ++now) {
    if (!restoreInputsAndExecute(now))
      return false;
    if (now != list.cellEnd)
      continue;
    while (live > limits.captureBudget)
      if (!evictCheapest())
        return false;
    capturedBytes = live;
  }
  return true;
}

EvictionPlan graph::keepEverything(const LaunchList &list) {
  Evictor evictor(list, {INT64_MAX, INT64_MAX, INT64_MAX});
  evictor.run();
  return std::move(evictor.plan);
}

/// A closure that finds no room late in its run can no longer give up the
/// captures that it has read, so it tries again with fewer.
static std::optional<EvictionPlan> tryBudget(const LaunchList &list,
                                             int64_t budget, int64_t smallest) {
  constexpr int64_t mostTries = 6;
  Evictor::Limits limits{budget, budget, smallest};
  for (int64_t tries = 1; tries <= mostTries; ++tries) {
    Evictor evictor(list, limits);
    if (evictor.run())
      return std::move(evictor.plan);
    if (!evictor.capturedBytes || evictor.excess == 0)
      break;
    limits.captureBudget = *evictor.capturedBytes - tries * evictor.excess;
  }
  return std::nullopt;
}

EvictionPlan graph::planEvictions(const LaunchList &list, int64_t budget,
                                  int64_t smallest) {
  constexpr int64_t precision = 256;
  if (std::optional<EvictionPlan> plan = tryBudget(list, budget, smallest))
    return std::move(*plan);
  EvictionPlan best = keepEverything(list);
  // From 0, so that the least does not depend on the budget.
  for (int64_t low = 0; best.peakBytes - low >
                            std::max<int64_t>(best.peakBytes / precision, 1) &&
                        best.peakBytes > budget;) {
    int64_t middle = std::midpoint(low, best.peakBytes);
    if (std::optional<EvictionPlan> plan = tryBudget(list, middle, smallest))
      best = std::move(*plan);
    else
      low = middle;
  }
  return best;
}
