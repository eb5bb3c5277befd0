// Seeded schedules of faults on the simulator. WEFT_TEST_LOG=1 shows what the managers log.
#include "base/text.hpp"
#include "tests/torture/schedule.hpp"

int main(int argc, char** argv) {
    std::vector<std::string_view> arguments(argv + 1, argv + argc);
    const weft::ScheduleOptions options{std::erase(arguments, "--break-order") > 0,
                                        std::erase(arguments, "--sick-switch") > 0};
    const auto first = arguments.empty() ? std::nullopt : weft::parse_number(arguments.front());
    const auto last = arguments.empty() ? std::nullopt : weft::parse_number(arguments.back());
    if (!first || !last || arguments.size() > 2) {
        std::fputs("usage: weft-torture [--break-order] [--sick-switch] FIRST_SEED [LAST_SEED]\n", stderr);
        return 2;
    }
    std::uint64_t failed = 0;
    std::uint64_t checks = 0;
    std::uint64_t overtaken = 0;
    for (std::uint64_t seed = *first; seed <= *last; ++seed) {
        const weft::ScheduleResult result = weft::play_schedule(seed, options);
        checks += result.checks;
        overtaken += result.saw_overtaken_set;
        failed += !result.failure.empty();
        if (!result.failure.empty())
            std::puts(fmt::format("seed {} ({}): {}", seed, result.setting, result.failure).c_str());
    }
    std::printf("%s\n",
                fmt::format("{} schedules, {} failed; {} checks after Sets; in {} a late Set overtook a newer one",
                            *last - *first + 1, failed, checks, overtaken)
                    .c_str());
    return failed == 0 ? 0 : 1;
}
