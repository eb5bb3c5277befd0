#pragma once

#include <map>

#include "model/snapshot.hpp"
#include "plan/network_builder.hpp"
#include "transport/transport.hpp"

namespace weft {

/// Lets a manager do all its work and change nothing. Only directed Gets reach the fabric. Sets are noted, answered
/// as a device would, and shown to later Gets.
class DryRunTransport final : public Transport {
public:
    /// Where a Set goes: a switch's port 0 or an adapter's port, the attribute and its modifier.
    using Slot = std::tuple<Place, SmpAttribute, std::uint32_t>;
    struct Write {
        /// Nothing if it was never read.
        std::optional<Attribute> before;
        Attribute after;
        bool asks_to_reregister = false;
        bool restarts_link = false;
    };

    DryRunTransport(Transport& real, Scheduler& scheduler) : real_(real), scheduler_(scheduler) {}

    LocalPort local_port() const override { return real_.local_port(); }
    void open(Receiver receiver) override;
    void close() override;
    std::error_code send(const Address& to, ByteView mad, Patience patience) override;

    const std::map<Slot, Write>& writes() const { return writes_; }
    /// The last answer of the device itself, or null.
    const Attribute* as_read(const Slot& slot) const { return read_.contains(slot) ? &read_.at(slot) : nullptr; }
    /// From now on, Gets show the devices as they are.
    void forget_writes() { writes_.clear(); }

private:
    /// Where `hops` of the SMP's route lead, by the NodeInfos that have passed. A GUID of 0 if that is unknown.
    Place follow(const Mad& mad, std::size_t hops) const;
    Slot slot_of(const Mad& mad) const;
    void learn(const Mad& answer);
    void pretend(const Slot& slot, const Mad& set);

    Transport& real_;
    Scheduler& scheduler_;
    std::shared_ptr<Receiver> receiver_;
    std::map<Slot, Attribute> read_;
    std::map<Slot, Write> writes_;
    Place local_;
    /// By either end of a cable, the other.
    std::map<Place, Place> cables_;
    std::set<Guid> switches_;
    /// The M_Key that a device still has although the manager thinks that it has changed it.
    std::map<Place, std::uint64_t> real_keys_;
};

/// For the operator: totals, then up to `most_lines` of detail. `outcome` is the manager's view at the end.
std::string describe_writes(const DryRunTransport& transport, const Snapshot& outcome, std::size_t most_lines);

}  // namespace weft
