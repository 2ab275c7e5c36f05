// The collectives that a run has started and not yet waited for.

#include "ranks/StartedCollectives.h"

#include "core/Error.h"
#include "core/Program.h"
#include "ranks/Collective.h"

#include <algorithm>
#include <utility>

using namespace graph::runtime;

void StartedCollectives::start(GraphProgram &program,
                               std::shared_ptr<TensorCollective> collective,
                               void *in, void *out) {
  GraphCommunicator &communicator = program.getCommunicator();
  StepProfile::Blocked blocked(communicator.profile);
  lane = &communicator.getLane(program.getDevice());
  std::shared_ptr<Scratch> scratch;
  if (int64_t bytes = collective->getScratchBytes()) {
    scratch = newestScratch.lock();
    if (!scratch || scratch->bytes < bytes)
      newestScratch = scratch = std::make_shared<Scratch>(
          Scratch{program.getMemory().allocateFrame(bytes), bytes});
  }

  Entry &entry = entries.emplace_back(
      Entry{std::move(collective),
            std::move(scratch),
            0,
            {communicator.profile.open.label, /*isTransfer=*/1}});
  entry.ticket = entry.collective->start(*lane, [&entry, in, out](Link &link) {
    entry.span.begin = StepProfile::now();
    entry.collective->move(link, static_cast<std::byte *>(in),
                           static_cast<std::byte *>(out),
                           static_cast<std::byte *>(
                               entry.scratch ? entry.scratch->data : nullptr));
    entry.span.end = StepProfile::now();
  });
}

void StartedCollectives::wait(GraphProgram &program, int64_t op) {
  StepProfile &profile = program.getCommunicator().profile;
  StepProfile::Blocked blocked(profile);
  // A recursive function may have started the op at several depths.
  auto entry = std::find_if(entries.rbegin(), entries.rend(), [&](auto &each) {
    return each.collective->getNumber() == op;
  });
  if (entry == entries.rend())
    fail("the collective was not started");
  lane->wait(entry->ticket);

  entry->collective->countCall();
  // A device's lane only queues its work, so the span would tell nothing.
  if (entry->span.label != StepProfile::noLabel && program.getDevice().isHost())
    profile.spans.push_back(entry->span);
  if (entry->scratch.use_count() == 1)
    program.getMemory().freeFrame(entry->scratch->data);
  entries.erase(std::next(entry).base());
}

void StartedCollectives::abandon(const std::exception_ptr &failure) {
  if (entries.empty())
    return;
  std::list<Entry> dropped = std::exchange(entries, {});
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception &cause) {
    lane->abandon(cause.what());
  }
}
