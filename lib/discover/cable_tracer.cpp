#include "discover/cable_tracer.hpp"

#include "discover/device_reader.hpp"
#include "discover/silent_switches.hpp"
#include "model/lookup.hpp"

namespace weft {
namespace {

/// Per port and sweep. It bounds a sweep even if a device answers differently each time.
constexpr unsigned kMostProbes = 8;
constexpr unsigned kSearchesBeforeIndex = 3;

bool is_plausible(const Attribute& node_info) {
    const unsigned ports = node_info[IB_NODE_NPORTS_F];
    const unsigned entry = node_info[IB_NODE_LOCAL_PORT_F];
    const unsigned type = node_info[IB_NODE_TYPE_F];
    return type >= 1 && type <= 3 && entry >= 1 && entry <= ports && ports < kNoPort &&
           node_info.wide(IB_NODE_GUID_F) != 0 && node_info.wide(IB_NODE_PORT_GUID_F) != 0;
}

}  // namespace

void CableTracer::examine_link(PortRef ref, Depth depth) {
    const Port& port = fabric_[ref];
    if (port.state() <= PortState::down || found_ends_.contains(ref)) return;
    const auto loses_smps = [&](PortRef end) {
        return context_.quarantine.holds({context_.place(end), DeviceFault::loses_smps});
    };
    if (port.peer && (walk_.is_silent(port.peer) || loses_smps(ref) || loses_smps(port.peer))) return;
    const bool is_trusted = port.confirmed || (ref == fabric_.local && port.state() == PortState::active);
    if (port.peer && is_trusted && depth != Depth::everything) return;
    // One look along a cable will do for both its ends.
    if (probed_ends_.contains(port.peer)) return;
    if (fabric_.is_trunk(ref) && fabric_[ref.node].route.can_grow()) probed_ends_.insert(ref);
    probe(ref);
}

void CableTracer::probe(PortRef via, const Action& then, std::size_t attempt) {
    if (!walk_.is_reachable(via.node) || context_.quarantine.holds({context_.place(via), DeviceFault::unusable_peer}))
        return;
    const std::vector<std::uint64_t> keys = context_.keys_behind(via);
    const std::uint64_t key = keys[std::min(attempt, keys.size() - 1)];
    const bool has_more_keys = attempt + 1 < keys.size();
    const std::optional<Target> target = target_behind(fabric_, via, key);
    if (!target) {
        if (fabric_[via].peer) return;
        return exclude_peer(via,
                            {"too_many_hops",
                             fmt::format("what is behind switch {} is more than {} hops away, where no SMP can go; "
                                         "mend the cables on a shorter way, or move the manager",
                                         fabric_[via.node].name(), Route::kMaxHops),
                             {fabric_[via.node].guid}});
    }
    if (attempt == 0) ++probes_[via];
    if (attempt == 0 && probes_[via] > kMostProbes)
        return exclude_peer(
            via, {"device_invalid",
                  fmt::format("the device behind {} keeps changing; check that cable, and for a duplicate GUID",
                              fabric_.name(via)),
                  {fabric_[via.node].guid}});
    const Route route = fabric_[via.node].route;
    walk_.batch().get(*target, SmpAttribute::node_info, 0, [=, this](const Reply& reply) {
        if (!walk_.is_reachable(via.node)) return;
        if (fabric_[via.node].route != route) return walk_.queue(via.node, Depth::ports);
        if (!reply.answered && has_more_keys) return probe(via, then, attempt + 1);
        if (!reply.ok()) return doubt_link(via, reply.problem());
        identify(via, reply.data, key);
        if (then) then();
    });
}

void CableTracer::identify(PortRef via, const Attribute& node_info, std::uint64_t m_key) {
    if (!is_plausible(node_info))
        return exclude_peer(via,
                            {"device_invalid",
                             fmt::format("the device behind {} gives an invalid NodeInfo, and is left out; check its "
                                         "firmware and GUIDs",
                                         fabric_.name(via)),
                             {fabric_[via.node].guid}});
    const Guid guid = node_info.wide(IB_NODE_GUID_F);
    const Guid port_guid = node_info.wide(IB_NODE_PORT_GUID_F);
    PortRef far{fabric_.find(guid), static_cast<std::uint8_t>(node_info[IB_NODE_LOCAL_PORT_F])};
    if (far && fabric_[via].peer == far) {
        // Below protection level 2 an answer says nothing of the key, and each port may have its own.
        Port& end_port = fabric_[fabric_.end_port_of(far)];
        if (m_key != 0 && (!context_.settings->m_key_per_port || end_port.m_key == 0)) end_port.m_key = m_key;
        return;
    }
    if (fabric_[via].peer) {
        lose_link(via);
        if (!walk_.is_reachable(via.node)) return;
    }
    const PortRef owner = owner_of(port_guid);
    const auto differs = [&](MAD_FIELDS field) { return fabric_[far.node].info[field] != node_info[field]; };
    const bool is_impostor = far && (differs(IB_NODE_TYPE_F) || differs(IB_NODE_NPORTS_F) || far == via);
    if (is_impostor || (owner && (!far || owner != fabric_.end_port_of(far)))) {
        const Node& holder = fabric_[is_impostor ? far.node : owner.node];
        Problem problem{
            "duplicate_guid",
            fmt::format(
                "the device behind {} has GUID {:#018x}, as has {}, and is left out; give one of them a new GUID",
                fabric_.name(via), is_impostor ? guid : port_guid, holder.name()),
            {fabric_[via.node].guid, holder.guid}};
        const bool may_be_plane = !is_impostor && owner.node == far.node && fabric_[via.node].is_switch();
        if (may_be_plane) return planes_.examine({via, owner, std::move(problem)}, far.number, m_key);
        return exclude_peer(via, std::move(problem));
    }
    if (far && walk_.is_unreadable(far))
        return exclude_peer(via, context_.quarantine.problem_of({context_.place(far), DeviceFault::unreadable_port}));
    if (far && fabric_[far].peer) return settle_rival_claim(via, far);
    if (!far) far.node = walk_.add_node(node_info);
    connect(via, far, port_guid, m_key);
}

void CableTracer::connect(PortRef via, PortRef far, Guid port_guid, std::uint64_t m_key) {
    const bool is_new_node = !walk_.is_reachable(far.node);
    if (is_new_node || !fabric_[far.node].is_switch()) fabric_[fabric_.end_port_of(far)].m_key = m_key;
    fabric_.link(via, far);
    fabric_[via].written = {};
    fabric_[fabric_.end_port_of(far)].guid = port_guid;
    port_guids_[port_guid] = fabric_.end_port_of(far);
    walk_.mark_reachable(far.node);
    found_ends_.insert(far);
    walk_.note_change(far.node);
    context_.quarantine.release({context_.place(far), DeviceFault::unusable_peer});
    new_links_.push_back(via);
    if (fabric_[far.node].is_switch()) walk_.note_new_way();
    if (!fabric_[far.node].is_switch()) {
        if (is_new_node) devices_.read_description(far);
        devices_.read_end_port(far, {});
    } else if (is_new_node) {
        fabric_[far.node].route = fabric_[via.node].route.then(via.number);
        devices_.inspect(far.node, Depth::everything);
    }
}

/// The model has `far` cabled elsewhere. If it still is, there are two devices; otherwise the cable was moved.
void CableTracer::settle_rival_claim(PortRef via, PortRef far) {
    const PortRef rival = fabric_[far].peer;
    const PortRef witness = fabric_[rival.node].is_switch() || rival == fabric_.local ? rival : far;
    walk_.queue(via.node, Depth::ports);
    walk_.queue(witness.node, Depth::ports);
    probe(witness, [=, this] {
        if (fabric_[far].peer != rival) return;
        exclude_peer(
            via, {"duplicate_guid",
                  fmt::format("duplicate GUID {:#018x}: {} is behind {}, and another device behind {} is left out; "
                              "give one of them a new GUID",
                              fabric_[far.node].guid, fabric_[far.node].name(), fabric_.name(rival), fabric_.name(via)),
                  {fabric_[via.node].guid, fabric_[far.node].guid}});
    });
}

/// Silence counts against the far end only if the near end answers and still has the link.
void CableTracer::doubt_link(PortRef via, const std::string& problem) {
    if (walk_.is_silent(via)) return blame_far_end(via, problem);
    devices_.ask(via, SmpAttribute::port_info, fabric_.port_info_modifier(via), [=, this](const Attribute& info) {
        const PortRef peer = fabric_[via].peer;
        devices_.store_port_info(via, info);
        if (fabric_[via].state() <= PortState::down) return;
        // The link has bounced, so another device may be there now.
        if (peer && !fabric_[via].peer) return probe(via);
        // A running link gets a second chance: dropping it would stop jobs.
        if (fabric_[via].state() == PortState::active && doubted_links_.insert(via).second) {
            if (peer && !fabric_[peer.node].is_switch()) walk_.queue(peer.node, Depth::ports);
            return probe(via);
        }
        blame_far_end(via, problem);
    });
}

/// A device needs no agent to carry traffic, so one that is known and running stays in the model.
void CableTracer::blame_far_end(PortRef via, const std::string& cause) {
    const PortRef peer = fabric_[via].peer;
    const bool has_name = peer && !fabric_[peer.node].description.empty();
    const std::string who =
        fmt::format("{} behind {}", has_name ? fabric_[peer.node].name() : "the device", fabric_.name(via));
    const bool is_running =
        peer && fabric_[via].state() == PortState::active && fabric_[peer].state() == PortState::active;
    const auto problem = [&](std::string_view state) {
        return Problem{"device_silent",
                       fmt::format("{} {}: {}; check that it is running, and its M_Key", who, state, cause),
                       guids_of_link(fabric_, peer ? peer : via)};
    };
    if (via == fabric_.local) return exclude_peer(via, problem("cannot be read"));
    const bool keeps_routes = !peer && fabric_[via].state() == PortState::active;
    if (!is_running)
        return exclude_peer(
            via, problem(keeps_routes ? "cannot be read, and keeps the routes that lead to it" : "is left out"));
    if (!fabric_[peer.node].is_switch()) return keep_silent(peer, problem("keeps its routes, but cannot be read"));
    // A switch that is in doubt itself is judged between the rounds.
    if (walk_.is_silent(peer) || silent_switches_.is_in_doubt(peer.node)) return;
    hold_cable(via);
    walk_.queue(peer.node, Depth::poll);
}

void CableTracer::hold_cable(PortRef via) {
    context_.quarantine.hold({context_.place(via), DeviceFault::loses_smps},
                             {"link_loses_smps",
                              fmt::format("{} does not answer through {}; check that cable and the switch",
                                          fabric_[fabric_[via].peer.node].name(), fabric_.name(via)),
                              guids_of_link(fabric_, fabric_[via].peer)});
    walk_.note_change(via.node);
}

/// It may be reprogrammed unseen, so all is read and written again when it returns.
void CableTracer::keep_silent(PortRef end_port, Problem problem) {
    if (walk_.is_silent(end_port)) return;
    context_.quarantine.hold({context_.place(end_port), DeviceFault::silent}, std::move(problem));
    walk_.note_change(end_port.node);
    Node& node = fabric_[end_port.node];
    if (node.lft) node.presumed_lft = std::exchange(node.lft, nullptr);
    for (unsigned number = 0; number <= node.port_count(); ++number) {
        if (!node.is_switch() && number != end_port.number) continue;
        node.ports[number].written = {};
    }
}

void CableTracer::exclude_peer(PortRef via, Problem problem) {
    // Without our only neighbour we would see an empty subnet, and act on that.
    if (via == fabric_.local) {
        walk_.seen().has_link = false;
        walk_.seen().obstacle = std::move(problem.text);
        return;
    }
    context_.quarantine.hold({context_.place(via), DeviceFault::unusable_peer}, std::move(problem));
    walk_.note_change(via.node);
    if (fabric_[via].peer) lose_link(via);
}

void CableTracer::lose_link(PortRef port) {
    const PortRef peer = fabric_[port].peer;
    const bool is_trunk = fabric_.is_trunk(port);
    const bool moves_routes = !is_trunk || carries_directed_route(fabric_, port);
    note_link(port, false);
    for (const DeviceFault fault : {DeviceFault::silent, DeviceFault::loses_smps}) walk_.release_cable(port, fault);
    fabric_.unlink(port);
    found_ends_.erase(port);
    found_ends_.erase(peer);
    // The far end must be read again before it is believed.
    set_state(fabric_[peer].info, PortState::down);
    walk_.note_change(port.node, is_trunk ? &Delta::ports_down : &Delta::changed);
    if (fabric_[peer.node].is_switch()) walk_.queue(peer.node, Depth::ports);
    if (moves_routes) walk_.renew_routes();
}

void CableTracer::note_link(PortRef port, bool up) {
    PortRef peer = fabric_[port].peer;
    if (!peer || walk_.is_unreadable(port)) return;
    if (context_.place(peer) < context_.place(port)) std::swap(port, peer);
    walk_.seen().delta.cables.push_back({up, fmt::format("{} <-> {}", fabric_.name(port), fabric_.name(peer)),
                                         context_.place(port), fabric_.is_trunk(port), fabric_[peer.node].guid,
                                         fabric_[port.node].name(), fabric_[peer.node].name(), peer.number});
}

/// An index pays only once several cables have come.
PortRef CableTracer::owner_of(Guid port_guid) {
    const auto is_owner = [&](PortRef port) {
        return fabric_[port].guid == port_guid && walk_.is_reachable(port.node) && fabric_.is_end_port(port);
    };
    if (++owner_searches_ < kSearchesBeforeIndex) {
        for (NodeId node = 0; node < fabric_.nodes.size(); ++node) {
            const unsigned last = fabric_[node].is_switch() ? 0 : fabric_[node].port_count();
            for (unsigned number = last == 0 ? 0 : 1; number <= last; ++number)
                if (const PortRef port{node, static_cast<std::uint8_t>(number)}; is_owner(port)) return port;
        }
        return {};
    }
    if (owner_searches_ == kSearchesBeforeIndex)
        for (const PortRef port : fabric_.end_ports()) port_guids_.emplace(fabric_[port].guid, port);
    const auto found = port_guids_.find(port_guid);
    return found != port_guids_.end() && is_owner(found->second) ? found->second : PortRef{};
}

void CableTracer::end_round() {
    probed_ends_.clear();
    for (PlaneCheck::Twin& twin : planes_.judge())
        if (!fabric_[twin.via].peer && fabric_[twin.via].state() > PortState::down)
            exclude_peer(twin.via, std::move(twin.problem));
    // The two ends of a link are read at different times, and the link may have changed in between.
    for (const PortRef far : found_ends_)
        if (fabric_[far].peer && fabric_[far].state() == PortState::down) walk_.queue(far.node, Depth::ports);
    found_ends_.clear();
}

void CableTracer::note_new_links() {
    for (const PortRef port : new_links_) note_link(port, true);
}

}  // namespace weft
