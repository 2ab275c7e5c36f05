// Allocates, recycles and counts device memory.

#include "core/Memory.h"

#include "core/Error.h"

#include <algorithm>

using namespace graph::runtime;

Block::Block(GraphDevice &device, int64_t bytes, const char *purpose) {
  // An empty block still needs an address of its own.
  int64_t size = bytes == 0 ? 1 : bytes;
  void *block = bytes < 0 ? nullptr : device.allocate(size);
  if (!block)
    fail("out of memory: cannot allocate ", bytes, " bytes for ", purpose);
  data = {static_cast<std::byte *>(block), Release{&device, size}};
}

void WorkingMemory::notePeak() {
  peakBytes = std::max(peakBytes, arenaBytes + scratch.getBytes() +
                                      pool.getBytes() + overflowBytes);
}

std::byte *WorkingMemory::getArena() {
  if (!arena.getData()) {
    arena = Block(device, arenaBytes, "the arena");
    notePeak();
  }
  return arena.getData();
}

std::byte *WorkingMemory::getScratch(int64_t bytes) {
  bytes = std::max(bytes, wantedScratchBytes);
  if (bytes > scratch.getBytes()) {
    scratch = Block(); // Never hold the old and the new one together.
    scratch = Block(device, bytes, "scratch space");
    wantedScratchBytes = bytes;
    notePeak();
  }
  return scratch.getData();
}

static constexpr const char *framePurpose = "intermediate values";

void WorkingMemory::growPool() {
  if (wantedPoolBytes <= pool.getBytes())
    return;
  pool = Block();
  pool = Block(device, wantedPoolBytes, framePurpose);
}

void *WorkingMemory::allocateFrame(int64_t bytes) {
  if (frames.empty() && !rehearses)
    growPool();
  // A size that cannot be rounded up is refused by the device.
  bool isPooled =
      device.recyclesMemory() && bytes >= 0 && bytes < INT64_MAX / 4;
  Frame frame{0,
              isPooled ? roundUp(std::max<int64_t>(bytes, 1), alignment) : 0};
  if (isPooled)
    frame.offset = gaps.take(frame.bytes);
  if (isPooled && rehearses) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it only names the frame.
    auto *name = reinterpret_cast<void *>(frame.offset + 1);
    frames.emplace(name, std::move(frame));
    return name;
  }
  if (!isPooled || frame.offset + frame.bytes > pool.getBytes()) {
    frame.overflow = Block(device, bytes, framePurpose);
    overflowBytes += frame.overflow.getBytes();
  }
  notePeak();
  void *address = frame.overflow.getData() ? frame.overflow.getData()
                                           : pool.getData() + frame.offset;
  frames.emplace(address, std::move(frame));
  return address;
}

void WorkingMemory::freeFrame(void *address) {
  if (lent.extract(address))
    return;
  auto found = frames.find(address);
  if (found == frames.end())
    fail("the program freed a buffer that it does not hold");
  const Frame &frame = found->second;
  if (frame.bytes)
    gaps.release(frame.offset, frame.bytes);
  overflowBytes -= frame.overflow.getBytes();
  frames.erase(found);
}

void WorkingMemory::forgetFrames() {
  frames.clear();
  lent.clear();
  overflowBytes = 0;
  wantedPoolBytes = std::max(wantedPoolBytes, gaps.getTop());
  gaps = {};
  rehearses = false;
}

void WorkingMemory::endRun(bool failed) {
  forgetFrames();
  if (failed) {
    wantedPoolBytes = 0;
    pool = Block();
  }
  if (!device.keepsMemory())
    release();
}

void WorkingMemory::release() {
  for (Block *block : {&arena, &scratch, &pool})
    *block = Block();
}
