// What the parts of `doctor` share.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

/// Scripts match these, so none is ever renamed. docs/monitoring.md lists them.
constexpr std::string_view kFindingCodes =
    "own_link_unusable own_link_down subnet_not_up not_master credit_loop engine_passed_over manager_silent no_standby "
    "standby_without_state exposure counters_off cable_errors past_errors counters_unread port_disabled "
    "link_not_active "
    "link_slow drained drained_in_use virtual_port_idle adaptive_refused adaptive_unsupported unnamed_hosts "
    "m_key_unknown switch_missing cable_missing host_missing manager_missing partitions_lost record_full "
    "expected_missing "
    "expected_extra expected_miscabled expected_slow link_flaps link_error_traps switch_flaps link_loses_smps "
    "device_silent device_refuses_sets device_invalid duplicate_guid port_unreadable too_many_hops capacity_exceeded "
    "engine_hung routes_uneven virtual_port_problem adaptive_problem second_master manager_untrusted state_not_shared "
    "stepped_down m_keys_held_back drift partitions_adopted partitions_differ storage_problem not_recorded problem";

/// One that is not in the list does not compile.
struct FindingCode {
    // NOLINTNEXTLINE(google-explicit-constructor): it stands for a literal.
    consteval FindingCode(const char* text) : word(text) {
        for (std::string_view rest = kFindingCodes; rest.substr(0, rest.find(' ')) != word;) {
            if (rest.find(' ') == std::string_view::npos) throw std::invalid_argument("the code is not listed");
            rest.remove_prefix(rest.find(' ') + 1);
        }
    }

    std::string_view word;
};

/// In this order: jobs stop, jobs are slowed or at risk, and for information.
enum class Severity { critical, warning, note };

struct Finding {
    std::string problem;
    std::string advice;
    /// Of nodes, or for a manager of its port. A cable has two.
    std::vector<Guid> guids;
};

class Findings {
public:
    static constexpr std::size_t kMostOfAKind = 16;

    void add(Severity severity, FindingCode code, Finding finding) {
        all_.push_back({severity, code, std::move(finding)});
    }

    /// Describes the first few, and counts the rest as `kind`, for which `command` has the whole list.
    template <typename Item, typename Describe>
    void add_each(Severity severity, FindingCode code, const std::vector<Item>& items, std::string_view kind,
                  std::string_view command, Describe describe) {
        for (std::size_t i = 0; i < std::min(items.size(), kMostOfAKind); ++i) add(severity, code, describe(items[i]));
        if (items.size() <= kMostOfAKind) return;
        Finding rest{fmt::format("{} more {}", items.size() - kMostOfAKind, kind),
                     fmt::format("see weftctl {}", command)};
        add(severity, code, std::move(rest));
    }

    /// The worst first.
    Json report() const;

private:
    struct Entry {
        Severity severity;
        FindingCode code;
        Finding finding;
    };

    std::vector<Entry> all_;
};

/// The node of a port, and that at the other end of its cable.
std::vector<Guid> guids_of_link(const Fabric& fabric, PortRef port);

/// Turns `Status::problems` into findings, but for those that another finding tells.
void check_problems(const Status& status, const std::function<bool(const std::string&)>& is_told, Findings& findings);
/// These need a snapshot.
void check_counters(const Status& status, Findings& findings);
void check_links(const Status& status, Findings& findings);
void check_hardware(const Status& status, Findings& findings);

}  // namespace weft::control
