// Checks each access for bounds, alignment and races.

#include "Memory.h"

#include "../View.h"
#include "Traffic.h"
#include "Warp.h"

using namespace standin::ptx;

/// A history is 16 times the size of its memory, so only the first 2 MiB of
/// global memory that a launch touches have one.
constexpr size_t historyPageBytes = 512, maxHistoryPages = 4096;

Memory::Memory(const Launch &launch, Traffic *traffic)
    : launch(launch), traffic(traffic), argumentBytes(launch.argumentBytes),
      sharedBytes(launch.kernel.sharedBytes) {
  for (const auto &[name, table] : launch.module.tables)
    regions.push_back(table.bytes);
}

void Memory::startBlock(unsigned block) {
  now = {block + 1};
  sharedHistory.assign(sharedBytes.size(), {});
}

static Bits getOffsetIn(std::span<char> region, Bits address) {
  return address - reinterpret_cast<Bits>(region.data());
}

std::span<char> Memory::findRegion(Bits address) {
  for (std::span<char> known : regions)
    if (getOffsetIn(known, address) < known.size())
      return known;
  return regions.emplace_back(findBlock(reinterpret_cast<void *>(address)));
}

History *Memory::findGlobalHistory(Bits address) {
  if (Bits page = address / historyPageBytes; page != latestPage) {
    if (globalHistory.size() < maxHistoryPages)
      globalHistory.try_emplace(page, historyPageBytes);
    auto found = globalHistory.find(page);
    latestPage = page;
    latestHistory =
        found == globalHistory.end() ? nullptr : found->second.data();
  }
  return latestHistory ? latestHistory + address % historyPageBytes : nullptr;
}

void Memory::noteAccess(const Request &request, History *history) {
  if (request.isAtomic() || !history)
    return;
  Accessor accessor = now;
  for (History &byte : std::span(history, request.bytes))
    request.writes ? byte.noteWrite(accessor) : byte.noteRead(accessor);
}

char *Memory::locateGlobal(const Request &request, Bits address) {
  if (getOffsetIn(region, address) >= region.size())
    region = findRegion(address);
  if (region.empty() ||
      getOffsetIn(region, address) + request.bytes > region.size())
    fail("out of bounds: thread ", unsigned{now.thread}, " accesses ",
         request.bytes, " bytes at ", reinterpret_cast<void *>(address),
         ", which no allocation holds");
  noteAccess(request, findGlobalHistory(address));
  return reinterpret_cast<char *>(address);
}

char *Memory::locateInArray(const Request &request, Bits address, char *local) {
  const std::vector<Array> &arrays = launch.kernel.arrays;
  unsigned thread = now.thread;
  Bits index = (address >> Array::windowBits) - 1;
  if (index >= arrays.size())
    fail("out of bounds: thread ", thread, " accesses no variable");
  const Array &array = arrays[index];
  bool isArgument = array.space == Space::Argument;
  if (request.space != Space::Generic &&
      request.space != (isArgument ? Space::Param : array.space))
    fail("'", array.name, "' lies in another state space");
  if (isArgument && request.writes)
    fail("'", array.name, "' is read-only");
  Bits offset = address - array.address;
  if (offset >= array.bytes || offset + request.bytes > array.bytes)
    fail("out of bounds: thread ", thread, " accesses ", request.bytes,
         " bytes at offset ", static_cast<int64_t>(offset), " of '", array.name,
         "', which has ", array.bytes);

  size_t start = array.start + offset;
  if (array.space != Space::Shared)
    return (isArgument ? argumentBytes.data() : local) + start;
  for (History &byte : std::span(&sharedHistory[start], request.bytes))
    if (request.reads && byte.writer.blockNumber == Accessor::nobody)
      fail("uninitialized or racing read: thread ", thread, " reads offset ",
           offset, " of '", array.name, "' before any thread wrote it");
  noteAccess(request, &sharedHistory[start]);
  return &sharedBytes[start];
}

Places Memory::locate(const Request &request, Warp &warp) {
  Places places;
  Lanes globalLanes = 0;
  forEachLane(request.lanes, [&](unsigned lane) {
    now.thread = warp.firstThread + lane;
    Bits address = request.bases[lane] + request.offset;
    if (Bits excess = address & (request.bytes - 1))
      fail("misaligned: thread ", unsigned{now.thread}, " accesses ",
           request.bytes, " bytes at ", excess, " past a multiple of that");
    if (request.space == Space::Global ||
        (request.space == Space::Generic && !(address & genericArrayBit))) {
      places[lane] = locateGlobal(request, address);
      globalLanes |= Lanes{1} << lane;
      return;
    }
    if (request.space == Space::Generic)
      address ^= genericArrayBit;
    else if (request.space == Space::Shared) // Its register may be narrow.
      address = static_cast<uint32_t>(address);
    places[lane] =
        locateInArray(request, address,
                      warp.localBytes.data() + lane * launch.kernel.localBytes);
  });
  if (traffic)
    traffic->note(places, globalLanes, request.bytes, request.writes);
  return places;
}
