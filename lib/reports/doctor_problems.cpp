// The manager's problems are sentences, so their codes and GUIDs are read from their words.
#include "history/reader.hpp"
#include "reports/findings.hpp"

namespace weft::control {
namespace {

struct ProblemWording {
    std::string_view words;
    FindingCode code;
};

/// The first that fits counts.
constexpr std::array kProblemWordings{
    ProblemWording{"cannot store the state: ", "storage_problem"},
    ProblemWording{"cannot keep the history in ", "storage_problem"},
    ProblemWording{"the history was damaged", "storage_problem"},
    ProblemWording{"the history stays at ", "storage_problem"},
    ProblemWording{"the history has no room", "storage_problem"},
    ProblemWording{history::kUnrecorded, "not_recorded"},
    ProblemWording{"somebody else has changed ", "drift"},
    ProblemWording{"ports do not get their new M_Keys", "m_keys_held_back"},
    ProblemWording{"this manager has stepped down", "stepped_down"},
    ProblemWording{"no state is shared with ", "state_not_shared"},
    ProblemWording{"no partitions are configured, so ", "partitions_adopted"},
    ProblemWording{"the partitions on the fabric are not ours", "partitions_differ"},
    ProblemWording{"no adaptive routing for ", "adaptive_problem"},
    ProblemWording{"adaptive_routing is set", "adaptive_problem"},
    ProblemWording{" flaps, and carries no routes until it is quiet", "link_flaps"},
    ProblemWording{" keeps reporting link errors, and carries no routes", "link_error_traps"},
    ProblemWording{" keeps going down, and is routed around", "switch_flaps"},
    ProblemWording{"; check that cable and the switch", "link_loses_smps"},
    ProblemWording{"; check that it is running, and its M_Key", "device_silent"},
    ProblemWording{"; reset it if this lasts", "device_silent"},
    ProblemWording{"; check its M_Key, or reset it", "device_refuses_sets"},
    ProblemWording{"; give one of them a new GUID", "duplicate_guid"},
    ProblemWording{" gives an invalid NodeInfo", "device_invalid"},
    ProblemWording{" keeps changing; check that cable", "device_invalid"},
    ProblemWording{" counts as down, as its switch answers ", "port_unreadable"},
    ProblemWording{" hops away, where no SMP can go", "too_many_hops"},
    ProblemWording{" is left out: its table holds ", "capacity_exceeded"},
    ProblemWording{"the subnet is out of LIDs", "capacity_exceeded"},
    ProblemWording{" did not return in time", "engine_hung"},
    ProblemWording{"weftctl reroute would lower", "routes_uneven"},
    ProblemWording{"allowed_sm_guids", "manager_untrusted"},
    ProblemWording{"manager_secret_file", "manager_untrusted"},
    ProblemWording{" a second master", "second_master"},
    ProblemWording{"virtual port", "virtual_port_problem"}};

FindingCode code_of_problem(std::string_view problem) {
    for (const auto& [words, code] : kProblemWordings)
        if (problem.find(words) != std::string_view::npos) return code;
    return "problem";
}

/// Finds the nodes that a sentence names by GUID, or by a name that no other node has.
class NamedNodes {
public:
    explicit NamedNodes(const Fabric& fabric) {
        for (const Node& node : fabric.nodes) {
            const auto [entry, is_new] = by_name_.emplace(node.name(), node.guid);
            if (!is_new) entry->second = 0;
            longest_ = std::max(longest_, entry->first.size());
        }
    }

    std::vector<Guid> in(std::string_view text) const {
        constexpr std::string_view kBlanks = " ,;:()";
        std::vector<Guid> guids;
        for (std::size_t start = 0; start < text.size();) {
            std::size_t next = std::min(text.find_first_of(kBlanks, start), text.size());
            const std::string_view word = text.substr(start, next - start);
            Guid guid =
                word.size() == guid_text(0).size() && word.starts_with("0x") ? parse_number(word).value_or(0) : 0;
            for (std::size_t end = next; end <= std::min(text.size(), start + longest_); ++end) {
                if (end < text.size() && kBlanks.find(text[end]) == std::string_view::npos) continue;
                const auto found = by_name_.find(text.substr(start, end - start));
                // A host that calls itself "link" is not the subject of every sentence with that word.
                const bool is_common_word =
                    std::ranges::all_of(text.substr(start, end - start),
                                        [](unsigned char letter) { return std::islower(letter) || letter == ' '; });
                if (found == by_name_.end() || (is_common_word && !text.substr(end).starts_with(" port "))) continue;
                guid = found->second;
                next = end;
            }
            if (guid != 0 && std::ranges::count(guids, guid) == 0) guids.push_back(guid);
            start = next + 1;
        }
        return guids;
    }

private:
    /// 0 for a name that several have.
    std::map<std::string, Guid, std::less<>> by_name_;
    std::size_t longest_ = 0;
};

}  // namespace

void check_problems(const Status& status, const std::function<bool(const std::string&)>& is_told, Findings& findings) {
    if (status.problems.empty()) return;
    const NamedNodes nodes = status.snapshot ? NamedNodes(status.snapshot->fabric()) : NamedNodes(Fabric{});
    for (const std::string& problem : status.problems)
        if (!is_told(problem))
            findings.add(Severity::warning, code_of_problem(problem), {problem, "", nodes.in(problem)});
}

}  // namespace weft::control
