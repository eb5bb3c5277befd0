#include "multicast/membership.hpp"

#include "multicast/table_bits.hpp"

namespace weft::multicast {

void Membership::update(Attachments&& changes) {
    for (auto& [mlid, attachments] : changes) {
        changed_.insert(mlid);
        confirm(mlid);
        registered_[mlid] = std::move(attachments);
        if (registered_[mlid].empty()) registered_.erase(mlid);
    }
}

/// Once the SA has known a port, it also knows when that port leaves.
void Membership::confirm(Lid mlid) {
    const auto inherited = inherited_.find(mlid);
    const auto registered = registered_.find(mlid);
    if (inherited == inherited_.end() || registered == registered_.end()) return;
    for (const Attachment& attachment : registered->second)
        if (attachment.receives) inherited->second.erase(attachment.port);
}

bool Membership::inherit(const Tree& tree, std::uint32_t switch_number, const MulticastTable& table, unsigned block) {
    const PortSet& running = tree.switches()[switch_number].running;
    const auto endpoints = tree.endpoints_on(switch_number);
    // Port 0 alone: no host here could have joined.
    const auto is_running = [&](const weft_endpoint& endpoint) { return endpoint.port != 0 && running[endpoint.port]; };
    if (std::ranges::none_of(endpoints, is_running)) return false;
    bool found = false;
    for (unsigned entry = 0; entry < kMlidsPerBlock; ++entry) {
        const Lid mlid = kFirstMulticastLid + block * kMlidsPerBlock + entry;
        const PortSet ports = ports_of(table, mlid);
        if (ports.none()) continue;
        found = true;
        changed_.insert(mlid);
        // A table does not show who sends, so the switch itself stands in for them.
        inherited_[mlid].emplace(endpoints.front().guid, false);
        for (const weft_endpoint& endpoint : endpoints)
            if (ports[endpoint.port] && running[endpoint.port]) inherited_[mlid][endpoint.guid] = true;
    }
    return found;
}

std::vector<Guid> Membership::strangers() const {
    std::set<Guid> result;
    for (auto [mlid, ports] : inherited_) {
        if (const auto registered = registered_.find(mlid); registered != registered_.end())
            for (const Attachment& attachment : registered->second) ports.erase(attachment.port);
        for (const auto& [port, receives] : ports)
            if (receives) result.insert(port);
    }
    return {result.begin(), result.end()};
}

void Membership::drop_inherited() {
    for (const auto& [mlid, ports] : std::exchange(inherited_, {})) changed_.insert(mlid);
}

std::vector<Attachment> Membership::of(Lid mlid) const {
    std::vector<Attachment> result;
    if (const auto found = registered_.find(mlid); found != registered_.end()) result = found->second;
    if (const auto found = inherited_.find(mlid); found != inherited_.end())
        for (const auto& [port, receives] : found->second) result.push_back({port, receives});
    return result;
}

unsigned Membership::blocks() const { return registered_.empty() ? 1 : block_of(registered_.rbegin()->first) + 1; }

std::set<Lid> Membership::in_use() const {
    std::set<Lid> result;
    for (const auto& [mlid, attachments] : registered_) result.insert(mlid);
    for (const auto& [mlid, ports] : inherited_) result.insert(mlid);
    return result;
}

}  // namespace weft::multicast
