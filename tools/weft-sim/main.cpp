#include <algorithm>
#include <cstdio>

#include "tools/weft-sim/commands.hpp"
#include "tools/weft-sim/simulation.hpp"

namespace weft::sim {
namespace {

constexpr int kBadUsage = 2;

int run(const std::string& name, const Words& words) {
    const auto flags_end = std::ranges::find(words, "--");
    if (name == "--help" || name == "-h" || name == "help" ||
        std::find(words.begin(), flags_end, "--help") != flags_end)
        std::fputs(help_text().c_str(), stdout);
    else if (name == "--version")
        std::puts("Weft " WEFT_VERSION);
    else
        return name == "run" || name == "serve" ? simulate(name, words) : send_command(name, words);
    return 0;
}

}  // namespace
}  // namespace weft::sim

int main(int argc, char** argv) {
    using namespace weft::sim;
    using weft::UsageError;
    const std::string_view name = argc > 1 ? argv[1] : "";
    try {
        if (name.empty()) throw UsageError("a command is missing; see weft-sim --help");
        return run(argv[1], {argv + 2, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "weft-sim: %s\n", error.what());
        if (name == "run" || name == "serve" || name == "exec") return kOwnFailure;
        return dynamic_cast<const UsageError*>(&error) ? kBadUsage : 1;
    }
}
