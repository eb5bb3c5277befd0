#include "discover/plane_check.hpp"

#include "access/vendor_target.hpp"
#include "mad/xdr.hpp"

namespace weft {
namespace {

bool names_multi_plane_adapter(const Attribute& info) {
    return extended_node_info::kNodeType.read(info.bytes) == extended_node_info::kMultiPlaneAdapter;
}

}  // namespace

void PlaneCheck::examine(Twin twin, std::uint8_t number, std::uint64_t m_key) {
    const PortRef via = twin.via;
    const PortRef known = twin.known;
    const std::size_t index = cases_.size();
    cases_.push_back({std::move(twin)});
    const std::optional<Target> behind = target_behind(fabric_, via, m_key);
    if (!behind || !is_nvidias(fabric_[known.node])) return;
    // Both are asked, since any host can answer with the GUID of another.
    ask(*behind,
        [this, index](const Attribute& info) { cases_[index].new_port_agrees = names_multi_plane_adapter(info); });
    ask(target_of(fabric_, known),
        [this, index](const Attribute& info) { cases_[index].known_port_agrees = names_multi_plane_adapter(info); });
    if (known == fabric_.local)
        ask(
            target_of(fabric_, known),
            [this, index](const Attribute& info) { cases_[index].is_own_link = state_of(info) > PortState::down; },
            SmpAttribute::port_info, number);
    if (!is_nvidias(fabric_[via.node])) return;
    cases_[index].switch_agrees = are_asics_of_one_switch(via.node, fabric_[known].peer.node);
    ask(target_of(fabric_, {via.node, 0}), [this, index](const Attribute& info) {
        cases_[index].switch_agrees |= extended_node_info::kPlaneLimit.read(info.bytes) != 0;
    });
}

void PlaneCheck::ask(Target target, std::function<void(const Attribute&)> on_answer, SmpAttribute attribute,
                     std::uint32_t modifier) {
    // Some firmware ignores attributes that it does not know, which must not count against the device.
    target.independent = true;
    walk_.batch().get(target, attribute, modifier, [on_answer = std::move(on_answer)](const Reply& reply) {
        if (reply.ok()) on_answer(reply.data);
    });
}

/// The chips of an older director share a system GUID too.
bool PlaneCheck::are_asics_of_one_switch(NodeId a, NodeId b) const {
    if (b == kNoNode || a == b || !speed2::is_valid(fabric_[a].ports[0].info)) return false;
    const Guid system = fabric_[a].info.wide(IB_NODE_SYSTEM_GUID_F);
    return system != 0 && system == fabric_[b].info.wide(IB_NODE_SYSTEM_GUID_F);
}

/// A few new hosts must not end the management of all the others, unless their planes are in use.
bool PlaneCheck::is_built_of_planes() const {
    if (has_own_planes_) return true;
    if (adapters_.size() < 2) return false;
    return runs_planes_ ||
           2 * std::ssize(adapters_) >= std::ranges::count(fabric_.nodes, NodeType::adapter, &Node::type);
}

std::vector<PlaneCheck::Twin> PlaneCheck::judge() {
    std::vector<Twin> twins;
    for (Evidence& evidence : std::exchange(cases_, {})) {
        Twin& twin = evidence.twin;
        if (evidence.is_plane())
            twin.problem = {"problem",
                            fmt::format("{} says that it is a multi-plane adapter, and planes are unsupported; Weft "
                                        "uses only its port {}, and leaves the other planes out",
                                        fabric_[twin.known.node].name(), twin.known.number),
                            {fabric_[twin.known.node].guid}};
        if (evidence.is_plane() && evidence.switch_agrees) {
            adapters_.insert(twin.known.node);
            has_own_planes_ |= evidence.is_own_link;
            runs_planes_ |= fabric_[twin.via].state() == PortState::active;
        }
        twins.push_back(std::move(twin));
    }
    if (twins.empty() || !is_built_of_planes()) return twins;
    walk_.seen().has_link = false;
    walk_.seen().has_planes = true;
    walk_.seen().obstacle = fmt::format(
        "this is a multi-plane fabric, as {} and its switch say, and planes are unsupported; run NVIDIA's manager on "
        "it",
        fabric_[*adapters_.begin()].name());
    return {};
}

}  // namespace weft
