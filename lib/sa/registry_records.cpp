// The registry as records, for the store, and back from the store or from a standby's copy.
#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

/// No SA record says who asked for it, so the GUID of that port follows a stored one.
constexpr BitField kRequester{0, 64};
constexpr std::size_t kRequesterSize = 8;

void append_requester(Bytes& record, Guid requester) {
    record.resize(record.size() + kRequesterSize);
    kRequester.write(std::span(record).last(kRequesterSize), requester);
}

/// 0 for a record from another manager.
Guid requester_after(ByteView record, std::size_t size) {
    return record.size() == size + kRequesterSize ? kRequester.read(record.subspan(size)) : 0;
}

}  // namespace

Registry::Registry(const View& view, const Registrations& inherited, Time now) {
    for (const Bytes& record : inherited.aliases)
        if (record.size() >= guid_info_record::kSize) restore_aliases(view, record);
    const bool may_lack_ports = std::ranges::any_of(view.end_ports().physical(),
                                                    [&](const EndPort& port) { return is_unread(view, port.guid); });
    const auto await_until = may_lack_ports ? std::optional(now + kAwaitFor) : std::nullopt;
    for (const Bytes& record : inherited.members)
        if (record.size() >= member_record::kSize && !view.settings->disable_multicast)
            restore_member(view, record, await_until);
    for (const Bytes& record : inherited.services)
        if (record.size() >= service_record::kSize) restore_service(record, now);
    for (const Bytes& record : inherited.subscriptions)
        if (record.size() >= inform_info_record::kSize) restore_subscription(record);
    configure_groups(view);
    groups.charge_inherited_mlids();
    pending.events.clear();
    pending.changed = true;
}

void Registry::restore_aliases(const View& view, ByteView record) {
    const EndPort* port = view.end_ports().by_lid(guid_info_record::kLid.read(record));
    const unsigned first = guid_info_record::kBlock.read(record) * kGuidsPerBlock;
    if (!is_in_service(*view.snapshot, port) || port->virtual_port) return;
    const unsigned capacity = view.fabric()[port->physical].info[IB_PORT_GUID_CAP_F];
    if (first == 0 && guid_info_record::slot(0).read(record) != port->guid) return;
    for (unsigned slot = std::max(first, 1U); slot < first + kGuidsPerBlock; ++slot) {
        const Guid alias = guid_info_record::slot(slot - first).read(record);
        if (alias != 0 && slot < capacity && !aliases_->find(view.end_ports(), alias))
            set_alias(port->guid, slot, alias);
    }
}

void Registry::restore_member(const View& view, ByteView record, std::optional<Time> await_until) {
    using namespace member_record;
    const Gid mgid = kMgid.read(record);
    Group* group = groups.find(mgid);
    if (!group) {
        const Lid mlid = kMlid.read(record);
        const bool is_usable = mlid != 0 && (groups.free_mlid(mlid, view.snapshot->mlid_capacity()) == mlid ||
                                             groups.mlid_to_share(mgid) == mlid);
        const unsigned mtu = kMtu.value.read(record);
        if (!mgid.is_multicast() || !is_usable || mtu < 1 || mtu > 5 || rate_code_mbps(kRate.value.read(record)) == 0)
            return;
        MemberRecord values = Group{first_bytes<kSize>(record)}.record({}, {});
        for (const Selected& field : {kMtu, kRate, kLifetime}) field.write_exactly(values, field.value.read(record));
        group = &groups.create(values, 0);
    }
    const Guid guid = kPortGid.read(record).guid;
    const EndPort* port = aliases_->find(view.end_ports(), guid);
    const bool is_awaited = !port && await_until && guid != 0;
    if ((!is_awaited && !is_in_service(*view.snapshot, port)) || kJoinState.read(record) == 0) return;
    const Guid own = port ? port->guid : guid;
    const Guid requester = kProxyJoin.read(record) != 0 ? requester_after(record, kSize) : own;
    if (groups.requested_by(requester) >= kMostGroupsPerPort) return;
    if (port && !why_cannot_join(view, *port, *group).empty()) return;
    if (is_awaited) awaited_[guid] = {*await_until};
    groups.join(*group, guid, {own, static_cast<std::uint8_t>(kJoinState.read(record)), requester});
}

void Registry::restore_service(ByteView record, Time now) {
    services.put(first_bytes<service_record::kSize>(record), requester_after(record, service_record::kSize), now);
}

void Registry::restore_subscription(ByteView record) {
    Subscription subscription{first_bytes<inform_info::kSize>(record.subspan(inform_info_record::kInformInfoAt))};
    if (subscription.qp() == 0) inform_info::kQp.write(subscription.info, 1);
    subscriptions.add(inform_info_record::kSubscriber.read(record).guid, subscription);
}

Registrations Registry::records(const View& view, Time now) const {
    Registrations result;
    const auto add = [](std::vector<Bytes>& list, ByteView record) { list.emplace_back(record.begin(), record.end()); };
    for (const auto& [guid, slots] : aliases_->all())
        if (const EndPort* port = view.end_ports().by_guid(guid))
            for (unsigned block = 0; block * kGuidsPerBlock < slots.size(); ++block)
                add(result.aliases, make_guid_info_record(*port, block, *aliases_));
    for (const auto& [mgid, group] : groups.all()) {
        if (group.members.empty()) add(result.members, group.values);
        for (const auto& [guid, member] : group.members) {
            add(result.members, group.record(view.gid(guid), member));
            if (member.is_proxy()) append_requester(result.members.back(), member.requester);
        }
    }
    for (const ServiceRecord& record : services.list(now)) {
        add(result.services, record);
        append_requester(result.services.back(), services.owner_of(record, now).value_or(0));
    }
    for (const auto& [port, held] : subscriptions.by_port)
        for (unsigned index = 0; index < held.size(); ++index)
            add(result.subscriptions, make_inform_info_record(view.gid(port), index, held[index].info));
    return result;
}

}  // namespace weft::sa
