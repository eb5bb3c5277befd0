#include "state/state_folder.hpp"

#include "base/digest.hpp"
#include "state/codec.hpp"

namespace weft {
namespace {

using Match = SubnetRecord::Match;

/// Another instance may be setting its state aside while we read.
constexpr unsigned kMostReadings = 5;

std::string state_ending(Guid port) { return fmt::format("-{:016x}.json", port); }

/// 0 for a file that is no part of a state.
Guid state_of_file(std::string_view name) {
    const std::size_t length = state_ending(0).size();
    if (!name.starts_with("weft-") || name.size() < length) return 0;
    const Guid port = parse_number(name.substr(name.size() - length + 1, 16), 16).value_or(0);
    return name.ends_with(state_ending(port)) ? port : 0;
}

struct Candidate {
    FoundState found;
    Match match = Match::none;
    /// No manager has seen a subnet with it, or nothing tells which.
    bool is_blank = false;
    std::string damage;

    bool has_policy() const {
        const SharedState& state = found.state;
        return state.partitions || (state.orders && !state.orders->seen.empty());
    }
};

/// Nothing if it is absent or damaged, which its owner reports.
std::optional<SubnetRecord> read_subnet_record(const Files& files, Guid port) try {
    return Codec<SubnetRecord>::decode(files.read(Codec<SubnetRecord>::file_name(port)));
} catch (const Error&) {
    return std::nullopt;
}

Candidate examine_state(const Files& files, Guid port, const SubnetRecord& seen) {
    const std::optional<SubnetRecord> stored = read_subnet_record(files, port);
    Candidate candidate{{.port = port, .is_unversioned = !stored}};
    if (stored && stored->match(seen) == Match::none) return candidate;
    try {
        candidate.found.state = load_shared_state(files, port);
    } catch (const Error& error) {
        candidate.damage = error.what();
    }
    candidate.found.is_unversioned &= candidate.found.state.version == StateVersion{};
    const SubnetRecord record = stored ? *stored : SubnetRecord::of(candidate.found.state);
    candidate.match = record.match(seen);
    const SharedState& state = candidate.found.state;
    candidate.is_blank = record.empty() || (!stored && !state.routing && !state.hosts && !state.orders);
    if (!stored && record.switches.empty() && seen.ports.contains(port)) candidate.match = Match::by_switches;
    return candidate;
}

std::vector<Candidate> examine_states(const Files& files, const SubnetRecord& seen) {
    std::vector<Candidate> candidates;
    std::set<Guid> ports = stored_states(files);
    for (unsigned reading = 0; reading < kMostReadings; ++reading) {
        candidates.clear();
        for (const Guid port : ports) candidates.push_back(examine_state(files, port, seen));
        const std::set<Guid> before = std::move(ports);
        ports = stored_states(files);
        if (ports == before) break;
    }
    return candidates;
}

/// Earlier releases copied their files from port to port, and gave the last port the highest number.
std::uint64_t turn_of_copy(const Files& files, Guid port) try {
    const std::string text = files.read(choice_file_name(port)).text;
    return parse_number(text.substr(0, text.find('\n')), 10).value_or(0);
} catch (const Error&) {
    return 0;
}

/// Those copies cannot be merged, as an old one would bring back what has been removed since. Only the last counts, and
/// only until there is a newer state. Returns its port, or 0.
Guid last_unversioned(const Files& files, const std::vector<Candidate>& candidates, Guid own_port) {
    std::optional<std::tuple<bool, std::uint64_t, bool, bool, bool, Guid>> last;
    for (const Candidate& candidate : candidates) {
        const Guid port = candidate.found.port;
        if (!candidate.found.is_unversioned && candidate.has_policy()) return 0;
        if (!candidate.found.is_unversioned) continue;
        const SharedState& state = candidate.found.state;
        const std::tuple rank{state.orders != nullptr,  turn_of_copy(files, port), state.partitions != nullptr,
                              state.routing != nullptr, port == own_port,          port};
        if (!last || rank > *last) last = rank;
    }
    return last ? std::get<5>(*last) : 0;
}

/// The record of the subnet is the last, so that it is the last to be removed.
std::vector<std::string> files_of_state(const Files& files, Guid port) {
    std::vector<std::string> names = files.names();
    std::erase_if(names, [&](const std::string& name) { return state_of_file(name) != port; });
    const std::string record = Codec<SubnetRecord>::file_name(port);
    std::ranges::sort(names, {}, [&](const std::string& name) { return std::pair{name == record, name}; });
    return names;
}

/// The copy is named after its content, so it replaces no other.
Guid copy_state_aside(Files& files, Guid port) {
    std::vector<std::pair<std::string, std::string>> parts;
    Digest digest;
    for (const std::string& name : files_of_state(files, port)) {
        parts.emplace_back(name.substr(0, name.size() - state_ending(port).size()), files.read(name).text);
        digest.add(name).add(parts.back().second);
    }
    for (const auto& part : parts)
        files.update(part.first + state_ending(digest.value()), [text = part.second](const TextFile&) { return text; });
    return digest.value();
}

void remove_state(Files& files, Guid port) {
    for (const std::string& name : files_of_state(files, port)) files.remove(name);
}

}  // namespace

std::string choice_file_name(Guid port) { return fmt::format("weft-chosen-{:016x}", port); }

std::set<Guid> stored_states(const Files& files) {
    std::set<Guid> ports;
    for (const std::string& name : files.names()) ports.insert(state_of_file(name));
    ports.erase(0);
    return ports;
}

FoundStates find_states(Files& files, Guid own_port, const SubnetRecord& seen) {
    FoundStates result;
    try {
        std::vector<Candidate> candidates = examine_states(files, seen);
        Match best = Match::by_hosts;
        for (const Candidate& candidate : candidates) best = std::max(best, candidate.match);
        const auto is_foreign = [&](const Candidate& candidate) {
            return candidate.match != best && !(candidate.is_blank && candidate.found.port == own_port);
        };
        const bool is_own_foreign = std::ranges::any_of(
            candidates, [&](const Candidate& each) { return each.found.port == own_port && is_foreign(each); });
        std::erase_if(candidates, is_foreign);

        const Guid last = last_unversioned(files, candidates, own_port);
        bool is_own_outdated = false;
        for (const Candidate& candidate : candidates) {
            const bool is_outdated = candidate.found.is_unversioned && candidate.found.port != last;
            if (candidate.found.port == own_port)
                is_own_outdated = is_outdated && !candidate.is_blank;
            else if (!candidate.damage.empty())
                result.problems.push_back("a stored state of this subnet is not used: " + candidate.damage);
            else if (!is_outdated)
                result.states.push_back(candidate.found);
        }
        std::ranges::sort(result.states, std::greater{}, [](const FoundState& found) { return found.state.version; });
        if (!is_own_foreign && !is_own_outdated) return result;
        result.replaces_own = !result.states.empty();
        result.set_aside = copy_state_aside(files, own_port);
        if (result.replaces_own) remove_state(files, own_port);
    } catch (const Error& error) {
        result.problems.push_back(fmt::format("cannot sort the stored states out: {}", error.what()));
    }
    return result;
}

}  // namespace weft
