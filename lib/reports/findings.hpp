// What the parts of `doctor` share.
#pragma once

#include "model/lookup.hpp"
#include "reports/request.hpp"

namespace weft::control {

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

/// These need a snapshot.
void check_counters(const Status& status, Findings& findings);
void check_links(const Status& status, Findings& findings);
void check_hardware(const Status& status, Findings& findings);

}  // namespace weft::control
