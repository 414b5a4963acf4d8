// One libFuzzer program per parser; HEADCORE_FUZZED names the parser.
#include "parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  headcore::tests::refusal([&] { headcore::tests::HEADCORE_FUZZED({data, size}); });
  return 0;
}
