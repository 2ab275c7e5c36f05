// Failures: exceptions inside the runtime, a message at the C ABI.

#ifndef GRAPH_RUNTIME_CORE_ERROR_H
#define GRAPH_RUNTIME_CORE_ERROR_H

#include "graph_runtime.h"

#include <sstream>
#include <stdexcept>

namespace graph::runtime {

/// Its message names the op already.
struct GRAPH_API CollectiveError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws an error whose message is `parts`, printed one after another.
template <typename... Parts>
[[noreturn]] void fail(const Parts &...parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::runtime_error(message.str());
}

GRAPH_API void setLastError(const char *message) noexcept;

/// Runs `body` for a function of the C ABI. If it throws, sets graphLastError
/// and returns `failure`.
template <typename Result, typename Body>
Result reportErrors(Result failure, Body &&body) noexcept {
  try {
    return body();
  } catch (const std::exception &error) {
    setLastError(error.what());
    return failure;
  }
}

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_ERROR_H
