#include "daemon/ports/port_history.hpp"

#include <algorithm>
#include <filesystem>

#include "base/replace_file.hpp"

namespace weft {
namespace {

/// One for each port, since hosts may share a state directory.
std::string choice_file_name(Guid port) { return fmt::format("weft-chosen-{:016x}", port); }

std::string state_file_ending(Guid port) { return fmt::format("-{:016x}.json", port); }

}  // namespace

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
    for (const HostPort& other : ports) {
        if (other.port.guid == chosen || other.has_manager) continue;
        // Without a record, any port that we passed over for want of a link may be the one that we ran on.
        const bool was_ours = last != 0 ? other.port.guid == last : !other.has_link;
        // What an earlier choice left here is out of date. Anything else belongs to this port.
        if (was_ours) copy_state(other.port.guid, chosen, turn_of(chosen) != 0);
    }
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
    try {
        files_.update(choice_file_name(port), [&](const TextFile&) { return turn; });
    } catch (const Error& error) {
        log_.emit(event::kStorageProblem, "cannot store the choice of port: {}", error.what());
    }
}

void PortHistory::copy_state(Guid from, Guid to, bool replaces) const {
    namespace fs = std::filesystem;
    if (is_absent(directory_)) return;
    const std::string ending = state_file_ending(from);
    try {
        for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(directory_), {})) {
            const std::string source = file;
            if (!source.ends_with(ending)) continue;
            const std::string target = source.substr(0, source.size() - ending.size()) + state_file_ending(to);
            if (!replaces && !is_absent(target)) {
                log_.emit(event::kStorageProblem, "this port has its own {}, so {} is not used", target, source);
                continue;
            }
            if (!is_absent(target)) fs::copy_file(target, target + ".old", fs::copy_options::overwrite_existing);
            const auto mode = static_cast<mode_t>(fs::status(source).permissions());
            replace_file(target, files_.read(file.filename()).text, {.mode = mode, .is_durable = true});
            log_.emit(event::kLocalPort.at(Level::info), "copied {} to {}", source, target);
        }
    } catch (const fs::filesystem_error& error) {
        fail("cannot bring the state of port {} along to {}: {}: {}", guid_text(from), guid_text(to),
             error.path1().string(), error.code().message());
    } catch (const Error& error) {
        fail("cannot bring the state of port {} along to {}: {}", guid_text(from), guid_text(to), error.what());
    }
}

}  // namespace weft
