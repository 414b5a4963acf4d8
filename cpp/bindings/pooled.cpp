// The two loops of results/pooled.py, which finds a percentile by the bits of the floats. In numpy
// each takes several passes, and the handovers of the GIL between them keep threads from sharing
// it.
#include "arrays.hpp"
#include "buffer.hpp"

namespace headcore::bindings {
namespace {

constexpr unsigned kDigit = 16;
constexpr std::size_t kDigits = std::size_t{1} << kDigit;

/// Adds to `tally` how often each value of the 16 bits that follow the first `known` occurs.
void tally_digits(py::handle bits, unsigned known, Array<std::int64_t> tally) {
  const Span<const std::uint64_t> values = span<std::uint64_t>(bits);
  const Span<std::int64_t> counts = writable(tally);
  if (known > 64 - kDigit || counts.size != kDigits) throw py::value_error("expected 16 more bits");
  unlocked([=] {
    for (std::size_t i = 0; i < values.size; ++i) ++counts[values[i] << known >> (64 - kDigit)];
  });
}

/// The values whose first `known` bits are `prefix`.
Array<std::uint64_t> with_prefix(py::handle bits, unsigned known, std::uint64_t prefix) {
  const Span<const std::uint64_t> values = span<std::uint64_t>(bits);
  if (known == 0 || known > 64) throw py::value_error("expected a prefix of 1 to 64 bits");
  const detail::Buffer<std::uint64_t> kept(values.size);
  const std::size_t count = unlocked([=, out = kept.data()] {
    std::size_t filled = 0;
    for (std::size_t i = 0; i < values.size; ++i) {
      const std::uint64_t value = out[filled] = values[i];
      filled += value >> (64 - known) == prefix ? 1 : 0;
    }
    return filled;
  });
  return Array<std::uint64_t>(static_cast<py::ssize_t>(count), kept.data());
}

}  // namespace

void bind_pooled(py::module_& module) {
  module.def("tally_digits", &tally_digits);
  module.def("with_prefix", &with_prefix);
}

}  // namespace headcore::bindings
