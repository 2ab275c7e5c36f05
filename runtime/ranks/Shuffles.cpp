// The collectives that move parts of a tensor to parts of others, unchanged.

#include "core/Error.h"
#include "ranks/Collective.h"

#include <algorithm>
#include <cstring>

using namespace graph::runtime;

namespace {

/// Each op is a list of the input's parts to send, and one of the output's
/// parts to receive. What is not received is zero.
class Shuffle : public TensorCollective {
public:
  using Plan = void (Shuffle::*)(const Descriptor &);

  Shuffle(const Descriptor &descriptor, GraphProgram &program, Plan plan)
      : TensorCollective(descriptor, program,
                         plan == &Shuffle::permute ? Members::All
                                                   : Members::Row),
        in(descriptor.getInputs().at(0)), out(descriptor.getOutputs().at(0)) {
    if (!plan)
      return;
    descriptor.expectTensors(1, 1);
    (this->*plan)(descriptor);
    for (const auto *moves : {&sends, &receives})
      for (const Move &move : *moves)
        reserveScratch(move.part.isDense() ? 0 : move.part.getBytes());
  }

  void move(Link &link, std::byte *from, std::byte *to,
            std::byte *scratch) const override;

  void allGather(const Descriptor &descriptor) {
    int64_t axis = descriptor.getInteger("axis");
    for (int64_t peer = 0; peer < group.size(); ++peer) {
      sends.push_back({peer, TensorSlice(in)});
      receives.push_back({peer, getBlock(out, axis, peer)});
    }
  }

  void allToAll(const Descriptor &descriptor) {
    int64_t split = descriptor.getInteger("split_axis"),
            concat = descriptor.getInteger("concat_axis");
    for (int64_t peer = 0; peer < group.size(); ++peer) {
      sends.push_back({peer, getBlock(in, split, peer)});
      receives.push_back({peer, getBlock(out, concat, peer)});
    }
  }

  void broadcast(const Descriptor &descriptor) {
    int64_t root = descriptor.getInteger("root");
    for (int64_t peer = 0; root == group.position && peer < group.size();)
      sends.push_back({peer++, TensorSlice(in)});
    receives.push_back({root, TensorSlice(out)});
  }

  void scatter(const Descriptor &descriptor) {
    int64_t root = descriptor.getInteger("root"),
            axis = descriptor.getInteger("axis");
    for (int64_t peer = 0; peer < group.size(); ++peer) {
      // Every rank cuts the blocks, so that all refuse an uneven size.
      TensorSlice block = getBlock(in, axis, peer);
      if (root == group.position)
        sends.push_back({peer, block});
    }
    receives.push_back({root, TensorSlice(out)});
  }

  void gather(const Descriptor &descriptor) {
    int64_t root = descriptor.getInteger("root"),
            axis = descriptor.getInteger("axis");
    sends.push_back({root, TensorSlice(in)});
    for (int64_t peer = 0; root == group.position && peer < group.size();
         ++peer)
      receives.push_back({peer, getBlock(out, axis, peer)});
  }

  void exchangeHalos(const Descriptor &descriptor) {
    int64_t axis = descriptor.getInteger("axis"), size = in.shape.at(axis),
            low = descriptor.getInteger("low"),
            high = descriptor.getInteger("high");
    bool periodic = descriptor.getFlag("periodic");
    // The order matters where one rank is the neighbour on both sides.
    auto add = [&](std::vector<Move> &moves, int64_t step, TensorSlice part) {
      int64_t peer = group.position + step;
      if (periodic || (peer >= 0 && peer < group.size()))
        moves.push_back({(peer + group.size()) % group.size(), part});
    };
    add(sends, 1, {in, axis, size - low, low});
    add(receives, -1, {out, axis, 0, low});
    add(sends, 0, TensorSlice(in));
    add(receives, 0, {out, axis, low, size});
    add(sends, -1, {in, axis, 0, high});
    add(receives, 1, {out, axis, low + size, high});
  }

  void permute(const Descriptor &descriptor) {
    auto getPosition = [&](int64_t rank) -> int64_t {
      return std::ranges::lower_bound(group.ranks, rank) - group.ranks.begin();
    };
    int64_t rank = communicator.getPlace().rank;
    for (size_t pair = 0; pair < rows.size(); pair += 2) {
      if (rows[pair] == rank)
        sends.push_back({getPosition(rows[pair + 1]), TensorSlice(in)});
      if (rows[pair + 1] == rank)
        receives.push_back({getPosition(rows[pair]), TensorSlice(out)});
    }
  }

protected:
  struct Move {
    int64_t peer;
    TensorSlice part;
  };

  int64_t getBytesReceived() const override {
    int64_t bytes = 0;
    for (const auto &[peer, part] : receives)
      bytes += peer == group.position ? 0 : part.getBytes();
    return bytes;
  }

  TensorType in, out;
  std::vector<Move> sends, receives;

private:
  TensorSlice getBlock(const TensorType &type, int64_t axis,
                       int64_t index) const {
    return TensorSlice::getBlock(type, axis, index, group.size());
  }
};

/// Plans anew in each call, from every member's counts.
class UnequalAllToAll final : public Shuffle {
public:
  UnequalAllToAll(const Descriptor &descriptor, GraphProgram &program)
      : Shuffle(descriptor, program, nullptr),
        axis(descriptor.getInteger("axis")) {
    descriptor.expectTensors(2, 2);
    if (descriptor.has("start"))
      fail("all_to_all_v cannot be started");
    if (descriptor.getInputs()[1].shape != std::vector{group.size()})
      fail("there must be a count for each of the ", group.size(), " ranks");
    reserveScratch(in.bytes + out.bytes + 2 * group.size() * alignment);
  }

  void run(void **buffers, std::byte *scratch) override;

private:
  void checkCounts(const std::vector<int64_t> &counts) const;

  int64_t axis;
};

} // namespace

void Shuffle::move(Link &link, std::byte *from, std::byte *to,
                   std::byte *scratch) const {
  auto place = [&](const TensorSlice &part, std::byte *tensor) {
    if (part.isDense())
      return tensor + part.offset;
    scratch += roundUp(part.getBytes(), alignment);
    return scratch - roundUp(part.getBytes(), alignment);
  };

  std::vector<Transfer> outgoing, incoming, kept;
  for (const auto &[peer, part] : sends) {
    Transfer transfer{peer, place(part, from), part.getBytes()};
    if (!part.isDense())
      part.pack(link, from, transfer.data);
    (peer == group.position ? kept : outgoing).push_back(transfer);
  }
  int64_t filled = 0;
  for (const auto &[peer, part] : receives) {
    filled += part.getBytes();
    if (peer != group.position)
      incoming.push_back({peer, place(part, to), part.getBytes()});
  }

  if (filled < out.bytes)
    link.fillZeros(to, out.bytes);
  if (group.ranks.empty())
    return;
  link.exchange(group, outgoing, incoming);
  auto own = kept.begin(), others = incoming.begin();
  for (const auto &[peer, part] : receives) {
    std::byte *data = (peer == group.position ? own++ : others++)->data;
    if (peer == group.position || !part.isDense())
      part.unpack(link, data, to);
  }
}

/// Every member checks all counts, so that none goes on to move data alone.
void UnequalAllToAll::checkCounts(const std::vector<int64_t> &counts) const {
  int64_t size = in.shape.at(axis), capacity = out.shape.at(axis);
  std::vector<int64_t> arriving(group.size());
  for (int64_t sender = 0; sender < group.size(); ++sender) {
    int64_t left = size;
    for (int64_t target = 0; target < group.size(); ++target) {
      int64_t count = counts[sender * group.size() + target];
      if (count < 0 || count > left)
        fail("count ", target, " of rank ", group.ranks[sender], " is ", count,
             ", but must be from 0 to the ", left, " slices that are left");
      left -= count;
      arriving[target] += count;
    }
  }
  for (int64_t target = 0; target < group.size(); ++target)
    if (arriving[target] > capacity)
      fail("rank ", group.ranks[target], " would receive ", arriving[target],
           " slices, but the result has room for ", capacity);
}

void UnequalAllToAll::run(void **buffers, std::byte *scratch) {
  int64_t listBytes = group.size() * int64_t{sizeof(int64_t)};
  std::string own(listBytes, 0);
  device.copy(own.data(), buffers[1], listBytes);
  device.wait();
  StepProfile::Blocked blocked(communicator.profile);
  std::vector<int64_t> counts(group.size() * group.size()), received;
  std::memcpy(counts.data(), meet(own).data(), group.size() * listBytes);
  try {
    checkCounts(counts);
  } catch (const std::exception &cause) {
    throw CollectiveError(cause.what() + (", in " + operation.name));
  }

  sends.clear();
  receives.clear();
  for (int64_t peer = 0, read = 0, written = 0; peer < group.size(); ++peer) {
    int64_t sent = counts[group.position * group.size() + peer];
    received.push_back(counts[peer * group.size() + group.position]);
    sends.push_back({peer, {in, axis, read, sent}});
    receives.push_back({peer, {out, axis, written, received.back()}});
    read += sent;
    written += received.back();
  }
  move(getLink(), static_cast<std::byte *>(buffers[0]),
       static_cast<std::byte *>(buffers[2]), scratch);
  countCall();
  device.copy(buffers[3], received.data(), listBytes);
}

std::unique_ptr<TensorCollective>
graph::runtime::prepareShuffle(const Descriptor &descriptor,
                               GraphProgram &program) {
  static constexpr std::pair<std::string_view, Shuffle::Plan> plans[] = {
      {"all_gather", &Shuffle::allGather},
      {"all_to_all", &Shuffle::allToAll},
      {"broadcast", &Shuffle::broadcast},
      {"collective_gather", &Shuffle::gather},
      {"collective_permute", &Shuffle::permute},
      {"collective_scatter", &Shuffle::scatter},
      {"neighbor_exchange", &Shuffle::exchangeHalos}};
  if (descriptor.getRoutine() == "all_to_all_v")
    return std::make_unique<UnequalAllToAll>(descriptor, program);
  for (auto [name, plan] : plans)
    if (name == descriptor.getRoutine())
      return std::make_unique<Shuffle>(descriptor, program, plan);
  return nullptr;
}
