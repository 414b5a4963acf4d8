#include "headcore/simd.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <stdexcept>

#include "layout.hpp"

#ifdef HEADCORE_X86_TARGETS
#include <cpuid.h>
#endif

namespace headcore {
namespace {

struct Target {
  const char* name;
  const detail::Kernels* kernels;
};

#ifdef HEADCORE_X86_TARGETS
constexpr std::array<Target, 3> kTargets{{{"baseline", &detail::kernels_baseline},
                                          {"avx2", &detail::kernels_avx2},
                                          {"avx512", &detail::kernels_avx512}}};

bool has(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/// How many of kTargets both the CPU and the operating system support. __builtin_cpu_supports
/// would need a runtime library that clang-cl does not link.
std::size_t usable_targets() {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (__get_cpuid(1, &a, &b, &c, &d) == 0 || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) return 1;
  unsigned saved = 0;  // the register sets that survive a context switch
  // NOLINTNEXTLINE(portability-no-assembler): the intrinsic needs a wider target than the baseline
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0) return 1;
  if (!has(saved, 0x06) || !has(b, bit_AVX2 | bit_BMI | bit_BMI2)) return 1;
  return has(saved, 0xE6) && has(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL) ? 3 : 2;
}
#else
constexpr std::array<Target, 1> kTargets{{{"baseline", &detail::kernels_baseline}}};

std::size_t usable_targets() { return 1; }
#endif

const Target& named(const std::string& name) {
  std::string choices;
  for (std::size_t i = 0; i < usable_targets(); ++i) {
    if (name == kTargets[i].name) return kTargets[i];
    choices += (i == 0 ? "" : ", ") + std::string(kTargets[i].name);
  }
  throw std::invalid_argument("vector target '" + name +
                              "' cannot run here; set HEADCORE_SIMD to one of " + choices);
}

// The library's only mutable global. It takes no lock, so a fork can happen at any time.
std::atomic<const Target*> chosen{nullptr};

const Target& current() {
  const Target* target = chosen.load();
  if (target == nullptr) {
    const char* forced = std::getenv("HEADCORE_SIMD");  // NOLINT(concurrency-mt-unsafe)
    target = forced != nullptr && *forced != 0 ? &named(forced) : &kTargets[usable_targets() - 1];
    chosen.store(target);
  }
  return *target;
}

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names(usable_targets());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = kTargets[i].name;
  return names;
}

std::string simd_target() { return current().name; }

void set_simd_target(const std::string& name) { chosen.store(&named(name)); }

const detail::Kernels& detail::kernels() { return *current().kernels; }

}  // namespace headcore
