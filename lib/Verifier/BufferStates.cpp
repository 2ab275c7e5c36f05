// What the buffers of a function hold at one point of its run.

#include "BufferStates.h"

using namespace mlir;
using namespace mlir::graph::verifier;

size_t BufferStates::add(Value value, int64_t bytes,
                         std::optional<size_t> frame, int64_t offset) {
  buffers.push_back({value, frame.value_or(buffers.size()), offset, bytes, {}});
  return buffers.size() - 1;
}

void BufferStates::assign(size_t number, const Contents &contents) {
  Buffer &buffer = buffers[number];
  if (buffer.contents.isResident)
    residents.erase({buffer.frame, buffer.offset});
  buffer.contents = contents;
  if (contents.isResident)
    residents[{buffer.frame, buffer.offset}] = number;
}

void BufferStates::set(size_t number, const Contents &contents,
                       Operation *writer) {
  const Buffer &buffer = buffers[number];
  while (contents.isResident && !buffer.contents.isResident) {
    auto next =
        residents.lower_bound({buffer.frame, buffer.offset + buffer.bytes});
    if (next == residents.begin())
      break;
    size_t before = std::prev(next)->second;
    const Buffer &other = buffers[before];
    if (other.frame != buffer.frame ||
        other.offset + other.bytes <= buffer.offset)
      break;
    log.emplace_back(before, other.contents);
    assign(before, {.spoiler = writer});
  }
  log.emplace_back(number, buffer.contents);
  assign(number, contents);
}

BufferStates::Outcome BufferStates::rollBack(Checkpoint checkpoint) {
  Outcome outcome;
  for (; log.size() > checkpoint.numChanges; log.pop_back()) {
    const auto &[number, old] = log.back();
    if (number < checkpoint.numBuffers)
      outcome.try_emplace(number, buffers[number].contents);
    assign(number, old);
  }
  return outcome;
}

void BufferStates::join(Outcome a, Outcome b, Operation *branch) {
  for (size_t number : llvm::make_first_range(a))
    b.try_emplace(number, buffers[number].contents);
  for (size_t number : llvm::make_first_range(b))
    a.try_emplace(number, buffers[number].contents);
  for (auto &[number, contents] : a) {
    const Contents &other = b.at(number);
    if (other.isFreed || !contents.spoiler)
      contents.spoiler = other.spoiler;
    contents.isFreed |= other.isFreed;
    contents.isResident =
        !contents.spoiler && (contents.isResident || other.isResident);
    contents.coveredBytes = std::min(contents.coveredBytes, other.coveredBytes);
    contents.coveredAt = std::min(contents.coveredAt, other.coveredAt);
  }
  // Those that leave go first, so that each keeps the op that spoiled it.
  for (bool isResident : {false, true})
    for (const auto &[number, contents] : a)
      if (contents.isResident == isResident)
        set(number, contents, branch);
}
