#include "daemon/ports/port_history.hpp"

#include <algorithm>

#include "state/state_folder.hpp"

namespace weft {

Guid PortHistory::last_choice(const std::vector<HostPort>& ports) const {
    Guid last = 0;
    std::uint64_t last_turn = 0;
    for (const HostPort& each : ports) {
        const std::uint64_t turn = turn_of(each.port.guid);
        if (turn <= last_turn) continue;
        last = each.port.guid;
        last_turn = turn;
    }
    return last;
}

void PortHistory::note_choice(Guid chosen, const std::vector<HostPort>& ports) {
    const Guid last = last_choice(ports);
    if (last == chosen || std::ranges::count_if(ports, &HostPort::can_hold_manager) < 2) return;
    record(chosen, fmt::format("{}\n", turn_of(last) + 1));
}

void PortHistory::note_fixed(Guid port) {
    if (turn_of(port) != 0) record(port, "");
}

std::uint64_t PortHistory::turn_of(Guid port) const {
    try {
        const TextFile file = files_.read(choice_file_name(port));
        const std::vector<Line> lines = file.lines();
        return lines.empty() ? 0 : parse_number(lines.front().text, 10).value_or(0);
    } catch (const Error&) {
        return 0;  // Writing it anew mends it, or says what is wrong.
    }
}

void PortHistory::record(Guid port, const std::string& turn) {
    files_.update(choice_file_name(port), [&](const TextFile&) { return turn; });
}

}  // namespace weft
