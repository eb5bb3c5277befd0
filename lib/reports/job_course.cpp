#include "reports/job_course.hpp"

#include "perf/link_words.hpp"
#include "reports/job_links.hpp"
#include "reports/past_status.hpp"

namespace weft::control {
namespace {

/// A look costs in proportion to the fabric. This many nodes are looked at in all.
constexpr std::size_t kMostNodesLookedAt = 80'000;
constexpr std::size_t kFewestLooks = 4;
constexpr std::size_t kMostJobEvents = 20'000;
/// A job that asks for routes has them this soon after its start.
constexpr auto kJobRoutingTime = std::chrono::seconds(1);
/// The neighbours of a dying switch report its cables one by one.
constexpr auto kSwitchDyingTime = std::chrono::seconds(10);

/// A manager without a link sees nothing, which says nothing of the job.
bool sees_subnet(const Status& status) {
    if (!status.snapshot || !status.has_link) return false;
    return status.snapshot->fabric().nodes.size() > 1;
}

class CourseWriter {
public:
    explicit CourseWriter(const policy::Job& job) : job_(job) {}

    /// `events` are those since the look before.
    void look(const Status& status, WallTime time, std::span<const history::StoredEvent> events) {
        const std::size_t known_faults = course_.faults.size();
        for (const history::StoredEvent& event : events) note_event(event);
        if (!sees_subnet(status)) return;
        const Snapshot& snapshot = *status.snapshot;
        if (status.snapshot != course_.snapshot) {
            note_losses(snapshot.fabric(), time, known_faults);
            const bool is_first_routing = job_.route != policy::JobRoute::none && snapshot.tables() &&
                                          time < job_.started + kJobRoutingTime && course_.faults.empty();
            if (is_first_routing) course_.links.clear();
            note_links(snapshot, is_first_routing ? job_.started : time);
        }
        note_returns(snapshot.fabric(), time);
        course_.snapshot = status.snapshot;
    }

    JobCourse finish() {
        std::erase_if(course_.faults, [](const JobFault& fault) { return fault.kind.empty(); });
        std::ranges::stable_sort(course_.faults, {}, &JobFault::time);
        if (was_blind_)
            course_.notes.emplace_back(
                "This manager was not the master all the time, and knew no routes then. Ask the one that was.");
        return std::move(course_);
    }

private:
    static JobFault cable_fault(const CableEnds& cable, const JobLink& link, WallTime time) {
        return {.time = time,
                .kind = link.is_switch[0] && link.is_switch[1] ? "link_down" : "host_down",
                .text = "link down: " + link.name,
                .ends = {{cable.first, link.node_names[0]}, {cable.second, link.node_names[1]}}};
    }

    /// Events also tell of a cable that went and came back between two looks.
    void note_event(const history::StoredEvent& event) {
        const Place near{event.guids[0], event.ports[0]};
        const CableEnds cable = ordered_ends(near, {event.guids[1], event.ports[1]});
        const auto link = course_.links.find(cable);
        if (event.kind == event::kLinkUp.name) {
            if (const auto open = open_.extract(cable)) course_.faults[open.mapped()].until = event.time;
        } else if (event.kind == event::kLinkDown.name) {
            if (link == course_.links.end() || !link->second.is_in_use()) return;
            if (open_.try_emplace(cable, course_.faults.size()).second)
                course_.faults.push_back(cable_fault(cable, link->second, event.time));
        } else if (event.kind == event::kHoldEnded.name) {
            for (const std::size_t fault : std::exchange(held_[near], {})) course_.faults[fault].until = event.time;
        } else if (const PortRef port = port_in_use(near)) {
            if (event.kind == event::kDeviceFault.name) held_[near].push_back(course_.faults.size());
            const std::string name = course_.snapshot->fabric()[port.node].name();
            course_.faults.push_back({event.time, std::nullopt, event.kind, event.text, {{near, name}}});
        }
    }

    /// Port 0 stands for any of the node.
    PortRef port_in_use(Place place) const {
        if (!course_.snapshot) return {};
        const Fabric& fabric = course_.snapshot->fabric();
        const PortRef named = fabric.port_at(place);
        if (!named) return {};
        for (const PortRef port : named.number == 0 ? fabric.linked_ports(named.node) : std::vector{named}) {
            if (!fabric[port].peer) continue;
            const auto link = course_.links.find(cable_at(fabric, port));
            if (link != course_.links.end() && link->second.is_in_use()) return port;
        }
        return {};
    }

    static CableEnds cable_at(const Fabric& fabric, PortRef port) {
        return ordered_ends(fabric.place(port), fabric.place(fabric[port].peer));
    }

    /// A dead switch is one fault, and not one for each of its cables. Those from `first_new` on are from events.
    void note_losses(const Fabric& fabric, WallTime time, std::size_t first_new) {
        std::map<Guid, std::string> switches;
        for (const auto& [cable, link] : course_.links) {
            if (!link.is_in_use() || has_cable(fabric, cable)) continue;
            for (const unsigned end : {0, 1}) {
                const Guid guid = (end == 0 ? cable.first : cable.second).first;
                if (link.is_switch.at(end) && fabric.find(guid) == kNoNode) switches[guid] = link.node_names.at(end);
            }
            if (open_.try_emplace(cable, course_.faults.size()).second)
                course_.faults.push_back(cable_fault(cable, link, time));
        }
        if (switches.empty()) return;
        std::map<Guid, WallTime> deaths;
        std::erase_if(open_, [&](const auto& open) {
            JobFault& fault = course_.faults[open.second];
            if (open.second < first_new && fault.time < time - kSwitchDyingTime) return false;
            for (const auto& [place, name] : fault.ends) {
                if (!switches.contains(place.first)) continue;
                WallTime& death = deaths.try_emplace(place.first, time).first->second;
                death = std::min(death, fault.time);
                fault.kind.clear();
            }
            return fault.kind.empty();
        });
        for (const auto& [guid, death] : deaths) {
            const std::string& name = switches[guid];
            open_[{{guid, 0}, {}}] = course_.faults.size();
            course_.faults.push_back(
                {death, std::nullopt, "switch_down", "switch down or out of reach: " + name, {{{guid, 0}, name}}});
        }
    }

    void note_returns(const Fabric& fabric, WallTime time) {
        std::erase_if(open_, [&](const auto& open) {
            const Place near = open.first.first;
            const bool is_back = near.second == 0 ? fabric.find(near.first) != kNoNode : has_cable(fabric, open.first);
            if (is_back) course_.faults[open.second].until = time;
            return is_back;
        });
    }

    /// Without routes, the links that are still there are taken to be in use as before.
    void note_links(const Snapshot& snapshot, WallTime time) {
        const Fabric& fabric = snapshot.fabric();
        was_blind_ |= !snapshot.tables();
        std::vector<CableEnds> used;
        for (const PortRef port : job_links(snapshot, job_)) used.push_back(cable_at(fabric, port));
        std::ranges::sort(used);
        auto next = course_.links.begin();
        for (const CableEnds& cable : used) {
            next = course_.links.try_emplace(next, cable);
            JobLink& link = next->second;
            ++next;
            if (link.used.empty()) link = describe(snapshot, fabric.port_at(cable.first));
            if (link.used.empty() || !link.is_in_use()) link.used.push_back({.since = time});
        }
        for (auto& [cable, link] : course_.links) {
            if (!link.is_in_use() || std::ranges::binary_search(used, cable)) continue;
            if (snapshot.tables() || !has_cable(fabric, cable)) link.used.back().until = time;
        }
    }

    static JobLink describe(const Snapshot& snapshot, PortRef port) {
        const Node& near = snapshot.fabric()[port.node];
        const Node& far = snapshot.fabric()[snapshot.fabric()[port].peer.node];
        return {perf::link_name(snapshot, port), {near.name(), far.name()}, {near.is_switch(), far.is_switch()}};
    }

    const policy::Job& job_;
    JobCourse course_;
    /// The faults that have not ended, by index. One that a dead switch has taken over loses its kind.
    /// A switch is its port 0 and no other end.
    std::map<CableEnds, std::size_t> open_;
    /// The same for the faults of devices.
    std::map<Place, std::vector<std::size_t>> held_;
    bool was_blind_ = false;
};

/// Evenly spread, and with the last.
std::vector<WallTime> some_moments(const std::vector<WallTime>& all, std::size_t most) {
    if (all.size() <= most) return all;
    std::vector<WallTime> some;
    for (std::size_t i = 1; i <= most; ++i) some.push_back(all[i * all.size() / most - 1]);
    return some;
}

std::vector<history::StoredEvent> fault_events(const history::Reader& reader, history::Period period) {
    history::EventQuery query{.period = period, .most = kMostJobEvents};
    for (const EventKind& kind : {event::kLinkDown, event::kLinkUp, event::kDeviceFault, event::kHoldEnded,
                                  event::kPortDisabled, event::kLinkRestart, event::kDisruptiveChange})
        query.kinds.emplace(kind.name);
    return reader.events(query);
}

}  // namespace

bool JobLink::was_used_in(history::Period period) const {
    return std::ranges::any_of(
        used, [&](const history::Period& use) { return use.since < period.until && period.since <= use.until; });
}

JobCourse recorded_course(const Status& status, const policy::Job& job, history::Period period) {
    const history::Reader& reader = *status.history;
    const std::vector<history::StoredEvent> events = fault_events(reader, period);
    std::span unseen(events);
    CourseWriter writer(job);
    const auto look = [&](const Status& then, WallTime time) {
        const auto later = std::ranges::find_if(unseen, [&](const auto& event) { return event.time > time; });
        writer.look(then, time, {unseen.begin(), later});
        unseen = {later, unseen.end()};
    };
    const std::optional<Status> first = reader.subnet_at(period.since, status);
    if (first) look(*first, period.since);
    const auto size_of = [](const Status& each) { return each.snapshot ? each.snapshot->fabric().nodes.size() : 1; };
    const std::size_t nodes = std::max(size_of(status), first ? size_of(*first) : 1);
    const std::vector<WallTime> changes = reader.changes({period.since + std::chrono::milliseconds(1), period.until});
    const std::vector<WallTime> moments = some_moments(changes, std::max(kMostNodesLookedAt / nodes, kFewestLooks));
    for (const WallTime moment : moments)
        if (const std::optional<Status> then = reader.subnet_at(moment, status)) look(*then, moment);
    // The history may be a moment behind.
    look(job.ended ? Status{} : status, period.until);

    JobCourse course = writer.finish();
    if (!first || !sees_subnet(*first))
        course.notes.emplace_back("The history does not have the job's start, so earlier faults are not known.");
    if (const std::string gaps = recording_gaps(reader, period); !gaps.empty())
        course.notes.push_back(gaps + " A fault that began then has the time at which it was found.");
    if (moments.size() < changes.size())
        course.notes.push_back(fmt::format(
            "Cables or routes changed {} times, and the job's routes were followed at {} of those. A fault in between "
            "is judged by the routes that were last followed.",
            changes.size(), moments.size()));
    if (events.size() == kMostJobEvents)
        course.notes.push_back(fmt::format("Brief faults before {} may be left out.", date_text(events.front().time)));
    return course;
}

JobCourse present_course(const Status& status, const policy::Job& job) {
    CourseWriter writer(job);
    writer.look(status, status.time, {});
    return writer.finish();
}

}  // namespace weft::control
