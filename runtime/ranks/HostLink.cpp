// Moves and reduces host memory over a transport.

#include "ranks/Combine.h"

#include <cstring>

using namespace graph::runtime;

Link::~Link() = default;

namespace {
class HostLink final : public Link {
public:
  explicit HostLink(Transport &transport) : transport(transport) {}

  void fillZeros(std::byte *data, int64_t bytes) override {
    std::memset(data, 0, bytes);
  }

  void copyRows(Rows to, Rows from, int64_t rowBytes, int64_t rows) override {
    for (int64_t row = 0; row < rows; ++row)
      std::memcpy(to.data + row * to.stride, from.data + row * from.stride,
                  rowBytes);
  }

  void exchange(const Group &group, std::span<const Transfer> sends,
                std::span<const Transfer> receives) override {
    transport.exchange(address(group, sends), address(group, receives));
  }

  void reduce(const Group &group, const Reduction &reduction, std::byte *in,
              std::byte *out, std::byte *scratch) override;

private:
  static std::vector<Transfer> address(const Group &group,
                                       std::span<const Transfer> transfers) {
    std::vector<Transfer> addressed;
    for (const Transfer &transfer : transfers)
      if (transfer.bytes > 0)
        addressed.push_back(
            {group.ranks[transfer.peer], transfer.data, transfer.bytes});
    return addressed;
  }

  Transport &transport;
};
} // namespace

/// Each element is combined once, by one rank and in the group's order, so all
/// ranks and all transports give the same bits.
void HostLink::reduce(const Group &group, const Reduction &reduction,
                      std::byte *in, std::byte *out, std::byte *scratch) {
  int64_t width = graphElementTypeBytes(reduction.element);
  auto getShare = [&](std::byte *whole, int64_t position) {
    int64_t start = reduction.getStart(position, group.size()),
            end = reduction.getStart(position + 1, group.size());
    return Transfer{position, whole + start * width, (end - start) * width};
  };
  Transfer own = getShare(in, group.position);

  std::vector<Transfer> sends, receives;
  std::vector<const std::byte *> sources(group.size(), own.data);
  for (int64_t position = 0; position < group.size(); ++position) {
    if (position == group.position)
      continue;
    sends.push_back(getShare(in, position));
    receives.push_back(
        {position, scratch + receives.size() * own.bytes, own.bytes});
    sources[position] = receives.back().data;
  }
  exchange(group, sends, receives);

  std::byte *combined =
      reduction.scatters ? out : getShare(out, group.position).data;
  combine(reduction.element, reduction.combiner, sources, combined,
          own.bytes / width);
  if (reduction.scatters)
    return;
  for (Transfer &send : sends)
    send = {send.peer, combined, own.bytes};
  for (Transfer &receive : receives)
    receive = getShare(out, receive.peer);
  exchange(group, sends, receives);
}

std::unique_ptr<Link> graph::runtime::createHostLink(Transport &transport) {
  return std::make_unique<HostLink>(transport);
}
