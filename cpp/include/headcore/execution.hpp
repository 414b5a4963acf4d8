#pragma once

#include <functional>
#include <utility>

namespace headcore {

/// How a call runs. No result depends on it. A plain thread count converts to it.
struct Execution {
  // NOLINTNEXTLINE(misc-explicit-constructor)
  Execution(int thread_count = 1, std::function<void()> on_progress = {})
      : workers(thread_count), poll(std::move(on_progress)) {}

  /// The most threads to use, the caller's included. All are joined before the call returns.
  int workers;
  /// Called on the caller's thread between pieces of work. Throw from it to abandon the call.
  std::function<void()> poll;
};

}  // namespace headcore
