#include "reports/past_links.hpp"

#include "perf/link_words.hpp"
#include "reports/link_reports.hpp"
#include "reports/outages.hpp"
#include "reports/past_status.hpp"
#include "reports/traffic.hpp"

namespace weft::control {
namespace {

constexpr unsigned kUsualPlotSteps = 120;
constexpr unsigned kMostPlotSteps = 2000;
constexpr auto kUsualPlotLength = 1h;

double seconds_of(history::Period period) { return in_seconds(period.until) - in_seconds(period.since); }

/// Undoes `link_end`.
Place place_of_end(const Json& end) {
    return {parse_number(end.at("guid").get<std::string>()).value_or(0), end.at("port").get<std::uint8_t>()};
}

/// The GUID of the node whose links are asked for, or nothing for all.
std::optional<Guid> living_or_dead_node(const Request& request) try {
    const NodeId node = node_asked_for(request);
    return node == kNoNode ? std::nullopt : std::optional(request.subnet().fabric()[node].guid);
} catch (const Error&) {
    const std::optional<Sighting> sighting = last_sighting(request.status, request.text("node"));
    if (!sighting) throw;
    return sighting->status.snapshot->fabric()[sighting->port.node].guid;
}

/// Either end will do, since adapters may go unread.
Json mean_load(const std::optional<history::CounterSums>& sums, const Fabric& fabric, PortRef port) {
    if (!sums || seconds_of(sums->period) <= 0) return {};
    const auto words = [&](PortRef end, unsigned counter) {
        const auto entry = sums->ports.find(fabric.place(end));
        return entry == sums->ports.end() ? 0 : entry->second.at(counter);
    };
    const auto most = std::max(words(port, perf::kSentWords), words(fabric[port].peer, perf::kReceivedWords));
    return static_cast<double>(most) * perf::kBytesPerWord / seconds_of(sums->period) /
           perf::data_bytes_per_second(fabric.rate(port));
}

/// `dead` has only what that run of the manager saw die between switches, and the disabled ports.
void add_dead_cables(Json& dead, const std::map<CableEnds, CableOutages>& cables, const Status& end) {
    std::map<std::string, std::size_t> listed;
    for (std::size_t i = 0; i < dead.size(); ++i) {
        dead[i]["down"] = Json::array();
        listed.emplace(dead[i].at("name").get<std::string>(), i);
    }
    for (const auto& [ends, cable] : cables) {
        if (has_cable(end.snapshot->fabric(), ends)) continue;
        const auto same = listed.extract(cable.name);
        dead[same ? same.mapped() : dead.size()] = {{"name", cable.name},
                                                    {"state", "down"},
                                                    {"from", remembered_end(end, ends.first)},
                                                    {"to", remembered_end(end, ends.second)},
                                                    {"down", outages_report(cables, ends)}};
    }
}

Json plot_step(const history::CounterStep& step) {
    const double seconds = std::max(seconds_of(step.period), 0.001);
    const auto per_second = [&](unsigned counter) { return static_cast<double>(step.counts.at(counter)) / seconds; };
    Json counts = Json::object();
    for (unsigned i = 0; i < perf::kErrorCounters; ++i)
        if (step.counts.at(i) > 0) counts[std::string(perf::kCounters.at(i).key)] = step.counts.at(i);
    return {{"since", in_seconds(step.period.since)},
            {"until", in_seconds(step.period.until)},
            {"sent_bytes_per_second", per_second(perf::kSentWords) * perf::kBytesPerWord},
            {"received_bytes_per_second", per_second(perf::kReceivedWords) * perf::kBytesPerWord},
            {"wait_per_second", per_second(perf::kWait)},
            {"errors", perf::error_total(step.counts)},
            {"counts", std::move(counts)}};
}

/// As it was at the end of the period, or else as it is or last was.
Sighting link_to_plot(const Request& request, const Status& end) {
    const std::string text = request.text("link");
    for (const Status* status : {&end, &request.status}) {
        if (const PortRef port = find_living(*status, text)) return {*status, port};
        if (std::optional<Sighting> sighting = last_sighting(*status, text)) return std::move(*sighting);
    }
    const Fabric& fabric = request.subnet().fabric();
    fail("{} has no link, and the history knows of none", fabric.name(find_link_or_switch(fabric, text)));
}

}  // namespace

Json links_in_period_report(const Request& request) {
    const history::Reader& reader = request.history();
    const history::Period period = request.period();
    const Status end = status_at_end(request);
    const Request at_end{request.fields, end};
    const Fabric& fabric = at_end.subnet().fabric();
    const std::optional<Guid> node = living_or_dead_node(at_end);
    const auto cables = find_outages(reader, period, end, node);
    const bool is_gone = node && fabric.find(*node) == kNoNode;
    Json report = is_gone ? Json{{"links", Json::array()}, {"dead", Json::array()}} : links_report(at_end);
    const std::optional<history::CounterSums> sums = reader.sums(period);
    for (Json& link : report["links"]) {
        const PortRef port = fabric.port_at(place_of_end(link.at("from")));
        const PortRef peer = fabric[port].peer;
        link["load"] = {mean_load(sums, fabric, port), mean_load(sums, fabric, peer)};
        link["down"] = outages_report(cables, ordered_ends(fabric.place(port), fabric.place(peer)));
    }
    add_dead_cables(report["dead"], cables, end);
    const WallTime until = std::min(period.until, request.status.time);
    const WallTime first = reader.span().value_or(history::Period{until, until}).since;
    report["since"] = in_seconds(std::min(std::max(period.since, first), until));
    report["until"] = in_seconds(until);
    return report;
}

Json link_history_report(const Request& request) {
    const history::Reader& reader = request.history();
    history::Period period = request.period();
    const unsigned most_steps = request.count_or("steps", kUsualPlotSteps, kMostPlotSteps);
    const Status end = status_at_end(request);
    if (period.until == WallTime::max()) period.until = std::max(request.status.time, period.since);
    if (period.since == WallTime::min()) period.since = period.until - kUsualPlotLength;
    const Sighting link = link_to_plot(request, end);
    const Fabric& fabric = link.status.snapshot->fabric();
    if (link.port.number == 0)
        fail("{} is a switch; name one of its ports, as in {}", fabric[link.port.node].name(),
             operand_for(fabric, {link.port.node, 1}));
    const PortRef peer = fabric[link.port].peer;
    const CableEnds cable = ordered_ends(fabric.place(link.port), fabric.place(peer));
    auto series = reader.series({cable.first, cable.second}, period, most_steps);
    Json ends = Json::array();
    for (const PortRef port : {link.port, peer}) {
        Json steps = Json::array();
        for (const history::CounterStep& step : series[fabric.place(port)]) steps.push_back(plot_step(step));
        ends.push_back(link_end(fabric, port));
        ends.back()["steps"] = std::move(steps);
    }
    const double rate = perf::data_bytes_per_second(fabric.rate(link.port));
    return {{"name", perf::link_name(*link.status.snapshot, link.port)},
            {"since", in_seconds(period.since)},
            {"until", in_seconds(period.until)},
            {"bytes_per_second", rate > 0 ? Json(rate) : Json()},
            {"ends", std::move(ends)},
            {"down", outages_report(find_outages(reader, period, end, cable.first.first), cable)}};
}

Json last_users_report(const Request& request) {
    const std::string text = request.text("link");
    const std::optional<Sighting> sighting =
        find_living(request.status, text) ? std::nullopt : last_sighting(request.status, text);
    if (!sighting) return users_report(request);
    Json report = users_report({request.fields, sighting->status});
    report["died"] = in_seconds(sighting->died);
    report["recorded"] = in_seconds(sighting->status.time);
    return report;
}

}  // namespace weft::control
