#include "headcore/depth_order.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

#include "headcore/kdtree.hpp"
#include "matrix.hpp"
#include "morton.hpp"

namespace headcore {
namespace detail {
namespace {

class DepthOrder {
 public:
  DepthOrder(Points truth, Points prediction) : truth_(truth), prediction_(prediction) {}

  /// The pairs that agree when point i meets the i-th nearest to point `centre`.
  [[nodiscard]] std::size_t agreeing_by_rank(std::size_t centre) const {
    const std::size_t size = truth_.size;
    const Buffer<double> squares(size);
    for (std::size_t i = 0; i < size; ++i) squares[i] = squared_distance(i, centre);
    // A radix sort on 30 bits leaves only rare runs of near ties for an exact comparison.
    const double farthest = *std::max_element(squares.data(), squares.data() + size);
    const double scale = 0x1p29 / std::max(farthest, 1e-290);
    const Buffer<std::uint64_t> order(size);
    for (std::size_t i = 0; i < size; ++i) {
      order[i] =
          static_cast<std::uint64_t>(static_cast<std::int64_t>(squares[i] * scale)) << 32U | i;
    }
    sort_by_key(order.data(), size);
    const auto index = [](std::uint64_t entry) { return static_cast<std::uint32_t>(entry); };
    for (std::size_t begin = 0, end = 1; begin < size; begin = end++) {
      while (end < size && order[end] >> 32U == order[begin] >> 32U) ++end;
      if (end - begin == 1) continue;
      std::sort(&order[begin], order.data() + end, [&](std::uint64_t a, std::uint64_t b) {
        return std::pair{squares[index(a)], a} < std::pair{squares[index(b)], b};
      });
    }
    std::size_t agreeing = 0;
    for (std::size_t i = 0; i < size; ++i) agreeing += agrees(i, index(order[i]));
    return agreeing;
  }

  /// The pairs that agree when each point meets its n nearest others.
  [[nodiscard]] std::size_t agreeing_neighbours(std::size_t n, const Execution& execution) const {
    // One more than the point and its partners, to see whether a tie straddles the last place.
    const std::size_t k = n + 2;
    const Buffer<double> distances(truth_.size * k);
    const Buffer<std::int64_t> found(truth_.size * k);
    KDTree(truth_).query(truth_, k, {distances.data(), truth_.size * k},
                         {found.data(), truth_.size * k}, HUGE_VAL, execution);
    std::size_t agreeing = 0;
    std::vector<std::size_t> tied;
    for (std::size_t i = 0; i < truth_.size; ++i) {
      if (distances[i * k + n + 1] <= distances[i * k + n] * kTie) {
        tied.push_back(i);
        continue;
      }
      for (std::size_t j = 0; j <= n; ++j)
        agreeing += agrees(i, static_cast<std::size_t>(found[i * k + j]));
      --agreeing;  // the point itself
    }
    if (tied.empty()) return agreeing;

    const std::vector<std::size_t> candidates = possible_partners(n);
    const std::vector<double> candidate_points = gather(candidates);
    const std::vector<double> tied_points = gather(tied);
    std::vector<double> radii(tied.size());
    for (std::size_t t = 0; t < tied.size(); ++t) radii[t] = distances[tied[t] * k + n] * kTie;
    const Neighbourhoods near = KDTree({candidate_points.data(), candidates.size()})
                                    .query_radius(Points{tied_points.data(), tied.size()},
                                                  {radii.data(), radii.size()}, execution);
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t t = 0; t < tied.size(); ++t) {
      ranked.clear();
      for (std::int64_t j = near.starts[t]; j < near.starts[t + 1]; ++j) {
        const std::size_t other =
            candidates[static_cast<std::size_t>(near.indices[static_cast<std::size_t>(j)])];
        if (other != tied[t]) ranked.emplace_back(squared_distance(tied[t], other), other);
      }
      std::sort(ranked.begin(), ranked.end());
      for (std::size_t j = 0; j < n; ++j) agreeing += agrees(tied[t], ranked.at(j).second);
    }
    return agreeing;
  }

 private:
  static constexpr double kTie = 1 + 1e-14;  // wider than any difference in rounding

  [[nodiscard]] double squared_distance(std::size_t a, std::size_t b) const {
    const Vector<3> between = vector_at(truth_[a]) - vector_at(truth_[b]);
    return dot(between, between);
  }

  [[nodiscard]] std::size_t agrees(std::size_t a, std::size_t b) const {
    return (truth_[a][2] >= truth_[b][2]) == (prediction_[a][2] >= prediction_[b][2]) ? 1 : 0;
  }

  /// All points but the later copies of one place, which lose every tie. Leaving those out keeps
  /// a million equal points from having a million candidates each.
  [[nodiscard]] std::vector<std::size_t> possible_partners(std::size_t n) const {
    std::vector<std::size_t> order(truth_.size);
    std::iota(order.begin(), order.end(), 0);
    const auto place = [&](std::size_t row) {
      Vector<3> point = vector_at(truth_[row]);
      for (double& value : point) value = std::abs(value) < 1e-163 ? 0 : value;  // squares to zero
      return point;
    };
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair{place(a), a} < std::pair{place(b), b};
    });
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (i <= n || place(order[i]) != place(order[i - n - 1])) kept.push_back(order[i]);
    }
    return kept;
  }

  [[nodiscard]] std::vector<double> gather(const std::vector<std::size_t>& rows) const {
    std::vector<double> points;
    for (const std::size_t row : rows) points.insert(points.end(), truth_[row], truth_[row] + 3);
    return points;
  }

  Points truth_;
  Points prediction_;
};

}  // namespace
}  // namespace detail

double z_accuracy(Points truth, Points prediction, std::size_t n, Partners partners,
                  const Execution& execution) {
  if (truth.size != prediction.size) {
    throw std::invalid_argument("truth has " + std::to_string(truth.size) +
                                " points and prediction " + std::to_string(prediction.size) +
                                "; they must correspond");
  }
  if (n == 0 || n >= truth.size) {
    throw std::invalid_argument("n must be at least 1 and less than the number of points, " +
                                std::to_string(truth.size));
  }
  check_points(truth, "truth");
  check_points(prediction, "prediction");
  const detail::DepthOrder order(truth, prediction);
  std::size_t agreeing = 0;
  if (partners == Partners::kNeighbours) {
    agreeing = order.agreeing_neighbours(n, execution);
  } else {
    for (std::size_t centre = 1; centre <= n; ++centre) {
      if (execution.poll) execution.poll();
      agreeing += order.agreeing_by_rank(centre);
    }
  }
  return static_cast<double>(agreeing) / static_cast<double>(truth.size * n);
}

}  // namespace headcore
