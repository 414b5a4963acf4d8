// Eight 3D vectors at a time.
#pragma once

#include "simd/lanes.hpp"

namespace headcore::detail {
namespace {

struct Vec {
  Lanes x, y, z;
};

HEADCORE_INLINE Vec operator+(const Vec& a, const Vec& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HEADCORE_INLINE Vec operator-(const Vec& a, const Vec& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HEADCORE_INLINE Vec operator*(const Vec& a, In b) { return {a.x * b, a.y * b, a.z * b}; }
HEADCORE_INLINE Vec min(const Vec& a, const Vec& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
HEADCORE_INLINE Vec max(const Vec& a, const Vec& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

HEADCORE_INLINE Vec fma(const Vec& a, In b, const Vec& c) {
  return {fma(a.x, b, c.x), fma(a.y, b, c.y), fma(a.z, b, c.z)};
}

HEADCORE_INLINE Lanes dot(const Vec& a, const Vec& b) {
  return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x));
}

HEADCORE_INLINE Lanes squared_length(const Vec& a) { return dot(a, a); }

HEADCORE_INLINE Vec cross(const Vec& a, const Vec& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HEADCORE_INLINE Vec if_less(In a, In b, const Vec& yes, const Vec& no) {
  return {if_less(a, b, yes.x, no.x), if_less(a, b, yes.y, no.y), if_less(a, b, yes.z, no.z)};
}

/// Three doubles, repeated in every lane, or three Lanes.
template <class T>
HEADCORE_INLINE Vec vec(const T (&xyz)[3]) {
  return {xyz[0], xyz[1], xyz[2]};
}

HEADCORE_INLINE Vec load(const double (&xyz)[3][kLanes]) {
  return {load(xyz[0]), load(xyz[1]), load(xyz[2])};
}

HEADCORE_INLINE void store(double (&xyz)[3][kLanes], const Vec& a) {
  store(xyz[0], a.x);
  store(xyz[1], a.y);
  store(xyz[2], a.z);
}

/// Eight vectors from three arrays, starting at `i`.
HEADCORE_INLINE Vec load(const double* const* axes, std::size_t i) {
  return {load(axes[0] + i), load(axes[1] + i), load(axes[2] + i)};
}

HEADCORE_INLINE void store(double* const* axes, std::size_t i, const Vec& a) {
  store(axes[0] + i, a.x);
  store(axes[1] + i, a.y);
  store(axes[2] + i, a.z);
}

/// Vector `i` of three arrays, in every lane.
template <class Axes>
HEADCORE_INLINE Vec repeat(const Axes& axes, std::size_t i) {
  return {axes[0][i], axes[1][i], axes[2][i]};
}

HEADCORE_INLINE Vec moved(const Affine& move, const Vec& p) {
  return Vec{dot(vec(move.matrix[0]), p), dot(vec(move.matrix[1]), p),
             dot(vec(move.matrix[2]), p)} +
         vec(move.shift);
}

struct Box {
  double lo[3], hi[3];
};

HEADCORE_INLINE Box box_of(const Vec& lo, const Vec& hi) {
  return {{least(lo.x), least(lo.y), least(lo.z)},
          {greatest(hi.x), greatest(hi.y), greatest(hi.z)}};
}

/// The squared distance from points to boxes. For a box that is one point, it rounds exactly as the
/// distance to that point does, so a search never reopens a box of points that only tie.
HEADCORE_INLINE Lanes squared_gap(const Vec& p, const Vec& lo, const Vec& hi) {
  HEADCORE_COUNT(boxes);
  return squared_length(p - min(max(p, lo), hi));
}

/// The squared distance from one box to eight others.
HEADCORE_INLINE Lanes squared_gap(const Box& box, const Vec& lo, const Vec& hi) {
  HEADCORE_COUNT(boxes);
  return squared_length(max(max(lo - vec(box.hi), vec(box.lo) - hi), Vec{0, 0, 0}));
}

}  // namespace
}  // namespace headcore::detail
