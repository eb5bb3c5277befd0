// The findings about what is missing or has been replaced, and about cables that are not as expected.
#include "model/hardware_limits.hpp"
#include "model/link_health.hpp"
#include "reports/cabling_differences.hpp"
#include "reports/findings.hpp"
#include "reports/hardware_reports.hpp"
#include "reports/times.hpp"

namespace weft::control {
namespace {

Finding describe_missing(const Status& status, const Missing& missing) {
    using Kind = Missing::Kind;
    const LossCause cause = cause_of(status, missing);
    Finding finding{fmt::format("{} has gone down", missing.kind == Kind::cable ? missing.name : missing.title()),
                    "check its power and its cables",
                    {missing.place.first}};
    if (missing.kind == Kind::cable) {
        finding.advice = "check the cable, and the devices at its ends";
        finding.guids.push_back(missing.cables.front().second.first);
    }
    if (missing.kind == Kind::manager) finding.advice = "start it again";
    if (cause == LossCause::silent) {
        finding.problem = missing.title() + " has a link, but is not in the subnet";
        finding.advice = "see weftctl status for the cause";
    }
    if (cause == LossCause::drained) finding.problem += ", and is drained";
    if (cause == LossCause::disabled) {
        finding.problem += ", as the ports that lead to it are disabled";
        finding.advice = "enable them";
    }
    finding.problem += "; missing since " + date_text(missing.since);
    if (!missing.behind.empty()) finding.problem += "; behind it: " + names_behind(*status.hardware, missing);
    finding.advice += "; if it is gone for good, weftctl forget " + forget_operand(missing);
    return finding;
}

/// A disabled port, a device that is left out and a manager that hangs have findings of their own.
bool has_other_finding(const Status& status, const Missing& missing) {
    if (missing.kind == Missing::Kind::manager)
        return std::ranges::count(status.peers, missing.place.first, &PeerManager::guid) > 0;
    if (missing.kind == Missing::Kind::switch_node) return false;
    const LossCause cause = cause_of(status, missing);
    return cause == LossCause::disabled || (cause == LossCause::silent && !status.problems.empty());
}

void check_missing(const Status& status, Findings& findings) {
    using Kind = Missing::Kind;
    std::map<Kind, std::vector<Missing>> by_kind;
    for (Missing& missing : missing_in(status))
        if (!has_other_finding(status, missing)) by_kind[missing.kind].push_back(std::move(missing));
    const auto add = [&](Kind kind, FindingCode code, std::string_view rest) {
        findings.add_each(Severity::warning, code, by_kind[kind], rest, "missing",
                          [&](const Missing& missing) { return describe_missing(status, missing); });
    };
    add(Kind::switch_node, "switch_missing", "switches are missing");
    add(Kind::cable, "cable_missing", "cables are missing");
    add(Kind::host, "host_missing", "hosts are missing");
    add(Kind::manager, "manager_missing", "managers are missing");
}

Guid guid_in_report(const Json& text) { return parse_number(text.get<std::string>()).value_or(0); }

Finding describe_lost_partitions(const Json& port) {
    std::vector<std::string> names;
    std::vector<std::string> commands;
    for (const Json& partition : port.at("partitions")) {
        names.push_back(partition.at("name").get<std::string>());
        commands.push_back(partition.at("command").get<std::string>());
    }
    return {fmt::format("{} has a new adapter, whose port {} lacks partitions of the old port {}: {}",
                        port.at("name").get<std::string>(), port.at("port_guid").get<std::string>(),
                        port.at("old_port_guid").get<std::string>(), join(names, ", ")),
            "if you have replaced it: " + join(commands, " && "),
            {guid_in_report(port.at("guid"))}};
}

/// Tells which differences from the expected cabling are among the other findings.
class KnownLosses {
public:
    explicit KnownLosses(const Status& status) : fabric_(status.snapshot->fabric()) {
        if (!status.hardware) return;
        for (const auto& [near, cable] : status.hardware->cables) {
            if (!cable.gone) continue;
            for (const Place& end : {near, cable.far}) {
                places_.insert(end);
                names_.emplace(first_word(status.hardware->nodes.at(end.first).name), end.second);
            }
        }
    }

    bool has(std::string_view kind, const Json& link) const {
        if (kind == "missing") return has_gone(link.at("from")) || has_gone(link.at("to"));
        return kind == "slow" && is_throttled(fabric_, fabric_.port_at(place_of(link.at("found").at(0).at("from"))));
    }

private:
    static Place place_of(const Json& end) {
        return {guid_in_report(end.at("guid")), end.at("port").get<std::uint8_t>()};
    }

    /// The expected cabling may know a node only by its name.
    bool has_gone(const Json& end) const {
        const Place place = place_of(end);
        return places_.contains(place) ||
               names_.contains({first_word(end.at("name").get<std::string>()), place.second});
    }

    const Fabric& fabric_;
    std::set<Place> places_;
    std::set<std::pair<std::string, std::uint8_t>> names_;
};

Finding describe_difference(std::string_view kind, const Json& link) {
    const auto text = [](const Json& object, const char* key) { return object.at(key).get<std::string>(); };
    const std::string name = text(link, "name");
    Finding finding{name + " is expected, and not there", "mend the cabling, or the file of expected_topology"};
    std::vector<std::string> found;
    std::set<Guid> guids;
    const Json others = link.value("found", Json::array());
    for (const Json& other : others) found.push_back(text(other, "name"));
    for (const Json& cable : others.empty() ? Json::array({link}) : others)
        guids.insert({guid_in_report(cable.at("from").at("guid")), guid_in_report(cable.at("to").at("guid"))});
    finding.guids.assign(guids.begin(), guids.end());
    if (kind == "extra") finding.problem = name + " is not expected";
    if (kind == "miscabled")
        finding.problem = fmt::format("{} is expected, but there is {}", name, join(found, " and "));
    if (kind == "slow")
        finding.problem =
            fmt::format("{} runs at {}, and {} is expected", name, text(others.at(0), "rate"), text(link, "rate"));
    return finding;
}

void check_expected_cabling(const Status& status, Findings& findings) {
    const Json differences = cabling_differences(*status.settings->expected_fabric, status.snapshot->fabric());
    const KnownLosses known(status);
    const auto add = [&](const char* kind, FindingCode code) {
        std::vector<const Json*> links;
        for (const Json& link : differences.at(kind))
            if (!known.has(kind, link)) links.push_back(&link);
        findings.add_each(Severity::warning, code, links, fmt::format("links are {} by expected_topology", kind),
                          "diff " + printable(status.settings->expected_topology),
                          [&](const Json* link) { return describe_difference(kind, *link); });
    };
    add("missing", "expected_missing");
    add("extra", "expected_extra");
    add("miscabled", "expected_miscabled");
    add("slow", "expected_slow");
}

}  // namespace

void check_hardware(const Status& status, Findings& findings) {
    if (status.hardware && is_full(*status.hardware))
        findings.add(Severity::warning, "record_full",
                     {"more is missing than Weft can remember, so not all is listed",
                      "look in weftctl missing for a host that has made devices up, and weftctl forget those"});
    check_missing(status, findings);
    const Json replaced = lost_partitions_report(status);
    findings.add_each(Severity::warning, "partitions_lost", replaced.get_ref<const Json::array_t&>(),
                      "new adapters lack partitions", "missing", describe_lost_partitions);
    if (status.settings->expected_fabric) check_expected_cabling(status, findings);
}

}  // namespace weft::control
