// The little linear algebra that alignment needs.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace headcore::detail {

template <std::size_t N>
using Vector = std::array<double, N>;

template <std::size_t N>
using Matrix = std::array<Vector<N>, N>;  // rows

template <std::size_t N>
double dot(const Vector<N>& a, const Vector<N>& b) {
  double total = a[0] * b[0];
  for (std::size_t i = 1; i < N; ++i) total += a[i] * b[i];
  return total;
}

template <std::size_t N>
double norm(const Vector<N>& a) {
  return std::sqrt(dot(a, a));
}

template <std::size_t N>
Vector<N> operator+(Vector<N> a, const Vector<N>& b) {
  for (std::size_t i = 0; i < N; ++i) a[i] += b[i];
  return a;
}

template <std::size_t N>
Vector<N> operator-(Vector<N> a, const Vector<N>& b) {
  for (std::size_t i = 0; i < N; ++i) a[i] -= b[i];
  return a;
}

template <std::size_t N>
Vector<N> operator*(double factor, Vector<N> a) {
  for (double& value : a) value *= factor;
  return a;
}

template <std::size_t N>
Vector<N> operator*(const Matrix<N>& m, const Vector<N>& a) {
  Vector<N> product{};
  for (std::size_t i = 0; i < N; ++i) product[i] = dot(m[i], a);
  return product;
}

template <std::size_t N>
Matrix<N> transposed(const Matrix<N>& m) {
  Matrix<N> result{};
  for (std::size_t i = 0; i < N; ++i) {
    for (std::size_t j = 0; j < N; ++j) result[j][i] = m[i][j];
  }
  return result;
}

template <std::size_t N>
Matrix<N> operator*(const Matrix<N>& a, const Matrix<N>& b) {
  const Matrix<N> columns = transposed(b);
  Matrix<N> product{};
  for (std::size_t i = 0; i < N; ++i) product[i] = columns * a[i];
  return product;
}

inline Vector<3> cross(const Vector<3>& a, const Vector<3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Vector<3> vector_at(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }

}  // namespace headcore::detail
