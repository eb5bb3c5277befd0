// What is wrong, for as long as it lasts. The code and the GUIDs are given where it arises, and never read from its
// words, some of which a host can choose.
#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace weft {

/// Scripts match these, so none is ever renamed. docs/monitoring.md lists them.
inline constexpr std::string_view kFindingCodes =
    "own_link_unusable own_link_down subnet_not_up not_master credit_loop engine_passed_over manager_silent no_standby "
    "standby_without_state exposure counters_off cable_errors past_errors counters_unread port_disabled "
    "link_not_active link_slow drained drained_in_use virtual_port_idle adaptive_refused adaptive_unsupported "
    "unnamed_hosts m_key_unknown switch_missing cable_missing host_missing manager_missing partitions_lost record_full "
    "expected_missing expected_extra expected_miscabled expected_slow link_flaps link_error_traps switch_flaps "
    "link_loses_smps device_silent device_refuses_sets device_invalid duplicate_guid port_unreadable too_many_hops "
    "capacity_exceeded engine_hung routes_uneven virtual_port_problem adaptive_problem second_master manager_untrusted "
    "state_not_shared stepped_down m_keys_held_back drift partitions_adopted partitions_differ storage_problem "
    "not_recorded problem";

class FindingCode {
public:
    /// That of any other problem.
    constexpr FindingCode() = default;
    /// One that is not in the list does not compile.
    // NOLINTNEXTLINE(google-explicit-constructor): it stands for a literal.
    consteval FindingCode(const char* word) : word_(stored(word).word_) {
        if (word_ != word) throw std::invalid_argument("the code is not listed");
    }

    /// A later release may have stored one that is not in the list.
    static constexpr FindingCode stored(std::string_view word) {
        FindingCode code;
        for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
            end = kFindingCodes.find(' ', start);
            const std::string_view listed = kFindingCodes.substr(start, end - start);
            if (listed == word) code.word_ = listed;
        }
        return code;
    }

    constexpr std::string_view word() const { return word_; }
    auto operator<=>(const FindingCode&) const = default;

private:
    std::string_view word_ = "problem";
};

struct Problem {
    Problem() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): a problem needs no code of its own.
    Problem(std::string sentence) : text(std::move(sentence)) {}
    Problem(FindingCode kind, std::string sentence, std::vector<std::uint64_t> subjects = {})
        : text(std::move(sentence)), code(kind), guids(std::move(subjects)) {}

    /// One sentence. Empty if there is no problem.
    std::string text;
    FindingCode code;
    /// Of nodes, or of the port of a manager or a virtual port. A cable has two.
    std::vector<std::uint64_t> guids;

    auto operator<=>(const Problem&) const = default;
};

/// Their sentences. As a template, it is no candidate for a list in braces.
template <std::same_as<Problem> Item>
std::string join(const std::vector<Item>& problems, std::string_view separator) {
    std::vector<std::string> texts;
    texts.reserve(problems.size());
    for (const Problem& problem : problems) texts.push_back(problem.text);
    return join(texts, separator);
}

/// Only `doctor` shows more than the sentence.
template <typename Json>
void to_json(Json& json, const Problem& problem) {
    json = problem.text;
}

}  // namespace weft
