// What the routines of the collective ops share.

#include "ranks/Collective.h"

#include "core/Error.h"
#include "core/Program.h"

#include <algorithm>

using namespace graph::runtime;

static std::string spellList(std::span<const int64_t> numbers) {
  constexpr size_t shown = 8;
  std::string text;
  for (int64_t number : numbers.first(std::min(shown, numbers.size())))
    text += (text.empty() ? "" : ", ") + std::to_string(number);
  return "[" + text + (numbers.size() > shown ? ", ...]" : "]");
}

static size_t hashList(std::span<const int64_t> numbers) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char *>(numbers.data()), numbers.size_bytes()});
}

/// The row in which `rank` is one of every `step`th entry from `first` on.
static std::vector<int64_t> findRow(const std::vector<int64_t> &rows,
                                    int64_t size, int64_t rank, int64_t first,
                                    int64_t step) {
  for (int64_t index = first; index < std::ssize(rows); index += step) {
    if (rows[index] == rank) {
      auto row = rows.begin() + index / size * size;
      return {row, row + size};
    }
  }
  return {};
}

Collective::Collective(const Descriptor &descriptor, GraphProgram &program,
                       Members members)
    : communicator(program.getCommunicator()), device(program.getDevice()),
      number(descriptor.getInteger("op")),
      traffic{descriptor.getRoutine(), descriptor.getInteger("line"),
              descriptor.getInteger("column")} {
  const Place &place = communicator.getPlace();
  int64_t size = descriptor.getInteger("group_size"), entries = 0;
  if (__builtin_mul_overflow(size, descriptor.getInteger("group_count"),
                             &entries) ||
      entries == 0 || (members != Members::Row && size != 2))
    fail("the groups have the wrong shape");
  rows = descriptor.getIntegers("groups", entries);

  std::string type;
  for (const auto *types : {&descriptor.getOutputs(), &descriptor.getInputs()})
    if (!types->empty())
      type = spell(types->front().getView());
  std::string what = traffic.op + " of " + type, where;
  if (traffic.line != 0)
    where = " at line " + std::to_string(traffic.line) + ", column " +
            std::to_string(traffic.column);
  if (int64_t last = std::ranges::max(rows); last >= place.ranks)
    throw CollectiveError(what + where + " names rank " + std::to_string(last) +
                          ", but the job's last rank is " +
                          std::to_string(place.ranks - 1));

  if (members == Members::All) {
    if (std::ranges::count(rows, place.rank) != 0)
      group.ranks = rows;
    std::ranges::sort(group.ranks);
    group.ranks.erase(std::ranges::unique(group.ranks).begin(),
                      group.ranks.end());
  } else {
    group.ranks = findRow(rows, size, place.rank, members == Members::AsTarget,
                          members == Members::Row ? 1 : 2);
    if (group.ranks.empty())
      throw CollectiveError("the groups of " + what + where +
                            " have no place for rank " +
                            std::to_string(place.rank) + ", which runs it");
  }
  group.position =
      std::ranges::find(group.ranks, place.rank) - group.ranks.begin();
  traffic.group = group.ranks;

  operation.name = what + " over " + spellList(group.ranks) + where;
  operation.identity = descriptor.getInteger("identity");
  operation.key = type;
  if (members == Members::AsSource || members == Members::AsTarget)
    return;
  operation.key +=
      " " + std::string(descriptor.getWord("agreed")) + " " +
      std::to_string(hashList(members == Members::All ? rows : group.ranks));
  for (const TensorType &output : descriptor.getOutputs())
    operation.key += spell(output.getView());
}

void Collective::countCall(int64_t bytesReceived) {
  traffic.bytesReceived = bytesReceived;
  communicator.count(number, traffic);
}

void TensorCollective::run(void **buffers, std::byte *scratch) {
  StepProfile::Blocked blocked(communicator.profile);
  if (!group.ranks.empty())
    meet();
  move(getLink(), static_cast<std::byte *>(buffers[0]),
       static_cast<std::byte *>(buffers[1]), scratch);
  countCall();
}

void TensorCollective::countCall() {
  if (!group.ranks.empty())
    Collective::countCall(getBytesReceived());
}

TensorSlice::TensorSlice(const TensorType &type, int64_t axis, int64_t first,
                         int64_t slices) {
  if (axis >= std::ssize(type.shape) || first < 0 ||
      first + slices > type.shape[axis])
    fail(spell(type.getView()), " has no slices ", first, " to ",
         first + slices, " along axis ", axis);
  int64_t sliceBytes = graphElementTypeBytes(type.element);
  for (int64_t dim = 0; dim < std::ssize(type.shape); ++dim)
    if (dim != axis)
      (dim < axis ? rows : sliceBytes) *= type.shape[dim];
  offset = first * sliceBytes;
  rowBytes = slices * sliceBytes;
  stride = type.shape[axis] * sliceBytes;
}

TensorSlice TensorSlice::getBlock(const TensorType &type, int64_t axis,
                                  int64_t index, int64_t count) {
  int64_t size = axis < std::ssize(type.shape) ? type.shape[axis] : 0;
  if (size % count != 0)
    fail("dimension ", axis, " (size ", size, ") is split into ", count,
         " parts; it must divide evenly");
  return {type, axis, size / count * index, size / count};
}

void TensorSlice::pack(Link &link, std::byte *tensor, std::byte *dense) const {
  if (getBytes() > 0)
    link.copyRows({dense, rowBytes}, {tensor + offset, stride}, rowBytes, rows);
}

void TensorSlice::unpack(Link &link, std::byte *dense,
                         std::byte *tensor) const {
  if (getBytes() > 0)
    link.copyRows({tensor + offset, stride}, {dense, rowBytes}, rowBytes, rows);
}
