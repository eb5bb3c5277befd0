#include "reports/past_status.hpp"

#include "history/packing.hpp"
#include "model/hardware.hpp"
#include "model/lookup.hpp"

namespace weft::control {
namespace {

/// A client's clock may be ahead of ours.
constexpr auto kClockLead = 1min;
/// Each record that is read may take a second on the largest fabric.
constexpr std::size_t kMostDeathsTried = 3;
constexpr unsigned kMostStepsBack = 4;
/// The neighbours of a dying switch report its cables one by one.
constexpr auto kLongestDying = 10s;

/// What an operator's words say about a link or switch that the fabric may no longer have.
class SoughtLink {
public:
    SoughtLink(const Status& status, std::string_view text) {
        const std::size_t colon = text.rfind(':');
        const auto number = colon == std::string_view::npos ? std::nullopt : parse_number(text.substr(colon + 1), 10);
        const std::string_view node = number ? text.substr(0, colon) : text;
        port_ = number.value_or(0);
        name_ = lower_case(node);
        try {
            const Fabric& fabric = status.snapshot->fabric();
            guid_ = fabric[find_node(fabric, node)].guid;
        } catch (const Error&) {
            guid_ = name_.starts_with("0x") ? parse_number(node).value_or(0) : 0;
        }
    }

    /// 0 if only its name is known.
    Guid guid() const { return guid_; }
    /// `words` are the name of the node at `end`.
    bool may_be(Place end, std::string_view words) const {
        return (port_ == 0 || end.second == port_) && (guid_ != 0 ? end.first == guid_ : is_named_in(words));
    }

private:
    /// "leaf1" is not in "leaf12".
    bool is_named_in(std::string_view words) const {
        const std::string text = " " + lower_case(words) + " ";
        return text.find(" " + name_ + " ") != std::string::npos || text.find(";" + name_ + ":") != std::string::npos;
    }

    std::string name_;
    Guid guid_ = 0;
    std::uint64_t port_ = 0;
};

/// The latest first.
std::vector<WallTime> likely_deaths(const Status& status, const SoughtLink& sought) {
    std::set<WallTime, std::greater<>> times;
    history::EventQuery query{.period = {.until = status.time}, .kinds = {std::string(event::kLinkDown.name)}};
    if (sought.guid() != 0) query.guids = {sought.guid()};
    for (const history::StoredEvent& down : status.history->events(query))
        for (const unsigned end : {0, 1})
            if (sought.may_be({down.guids.at(end), down.ports.at(end)}, name_in_event(down, end, status)))
                times.insert(down.time);
    if (status.hardware)
        for (const auto& [near, cable] : status.hardware->cables)
            for (const Place& end : {near, cable.far})
                if (cable.gone && sought.may_be(end, remembered_name(status, end.first)))
                    times.insert(std::min(*cable.gone, status.time));
    std::vector<WallTime> latest(times.begin(), times.end());
    latest.resize(std::min(latest.size(), kMostDeathsTried));
    return latest;
}

std::optional<WallTime> last_change_until(const std::vector<WallTime>& changes, WallTime moment) {
    const auto next = std::ranges::upper_bound(changes, moment);
    return next == changes.begin() ? std::nullopt : std::optional(*std::prev(next));
}

std::optional<Sighting> look_back_from(WallTime died, const Status& now, const std::vector<WallTime>& changes,
                                       std::string_view text) {
    WallTime moment = died - 1ms;
    for (unsigned step = 0; step < kMostStepsBack; ++step) {
        std::optional<Status> past = now.history->at(moment, now);
        if (!past) break;
        past->history = now.history;
        if (const PortRef port = find_living(*past, text)) return Sighting{std::move(*past), port, died};
        const std::optional<WallTime> change = last_change_until(changes, moment);
        if (!change) break;
        // A manager that was starting knew no subnet, so the last change itself has not been looked at yet.
        const bool is_unseen = !past->snapshot && *change < moment;
        if (past->snapshot) died = *change;
        moment = is_unseen ? *change : *change - 1ms;
    }
    return std::nullopt;
}

std::size_t cables_seen(const Sighting& sighting) {
    return sighting.status.snapshot->fabric().linked_ports(sighting.port.node).size();
}

Sighting before_first_loss(Sighting sighting, const Status& now, const std::vector<WallTime>& changes,
                           std::string_view text) {
    const WallTime earliest = sighting.died - kLongestDying;
    for (auto change = last_change_until(changes, sighting.status.time); change && *change >= earliest;
         change = last_change_until(changes, *change - 1ms)) {
        std::optional<Sighting> earlier = look_back_from(*change, now, {}, text);
        if (earlier && cables_seen(*earlier) > cables_seen(sighting)) sighting = std::move(*earlier);
    }
    return sighting;
}

}  // namespace

Status status_at(const Request& request, WallTime moment) {
    const Status& now = request.status;
    if (moment >= now.time && moment <= now.time + kClockLead) return now;
    const history::Reader& reader = request.history();
    if (moment > now.time) fail("{} is in the future", zoned_date_text(moment));
    std::optional<Status> past = reader.at(moment, now);
    if (!past) {
        const std::optional<history::Period> span = reader.span();
        fail("nothing is recorded for {}; the history {}", zoned_date_text(moment),
             span ? "begins at " + zoned_date_text(span->since) : "is empty");
    }
    past->history = now.history;
    past->events = now.events;
    return std::move(*past);
}

Status status_at_end(const Request& request) {
    return status_at(request, std::min(request.period().until, request.status.time));
}

PortRef find_living(const Status& status, std::string_view text) try {
    if (!status.snapshot) return {};
    const Fabric& fabric = status.snapshot->fabric();
    const std::optional<HostedPort> hosted = find_virtual_port(fabric, text);
    const PortRef port = hosted ? hosted->physical : find_link_or_switch(fabric, text);
    return port.number == 0 || fabric[port].peer ? port : PortRef{};
} catch (const Error&) {
    return {};
}

std::optional<Sighting> last_sighting(const Status& status, std::string_view text) {
    if (!status.history || !status.snapshot) return std::nullopt;
    const std::vector<WallTime> changes = status.history->changes({.until = status.time});
    std::vector<WallTime> deaths = likely_deaths(status, {status, text});
    deaths.push_back(status.time + 1ms);
    for (const WallTime died : deaths) {
        std::optional<Sighting> sighting = look_back_from(died, status, changes, text);
        if (!sighting) continue;
        return sighting->port.number == 0 ? before_first_loss(std::move(*sighting), status, changes, text) : sighting;
    }
    return std::nullopt;
}

std::string remembered_name(const Status& status, Guid node) {
    const NodeId id = status.snapshot ? status.snapshot->fabric().find(node) : kNoNode;
    if (id != kNoNode) return status.snapshot->fabric()[id].name();
    const bool is_known = status.hardware && status.hardware->nodes.contains(node);
    return is_known ? status.hardware->nodes.at(node).name : guid_text(node);
}

std::string name_in_event(const history::StoredEvent& event, unsigned end, const Status& status) {
    const auto field = std::ranges::find(event.fields, end == 0 ? "from" : "to", &EventFields::value_type::first);
    if (field == event.fields.end()) return remembered_name(status, event.guids.at(end));
    return history::as_sentence(field->second);
}

Json remembered_end(const Status& status, Place place) {
    return named_place(place, remembered_name(status, place.first));
}

std::string recording_gaps(const history::Reader& reader, history::Period period) {
    constexpr std::size_t kMostNamed = 3;
    const std::vector<history::Period> recorded = reader.recorded(period);
    std::vector<std::string> gaps;
    for (std::size_t i = 1; i < recorded.size(); ++i)
        gaps.push_back(fmt::format("from {} to {}", date_text(recorded[i - 1].until), date_text(recorded[i].since)));
    return gaps.empty() ? "" : fmt::format("Nothing was recorded {}.", join_some(gaps, kMostNamed));
}

Json time_or_null(std::optional<WallTime> time) { return time ? Json(in_seconds(*time)) : Json(); }

}  // namespace weft::control
