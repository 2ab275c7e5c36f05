// Counts the global memory that a launch moves.

#include "Traffic.h"

#include "../View.h"

#include <algorithm>
#include <cstring>

using namespace standin::ptx;

constexpr size_t sectorBytes = 32, maxCachedBytes = 64 << 10;

Traffic::Traffic(const Launch &launch) {
  operands[0];
  for (const Argument &argument : launch.kernel.arguments) {
    void *address = nullptr;
    std::memcpy(&address, &launch.argumentBytes[argument.start],
                std::min(argument.bytes, sizeof(address)));
    if (!findBlock(address).empty())
      operands[reinterpret_cast<Bits>(address)];
  }
  for (const auto &[name, table] : launch.module.tables)
    operands[reinterpret_cast<Bits>(table.bytes.data())];
}

void Traffic::note(const Places &places, Lanes lanes, unsigned bytes,
                   bool writes) {
  std::array<Bits, warpLanes> sectors;
  Bits *end = sectors.data();
  forEachLane(lanes, [&](unsigned lane) {
    auto address = reinterpret_cast<Bits>(places[lane]);
    Operand &operand = operands.lower_bound(address)->second;
    // An aligned access lies within one sector.
    Bits sector = address / sectorBytes;
    operand.usedBytes[sector] |= ((Bits{1} << bytes) - 1)
                                 << (address % sectorBytes + writes * 32);
    if (std::find(sectors.data(), end, sector) == end) {
      *end++ = sector;
      ++operand.touchedSectors;
    }
  });
}

Traffic::Totals Traffic::getTotals() const {
  size_t mostSectors = 0;
  for (const auto &[start, operand] : operands)
    mostSectors = std::max(mostSectors, operand.usedBytes.size());
  Totals totals;
  for (const auto &[start, operand] : operands) {
    size_t sectors = operand.usedBytes.size();
    bool isCached =
        sectors * sectorBytes <= maxCachedBytes && sectors * 4 <= mostSectors;
    for (auto [sector, used] : operand.usedBytes) {
      totals.least += std::popcount(used);
      isCached &= used >> 32 == 0;
    }
    totals.touched +=
        (isCached ? sectors : operand.touchedSectors) * sectorBytes;
  }
  return totals;
}
