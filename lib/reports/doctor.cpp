#include "reports/doctor.hpp"

#include "model/hosts.hpp"
#include "model/link_health.hpp"
#include "perf/link_words.hpp"
#include "reports/link_reports.hpp"
#include "state/key_memory.hpp"

namespace weft::control {
namespace {

/// In this order: jobs stop, jobs are slowed or at risk, and for information.
enum class Severity { critical, warning, note };

class HealthCheck {
public:
    explicit HealthCheck(const Status& status) : status_(status) {
        check_manager();
        if (status.snapshot) {
            check_counters(*status.snapshot);
            check_links(*status.snapshot);
            check_names(status.snapshot->fabric());
            check_m_keys(status.snapshot->fabric());
        }
        for (const auto& [problem, advice] : status.exposures)
            add(Severity::note, std::string(problem), std::string(advice));
        std::ranges::stable_sort(findings_, {}, &Finding::severity);
    }

    Json report() const {
        constexpr std::array kWords{"critical", "warning", "note"};
        Json list = Json::array();
        for (const auto& [severity, problem, advice] : findings_)
            list.push_back({{"severity", kWords.at(static_cast<std::size_t>(severity))},
                            {"problem", problem},
                            {"advice", advice}});
        return {{"findings", std::move(list)}};
    }

private:
    static constexpr std::size_t kMostOfAKind = 16;

    struct Finding {
        Severity severity;
        std::string problem;
        std::string advice;
    };

    void add(Severity severity, std::string problem, std::string advice = {}) {
        findings_.push_back({severity, std::move(problem), std::move(advice)});
    }

    /// Calls `describe` for the first few, and counts the rest.
    template <typename Item, typename Describe>
    void add_each(Severity severity, const std::vector<Item>& items, const char* kind, const char* command,
                  Describe describe) {
        for (std::size_t i = 0; i < std::min(items.size(), kMostOfAKind); ++i) {
            auto [problem, advice] = describe(items[i]);
            add(severity, std::move(problem), std::move(advice));
        }
        if (items.size() > kMostOfAKind)
            add(severity, fmt::format("{} more {}", items.size() - kMostOfAKind, kind),
                fmt::format("see weftctl {}", command));
    }

    void check_manager() {
        const bool is_master = status_.state == SmState::master;
        if (!status_.obstacle.empty())
            add(Severity::critical, status_.obstacle);
        else if (!status_.has_link)
            add(Severity::critical, "the manager's port has no link", "check its cable");
        else if (is_master && !status_.subnet_up)
            add(Severity::critical, "the subnet is not up: " + status_.summary, "see weftctl events");
        else if (!is_master)
            add(Severity::note, "this manager is not the master: " + status_.summary,
                "ask the master too; see weftctl managers");
        const routing::Tables* tables = status_.snapshot ? status_.snapshot->tables().get() : nullptr;
        const std::string loop = tables ? tables->verdict.credit_loop : "";
        if (!loop.empty())
            add(Severity::critical, "the routing can deadlock: " + loop,
                "try weftctl what-if --engine auto, and drop allow_credit_loops");
        for (const std::string& problem : status_.problems)
            if (problem != status_.obstacle && (loop.empty() || !problem.ends_with(loop)))
                add(Severity::warning, problem);
        for (const auto& [engine, reason, hangs] : status_.passed_over)
            add(Severity::warning, fmt::format("the engine {} was passed over: {}", engine, reason),
                "mend that and run weftctl reroute, or change routing_engine");
        for (const PeerManager& peer : status_.peers)
            if (!peer.answers)
                add(Severity::warning, fmt::format("the manager on {} does not answer", peer.name),
                    "restart or stop it");
        const bool has_standby = std::ranges::any_of(
            status_.peers, [](const PeerManager& peer) { return peer.answers && peer.state == SmState::standby; });
        if (is_master && !has_standby) add(Severity::note, "no standby would take over", "run weftd on a second host");
        if (!is_master || *status_.steering == policy::Steering{}) return;
        for (const PeerManager& peer : status_.peers)
            if (peer.answers && peer.state == SmState::standby && peer.version.empty())
                add(Severity::note,
                    fmt::format("a takeover by {} would undo the drains and partition changes", peer.name),
                    "run this release of weftd there, with the same keys");
    }

    std::string how_to_replace(const Fabric& fabric, PortRef port) const {
        if (!fabric[port].peer) return "its cable is out";
        if (!fabric.is_trunk(port)) return "take the host out of service, and reseat or replace the cable";
        return fmt::format("{}reseat or replace the cable, then weftctl undrain {}",
                           status_.is_drained(port) ? "" : fmt::format("weftctl drain {}, ", operand_for(fabric, port)),
                           operand_for(fabric, port));
    }

    void check_counters(const Snapshot& snapshot) {
        if (!status_.settings->perfmgr) add(Severity::note, "no error counters are read", "set perfmgr TRUE");
        if (!status_.counters) return;
        const perf::Round recent = status_.counters->recent();
        std::vector<perf::LinkErrors> damaged;
        std::vector<perf::LinkErrors> others;
        for (const perf::LinkErrors& link : perf::errors_by_link(snapshot.fabric(), recent))
            (perf::cable_errors(link.counts) > 0 &&
                     status_.counters->had_errors_in_last_round(snapshot.fabric(), link.port)
                 ? damaged
                 : others)
                .push_back(link);
        const auto words = [&](const perf::LinkErrors& link) {
            return perf::link_name(snapshot, link.port) + ": " + perf::errors_text(link.counts, recent.length);
        };
        add_each(Severity::warning, damaged, "links have cable errors", "errors", [&](const auto& link) {
            return std::pair{words(link), how_to_replace(snapshot.fabric(), link.port)};
        });
        add_each(Severity::note, others, "links have had errors", "errors", [&](const auto& link) {
            return std::pair{words(link),
                             perf::cable_errors(link.counts) > 0 ? "none in the last round; watch it" : ""};
        });
        if (status_.counters->silent_devices > 0)
            add(Severity::note,
                fmt::format("{} devices did not answer for their counters", status_.counters->silent_devices));
    }

    void check_links(const Snapshot& snapshot) {
        const Fabric& fabric = snapshot.fabric();
        std::vector<PortRef> idle;
        std::vector<PortRef> slow;
        for (const PortRef port : cables_of(fabric)) {
            if (status_.subnet_up && fabric[port].state() != PortState::active && !status_.is_drained(port))
                idle.push_back(port);
            if (is_throttled(fabric, port)) slow.push_back(port);
        }
        add_each(Severity::warning, dead_links(status_), "links are down", "links --problems",
                 [&](const DeadLink& link) {
                     return link.is_disabled ? std::pair{link.name + " is disabled",
                                                         "weftctl port enable " + operand_for(fabric, link.port)}
                                             : std::pair{link.name + " has gone down",
                                                         std::string("check the cable, and the switches at its ends")};
                 });
        add_each(Severity::warning, idle, "links are not Active", "links --problems", [&](PortRef port) {
            return std::pair{perf::link_name(snapshot, port) + " is not Active", "see weftctl events for the cause"};
        });
        add_each(Severity::warning, slow, "links are slow", "links --problems", [&](PortRef port) {
            return std::pair{fmt::format("{} runs at {}, and both ends support {}", perf::link_name(snapshot, port),
                                         fabric.rate(port).text(), best_rate(fabric, port).text()),
                             how_to_replace(fabric, port)};
        });
        for (const auto& [guid, number] : status_.steering->drained) {
            const PortRef port{fabric.find(guid), number};
            if (!port || number > fabric[port.node].port_count()) continue;
            const bool is_used = status_.is_at_rest && routes_over(snapshot, port) > 0;
            add(is_used ? Severity::warning : Severity::note,
                subject_name(snapshot, port) + (is_used ? " is drained, but still carries routes" : " is drained"),
                is_used ? "do not pull it; see weftctl who-uses " + operand_for(fabric, port)
                        : "when it is mended, weftctl undrain " + operand_for(fabric, port));
        }
    }

    void check_names(const Fabric& fabric) {
        std::vector<PortRef> unnamed = host_ports(fabric);
        const HostNames names(fabric);
        std::erase_if(unnamed, [&](PortRef port) { return !names.brief(fabric[port.node]).empty(); });
        if (!unnamed.empty())
            add(Severity::note,
                fmt::format("{} adapter ports do not carry a host's name: {}", unnamed.size(),
                            some_names(fabric, unnamed)),
                "run rdma-ndd on their hosts, or set node_name_map_name");
    }

    void check_m_keys(const Fabric& fabric) {
        std::vector<PortRef> locked = fabric.end_ports();
        std::erase_if(locked, [&](PortRef port) { return !fabric[port].known || held_m_key(fabric[port]); });
        if (!locked.empty())
            add(Severity::warning,
                fmt::format("{} ports have an M_Key that this manager does not know, so it cannot write to them: {}",
                            locked.size(), some_names(fabric, locked)),
                "give it the m_key and m_key_per_port of the manager that set them, or that manager's guid2mkey");
    }

    const Status& status_;
    std::vector<Finding> findings_;
};

}  // namespace

Json doctor_report(const Request& request) { return HealthCheck(request.status).report(); }

}  // namespace weft::control
