#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "headcore/execution.hpp"

namespace headcore::detail {

/// Calls work(i) for each i below `count`. Callers fix the pieces from the input alone, so results
/// cannot depend on the threads. If pieces throw, the lowest one's exception comes out.
template <class Work>
void parallel_for(std::size_t count, const Execution& execution, const Work& work) {
  if (count == 1) {
    work(0);
    return;
  }
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::exception_ptr error;
  std::size_t failed = count;
  const auto drain = [&](bool is_caller) {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        if (is_caller && execution.poll) execution.poll();
        work(i);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (i < failed) error = std::current_exception();
        failed = std::min(failed, i);
      }
    }
  };
  const auto wanted = std::min(count, static_cast<std::size_t>(std::max(execution.workers, 1)));
  std::vector<std::thread> helpers;
  if (wanted > 1) helpers.reserve(wanted - 1);
  while (helpers.size() + 1 < wanted) {
    try {
      helpers.emplace_back(drain, false);
    } catch (const std::system_error&) {
      break;  // the threads that did start share the work
    }
  }
  drain(true);
  for (std::thread& helper : helpers) helper.join();
  if (error) std::rethrow_exception(error);
}

}  // namespace headcore::detail
