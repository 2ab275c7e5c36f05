// The C functions that generated code calls.

#include "core/Error.h"
#include "core/Producers.h"
#include "core/Program.h"

#include <algorithm>
#include <cstring>
#include <pthread.h>

using namespace graph::runtime;

static constexpr int64_t maxCallDepth = 10'000;
/// What the innermost call needs for itself and for preparing a routine.
static constexpr uintptr_t stackReserveBytes = 256 << 10;

/// Does `action` to the running program, unless its run has failed.
template <typename Action>
static bool attempt(Action &&action) {
  GraphProgram &program = *GraphProgram::getRunning();
  return program.attempt([&] { action(program); });
}

/// For an action that a recording of the run would not repeat.
template <typename Action>
static bool attemptOnHost(Action &&action) {
  GraphProgram::getRunning()->needsHost = true;
  return attempt(action);
}

static bool isRehearsing() {
  return GraphProgram::getRunning()->isRehearsing();
}

void graphRtCall(const char *descriptor, void **buffers) {
  attempt([&](GraphProgram &program) { program.call(descriptor, buffers); });
}

void graphRtCallSized(const char *descriptor, void **buffers,
                      const int64_t *sizes) {
  size_t count = std::ranges::count(std::string_view(descriptor), '?');
  attempt([&](GraphProgram &program) {
    program.call(descriptor, buffers, {sizes, count});
  });
}

void graphRtInit(const char *descriptor, const int64_t *sizes) {
  graphRtCallSized(descriptor, nullptr, sizes);
}

void graphRtProduce(const char *descriptor, void **buffers, int64_t *sizes) {
  attemptOnHost([&](GraphProgram &program) {
    Production(program, descriptor, buffers, sizes).run();
  });
}

void graphRtCheck(int64_t holds, const char *place, const char *message,
                  const int64_t *sizes, int64_t numSizes) {
  if (holds)
    return;
  attempt([&](GraphProgram &) {
    fail(spellCheck(place, message, {sizes, static_cast<size_t>(numSizes)}));
  });
}

GraphFault *graphRtFault() {
  GraphFault *record = nullptr;
  attempt(
      [&](GraphProgram &program) { record = program.getFaults().getRecord(); });
  return record;
}

int64_t graphRtInputSize(int64_t input, int64_t axis) {
  return GraphProgram::getRunning()->getInput(input).type.shape[axis];
}

void graphRtReserve(int64_t output, const int64_t *sizes) {
  attemptOnHost([&](GraphProgram &program) { program.reserve(output, sizes); });
}

void graphRtResult(int64_t output, void *buffer, const int64_t *sizes) {
  attemptOnHost(
      [&](GraphProgram &program) { program.deliver(output, buffer, sizes); });
}

void graphRtLaunch(GraphKernel kernel, void **buffers,
                   const int64_t *parameters, int64_t tasks, int64_t work) {
  if (tasks > 0 && !isRehearsing())
    attemptOnHost([&](GraphProgram &program) {
      program.getDevice().launch(kernel, buffers, parameters, tasks, work);
      if (program.getDevice().isHost())
        program.getFaults().raise();
    });
}

void graphRtLaunchPtx(const char *ptx, const char *name, void **buffers,
                      int64_t numBuffers, const int64_t *parameters,
                      int64_t numParameters, int64_t tasks) {
  if (tasks > 0)
    attempt([&](GraphProgram &program) {
      program.getDevice().launchPtx(
          ptx, name, {buffers, static_cast<size_t>(numBuffers)},
          {parameters, static_cast<size_t>(numParameters)},
          isRehearsing() ? 0 : tasks);
    });
}

void *graphRtConstant(const void *data, int64_t bytes) {
  void *constant = nullptr;
  attempt([&](GraphProgram &program) {
    constant = program.getConstant(data, bytes);
  });
  return constant;
}

void graphRtCopy(void *to, const void *from, int64_t bytes) {
  if (bytes > 0 && to != from && !isRehearsing())
    attempt([&](GraphProgram &program) {
      program.getDevice().copy(to, from, bytes);
    });
}

void graphRtRead(void *host, const void *from, int64_t bytes) {
  if (bytes > 0 && !attemptOnHost([&](GraphProgram &program) {
        program.getDevice().copy(host, from, bytes);
        program.getDevice().wait();
        program.getFaults().raise();
      }))
    std::memset(host, 0, bytes);
}

void *graphRtAllocate(int64_t bytes) {
  void *frame = nullptr;
  attemptOnHost([&](GraphProgram &program) {
    frame = program.getMemory().allocateFrame(bytes);
  });
  return frame;
}

static int64_t multiplyBytes(const int64_t *factors, int64_t count) {
  int64_t bytes = 1;
  attempt([&](GraphProgram &) {
    for (int64_t factor : std::span(factors, count))
      if (factor < 0 || __builtin_mul_overflow(bytes, factor, &bytes))
        fail("cannot allocate a tensor of 2^63 bytes or more");
  });
  return bytes;
}

void *graphRtAllocateProduct(const int64_t *factors, int64_t count) {
  return graphRtAllocate(multiplyBytes(factors, count));
}

void *graphRtAllocateIn(void *room, int64_t roomBytes, const int64_t *factors,
                        int64_t count) {
  int64_t bytes = multiplyBytes(factors, count);
  if (bytes > roomBytes)
    return graphRtAllocate(bytes);
  attemptOnHost([&](GraphProgram &program) { program.getMemory().lend(room); });
  return room;
}

void graphRtFree(void *buffer) {
  if (buffer)
    attempt(
        [&](GraphProgram &program) { program.getMemory().freeFrame(buffer); });
}

/// The lowest address of this thread's stack, or 0 if it is unknown.
static uintptr_t findStackLimit() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return 0;
  void *limit = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &limit, &bytes);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(limit);
}

int32_t graphRtEnter() {
  static thread_local const uintptr_t stackLimit = findStackLimit();
  auto position = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  int64_t depth = ++GraphProgram::getRunning()->callDepth;
  return attempt([&](GraphProgram &) {
    if (depth > maxCallDepth)
      fail("recursion is deeper than the limit of ", maxCallDepth, " calls");
    if (position - stackLimit < stackReserveBytes)
      fail("recursion of ", depth, " calls is too deep for the thread's stack");
  });
}

void graphRtLeave() { --GraphProgram::getRunning()->callDepth; }
