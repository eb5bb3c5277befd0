#include "program/pkey_writer.hpp"

#include "discover/pkey_reader.hpp"
#include "plan/blind_ports.hpp"
#include "plan/virtual_plan.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostPortsNamed = 4;

class PKeyWriter {
public:
    PKeyWriter(Writer& writer, std::uint64_t fingerprint)
        : writer_(writer),
          fabric_(writer.fabric()),
          settings_(*writer.plan().settings),
          fingerprint_(fingerprint),
          plan_(fabric_, settings_),
          ledger_(writer.context()) {}

    Task run(std::vector<PortRef> ports, Action before_change) {
        std::erase_if(ports, [&](PortRef port) { return faces_known_host(port) && !choose_enforcement(port); });
        for (const PortRef port : ports)
            if (!fabric_[port].written.pkeys_known && (fabric_.is_end_port(port) || carries_data(port))) read(port);
        co_await writer_.done();
        std::erase_if(ports, [&](PortRef port) { return !writer_.is_writable(port); });

        std::vector<std::pair<PortRef, PKeyTable>> goals;
        goals.reserve(ports.size());
        for (const PortRef port : ports) goals.emplace_back(port, table_for(port));
        // All rights are taken before any is given, or a key's new holders could reach its old ones.
        std::vector<PortRef> changed;
        for (const auto& [port, goal] : goals) {
            if (!carries_data(port) || *fabric_[port].pkeys == *goal) continue;
            if (fabric_.is_end_port(port) && changed.empty()) before_change();
            if (fabric_.is_end_port(port)) changed.push_back(port);
            move(port, ledger_.share(without_revoked(*fabric_[port].pkeys, *goal)));
        }
        if (!changed.empty())
            writer_.context().events.emit(event::kPartitions.about(fabric_[changed.front()].guid),
                                          "changing the P_Keys of {} of the running ports, first {}", changed.size(),
                                          fabric_.name(changed.front()));
        co_await writer_.done();
        for (const auto& [port, goal] : goals) {
            if (!writer_.is_writable(port)) continue;
            if (fabric_[port].written.pkeys_known)
                move(port, goal);
            else
                overwrite(port, *goal);
        }
        co_await writer_.done();
        for (const auto& [port, goal] : goals) finish(port);
        if (complaints_ > kMostPortsNamed)
            writer_.context().events.emit(event::kPartitionProblem,
                                          "{} more P_Key tables are not as the partitions ask",
                                          complaints_ - kMostPortsNamed);
    }

private:
    bool faces_known_host(PortRef port) const { return !fabric_.is_end_port(port) && fabric_[port].peer; }

    bool carries_data(PortRef port) const {
        return port.number == 0 ? fabric_.is_running(port) : fabric_[port].state() > PortState::init;
    }

    void complain(PortRef port, const std::string& problem) {
        if (++complaints_ <= kMostPortsNamed)
            writer_.context().events.emit(event::kPartitionProblem.on(fabric_.place(port)), "{} {}", fabric_.name(port),
                                          problem);
    }

    /// Returns whether this switch port needs a table.
    bool choose_enforcement(PortRef ref) {
        HeldPort& port = writer_.held()[ref];
        const Attribute& caps = fabric_[ref.node].switch_info;
        const unsigned slots = pkey_slots(fabric_, ref);
        Enforcement mode = settings_.no_partition_enforcement || slots == 0 ? Enforcement::off : settings_.part_enforce;
        if (const std::size_t count = plan_.keys_of(fabric_[ref].peer).size();
            mode != Enforcement::off && count > slots) {
            complain(ref, fmt::format("does not enforce partitions: it has room for {} P_Keys, and {} has {}", slots,
                                      fabric_.name(fabric_[ref].peer), count));
            mode = Enforcement::off;
        }
        port.written.filters_in =
            (mode == Enforcement::both || mode == Enforcement::in) && caps[IB_SW_PARTITION_ENF_INB_F];
        port.written.filters_out =
            (mode == Enforcement::both || mode == Enforcement::out) && caps[IB_SW_PARTITION_ENF_OUTB_F];
        const bool needs_table = port.written.filters_in || port.written.filters_out;
        port.written.pkeys = needs_table ? 0 : fingerprint_;
        return needs_table;
    }

    void read(PortRef port) {
        if (fabric_[port].pkeys) before_drift_[port] = fabric_[port].pkeys;
        ledger_.read(port, [&](std::uint32_t modifier, Writer::OnDone on_answer) {
            writer_.get(port, SmpAttribute::pkey_table, modifier, std::move(on_answer));
        });
    }

    /// For a switch port: the keys of its host, and then those of its virtual ports. It goes on enforcing if not all
    /// of those fit, or a tenant could open it by adding ports.
    const PKeys& keys_through(PortRef port) {
        const PortRef host = fabric_[port].peer;
        const PKeys& own = plan_.keys_of(host);
        const CarrierPlan* carrier = carrier_plan(writer_.plan(), fabric_, host);
        if (!carrier) return own;
        const PKeyTable& held = fabric_[port].pkeys;
        PKeys keys = own;
        std::ranges::copy(keys_of_guests(plan_, *carrier, own, held ? *held : PKeys{}), std::back_inserter(keys));
        if (const unsigned slots = pkey_slots(fabric_, port); keys.size() > slots) {
            complain(port, fmt::format("has room for {} of the {} P_Keys of {} and its virtual ports; the first left "
                                       "out is {:#06x}",
                                       slots, keys.size(), fabric_.name(host), keys[slots]));
            keys.resize(slots);
        }
        return *ledger_.share(keys);
    }

    /// A switch port follows the policy, and not what the host behind it claims to hold.
    PKeyTable table_for(PortRef port) {
        const bool is_end = fabric_.is_end_port(port);
        if (!is_end && !fabric_[port].peer) {
            const PKeys& held = *fabric_[port].pkeys;
            const std::optional<PKeys> allowed = plan_.keys_behind(port, *writer_.plan().known_hosts);
            return ledger_.share(allowed ? without_revoked(held, *allowed) : held);
        }
        const PKeys& keys = is_end ? plan_.keys_of(port) : keys_through(port);
        const bool keeps = fabric_[port].written.pkeys_known && (settings_.keep_pkey_indexes || !is_end);
        const auto earlier = before_drift_.find(port);
        const PKeyTable held = !keeps                           ? nullptr
                               : earlier != before_drift_.end() ? earlier->second
                                                                : fabric_[port].pkeys;
        const unsigned slots = pkey_slots(fabric_, port);
        PKeyTable& table = placed_[{&keys, held, slots, is_end}];
        if (!table) table = ledger_.share(place_pkeys(keys, held ? *held : PKeys{}, slots, is_end));
        if (keys.size() > slots) {
            const auto lost =
                std::ranges::find_if(keys, [&](auto key) { return std::ranges::count(*table, key) == 0; });
            complain(port,
                     fmt::format("has room for {} of its {} P_Keys; the first left out is {:#06x} of partition {}",
                                 slots, keys.size(), *lost, quote(settings_.partitions->find(*lost)->name)));
        }
        return table;
    }

    void send(PortRef port, const PKeys& table, unsigned block, Action then) {
        writer_.set(port, SmpAttribute::pkey_table, pkey_modifier(fabric_, port, block), pkey_block(table, block),
                    [=, this, then = std::move(then)](const Attribute& held) {
                        ledger_.note(port, block, held);
                        then();
                    });
    }

    void move(PortRef ref, const PKeyTable& goal) {
        HeldPort& port = writer_.held()[ref];
        if (*port.pkeys == *goal) return;
        const PKeys step = next_pkey_step(*port.pkeys, *goal);
        unsigned index = 0;
        while (pkey_at(step, index) == pkey_at(*port.pkeys, index)) ++index;
        // A Set whose answer is lost may have been carried out.
        port.written.pkeys_known = false;
        port.written.pkeys = 0;
        send(ref, step, index / kPKeysPerBlock, [=, this] {
            writer_.held()[ref].written.pkeys_known = true;
            if (*fabric_[ref].pkeys == step) move(ref, goal);
        });
    }

    /// Nothing depends on the table of an idle switch port, so it is not read first.
    void overwrite(PortRef port, const PKeys& goal) {
        writer_.held()[port].pkeys = nullptr;
        const unsigned blocks = pkey_blocks(fabric_, port);
        for (unsigned block = 0; block < blocks; ++block) send(port, goal, block, [] {});
    }

    void finish(PortRef ref) {
        HeldPort& port = writer_.held()[ref];
        if (!writer_.is_writable(ref)) return;
        port.written.pkeys_known = true;
        port.written.pkeys = fingerprint_;
    }

    Writer& writer_;
    const Fabric& fabric_;
    const Settings& settings_;
    std::uint64_t fingerprint_;
    PKeyPlan plan_;
    PKeyLedger ledger_;
    std::map<std::tuple<const PKeys*, PKeyTable, unsigned, bool>, PKeyTable> placed_;
    /// What we had given the ports that are read again. Connections still use those indexes, whoever has moved the
    /// keys.
    std::map<PortRef, PKeyTable> before_drift_;
    std::size_t complaints_ = 0;
};

}  // namespace

Task write_own_pkeys(Writer& writer) {
    const Fabric& fabric = writer.fabric();
    const PortRef peer = fabric[fabric.local].peer;
    std::vector<PortRef> ports{fabric.local};
    if (peer && fabric[peer.node].is_switch()) ports.push_back(peer);
    std::erase_if(ports, [&](PortRef port) { return !writer.is_writable(port); });
    PKeyWriter pkeys(writer, pkey_fingerprint(*writer.plan().settings));
    co_await pkeys.run(std::move(ports), [] {});
}

Task write_pkeys(Writer& writer, Action before_change) {
    const Fabric& fabric = writer.fabric();
    const std::uint64_t fingerprint = pkey_fingerprint(*writer.plan().settings);
    std::vector<PortRef> outdated;
    for (const PortRef end_port : fabric.end_ports(writer.nodes())) {
        const PortRef peer = fabric[end_port].peer;
        for (const PortRef port : {end_port, peer && fabric[peer.node].is_switch() ? peer : PortRef{}})
            if (port && fabric[port].written.pkeys != fingerprint && writer.is_writable(port)) outdated.push_back(port);
    }
    // A host that cannot be asked who it is must still lose the keys that were taken from it.
    for (const PortRef port : blind_ports(fabric, writer.nodes()))
        if (enforces_partitions(fabric, port) && fabric[port].written.pkeys != fingerprint && writer.is_writable(port))
            outdated.push_back(port);
    if (outdated.empty()) co_return;
    PKeyWriter pkeys(writer, fingerprint);
    co_await pkeys.run(std::move(outdated), std::move(before_change));
}

}  // namespace weft
