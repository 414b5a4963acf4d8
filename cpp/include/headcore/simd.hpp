#pragma once

#include <string>
#include <vector>

namespace headcore {

/// The vector targets that this build and this CPU can run, narrowest first.
/// The names are "baseline", "avx2" and "avx512".
std::vector<std::string> simd_targets();

/// The target in use: the one that HEADCORE_SIMD names, or else the widest.
/// @throws std::invalid_argument if HEADCORE_SIMD names none of simd_targets().
std::string simd_target();

/// Uses `name` for all later calls in this process. Existing indexes stay valid.
/// @throws std::invalid_argument if `name` is none of simd_targets().
void set_simd_target(const std::string& name);

}  // namespace headcore
