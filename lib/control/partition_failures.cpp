#include "control/partition_failures.hpp"

#include "model/hosted_ports.hpp"
#include "plan/pkey_plan.hpp"

namespace weft::control {
namespace {

using KeySet = std::set<std::uint16_t>;

class PartitionCheck {
public:
    PartitionCheck(const Order& order, const Status& status)
        : order_(order), status_(status), fabric_(status.snapshot->fabric()), plan_(fabric_, *status.settings) {}

    /// A port that is down gets its keys before its link is Active again, and so is no failure.
    std::vector<std::string> failures() {
        for (const PortRef port : fabric_.end_ports()) check_host(port);
        for (const auto& [guid, host] : *status_.known_hosts) {
            const PortRef facing =
                is_named(guid) && !status_.snapshot->by_guid(guid) ? fabric_.port_at(host.place) : PortRef{};
            if (facing && !fabric_[facing].peer && fabric_[facing].state() == PortState::active)
                failures_.push_back(fmt::format("{} behind {} does not answer, and keeps its P_Key table",
                                                host.name.empty() ? guid_text(guid) : host.name, fabric_.name(facing)));
        }
        return std::move(failures_);
    }

private:
    bool removes_all() const { return order_.edit.fate == policy::PartitionEdit::Fate::removed; }
    bool is_named(Guid guid) const {
        return order_.edit.members.contains(guid) ||
               (removes_all() && status_.steering->has_revoked(guid, order_.pkey));
    }
    bool is_affected(Guid guid, const PKeyTable& held) const {
        return is_named(guid) || (removes_all() && held && !keys_in(*held).empty());
    }

    /// Those of the order's partition.
    KeySet keys_in(const PKeys& table) const {
        KeySet keys;
        for (const std::uint16_t key : table)
            if (policy::partition_of(key) == order_.pkey) keys.insert(key);
        return keys;
    }

    const PKeys* known_table(PortRef port) const {
        return fabric_[port].written.pkeys_known ? fabric_[port].pkeys.get() : nullptr;
    }

    /// The switch port passes the traffic of the physical port and of all its virtual ones.
    void check_host(PortRef port) {
        const Port& physical = fabric_[port];
        std::vector<const VirtualPort*> guests;
        for (const VirtualPort& guest : hosted_by(physical))
            if (is_affected(guest.guid, guest.pkeys)) guests.push_back(&guest);
        if (physical.virtualization) {
            // One that is not in service gets no key, but may be running with those that it had.
            for (const VirtualPort& guest : physical.virtualization->waiting)
                if (guest.state == PortState::active && is_affected(guest.guid, guest.pkeys) &&
                    keys_in(plan_.keys_of_virtual(guest.guid)).empty())
                    guests.push_back(&guest);
        }
        check_unread_guests(port);
        const bool is_host_affected = is_affected(physical.guid, physical.pkeys);
        if (!is_host_affected && guests.empty()) return;

        KeySet wanted = keys_in(plan_.keys_of(port));
        if (is_host_affected) check(fabric_.name(port), known_table(port), pkey_slots(fabric_, port), wanted);
        for (const VirtualPort* guest : guests)
            check(title_of(fabric_, {port, guest}), guest->pkeys.get(), guest->partition_cap,
                  keys_in(plan_.keys_of_virtual(guest->guid)));

        const PortRef peer = physical.peer;
        if (!peer || !enforces_partitions(fabric_, peer)) return;
        for (const VirtualPort& guest : hosted_by(physical)) wanted.merge(keys_in(plan_.keys_of_virtual(guest.guid)));
        check(fabric_.name(peer), known_table(peer), pkey_slots(fabric_, peer), wanted);
    }

    /// A GUID that is found nowhere may be running on a host whose virtual ports could not be read.
    void check_unread_guests(PortRef port) {
        const auto& held = fabric_[port].virtualization;
        if (!status_.settings->runs_virtual_ports() || held || !offers_virtual_ports(fabric_, port)) return;
        const PKeys* facing = fabric_[port].peer ? known_table(fabric_[port].peer) : nullptr;
        if (facing && keys_in(*facing).empty()) return;
        const auto is_lost = [&](const auto& member) {
            return !status_.snapshot->end_port_table().by_guid(member.first) &&
                   keys_in(plan_.keys_of_virtual(member.first)).empty();
        };
        if (std::ranges::any_of(order_.edit.members, is_lost))
            failures_.push_back(fmt::format("the virtual ports of {} have not been read, and may still hold {:#06x}",
                                            fabric_.name(port), order_.pkey));
    }

    /// The table, which is null while unknown, must hold just these keys of the partition.
    void check(const std::string& name, const PKeys* table, unsigned slots, const KeySet& wanted) {
        if (table && keys_in(*table) == wanted) return;
        if (!table) {
            failures_.push_back(fmt::format("{} does not take its P_Key table, and {} {:#06x}", name,
                                            wanted.empty() ? "may still hold" : "may lack", order_.pkey));
        } else if (wanted.empty()) {
            failures_.push_back(fmt::format("{} still holds {:#06x}", name, order_.pkey));
        } else {
            const bool is_full = std::ssize(*table) - std::ranges::count(*table, 0) >= slots;
            failures_.push_back(fmt::format("{} lacks {:#06x}{}", name, *wanted.rbegin(),
                                            is_full ? ", as its P_Key table is full" : ""));
        }
    }

    const Order& order_;
    const Status& status_;
    const Fabric& fabric_;
    PKeyPlan plan_;
    std::vector<std::string> failures_;
};

}  // namespace

std::vector<std::string> partition_failures(const Order& order, const Status& status) {
    return PartitionCheck(order, status).failures();
}

}  // namespace weft::control
