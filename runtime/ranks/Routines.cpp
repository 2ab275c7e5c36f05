// The routines that reduce, send and receive, and those that need no partner.

#include "core/Error.h"
#include "core/Program.h"
#include "ranks/Collective.h"

using namespace graph::runtime;

static std::byte *asBytes(void *buffer) {
  return static_cast<std::byte *>(buffer);
}

static Combiner parseCombiner(std::string_view word) {
  if (word != "sum" && word != "max" && word != "min")
    fail("unknown reduction '", word, "'");
  if (word == "sum")
    return Combiner::Sum;
  return word == "max" ? Combiner::Max : Combiner::Min;
}

namespace {

class Rank final : public Routine {
public:
  Rank(const Descriptor &descriptor, GraphProgram &program)
      : device(program.getDevice()),
        rank(program.getCommunicator().getPlace().rank) {
    descriptor.expectTensors(0, 1);
  }

  void run(void **buffers, std::byte *scratch) override {
    device.copy(buffers[0], &rank, sizeof rank);
  }

private:
  GraphDevice &device;
  int64_t rank;
};

class LocalSlice final : public Collective {
public:
  LocalSlice(const Descriptor &descriptor, GraphProgram &program)
      : Collective(descriptor, program, Members::Row),
        block(TensorSlice::getBlock(descriptor.getInputs().at(0),
                                    descriptor.getInteger("axis"),
                                    group.position, group.size())) {
    descriptor.expectTensors(1, 1);
  }

  void run(void **buffers, std::byte *scratch) override {
    block.pack(getLink(), asBytes(buffers[0]), asBytes(buffers[1]));
  }

private:
  TensorSlice block;
};

class Start final : public Routine {
public:
  Start(std::unique_ptr<TensorCollective> collective, GraphProgram &program)
      : collective(std::move(collective)), program(program) {}

  void run(void **buffers, std::byte *scratch) override {
    program.getCommunicator().started.start(program, collective, buffers[0],
                                            buffers[1]);
  }

private:
  std::shared_ptr<TensorCollective> collective;
  GraphProgram &program;
};

class Wait final : public Routine {
public:
  Wait(const Descriptor &descriptor, GraphProgram &program)
      : program(program), op(descriptor.getInteger("op")) {}

  void run(void **buffers, std::byte *scratch) override {
    program.getCommunicator().started.wait(program, op);
  }

private:
  GraphProgram &program;
  int64_t op;
};

/// Stands before each op of a program that is compiled for tracing. The last
/// has no label.
class Mark final : public Routine {
public:
  Mark(const Descriptor &descriptor, GraphProgram &program)
      : device(program.getDevice()), profile(program.getCommunicator().profile),
        label(descriptor.has("label") ? descriptor.getInteger("label")
                                      : StepProfile::noLabel) {}

  void run(void **buffers, std::byte *scratch) override {
    device.wait();
    profile.mark(label);
  }

private:
  GraphDevice &device;
  StepProfile &profile;
  int64_t label;
};

class Reduce final : public TensorCollective {
public:
  Reduce(const Descriptor &descriptor, GraphProgram &program)
      : TensorCollective(descriptor, program, Members::Row) {
    descriptor.expectTensors(1, 1);
    const TensorType &in = descriptor.getInputs()[0];
    int64_t width = graphElementTypeBytes(in.element), ranks = group.size();
    reduction = {in.element, parseCombiner(descriptor.getWord("reduction")),
                 in.bytes / width, descriptor.getRoutine() == "reduce_scatter"};
    reserveScratch(reduction.getScratchBytes(ranks));

    int64_t share = width * (reduction.getStart(group.position + 1, ranks) -
                             reduction.getStart(group.position, ranks));
    bytesReceived =
        share * (ranks - 1) + (reduction.scatters ? 0 : in.bytes - share);
    if (!reduction.scatters)
      return;
    int64_t axis = descriptor.getInteger("axis");
    if (TensorSlice::getBlock(in, axis, 0, ranks).isDense())
      return;
    packedOffset = reserveScratch(in.bytes);
    for (int64_t position = 0; position < ranks; ++position)
      blocks.push_back(TensorSlice::getBlock(in, axis, position, ranks));
  }

  void move(Link &link, std::byte *in, std::byte *out,
            std::byte *scratch) const override {
    std::byte *packed = scratch + packedOffset;
    for (size_t index = 0; index < blocks.size(); ++index)
      blocks[index].pack(link, in, packed + index * blocks[index].getBytes());
    link.reduce(group, reduction, blocks.empty() ? in : packed, out, scratch);
  }

private:
  int64_t getBytesReceived() const override { return bytesReceived; }

  Reduction reduction;
  /// The input's blocks, unless they lie one after another already.
  std::vector<TensorSlice> blocks;
  int64_t packedOffset = 0, bytesReceived = 0;
};

/// Host memory travels in the message, so the sender goes on at once. Device
/// memory moves directly once both ranks are there, and takes the host's way if
/// waiting for that would hold up another rank.
class Send final : public Collective {
public:
  Send(const Descriptor &descriptor, GraphProgram &program)
      : Collective(descriptor, program, Members::AsSource),
        tag(descriptor.getInteger("tag")),
        bytes(descriptor.getInputs().at(0).bytes) {}

  void run(void **buffers, std::byte *scratch) override {
    StepProfile::Blocked blocked(communicator.profile);
    auto copyToHost = [&] {
      std::string payload(bytes, 0);
      if (bytes > 0)
        device.copy(payload.data(), buffers[0], bytes);
      device.wait();
      return payload;
    };
    Rendezvous &rendezvous = communicator.getRendezvous();
    Transfer send{1, asBytes(buffers[0]), bytes};
    if (device.isHost() || bytes == 0)
      rendezvous.send(operation, group.ranks[1], tag, copyToHost());
    else if (rendezvous.offer(operation, group.ranks[1], tag, copyToHost))
      getLink().exchange(group, {&send, 1}, {});
    countCall(0);
  }

private:
  int64_t tag, bytes;
};

class Receive final : public Collective {
public:
  Receive(const Descriptor &descriptor, GraphProgram &program)
      : Collective(descriptor, program, Members::AsTarget),
        tag(descriptor.getInteger("tag")),
        bytes(descriptor.getOutputs().at(0).bytes) {}

  void run(void **buffers, std::byte *scratch) override {
    StepProfile::Blocked blocked(communicator.profile);
    Rendezvous &rendezvous = communicator.getRendezvous();
    std::string payload =
        device.isHost() || bytes == 0
            ? rendezvous.receive(operation, group.ranks[0], tag)
            : rendezvous.accept(operation, group.ranks[0], tag);
    Transfer receive{0, asBytes(buffers[0]), bytes};
    if (!payload.empty())
      device.copy(buffers[0], payload.data(), bytes);
    else if (bytes > 0)
      getLink().exchange(group, {}, {&receive, 1});
    countCall(bytes);
  }

private:
  int64_t tag, bytes;
};

} // namespace

using Prepare = std::unique_ptr<Routine>(const Descriptor &, GraphProgram &);

template <typename Kind>
static std::unique_ptr<Routine> create(const Descriptor &descriptor,
                                       GraphProgram &program) {
  return std::make_unique<Kind>(descriptor, program);
}

static constexpr RoutineEntry<Prepare> routines[] = {
    {"local_slice", create<LocalSlice>},
    {"mark", create<Mark>},
    {"rank", create<Rank>},
    {"receive", create<Receive>},
    {"send", create<Send>},
    {"wait", create<Wait>}};

std::unique_ptr<Routine>
graph::runtime::prepareCollective(const Descriptor &descriptor,
                                  GraphProgram &program) {
  if (Prepare *prepare = findRoutine(routines, descriptor))
    return prepare(descriptor, program);
  const std::string &name = descriptor.getRoutine();
  std::unique_ptr<TensorCollective> collective =
      name == "all_reduce" || name == "reduce_scatter"
          ? std::make_unique<Reduce>(descriptor, program)
          : prepareShuffle(descriptor, program);
  if (collective && descriptor.has("start"))
    return std::make_unique<Start>(std::move(collective), program);
  return collective;
}
