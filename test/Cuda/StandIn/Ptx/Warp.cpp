// Runs a warp: lanes part at a branch, and join where their paths meet.

#include "Warp.h"

#include <algorithm>
#include <cfenv>
#include <numeric>

using namespace standin::ptx;

Warp::Warp(const Launch &launch, Memory &memory)
    : memory(memory), launch(launch) {
  registers.reserve(launch.kernel.registers.size() * warpLanes);
  for (Bits value : launch.kernel.registers)
    registers.insert(registers.end(), warpLanes, value);
  std::iota(getRow(LaneIndex), getRow(LaneIndex) + warpLanes, 0);
  std::fill_n(getRow(BlockSize), warpLanes, launch.blockSize);
  std::fill_n(getRow(GridSize), warpLanes, launch.gridSize);
}

void Warp::start(unsigned block, unsigned first) {
  firstThread = first;
  std::iota(getRow(ThreadIndex), getRow(ThreadIndex) + warpLanes, first);
  std::fill_n(getRow(BlockIndex), warpLanes, block);
  localBytes.assign(launch.kernel.localBytes * warpLanes, '\xFF');
  allLanes = (Bits{1} << std::min(warpLanes, launch.blockSize - first)) - 1;
  paths = {{0, allLanes, false}};
}

void Warp::addPath(Path path) {
  if (!path.lanes)
    return;
  auto other = std::ranges::find(paths, path.position, &Path::position);
  if (other == paths.end())
    paths.push_back(path);
  else // With more lanes, one that waited tries again.
    *other = {path.position, other->lanes | path.lanes, false};
}

Lanes Warp::applyGuard(const Instruction &instruction, Lanes lanes) {
  if (instruction.guard == Sink)
    return lanes;
  const Bits *guard = getRow(instruction.guard);
  Lanes holds = 0;
  for (unsigned lane = 0; lane < warpLanes; ++lane)
    holds |= (guard[lane] & 1) << lane;
  return lanes & (instruction.isGuardNegated ? ~holds : holds);
}

bool Warp::hasAllMembers(const Instruction &instruction, Lanes lanes) {
  const Bits *members = getOperand(instruction, instruction.operandCount - 1);
  Lanes needed = 0;
  forEachLane(lanes, [&](unsigned lane) { needed |= members[lane]; });
  return !(needed & allLanes & ~lanes);
}

void Warp::execute(const Instruction &instruction, Lanes lanes) {
  constexpr int hostModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                               FE_UPWARD};
  Rounding rounding = instruction.modes.rounding;
  if (rounding != Rounding::Nearest)
    std::fesetround(hostModes[static_cast<int>(rounding)]);
  try {
    instruction.handler(*this, instruction, lanes);
  } catch (const Fault &fault) {
    fail(fault.what(), ", at '", instruction.text, "'");
  }
  if (rounding != Rounding::Nearest)
    std::fesetround(FE_TONEAREST);
}

void Warp::follow(Path path) {
  const Instruction *code = launch.kernel.code.data();
  for (uint32_t position = path.position;;) {
    const Instruction &instruction = code[position];
    Lanes lanes = applyGuard(instruction, path.lanes);
    Flow flow = instruction.flow;
    if (flow == Flow::Exchange && hasAllMembers(instruction, lanes))
      flow = Flow::Next;
    if (lanes && flow != Flow::Next) {
      addPath({position + 1, path.lanes & ~lanes, false});
      if (flow == Flow::Branch)
        addPath({instruction.target, lanes, false});
      else if (flow != Flow::Exit)
        addPath({position, lanes, true});
      return;
    }
    if (lanes)
      execute(instruction, lanes);
    if (code[++position].isBranchTarget && !paths.empty())
      return addPath({position, path.lanes, false});
  }
}

const Instruction *Warp::run() {
  const std::vector<Instruction> &code = launch.kernel.code;
  while (!paths.empty()) {
    auto next = std::ranges::min_element(paths, {}, [&](const Path &path) {
      return std::pair(path.waits, code[path.position].rank);
    });
    Path path = *next;
    paths.erase(next);
    if (!path.waits) {
      follow(path);
      continue;
    }
    // No other lane can move, so none will come.
    const Instruction &instruction = code[path.position];
    if (instruction.flow != Flow::Barrier || path.lanes != allLanes)
      fail("only ", std::popcount(path.lanes), " threads of warp ",
           firstThread / warpLanes, " reach '", instruction.text, "'");
    addPath({path.position + 1, allLanes, false});
    return &instruction;
  }
  return nullptr;
}
