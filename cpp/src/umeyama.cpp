#include "headcore/umeyama.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "matrix.hpp"
#include "parallel.hpp"

namespace headcore {
namespace detail {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

struct Covariance {
  Vector<3> source_mean, target_mean;
  Matrix<3> columns;  // of the sum of weight * target * source', centred
  double source_spread;
  double blur;  // how far the rounding of the points themselves could move the columns
};

/// The sum of term(i), in runs whose totals are added with compensation, so that the error does
/// not grow with the count.
template <std::size_t N, class Term>
Vector<N> sum(std::size_t count, const Term& term) {
  constexpr std::size_t kRun = 128;
  Vector<N> total{};
  Vector<N> lost{};
  for (std::size_t first = 0; first < count; first += kRun) {
    Vector<N> run = lost;
    for (std::size_t i = first; i < std::min(count, first + kRun); ++i) run = run + term(i);
    if (count <= kRun) return run;
    const Vector<N> next = total + run;
    lost = run - (next - total);
    total = next;
  }
  return total;
}

/// Works relative to one of the points, so that a far origin costs no digits.
template <class Weight>
Covariance covariance(Points source, Points target, std::size_t anchor, const Weight& weight) {
  const Vector<3> source_anchor = vector_at(source[anchor]);
  const Vector<3> target_anchor = vector_at(target[anchor]);
  const Vector<7> first = sum<7>(source.size, [&](std::size_t i) {
    const Vector<3> a = vector_at(source[i]) - source_anchor;
    const Vector<3> b = vector_at(target[i]) - target_anchor;
    return weight(i) * Vector<7>{a[0], a[1], a[2], b[0], b[1], b[2], 1};
  });
  const Vector<3> source_shift = (1 / first[6]) * vector_at(first.data());
  const Vector<3> target_shift = (1 / first[6]) * vector_at(&first[3]);
  const Vector<11> second = sum<11>(source.size, [&](std::size_t i) {
    const Vector<3> a = vector_at(source[i]) - source_anchor - source_shift;
    const Vector<3> b = vector_at(target[i]) - target_anchor - target_shift;
    return weight(i) * Vector<11>{a[0] * b[0], a[0] * b[1], a[0] * b[2], a[1] * b[0],
                                  a[1] * b[1], a[1] * b[2], a[2] * b[0], a[2] * b[1],
                                  a[2] * b[2], dot(a, a),   dot(b, b)};
  });
  const auto reach = [](const Vector<3>& p) {
    return std::abs(p[0]) + std::abs(p[1]) + std::abs(p[2]);
  };
  return {source_anchor + source_shift,
          target_anchor + target_shift,
          {vector_at(second.data()), vector_at(&second[3]), vector_at(&second[6])},
          second[9],
          kEpsilon * (reach(source_anchor) * std::sqrt(first[6] * second[10]) +
                      reach(target_anchor) * std::sqrt(first[6] * second[9]))};
}

Covariance covariance(Points source, Points target, Span<const double> weights) {
  if (weights.size == 0) return covariance(source, target, 0, [](std::size_t) { return 1.0; });
  const double* end = weights.data + weights.size;
  const double* heaviest = std::max_element(weights.data, end);
  if (!std::all_of(weights.data, end, [](double w) { return w >= 0 && std::isfinite(w); }) ||
      *heaviest == 0) {
    throw std::invalid_argument("weights must be finite, 0 or more, and not all 0");
  }
  return covariance(source, target, static_cast<std::size_t>(heaviest - weights.data),
                    [&](std::size_t i) { return weights[i] / *heaviest; });
}

/// The singular value decomposition U S V' of a covariance, by one-sided Jacobi turns.
struct Decomposition {
  Decomposition() = default;

  explicit Decomposition(const Covariance& given) : sums(given) {
    for (const Vector<3>& column : sums.columns) {
      for (const double value : column) largest = std::max(largest, std::abs(value));
    }
    if (largest < 1e-300 || sums.source_spread < 1e-300) {
      throw std::invalid_argument(
          "the points fix no rotation: those of one set coincide, or the sets are unrelated");
    }
    for (std::size_t i = 0; i < 3; ++i) w[i] = (1 / largest) * sums.columns[i];
  }

  /// Makes columns P and Q orthogonal. False once all three pairs are.
  template <std::size_t P, std::size_t Q>
  bool turn() {
    if (settled == 3) return false;
    const double pp = dot(w[P], w[P]);
    const double qq = dot(w[Q], w[Q]);
    const double pq = 2 * dot(w[P], w[Q]);
    const double longer = std::max(pp, qq);
    if (pq * pq <= 4 * kEpsilon * kEpsilon * longer * std::max(std::min(pp, qq), 1e-6 * longer))
      return ++settled < 3;
    settled = 1;
    const double hypotenuse = std::sqrt((qq - pp) * (qq - pp) + pq * pq);
    const double adjacent = std::abs(qq - pp) + hypotenuse;
    const double scale = 1 / std::sqrt(2 * hypotenuse * adjacent);
    const double cos = adjacent * scale;
    const double sin = std::copysign(1.0, qq - pp) * pq * scale;
    for (Matrix<3>* m : {&w, &v}) {
      const Vector<3> first = (*m)[P];
      (*m)[P] = cos * first - sin * (*m)[Q];
      (*m)[Q] = sin * first + cos * (*m)[Q];
    }
    return true;
  }

  Covariance sums{};
  double largest = 0;
  Matrix<3> w{};  // the columns of U S, over `largest`
  Matrix<3> v{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  int settled = 0;
};

/// Finishes several decompositions in step: each turn is one long chain of roots and a division,
/// and the processor overlaps those of different sets.
void decompose(Span<Decomposition> all) {
  constexpr int kMaxSweeps = 30;  // four is usual
  bool busy = true;
  for (int sweep = 0; busy && sweep < kMaxSweeps; ++sweep) {
    busy = false;
    for (std::size_t i = 0; i < all.size; ++i) all[i].turn<0, 1>();
    for (std::size_t i = 0; i < all.size; ++i) all[i].turn<1, 2>();
    for (std::size_t i = 0; i < all.size; ++i) busy |= all[i].turn<2, 0>();
  }
}

Vector<3> unit(const Vector<3>& a) { return (1 / norm(a)) * a; }

Similarity fit(const Decomposition& done, UmeyamaOptions options) {
  const auto& [sums, largest, w, v, settled] = done;
  const Vector<3> sizes{norm(w[0]), norm(w[1]), norm(w[2])};
  const auto least =
      static_cast<std::size_t>(std::min_element(sizes.begin(), sizes.end()) - sizes.begin());
  const std::size_t a = (least + 1) % 3;
  const std::size_t b = (least + 2) % 3;
  const double noise = 256 * kEpsilon * std::max(sizes[a], sizes[b]) + sums.blur / largest;
  const double middle = std::min(sizes[a], sizes[b]);
  if (middle <= noise) {
    throw std::invalid_argument(
        "the points are collinear, so the turn about their line is not fixed");
  }
  Matrix<3> u{};
  const auto [major, minor] = sizes[a] < sizes[b] ? std::pair{b, a} : std::pair{a, b};
  u[major] = (1 / sizes[major]) * w[major];
  u[minor] = unit(w[minor] - dot(w[minor], u[major]) * u[major]);
  u[least] = cross(u[a], u[b]);
  double third = dot(u[least], w[least]);  // negative when a reflection fits better
  if (options.reflection && third < -noise) {
    u[least] = -1.0 * u[least];
    third = -third;
  } else if (middle + third <= noise) {
    throw std::invalid_argument(
        "the points are a symmetric mirror image, which many rotations fit equally well");
  }

  const Matrix<3> rotation = transposed(u) * v;
  Similarity result;
  if (options.scale) result.scale = (sizes[a] + sizes[b] + third) * largest / sums.source_spread;
  result.translation = sums.target_mean - result.scale * (rotation * sums.source_mean);
  for (std::size_t i = 0; i < 9; ++i) result.rotation[i] = rotation[i / 3][i % 3];
  return result;
}

Decomposition start(Points source, Points target, Span<const double> weights) {
  if (source.size != target.size || source.size < 3) {
    throw std::invalid_argument(
        "source and target need the same number of points, at least 3; got " +
        std::to_string(source.size) + " and " + std::to_string(target.size));
  }
  if (weights.size != 0 && weights.size != source.size) {
    throw std::invalid_argument("weights must hold one value per point");
  }
  check_points(source, "source");
  check_points(target, "target");
  return Decomposition(covariance(source, target, weights));
}

}  // namespace
}  // namespace detail

void Similarity::apply(Points points, Rows3<double> out) const {
  if (out.size != points.size) throw std::invalid_argument("out must have one row per point");
  const Similarity copy = *this;  // `out` cannot alias it, so it stays in registers
  for (std::size_t row = 0; row < points.size; ++row) {
    const detail::Vector<3> point = detail::vector_at(points[row]);
    for (std::size_t i = 0; i < 3; ++i) {
      out[row][i] = copy.scale * detail::dot(detail::vector_at(&copy.rotation[3 * i]), point) +
                    copy.translation[i];
    }
  }
}

Similarity umeyama(Points source, Points target, UmeyamaOptions options,
                   Span<const double> weights) {
  detail::Decomposition one = detail::start(source, target, weights);
  detail::decompose({&one, 1});
  return detail::fit(one, options);
}

void umeyama_batch(Points source, Points target, std::size_t count, Span<Similarity> out,
                   UmeyamaOptions options, Span<const double> weights, const Execution& execution) {
  const auto fits = [&](std::size_t size) { return size == count || size == count * out.size; };
  if (!fits(source.size) || !fits(target.size) || (weights.size != 0 && !fits(weights.size))) {
    throw std::invalid_argument(
        "source, target and weights must each hold one set, or one per fit");
  }
  constexpr std::size_t kChunk = 1024;
  detail::parallel_for((out.size + kChunk - 1) / kChunk, execution, [&](std::size_t chunk) {
    const std::size_t end = std::min(out.size, (chunk + 1) * kChunk);
    std::array<detail::Decomposition, 8> group;
    for (std::size_t first = chunk * kChunk; first < end; first += group.size()) {
      const std::size_t size = std::min(group.size(), end - first);
      std::size_t i = 0;
      const auto at = [&](std::size_t rows) { return rows > count ? (first + i) * count : 0; };
      try {
        for (i = 0; i < size; ++i) {
          group[i] =
              detail::start({source[at(source.size)], count}, {target[at(target.size)], count},
                            {weights.data + at(weights.size), std::min(weights.size, count)});
        }
        detail::decompose({group.data(), size});
        for (i = 0; i < size; ++i) out[first + i] = detail::fit(group[i], options);
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument("set " + std::to_string(first + i) + ": " + error.what());
      }
    }
  });
}

}  // namespace headcore
