// The NoW refinement. Its parameters are p = (s, w, t): the mesh becomes s R(w) y + t about the
// scan's origin, with w an axis-angle vector. The result depends on the exact steps, so the
// parametrisation, the constants and the stopping rules here are part of the protocol.
#include "headcore/refine.hpp"

#include <numeric>
#include <stdexcept>

#include "matrix.hpp"
#include "parallel.hpp"
#include "triangle_tree.hpp"

namespace headcore {
namespace detail {
namespace {

using Parameters = Vector<7>;

constexpr int kMaxIterations = 200;
constexpr double kFirstRadius = 0.1;
constexpr double kLeastGain = 1e-4;
constexpr double kNegligible = 1e-15;
constexpr double kNegativeScalePenalty = 200;  // the residual is 100 (|s| - s)

/// I + a K + b K K, where K x = w x x.
Matrix<3> series(const Vector<3>& w, double a, double b) {
  const Matrix<3> k{{{0, -w[2], w[1]}, {w[2], 0, -w[0]}, {-w[1], w[0], 0}}};
  const Matrix<3> square = k * k;
  Matrix<3> result{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (std::size_t i = 0; i < 3; ++i) result[i] = result[i] + a * k[i] + b * square[i];
  return result;
}

struct Pose {
  explicit Pose(const Parameters& p) : scale(p[0]), shift(vector_at(&p[4])) {
    const Vector<3> w = vector_at(&p[1]);
    const double angle = std::max(norm(w), 1e-30);
    const double half = std::sin(angle / 2) / angle;
    const double third =
        angle < 1e-4 ? 1.0 / 6 : (angle - std::sin(angle)) / (angle * angle * angle);
    rotation = series(w, std::sin(angle) / angle, 2 * half * half);
    turn_per_w = series(w, 2 * half * half, third);
  }

  /// Takes scan points to the unmoved mesh, so that one tree serves every pass.
  [[nodiscard]] Affine mesh_from_scan() const {
    const Matrix<3> back = transposed(rotation);
    Affine move{};
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 3; ++j) move.matrix[i][j] = back[i][j] / scale;
      move.shift[i] = -dot(back[i], shift) / scale;
    }
    return move;
  }

  double scale;
  Vector<3> shift;
  Matrix<3> rotation{};
  Matrix<3> turn_per_w{};
};

/// The closest points at one value of the parameters.
struct Pass {
  explicit Pass(const Packets& scan) : hits(scan.starts.back()), offsets(scan.starts.back()) {}

  [[nodiscard]] Sweep sweep() const {
    return {Pose(at).mesh_from_scan(), hits.data(), offsets.data()};
  }

  Parameters at{1, 0, 0, 0, 0, 0, 0};
  Buffer<Hit> hits;
  Buffer<Block> offsets;
  double limit = 0;  // the greatest squared distance that counts, on the unmoved mesh
  double energy = 0;
};

/// The Gauss-Newton model: a = J'J and g = -J'd.
struct Model {
  Matrix<7> a{};
  Parameters g{};
};

class Objective {
 public:
  Objective(const Packets& scan, const TriangleTree& mesh, RefineOptions options,
            const Execution& execution)
      : scan_(scan), mesh_(mesh), options_(options), execution_(execution) {}

  /// Fills `pass` for pass.at, starting each search from the closest points of `like`, if given.
  void evaluate(Pass& pass, const Pass* like) const {
    if (execution_.poll) execution_.poll();
    const Sweep now = pass.sweep();
    const Sweep before = like != nullptr ? like->sweep() : now;
    const double reach = std::abs(pass.at[0]);
    if (!(reach > 1e-6 && norm(pass.at) < kMaxCoordinate)) {  // the searches would overflow
      pass.energy = HUGE_VAL;
      return;
    }
    parallel_for(scan_.chunks(), execution_, [&](std::size_t chunk) {
      const Buffer<Level> stack(mesh_.tree.depth);
      kernels().sweep(mesh_.view, job(pass, chunk, stack.data()), now,
                      like != nullptr ? &before : nullptr);
    });
    const double penalty = kNegativeScalePenalty * std::min(pass.at[0], 0.0);
    pass.energy = reach * reach * (options_.trim > 0 ? trimmed_sum(pass) : whole_sum(pass)) +
                  penalty * penalty;
  }

  [[nodiscard]] Model linearise(const Pass& pass) const {
    const Pose pose(pass.at);
    const Sweep found = pass.sweep();
    std::vector<Moments> parts(scan_.chunks());
    parallel_for(parts.size(), execution_, [&](std::size_t chunk) {
      kernels().sum_moments(job(pass, chunk, nullptr), found, pass.limit, parts[chunk]);
    });
    Model sums;
    for (const Moments& part : parts) {
      for (std::size_t i = 0; i < 7; ++i) {
        for (std::size_t j = 0; j < 7; ++j) sums.a[i][j] += part.ff[i][j];
        sums.g[i] += part.fd[i];
      }
    }
    // The moments are in the mesh's axes; a row of J is f' times this matrix.
    Matrix<7> chain{};
    const Matrix<3> turn = transposed(pose.rotation) * pose.turn_per_w;
    chain[0][0] = options_.scale ? 1 : 0;
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 3; ++j) {
        chain[1 + i][1 + j] = pose.scale * turn[i][j];
        chain[4 + i][4 + j] = pose.rotation[j][i];
      }
    }
    Model model{transposed(chain) * (sums.a * chain), -pose.scale * (transposed(chain) * sums.g)};
    if (pose.scale < 0) {
      model.a[0][0] += kNegativeScalePenalty * kNegativeScalePenalty;
      model.g[0] -= kNegativeScalePenalty * kNegativeScalePenalty * pose.scale;
    }
    return model;
  }

  /// Calls visit(row, squared distance on the unmoved mesh) for every scan point.
  template <class Visit>
  void for_each_point(const Pass& pass, const Visit& visit) const {
    scan_.for_each_query({0, scan_.starts.back()}, [&](std::size_t block, std::size_t lane) {
      visit(scan_.row(block, lane), pass.hits[block].squared[lane]);
    });
  }

 private:
  [[nodiscard]] Job job(const Pass& pass, std::size_t chunk, Level* stack) const {
    return scan_.job(chunk, mesh_.better_alone(scan_), stack,
                     &pass.hits[scan_.blocks_of(chunk).begin]);
  }

  double whole_sum(Pass& pass) const {
    Vector<kLanes> totals{};
    double padding = 0;
    for (std::size_t block = 0; block < scan_.starts.back(); ++block) {
      const Hit& hit = pass.hits[block];
      for (std::size_t lane = 0; lane < kLanes; ++lane) totals[lane] += hit.squared[lane];
      padding += static_cast<double>(kLanes - scan_.counts[block]) * hit.squared[kLanes - 1];
    }
    pass.limit = HUGE_VAL;
    return std::accumulate(totals.begin(), totals.end(), 0.0) - padding;
  }

  double trimmed_sum(Pass& pass) const {
    std::vector<double> squares(scan_.size);
    for_each_point(pass, [&](std::size_t row, double squared) { squares[row] = squared; });
    const auto dropped =
        static_cast<std::ptrdiff_t>(options_.trim * static_cast<double>(scan_.size));
    const auto last_kept = squares.end() - dropped - 1;
    std::nth_element(squares.begin(), last_kept, squares.end());
    pass.limit = *last_kept;
    return std::accumulate(squares.begin(), last_kept + 1, 0.0);
  }

  const Packets& scan_;
  const TriangleTree& mesh_;
  RefineOptions options_;
  const Execution& execution_;
};

/// Conjugate gradients, as in the official tool. Unlike a factorisation it also copes with a
/// singular model, as for a flat or spherical scan.
Parameters gauss_newton_step(const Model& model) {
  Parameters step{};
  Parameters residual = model.g;
  Parameters direction = residual;
  if (norm(model.g) <= 1e-5) return step;
  for (int round = 0; round < 2000 && norm(residual) > 1e-5 * norm(model.g); ++round) {
    const Parameters image = model.a * direction;
    const double before = dot(residual, residual);
    const double curvature = dot(direction, image);
    if (!(curvature > 0)) break;
    step = step + (before / curvature) * direction;
    residual = residual - (before / curvature) * image;
    direction = residual + (dot(residual, residual) / before) * direction;
  }
  return step;
}

Parameters dogleg_step(const Model& model, double radius) {
  const Parameters descent = (dot(model.g, model.g) / dot(model.g, model.a * model.g)) * model.g;
  if (norm(descent) >= radius) return (radius / norm(descent)) * descent;
  const Parameters newton = gauss_newton_step(model);
  if (norm(newton) <= radius) return newton;
  const Parameters leg = newton - descent;
  const double room = radius * radius - dot(descent, descent);
  const double lean = dot(descent, leg);
  return descent + (room / (lean + std::sqrt(lean * lean + dot(leg, leg) * room))) * leg;
}

bool is_stationary(const Model& model) {
  return std::all_of(model.g.begin(), model.g.end(),
                     [](double g) { return std::abs(g) < kNegligible; });
}

/// Leaves the last accepted pass in `best`, and returns the number of passes made.
int minimise(const Objective& objective, Pass& best, Pass& trial, bool with_scale) {
  const auto negligible = [&](double length) {
    Parameters free = best.at;
    if (!with_scale) free[0] = 0;
    return !(length > kNegligible * norm(free));
  };
  objective.evaluate(best, nullptr);
  Model model = objective.linearise(best);
  double radius = kFirstRadius;
  int passes = 1;
  for (int iterations = 0; iterations < kMaxIterations && !is_stationary(model);) {
    const Parameters step = dogleg_step(model, radius);
    if (negligible(norm(step))) break;
    trial.at = best.at + step;
    objective.evaluate(trial, &best);
    ++passes;
    const double fall = best.energy - trial.energy;
    const double gain =
        fall > 0 ? fall / (2 * dot(model.g, step) - dot(step, model.a * step)) : fall;
    if (gain > 0) {
      std::swap(best, trial);
      if (fall < kLeastGain * trial.energy) break;
      model = objective.linearise(best);
      ++iterations;
    }
    if (gain > 0.9) radius = std::max(radius, 2.5 * norm(step));
    if (!(gain >= 0.05)) radius /= 4;
    if (negligible(radius) || radius < kNegligible * kFirstRadius) break;
  }
  return passes;
}

}  // namespace
}  // namespace detail

Refinement refine(const SortedPoints& scan, const MeshIndex& mesh, Span<double> distances,
                  RefineOptions options, const Execution& execution) {
  if (scan.size() == 0) throw std::invalid_argument("the scan has no points");
  if (distances.size != scan.size())
    throw std::invalid_argument("distances must have one value per scan point");
  if (!(options.trim >= 0 && options.trim < 1))
    throw std::invalid_argument("trim must be at least 0 and under 1");
  const detail::Objective objective(scan.packets(), mesh.tree(), options, execution);
  detail::Pass best(scan.packets());
  detail::Pass trial(scan.packets());
  const int passes = minimise(objective, best, trial, options.scale);

  const detail::Pose pose(best.at);
  if (pose.scale < 1e-3)
    throw std::invalid_argument(
        "the refinement shrank the mesh to nothing; align it roughly first");
  objective.for_each_point(best, [&](std::size_t row, double squared) {
    distances[row] = pose.scale * std::sqrt(squared);
  });
  Refinement result{{pose.scale, {}, pose.shift}, passes};
  for (std::size_t i = 0; i < 9; ++i)
    result.scan_from_mesh.rotation[i] = pose.rotation[i / 3][i % 3];
  return result;
}

}  // namespace headcore
