#pragma once

#include <memory>

#include "headcore/views.hpp"

namespace headcore {
namespace detail {
struct Packets;
}

/// A copy of query points, grouped by place. Every query starts by making one, so keep it when the
/// same points, such as a cropped scan, meet many meshes. Results keep the points' first order.
/// Immutable: copies are cheap, and threads may share one.
class SortedPoints {
 public:
  /// @throws std::invalid_argument as check_points does.
  SortedPoints(Points points);  // NOLINT(misc-explicit-constructor)

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const detail::Packets& packets() const { return *packets_; }

 private:
  std::shared_ptr<const detail::Packets> packets_;
};

}  // namespace headcore
