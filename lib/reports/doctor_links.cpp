// The findings about cables that are there: their errors, state, rate and drains.
#include "model/link_health.hpp"
#include "perf/link_words.hpp"
#include "reports/findings.hpp"
#include "reports/link_reports.hpp"

namespace weft::control {
namespace {

std::string how_to_replace(const Status& status, PortRef port) {
    const Fabric& fabric = status.snapshot->fabric();
    if (!fabric[port].peer) return "its cable is out";
    if (!fabric.is_trunk(port)) return "take the host out of service, and reseat or replace the cable";
    return fmt::format("{}reseat or replace the cable, then weftctl undrain {}",
                       status.is_drained(port) ? "" : fmt::format("weftctl drain {}, ", operand_for(fabric, port)),
                       operand_for(fabric, port));
}

void check_drains(const Status& status, Findings& findings) {
    const Snapshot& snapshot = *status.snapshot;
    const Fabric& fabric = snapshot.fabric();
    for (const Place& place : status.steering->drained) {
        const PortRef port = fabric.port_at(place);
        if (!port) continue;
        const std::string name = subject_name(snapshot, port);
        const std::string operand = operand_for(fabric, port);
        if (status.is_at_rest && routes_over(snapshot, port) > 0)
            findings.add(Severity::warning, "drained_in_use",
                         {name + " is drained, but still carries routes",
                          "do not pull it; see weftctl who-uses " + operand, guids_of_link(fabric, port)});
        else
            findings.add(
                Severity::note, "drained",
                {name + " is drained", "when it is mended, weftctl undrain " + operand, guids_of_link(fabric, port)});
    }
}

}  // namespace

void check_counters(const Status& status, Findings& findings) {
    if (!status.settings->perfmgr)
        findings.add(Severity::note, "counters_off", {"no error counters are read", "set perfmgr TRUE"});
    if (!status.counters) return;
    const Fabric& fabric = status.snapshot->fabric();
    const perf::Round recent = status.counters->recent();
    std::vector<perf::LinkErrors> damaged;
    std::vector<perf::LinkErrors> others;
    for (const perf::LinkErrors& link : perf::errors_by_link(fabric, recent)) {
        if (perf::cable_errors(link.counts) > 0 && status.counters->had_errors_in_last_round(fabric, link.port))
            damaged.push_back(link);
        else
            others.push_back(link);
    }
    const auto describe = [&](const perf::LinkErrors& link, std::string advice) {
        return Finding{
            perf::link_name(*status.snapshot, link.port) + ": " + perf::errors_text(link.counts, recent.length),
            std::move(advice), guids_of_link(fabric, link.port)};
    };
    findings.add_each(Severity::warning, "cable_errors", damaged, "links have cable errors", "errors",
                      [&](const auto& link) { return describe(link, how_to_replace(status, link.port)); });
    findings.add_each(Severity::note, "past_errors", others, "links have had errors", "errors", [&](const auto& link) {
        return describe(link, perf::cable_errors(link.counts) > 0 ? "none in the last round; watch it" : "");
    });
    if (status.counters->silent_devices > 0)
        findings.add(Severity::note, "counters_unread",
                     {fmt::format("{} devices did not answer for their counters", status.counters->silent_devices)});
}

void check_links(const Status& status, Findings& findings) {
    const Snapshot& snapshot = *status.snapshot;
    const Fabric& fabric = snapshot.fabric();
    std::vector<PortRef> idle;
    std::vector<PortRef> slow;
    for (const PortRef port : cables_of(fabric)) {
        if (status.subnet_up && fabric[port].state() != PortState::active && !status.is_drained(port))
            idle.push_back(port);
        if (is_throttled(fabric, port)) slow.push_back(port);
    }
    std::vector<DeadLink> disabled = dead_links(status);
    std::erase_if(disabled, [](const DeadLink& link) { return !link.is_disabled; });
    constexpr std::string_view kCommand = "links --problems";
    findings.add_each(
        Severity::warning, "port_disabled", disabled, "ports are disabled", kCommand, [&](const DeadLink& link) {
            return Finding{link.name + " is disabled", "weftctl port enable " + operand_for(fabric, link.port),
                           guids_of_link(fabric, link.port)};
        });
    findings.add_each(Severity::warning, "link_not_active", idle, "links are not Active", kCommand, [&](PortRef port) {
        return Finding{perf::link_name(snapshot, port) + " is not Active", "see weftctl events for the cause",
                       guids_of_link(fabric, port)};
    });
    findings.add_each(Severity::warning, "link_slow", slow, "links are slow", kCommand, [&](PortRef port) {
        return Finding{fmt::format("{} runs at {}, and both ends support {}", perf::link_name(snapshot, port),
                                   fabric.rate(port).text(), best_rate(fabric, port).text()),
                       how_to_replace(status, port), guids_of_link(fabric, port)};
    });
    check_drains(status, findings);
}

}  // namespace weft::control
