// The C functions that create programs. Each program is a rank of some job.

#include "core/Membership.h"

#include "core/Error.h"
#include "core/Program.h"
#include "ranks/Collective.h"

using namespace graph::runtime;

namespace {

class JobMembership final : public Membership {
public:
  /// Without a communicator, the program is the only rank of its job.
  explicit JobMembership(GraphCommunicator *communicator)
      : communicator(communicator) {}

  GraphCommunicator &getCommunicator() override {
    if (!communicator) {
      ownCommunicator =
          std::make_unique<GraphCommunicator>(std::move(connectThreads(1)[0]));
      communicator = ownCommunicator.get();
    }
    return *communicator;
  }

  std::unique_ptr<Routine> prepare(const Descriptor &descriptor,
                                   GraphProgram &program) override {
    return prepareCollective(descriptor, program);
  }

  void shareCores(GraphDevice &device) override {
    if (communicator && communicator->getPlace().localRanks > 1)
      device.limitCores(communicator->getPlace().getCoresPerRank());
  }

  void abandonRun(const std::exception_ptr &failure) override {
    if (communicator)
      communicator->started.abandon(failure);
  }

private:
  GraphCommunicator *communicator;
  std::unique_ptr<GraphCommunicator> ownCommunicator;
};

} // namespace

GraphProgram *graphProgramCreate(const GraphImage *image) {
  return graphProgramCreateRank(image, nullptr);
}

GraphProgram *graphProgramCreateRank(const GraphImage *image,
                                     GraphCommunicator *communicator) {
  return reportErrors<GraphProgram *>(nullptr, [&] {
    if (!image)
      fail("the image is null");
    if (image->abiVersion != GRAPH_ABI_VERSION)
      fail("the program was compiled for version ", image->abiVersion,
           " of the runtime, but this is version ", GRAPH_ABI_VERSION,
           "; rebuild it with graph-run FILE.mlir --emit-library=FILE.so");
    return new GraphProgram(*image,
                            std::make_unique<JobMembership>(communicator));
  });
}
