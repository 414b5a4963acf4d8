#include "headcore/kdtree.hpp"

#include <atomic>
#include <cmath>
#include <stdexcept>

#include "general_search.hpp"
#include "packets.hpp"
#include "parallel.hpp"
#include "radius_search.hpp"

namespace headcore {

using detail::Packets;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace

struct KDTree::Impl {
  explicit Impl(Points given) : tree(given), points(given.size) {
    for (std::size_t slot = 0; slot < given.size; ++slot) {
      for (std::size_t axis = 0; axis < 3; ++axis)
        points[axis][slot] = given[tree.order[slot]][axis];
    }
    detail::kernels().fit_points(view(), tree.nodes.data(), tree.node_count);
  }

  [[nodiscard]] detail::Cloud view() const {
    return {tree.nodes.data(), {points[0], points[1], points[2]}};
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { delete general_search.load(); }

  /// Built on first use. Racing threads may each build one; no lock means a fork cannot strand one.
  const detail::GeneralSearch& general() const {
    const detail::GeneralSearch* known = general_search.load();
    if (known != nullptr) return *known;
    auto built = std::make_unique<const detail::GeneralSearch>(points, tree.size);
    return general_search.compare_exchange_strong(known, built.get()) ? *built.release() : *known;
  }

  void query_in_lanes(const Packets& packets, std::size_t chunk, std::size_t k,
                      double squared_bound, Span<double> distances,
                      Span<std::int64_t> indices) const {
    const bool alone = packets.size <= detail::kFewQueries || tree.size > 8 * packets.size;
    const detail::Range blocks = packets.blocks_of(chunk);
    const detail::Scratch<detail::Level, 16> stack(tree.depth);
    const detail::Scratch<detail::Hit, 16> hits(blocks.size() * k);
    detail::kernels().nearest_points(view(), packets.job(chunk, alone, stack.data(), hits.data()),
                                     k, squared_bound);
    packets.for_each_query(blocks, [&](std::size_t block, std::size_t lane) {
      const std::size_t first = packets.row(block, lane) * k;
      for (std::size_t j = 0; j < k; ++j) {
        const detail::Hit& hit = hits.data()[(block - blocks.begin) * k + j];
        const bool found = hit.slot[lane] >= 0;
        distances[first + j] = found ? std::sqrt(hit.squared[lane]) : kInfinity;
        indices[first + j] = found ? tree.order[static_cast<std::uint32_t>(hit.slot[lane])]
                                   : static_cast<std::int64_t>(tree.size);
      }
    });
  }

  void query_many(const Packets& packets, std::size_t chunk, std::size_t k, double squared_bound,
                  Span<double> distances, Span<std::int64_t> indices) const {
    std::vector<detail::Found> found;
    packets.for_each_query(packets.blocks_of(chunk), [&](std::size_t block, std::size_t lane) {
      const auto& xyz = packets.blocks[block].xyz;
      const std::array<double, 3> point{xyz[0][lane], xyz[1][lane], xyz[2][lane]};
      general().nearest(point.data(), k, squared_bound, found);
      const std::size_t first = packets.row(block, lane) * k;
      for (std::size_t j = 0; j < k; ++j) {
        distances[first + j] = j < found.size() ? std::sqrt(found[j].first) : kInfinity;
        indices[first + j] =
            j < found.size() ? tree.order[found[j].second] : static_cast<std::int64_t>(tree.size);
      }
    });
  }

  detail::Tree tree;
  detail::Axes points;  // by slot
  mutable std::atomic<const detail::GeneralSearch*> general_search{nullptr};
};

KDTree::KDTree(Points points) {
  if (points.size == 0) throw std::invalid_argument("a tree needs at least one point");
  check_points(points, "points");
  impl_ = std::make_shared<const Impl>(points);
}

std::size_t KDTree::size() const { return impl_->tree.size; }

void KDTree::copy_points(Rows3<double> out) const {
  if (out.size != size()) throw std::invalid_argument("out must have one row per point");
  for (std::size_t slot = 0; slot < size(); ++slot) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      out[impl_->tree.order[slot]][axis] = impl_->points[axis][slot];
  }
}

void KDTree::query(const SortedPoints& queries, std::size_t k, Span<double> distances,
                   Span<std::int64_t> indices, double upper_bound,
                   const Execution& execution) const {
  if (k == 0) throw std::invalid_argument("k must be at least 1");
  if (!(upper_bound >= 0)) throw std::invalid_argument("the upper bound must be 0 or more");
  if (distances.size != queries.size() * k || indices.size != distances.size) {
    throw std::invalid_argument("each output must hold k values per query");
  }
  const double squared_bound = upper_bound > 0 ? std::max(upper_bound * upper_bound,
                                                          std::numeric_limits<double>::denorm_min())
                                               : 0;
  const bool in_lanes = k <= detail::kMaxLoneK;
  if (!in_lanes) static_cast<void>(impl_->general());
  const auto search = in_lanes ? &Impl::query_in_lanes : &Impl::query_many;
  detail::parallel_for(queries.packets().chunks(), execution, [&](std::size_t chunk) {
    ((*impl_).*search)(queries.packets(), chunk, k, squared_bound, distances, indices);
  });
}

Neighbourhoods KDTree::query_radius(const SortedPoints& queries, Span<const double> radii,
                                    const Execution& execution) const {
  if (radii.size != 1 && radii.size != queries.size()) {
    throw std::invalid_argument("give one radius, or one per query");
  }
  if (!std::all_of(radii.data, radii.data + radii.size, [](double r) { return r >= 0; })) {
    throw std::invalid_argument("a radius must be 0 or more");
  }
  return detail::search_radius(impl_->tree, impl_->view(), queries.packets(), radii, execution);
}

}  // namespace headcore
