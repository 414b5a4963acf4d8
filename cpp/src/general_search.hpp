// nanoflann, for more neighbours than the vector kernels keep.
#pragma once

#include <utility>
#include <vector>

#include "tree.hpp"

// A namespace of our own, so that this copy cannot clash with another in the user's program.
#define nanoflann headcore_nanoflann  // NOLINT(readability-identifier-naming)
#include "nanoflann/nanoflann.hpp"
#undef nanoflann

namespace headcore::detail {

/// A squared distance and the slot of the point at that distance.
using Found = std::pair<double, std::uint32_t>;

class GeneralSearch {
 public:
  /// Borrows `points`.
  GeneralSearch(const Axes& points, std::size_t size)
      : cloud_{points, size}, index_(3, cloud_, {16}) {}

  /// The k nearest points under a squared distance, nearest first.
  void nearest(const double* query, std::size_t k, double squared_bound,
               std::vector<Found>& found) const {
    found.clear();
    Collector collector{found, k, std::nextafter(squared_bound, -1.0)};
    index_.findNeighbors(collector, query);
    std::sort(found.begin(), found.end());
  }

 private:
  // NOLINTBEGIN(readability-identifier-naming): nanoflann calls these by name
  struct Cloud {
    const Axes& points;
    std::size_t size;

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return size; }
    [[nodiscard]] double kdtree_get_pt(std::size_t i, std::size_t axis) const {
      return points[axis][i];
    }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };

  /// Keeps the k best points at or under `limit`, in a heap once there are k.
  struct Collector {
    std::vector<Found>& found;
    std::size_t k;
    double limit;
    // nanoflann sums its box distances by differences, so it needs a margin for their rounding.
    double margin = limit * (1 + 1e-9) + std::numeric_limits<double>::min();

    [[nodiscard]] double worstDist() const { return margin; }
    [[nodiscard]] static bool full() { return true; }
    static void sort() {}

    bool addPoint(double squared, std::uint32_t slot) {
      if (squared > limit) return true;
      if (found.size() == k) {
        std::pop_heap(found.begin(), found.end());
        found.back() = {squared, slot};
        std::push_heap(found.begin(), found.end());
      } else {
        found.emplace_back(squared, slot);
        if (found.size() < k) return true;
        std::make_heap(found.begin(), found.end());
      }
      // Just under the k-th distance, or a million equal points would all be visited.
      margin = limit = found.front().first * (1 - 0x1p-52) - std::numeric_limits<double>::min();
      return true;
    }
  };
  // NOLINTEND(readability-identifier-naming)

  using Metric = headcore_nanoflann::L2_Simple_Adaptor<double, Cloud>;
  Cloud cloud_;
  headcore_nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, 3> index_;
};

}  // namespace headcore::detail
