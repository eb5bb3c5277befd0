#include "tests/lab/members.hpp"

#include "policy/partitions.hpp"

namespace weft {

void add_partition(Settings& settings, const Lab& lab, std::uint16_t pkey, const std::vector<PortRef>& ports,
                   std::uint8_t sl) {
    policy::Partitions partitions = settings.partitions ? *settings.partitions : policy::Partitions::open();
    const std::uint16_t full = pkey | kFullMember;
    policy::Partition added{fmt::format("p{:x}", pkey), policy::partition_of(pkey), sl};
    added.groups.push_back({.mgid = Gid::broadcast(full), .pkey = full, .sl = sl});
    for (const PortRef port : ports)
        added.members.push_back({policy::Member::Kind::port, lab.as_built[port].guid,
                                 pkey == full ? policy::Membership::full : policy::Membership::limited});
    partitions.all.push_back(std::move(added));
    std::ranges::sort(partitions.all, {}, &policy::Partition::pkey);
    settings.partitions = std::make_shared<const policy::Partitions>(std::move(partitions));
}

Members::Members(Lab& lab) : lab_(lab), retry_(lab.clock) {
    lab.network.on_reregister([this](PortRef port) { rejoin(port); });
    lab.network.watch([this](const sim::ServedSmp& smp) { see(smp); });
}

void Members::join(PortRef port, const Gid& group) {
    Host& host = hosts_[port];
    if (!host.client) host.client = std::make_unique<sim::Client>(lab_.network, port);
    host.groups[group] = {};
    retry_.start(0s, [this] { ask_what_is_due(); });
}

void Members::see(const sim::ServedSmp& smp) {
    const auto changes = [&](MAD_FIELDS field) { return smp.before[field] != smp.after[field]; };
    const SmpAttribute attribute = smp.request.smp_attribute();
    const bool is_new_port =
        attribute == SmpAttribute::port_info && (changes(IB_PORT_STATE_F) || changes(IB_PORT_LID_F));
    if (is_new_port || (attribute == SmpAttribute::pkey_table && regains_key(smp))) rejoin(smp.entry);
}

bool Members::regains_key(const sim::ServedSmp& smp) const {
    const auto has = [](const Attribute& block, std::uint16_t pkey) {
        for (unsigned slot = 0; slot < kPKeysPerBlock; ++slot)
            if (policy::partition_of(pkey_slot(slot).read(block.bytes)) == policy::partition_of(pkey)) return true;
        return false;
    };
    return hosts_.contains(smp.entry) && std::ranges::any_of(hosts_.at(smp.entry).groups, [&](const auto& group) {
               return !has(smp.before, group.first.pkey()) && has(smp.after, group.first.pkey());
           });
}

void Members::rejoin(PortRef port) {
    if (!hosts_.contains(port)) return;
    for (auto& [group, membership] : hosts_.at(port).groups) membership.is_due = true;
    if (!retry_.running()) retry_.start(1ms, [this] { ask_what_is_due(); });
}

void Members::ask_what_is_due() {
    const auto later = [this] {
        if (!retry_.running()) retry_.start(1s, [this] { ask_what_is_due(); });
    };
    for (auto& [port, host] : hosts_) {
        for (auto& [group, membership] : host.groups) {
            if (!membership.is_due) continue;
            const Gid own{kLinkLocalPrefix, lab_.as_built[port].guid};
            const SaRequest request =
                group == Gid::broadcast(group.pkey()) ? join_request(own, group) : create_request(own, group);
            const auto on_answer = [later, &asked = membership](const Message& answer) {
                if (!answer.timed_out && Mad::from(answer.mad).status() == status::kOk) {
                    asked.mlid = member_record::kMlid.read(ByteView(answer.mad).subspan(kSaHeaderSize));
                    return;
                }
                asked.is_due = true;
                later();
            };
            membership.is_due =
                lab_.fabric()[port].state() != PortState::active ||
                host.client->send(host.client->administrator(), request.mad.bytes, {500ms, 0}, on_answer);
            if (membership.is_due) later();
        }
    }
}

std::string Members::faults() const {
    std::map<Gid, std::vector<PortRef>> groups;
    for (const auto& [port, host] : hosts_)
        for (const auto& [group, membership] : host.groups)
            if (lab_.fabric()[port].state() == PortState::active) groups[group].push_back(port);
    for (const auto& [group, ports] : groups) {
        for (const PortRef sender : ports) {
            const std::string name = lab_.fabric().name(sender);
            if (mlid(sender, group) == 0 || mlid(sender, group) != mlid(ports.front(), group))
                return fmt::format("{} has MLID {:#x} for {}. ", name, mlid(sender, group), group.text());
            std::vector<PortRef> others = ports;
            std::erase(others, sender);
            const auto reached = lab_.network.multicast_receivers(sender, mlid(sender, group));
            for (const PortRef member : others)
                if (reached && std::ranges::count(*reached, member) == 0)
                    return fmt::format("{} does not reach {} in {}. ", name, lab_.fabric().name(member), group.text());
            if (reached != others)
                return fmt::format("{} reaches {} ports in {}, which has {} other members. ", name,
                                   reached ? reached->size() : 0, group.text(), others.size());
        }
    }
    return {};
}

}  // namespace weft
