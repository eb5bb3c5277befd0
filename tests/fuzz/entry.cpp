// What libFuzzer calls. WEFT_FUZZ_TARGET chooses the target.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

namespace weft::fuzz {
namespace {

const Target& chosen_target() {
    const char* name = std::getenv("WEFT_FUZZ_TARGET");
    const auto found = std::ranges::find(targets(), name ? name : "", &Target::name);
    if (found != targets().end()) return *found;
    fmt::print(stderr, "set WEFT_FUZZ_TARGET to one of:\n");
    for (const Target& target : targets()) fmt::print(stderr, "  {}\n", target.name);
    std::_Exit(2);
}

}  // namespace
}  // namespace weft::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const weft::fuzz::Target& target = weft::fuzz::chosen_target();
    weft::fuzz::accepts(target, {data, data + size});
    return 0;
}
