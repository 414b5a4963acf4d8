// The geometry of one triangle: its frame, and where a point lies relative to it.
//
// Distances are exact to a few roundings of (distance + longest edge) for any triangle, however
// thin. That takes a frame on the longest edge whose second axis is orthogonalised twice.
#pragma once

#include "simd/vectors.hpp"

namespace headcore::detail {
namespace {

constexpr double kEpsilon = 0x1p-52;
constexpr double kTiny = 0x1p-500;  // lengths under this have squares that underflow

/// 1 / a, or 0 where a is too small to divide by.
HEADCORE_INLINE Lanes inverse(In a) { return if_less(kTiny, a, 1.0 / max(a, kTiny), 0.0); }

HEADCORE_INLINE Side<Lanes> make_side(In run, In height) {
  const Lanes length = sqrt(fma(run, run, height * height));
  const Lanes scale = inverse(length);
  return {if_less(kTiny, length, run * scale, 1.0), height * scale, length};
}

/// A side's extent along the base.
template <class T>
HEADCORE_INLINE Lanes run_of(const Side<T>& side) {
  return side.length * side.cos;
}

/// The frame of triangles (p, q, r). `corner_a` becomes 0, 1 or 2: which of them is corner a.
HEADCORE_INLINE Frame<Lanes> make_frame(const Vec& p, const Vec& q, const Vec& r, Lanes& corner_a) {
  const Lanes pq = squared_length(q - p);
  const Lanes qr = squared_length(r - q);
  const Lanes rp = squared_length(p - r);
  const Lanes longer = max(pq, qr);
  corner_a = if_less(longer, rp, 2.0, if_less(pq, qr, 1.0, 0.0));
  const Vec a = if_less(longer, rp, r, if_less(pq, qr, q, p));
  const Vec b = if_less(longer, rp, p, if_less(pq, qr, r, q));
  const Vec c = if_less(longer, rp, q, if_less(pq, qr, p, r));

  const Lanes base = sqrt(max(longer, rp));
  const Vec u = if_less(kTiny, base, (b - a) * inverse(base), Vec{1, 0, 0});
  const Lanes foot = dot(c - a, u);
  Vec up = fma(u, -foot, c - a);
  up = fma(u, -dot(up, u), up);

  // A triangle with no height is a segment, and any direction across it will do.
  const Lanes flat = max(base * (2 * kEpsilon), kTiny);
  const Lanes tall = squared_length(up);
  const Vec across = if_less(u.x * u.x, u.z * u.z, Vec{0, -u.z, u.y}, Vec{-u.y, u.x, 0});
  up = if_less(flat * flat, tall, up, across);
  const Lanes rise = sqrt(squared_length(up));
  const Vec v = up * (1.0 / rise);
  const Vec n = cross(u, v);
  const Lanes height = if_less(flat * flat, tall, rise, 0.0);
  const Lanes left = clamp(foot, 0.0, base);
  return {{c.x, c.y, c.z},
          {u.x, u.y, u.z},
          {v.x, v.y, v.z},
          {n.x, n.y, n.z},
          height,
          make_side(left, height),
          make_side(base - left, height)};
}

/// A point relative to a triangle. Both base angles are acute, so a point below the base is closest
/// to the base, and any other is over the triangle or closest to the side on its half.
struct Place {
  Lanes x, y, z;   // in the frame
  Lanes rise;      // above the base
  Lanes cos, sin;  // of the side on the point's half
  Lanes along;     // down that side from the apex
  Lanes beyond;    // past the ends of the closest edge
  Lanes outside;   // out across the closest edge

  template <class T>
  HEADCORE_INLINE Place(const Frame<T>& frame, const Vec& point) {
    const Vec from_apex = point - vec(frame.origin);
    x = dot(from_apex, vec(frame.u));
    y = dot(from_apex, vec(frame.v));
    z = dot(from_apex, vec(frame.n));
    rise = y + frame.height;
    const Lanes wide = max(x, -x);
    cos = if_less(x, 0.0, frame.left.cos, frame.right.cos);
    sin = if_less(x, 0.0, frame.left.sin, frame.right.sin);
    const Lanes length = if_less(x, 0.0, frame.left.length, frame.right.length);
    along = fma(wide, cos, -(y * sin));
    beyond =
        if_less(rise, 0.0, max(fma(-length, cos, wide), 0.0), along - clamp(along, 0.0, length));
    outside = if_less(rise, 0.0, rise, max(fma(wide, sin, y * cos), 0.0));
  }

  [[nodiscard]] HEADCORE_INLINE Lanes squared_distance() const {
    return squared_length({z, outside, beyond});
  }

  /// The vector from the closest point to the point, in the frame.
  [[nodiscard]] HEADCORE_INLINE Vec offset() const {
    const Lanes wide = if_less(rise, 0.0, beyond, fma(beyond, cos, outside * sin));
    const Lanes high = if_less(rise, 0.0, outside, fma(outside, cos, -(beyond * sin)));
    return {if_less(x, 0.0, -wide, wide), high, z};
  }
};

/// A vector of the frame, in the mesh's axes.
template <class T>
HEADCORE_INLINE Vec unframed(const Frame<T>& frame, const Vec& a) {
  return fma(vec(frame.n), a.z, fma(vec(frame.v), a.y, vec(frame.u) * a.x));
}

/// The closest point's weights on the corners a, b and c; exactly 0 across the edge it lies on.
template <class T>
HEADCORE_INLINE Vec corner_weights(const Frame<T>& frame, const Place& place) {
  const Lanes left = run_of(frame.left);
  const Lanes apex = clamp(place.rise * inverse(frame.height), 0.0, 1.0);
  const Lanes rest = 1.0 - apex;
  const Lanes b = clamp(fma(rest, left, place.x) * inverse(left + run_of(frame.right)), 0.0, rest);
  const Vec within{rest - b, b, apex};

  const Lanes length = if_less(place.x, 0.0, frame.left.length, frame.right.length);
  const Lanes down = clamp(place.along * inverse(length), 0.0, 1.0);
  const Vec on_side = if_less(place.x, 0.0, Vec{down, 0, 1.0 - down}, Vec{0, down, 1.0 - down});
  const Lanes off_side = max(place.outside, max(place.beyond, -place.beyond));
  return if_less(place.rise, 0.0, within, if_less(0.0, off_side, on_side, within));
}

}  // namespace
}  // namespace headcore::detail
