// Brings the model in line with the wire. A cold start is the case where the model is empty.
//
// Work goes in rounds. Within one, every answer leads straight to the next questions; between them, silence is
// judged and routes are renewed. discovery.cpp has the rounds, discovery_devices.cpp reads devices, and
// discovery_links.cpp finds out what is cabled to what.
#pragma once

#include "access/context.hpp"
#include "access/scope.hpp"
#include "base/task.hpp"
#include "model/delta.hpp"

namespace weft {

struct Findings {
    /// Ports of switches have gone down. If `changed` is false, every device and host link is as it was.
    bool lost_ports = false;
    /// Anything else is new.
    bool changed = false;
    /// Our own port answers and has a link to a device that does, or belongs to a switch.
    bool has_link = false;
    /// Why a link that is up is of no use.
    std::string obstacle;
    std::vector<CableChange> links;
    std::vector<Failure> failures;
    std::vector<Drift> drift;
};

class Discovery {
public:
    /// Only the master may acknowledge a switch's PortStateChange: that would hide it from anybody else.
    Discovery(Fabric& fabric, SweepContext context, Guid local_port, bool is_master);

    /// Takes what is in `scope`, and what is added to it soon after.
    Task run(Scope& scope);
    const Findings& findings() const { return findings_; }

private:
    // Rounds.
    void read_local_node(std::size_t attempt = 0);
    void read_local_port();
    void take(Scope& scope);
    void queue(NodeId node, Depth depth);
    void start_round();
    void end_round();
    void judge_silent_switch(NodeId node);
    void leave_out_silent_switch(NodeId id);
    void renew_routes();
    void forget(NodeId node);
    void review_hop_limit(const std::vector<bool>& was_at_limit);

    // Devices.
    /// Calls `on_answer` unless the device is silent or refuses, or the model has lost it meanwhile.
    void ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier,
             std::function<void(const Attribute&)> on_answer);
    void inspect_switch(NodeId node, Depth depth);
    void acknowledge_change(NodeId node, Depth depth);
    void read_switch_ports(NodeId node, Depth depth);
    void read_description(PortRef port);
    void read_end_port(PortRef port, const Action& then);
    void read_vendor_speed(PortRef port);
    bool is_silent(PortRef port) const;
    bool is_unreadable(PortRef port) const;
    void count_as_down(PortRef port, const std::string& problem);
    void notice_other_writer(PortRef ref, const Attribute& info);
    bool learn_key(PortRef ref, const Attribute& info);
    void store_port_info(PortRef ref, Attribute info);

    // Links.
    void examine_link(PortRef ref, Depth depth);
    /// Each attempt uses the next M_Key.
    void probe(PortRef via, const Action& then = {}, std::size_t attempt = 0);
    void identify(PortRef via, const Attribute& node_info, std::uint64_t m_key);
    void connect(PortRef via, PortRef far, Guid port_guid, std::uint64_t m_key);
    void settle_rival_claim(PortRef via, PortRef far);
    void doubt_link(PortRef via, const std::string& problem);
    void blame_far_end(PortRef via, const std::string& problem);
    void hold_cable(PortRef via);
    void keep_silent(PortRef end_port, std::string description);
    void exclude_peer(PortRef via, std::string description);
    void release_cable(PortRef port, DeviceFault fault);
    void lose_link(PortRef port);
    void note_link(PortRef port, bool up);
    PortRef owner_of(Guid port_guid);

    SweepContext context_;
    Fabric& fabric_;
    Guid local_port_;
    bool is_master_;
    bool is_first_look_;
    Batch batch_;
    Findings findings_;

    std::vector<bool> reachable_;
    std::map<NodeId, Depth> next_round_;
    std::map<NodeId, Depth> this_round_;
    /// With the route on which they did not answer.
    std::map<NodeId, Route> silent_;
    std::map<NodeId, unsigned> silences_;
    std::map<PortRef, unsigned> probes_;
    std::set<PortRef> doubted_links_;
    std::map<PortRef, std::size_t> keys_tried_;
    /// The far ends of links that were found in this round.
    std::set<PortRef> found_ends_;
    /// Those from which a known cable between switches was followed in this round.
    std::set<PortRef> probed_ends_;
    /// Reported at the end, when both sides have names.
    std::vector<PortRef> new_links_;
    std::unordered_map<Guid, PortRef> port_guids_;
};

}  // namespace weft
