// Seeded schedules of faults on the simulator. WEFT_TEST_LOG=1 shows the faults and what the managers log.
#include "base/text.hpp"
#include "tests/torture/schedule.hpp"

int main(int argc, char** argv) {
    std::vector<std::string_view> arguments(argv + 1, argv + argc);
    const weft::torture::Wishes wishes{.breaks_order = std::erase(arguments, "--break-order") > 0,
                                       .plain = std::erase(arguments, "--plain") > 0,
                                       .virtual_ports = std::erase(arguments, "--virtual-ports") > 0,
                                       .adaptive_routing = std::erase(arguments, "--adaptive-routing") > 0,
                                       .jobs = std::erase(arguments, "--jobs") > 0};
    const auto first = arguments.empty() ? std::nullopt : weft::parse_number(arguments.front());
    const auto last = arguments.empty() ? std::nullopt : weft::parse_number(arguments.back());
    if (!first || !last || *last < *first || arguments.size() > 2) {
        std::fputs(
            "usage: weft-torture [--break-order] [--plain] [--virtual-ports] [--adaptive-routing] [--jobs] FIRST_SEED "
            "[LAST_SEED]\n",
            stderr);
        return 2;
    }
    weft::torture::Tally tally;
    std::uint64_t failed = 0;
    for (std::uint64_t seed = *first; seed <= *last; ++seed) {
        const std::string failure = weft::torture::play_schedule(seed, wishes, tally);
        if (failure.empty()) continue;
        ++failed;
        std::puts(fmt::format("seed {} {}", seed, failure).c_str());
        std::fflush(stdout);
    }
    for (const auto& [kind, count] : tally) std::puts(fmt::format("{:9} {}", count, kind).c_str());
    std::puts(fmt::format("{} schedules, {} failed", *last - *first + 1, failed).c_str());
    return failed == 0 ? 0 : 1;
}
