#include "history/naming.hpp"

namespace weft::history {

Options options_for(const Owner& owner, const Settings& settings, const std::string& state_directory) {
    constexpr std::array kInfixes{"", "any-", "simulated-"};
    const std::string& folder = settings.history_dir.empty() ? state_directory : settings.history_dir;
    const auto path_for = [&](Guid port) {
        return fmt::format("{}/weft-history-{}{:016x}.db", folder, kInfixes.at(static_cast<std::size_t>(owner.kind)),
                           port);
    };
    Options options{.path = path_for(owner.port), .limits = Limits::of(settings)};
    for (const Guid port : owner.ports) options.earlier_paths.push_back(path_for(port));
    return options;
}

}  // namespace weft::history
