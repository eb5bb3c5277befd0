#include "model/hardware_update.hpp"

#include <set>

#include "model/dismissals.hpp"
#include "model/hardware_limits.hpp"
#include "model/hosts.hpp"

namespace weft {
namespace {

/// An adapter shows its maker's description while its host boots, and that is no new name.
std::string name_to_remember(const Node& node, const SeenNode* seen) {
    const bool is_booting = seen && !node.is_switch() && node.name() != seen->name && host_name(node).empty();
    return is_booting ? seen->name : node.name();
}

struct GoneCable {
    std::array<Place, 2> ends;
    WallTime gone;
    bool is_presumed = false;
    /// It has turned up again, in other ports.
    bool is_found = false;

    Place& end_at(Guid node) { return ends[0].first == node ? ends[0] : ends[1]; }
    Place end_beyond(Guid node) const { return ends[0].first == node ? ends[1] : ends[0]; }
};

class HardwareUpdater {
public:
    HardwareUpdater(const Hardware& before, const Fabric& fabric, WallTime now)
        : before_(before), fabric_(fabric), now_(now) {}

    HardwareUpdate run() {
        next_.lost_managers = before_.lost_managers;
        next_.dismissed = before_.dismissed;
        note_what_has_gone();
        for (NodeId id = 0; id < fabric_.nodes.size(); ++id) note_present(id);
        // One replacement puts its neighbours into their old places, so that they may turn out to be replacements too.
        for (bool has_found_one = true; has_found_one;) has_found_one = find_replacements();
        find_moved_cables();
        for (const GoneCable& cable : gone_cables_) keep_if_missing(cable);
        drop_dismissed(next_);
        keep_within_limits(next_, fabric_.local ? fabric_[fabric_.local.node].guid : 0);
        return {std::move(next_), std::move(replacements_)};
    }

private:
    /// Invalid if that port has no cable now.
    PortRef peer_at(Place place) const {
        const PortRef port = fabric_.port_at(place);
        return port ? fabric_[port].peer : PortRef{};
    }
    bool is_present(Guid guid) const { return fabric_.find(guid) != kNoNode; }

    void note_what_has_gone() {
        for (const auto& [guid, node] : before_.nodes) {
            if (is_present(guid)) continue;
            SeenNode& kept = next_.nodes[guid] = node;
            kept.gone = node.gone.value_or(now_);
            kept.arrived.reset();
            gone_nodes_.insert(guid);
        }
        for (const auto& [near, cable] : before_.cables) {
            const PortRef peer = peer_at(near);
            if (peer && fabric_.place(peer) == cable.far) continue;
            for (const Guid node : {near.first, cable.far.first}) cables_of_[node].push_back(gone_cables_.size());
            gone_cables_.push_back({{near, cable.far}, cable.gone.value_or(now_), cable.is_presumed});
        }
    }

    void note_seen(Place place) {
        if (const auto found = next_.dismissed.find(place); found != next_.dismissed.end())
            found->second.is_void = true;
    }

    void note_present(NodeId id) {
        const Node& node = fabric_[id];
        const auto known = before_.nodes.find(node.guid);
        const SeenNode* seen = known == before_.nodes.end() ? nullptr : &known->second;
        SeenNode& now = next_.nodes[node.guid];
        if (seen && seen->type == node.type) now = *seen;
        now.name = name_to_remember(node, seen);
        now.type = node.type;
        now.gone.reset();
        if (!seen) now.arrived = now_;
        if (gone_nodes_.empty()) now.arrived.reset();
        if (now.arrived) newcomers_.emplace(now.name, node.guid);
        note_seen({node.guid, 0});
        for (const PortRef port : fabric_.linked_ports(id)) {
            const Place near = fabric_.place(port);
            const Place far = fabric_.place(fabric_[port].peer);
            if (!node.is_switch()) now.ports[port.number] = fabric_[port].guid;
            note_seen(near);
            if (far < near) continue;
            next_.cables.emplace(near, SeenCable{far});
            const auto old = before_.cables.find(near);
            if (old == before_.cables.end() || old->second.far != far) new_cables_.insert(near);
        }
    }

    bool find_replacements() {
        const std::size_t count = replacements_.size();
        for (const Guid guid : std::set(gone_nodes_)) {
            if (!gone_nodes_.contains(guid)) continue;
            Guid heir = heir_by_place(guid);
            if (heir == 0) heir = heir_by_name(guid);
            if (heir == 0) heir = heir_by_neighbours(guid);
            if (heir != 0) replace(guid, heir);
        }
        return replacements_.size() > count;
    }

    bool has_come_after(Guid heir, Guid old) const {
        const std::optional<WallTime>& arrived = next_.nodes.at(heir).arrived;
        return arrived && *arrived >= *next_.nodes.at(old).gone;
    }
    bool is_like(Guid one, Guid other) const {
        return next_.nodes.at(one).is_switch() == next_.nodes.at(other).is_switch();
    }

    /// A new device of its kind on any of its cables. One of another kind, or a switch that came while the old one
    /// still ran, must have all that lead to the subnet.
    Guid heir_by_place(Guid old) {
        std::map<Guid, unsigned> takers;
        unsigned places = 0;
        for (const std::size_t index : cables_of_[old]) {
            const Place far = gone_cables_[index].end_beyond(old);
            places += is_present(far.first);
            if (const PortRef taker = peer_at(far)) ++takers[fabric_[taker.node].guid];
        }
        Guid best = 0;
        for (const auto& [guid, count] : takers) {
            const bool is_new = has_come_after(guid, old);
            const bool are_switches = is_like(guid, old) && next_.nodes.at(old).is_switch();
            const bool fits = (is_new && is_like(guid, old)) || (count == places && (is_new || are_switches));
            if (fits && (best == 0 || count > takers.at(best))) best = guid;
        }
        return best;
    }

    /// A device chooses its own name, so this is only for one that has taken nobody's place.
    Guid heir_by_name(Guid old) {
        const std::string& name = next_.nodes.at(old).name;
        if (newcomers_.count(name) != 1) return 0;
        const Guid heir = newcomers_.find(name)->second;
        if (!has_come_after(heir, old) || !is_like(heir, old) || host_name(fabric_[fabric_.find(heir)]).empty())
            return 0;
        for (const PortRef port : fabric_.linked_ports(fabric_.find(heir)))
            if (had_cable(fabric_.place(fabric_[port].peer))) return 0;
        const auto has_name = [&](const auto& entry) { return entry.second.name == name; };
        return std::ranges::count_if(next_.nodes, has_name) == 2 ? heir : 0;
    }

    bool had_cable(Place place) {
        return std::ranges::any_of(cables_of_[place.first], [&](std::size_t index) {
            return std::ranges::count(gone_cables_[index].ends, place) > 0;
        });
    }

    /// A new switch between just the same neighbours, whatever the ports.
    Guid heir_by_neighbours(Guid old) {
        if (!next_.nodes.at(old).is_switch()) return 0;
        std::set<Guid> neighbours;
        for (const std::size_t index : cables_of_[old]) neighbours.insert(gone_cables_[index].end_beyond(old).first);
        if (neighbours.size() < 2 || !is_present(*neighbours.begin())) return 0;
        for (const PortRef port : fabric_.linked_ports(fabric_.find(*neighbours.begin()))) {
            const NodeId id = fabric_[port].peer.node;
            if (!fabric_[id].is_switch() || !has_come_after(fabric_[id].guid, old)) continue;
            std::set<Guid> own;
            for (const PortRef each : fabric_.linked_ports(id)) own.insert(fabric_[fabric_[each].peer.node].guid);
            if (own == neighbours) return fabric_[id].guid;
        }
        return 0;
    }

    void replace(Guid old, Guid heir) {
        replacements_.push_back({old, next_.nodes.at(old), heir});
        next_.nodes.at(heir).arrived.reset();
        if (!is_like(old, heir)) return drop_with_all_behind(old);
        gone_nodes_.erase(old);
        next_.nodes.erase(old);
        for (const std::size_t index : cables_of_[old]) {
            GoneCable& cable = gone_cables_[index];
            cable.end_at(old).first = heir;
            cable.is_presumed = true;
            cables_of_[heir].push_back(index);
        }
        for (const PortRef port : fabric_.linked_ports(fabric_.find(heir)))
            new_cables_.insert(std::min(fabric_.place(port), fabric_.place(fabric_[port].peer)));
    }

    /// Nothing of it has a place to return to. So a host that plays a switch with hosts leaves none of those behind.
    void drop_with_all_behind(Guid first) {
        for (std::vector<Guid> open{first}; !open.empty();) {
            const Guid guid = open.back();
            open.pop_back();
            const bool is_switch = next_.nodes.contains(guid) && next_.nodes.at(guid).is_switch();
            if (gone_nodes_.erase(guid) == 0) continue;
            next_.nodes.erase(guid);
            if (!is_switch) continue;
            for (const std::size_t index : cables_of_[guid]) {
                const Guid far = gone_cables_[index].end_beyond(guid).first;
                if (gone_nodes_.contains(far) && !has_free_place(far)) open.push_back(far);
            }
        }
    }

    bool has_free_place(Guid guid) {
        return std::ranges::any_of(cables_of_[guid], [&](std::size_t index) {
            const Place far = gone_cables_[index].end_beyond(guid);
            return is_present(far.first) && !peer_at(far);
        });
    }

    /// A new cable stands for one that has gone between the same two nodes, and first for one that shares a port.
    void find_moved_cables() {
        for (const int shared_ports : {2, 1, 0}) {
            for (const Place& near : std::set(new_cables_)) {
                const Place far = next_.cables.at(near).far;
                for (const std::size_t index : cables_of_[near.first]) {
                    GoneCable& cable = gone_cables_[index];
                    if (cable.is_found || cable.end_beyond(near.first).first != far.first) continue;
                    if (std::ranges::count(cable.ends, near) + std::ranges::count(cable.ends, far) != shared_ports)
                        continue;
                    cable.is_found = true;
                    new_cables_.erase(near);
                    for (const Place& end : {near, far}) make_room(end, cable.end_at(end.first));
                    break;
                }
            }
        }
    }

    /// A cable that was only presumed at `taken` changes places with the one that has come there.
    void make_room(Place taken, Place freed) {
        for (const std::size_t index : cables_of_[taken.first]) {
            GoneCable& cable = gone_cables_[index];
            if (cable.is_presumed && !cable.is_found && cable.end_at(taken.first) == taken)
                cable.end_at(taken.first) = freed;
        }
    }

    void keep_if_missing(const GoneCable& cable) {
        const auto is_free = [this](Place end) {
            if (!is_present(end.first)) return next_.nodes.contains(end.first);
            return fabric_.port_at(end) && !peer_at(end) && !waiting_ports_.contains(end);
        };
        if (cable.is_found || cable.ends[0] == cable.ends[1] || !std::ranges::all_of(cable.ends, is_free)) return;
        waiting_ports_.insert(cable.ends.begin(), cable.ends.end());
        const auto [near, far] = std::minmax(cable.ends[0], cable.ends[1]);
        next_.cables.emplace(near, SeenCable{far, cable.gone, cable.is_presumed});
    }

    const Hardware& before_;
    const Fabric& fabric_;
    const WallTime now_;
    Hardware next_;
    std::vector<Replacement> replacements_;
    std::set<Guid> gone_nodes_;
    std::vector<GoneCable> gone_cables_;
    /// By node, indices into `gone_cables_`.
    std::map<Guid, std::vector<std::size_t>> cables_of_;
    /// By name, the nodes that may be replacements.
    std::multimap<std::string, Guid> newcomers_;
    /// By their lower end, those that do not stand for an old one yet.
    std::set<Place> new_cables_;
    /// The ends of the cables that stay missing.
    std::set<Place> waiting_ports_;
};

bool is_recorded(const Hardware& hardware, const Fabric& fabric, const Node& node, std::size_t& cables) {
    const auto found = hardware.nodes.find(node.guid);
    if (found == hardware.nodes.end()) return false;
    const SeenNode& seen = found->second;
    if (seen.gone || seen.type != node.type || seen.name != name_to_remember(node, &seen)) return false;
    for (unsigned number = 1; number <= node.port_count(); ++number) {
        const Port& port = node.ports[number];
        if (!port.peer) continue;
        if (!node.is_switch() && (!seen.ports.contains(number) || seen.ports.at(number) != port.guid)) return false;
        const Place near{node.guid, number};
        const Place far = fabric.place(port.peer);
        if (far < near) continue;
        const auto cable = hardware.cables.find(near);
        if (cable == hardware.cables.end() || cable->second.gone || cable->second.far != far) return false;
        ++cables;
    }
    return true;
}

}  // namespace

bool is_in_step(const Hardware& hardware, const Fabric& fabric) {
    std::size_t cables = 0;
    for (const Node& node : fabric.nodes)
        if (!is_recorded(hardware, fabric, node, cables)) return false;
    const auto is_there = [](const auto& entry) { return !entry.second.gone; };
    const auto is_outdated = [&](const auto& entry) {
        const PortRef port = fabric.port_at(entry.first);
        return !entry.second.is_void && port && (port.number == 0 || fabric[port].peer);
    };
    return std::cmp_equal(std::ranges::count_if(hardware.nodes, is_there), fabric.nodes.size()) &&
           std::cmp_equal(std::ranges::count_if(hardware.cables, is_there), cables) &&
           std::ranges::none_of(hardware.dismissed, is_outdated);
}

HardwareUpdate next_hardware(const Hardware& before, const Fabric& fabric, WallTime now) {
    return HardwareUpdater(before, fabric, now).run();
}

}  // namespace weft
