#include "sweep/pkey_writer.hpp"

#include "plan/blind_ports.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostPortsNamed = 4;

/// Puts the blocks that devices send into the model.
class PKeyLedger {
public:
    explicit PKeyLedger(Fabric& fabric) : fabric_(fabric) {}

    void note(PortRef port, unsigned block, const Attribute& data) {
        PKeys table = fabric_[port].pkeys ? *fabric_[port].pkeys : PKeys{};
        const unsigned first = block * kPKeysPerBlock;
        const unsigned end = std::min(first + kPKeysPerBlock, pkey_slots(fabric_, port));
        for (unsigned index = first; index < end; ++index) {
            const auto key = static_cast<std::uint16_t>(pkey_slot(index - first).read(data.bytes));
            if (policy::partition_of(key) != 0 && index >= table.size()) table.resize(index + 1);
            if (index < table.size()) table[index] = policy::partition_of(key) != 0 ? key : 0;
        }
        trim_pkeys(table);
        fabric_[port].pkeys = share(table);
    }

    /// `get(modifier, on_answer)` asks for one block. The port's table counts as known once all have come.
    template <typename Get>
    void read(PortRef port, const Get& get) {
        fabric_[port].pkeys = nullptr;
        const unsigned blocks = pkey_blocks(fabric_, port);
        const auto missing = std::make_shared<unsigned>(blocks);
        for (unsigned block = 0; block < blocks; ++block)
            get(pkey_modifier(fabric_, port, block), [=, this](const Attribute& data) {
                if (data != Attribute{} || !fabric_[port].pkeys) note(port, block, data);
                if (--*missing == 0) fabric_[port].written.pkeys_known = true;
            });
    }

    const PKeyTable& share(const PKeys& table) {
        PKeyTable& shared = tables_[table];
        if (!shared) shared = std::make_shared<const PKeys>(table);
        return shared;
    }

private:
    Fabric& fabric_;
    std::map<PKeys, PKeyTable> tables_;
};

class PKeyWriter {
public:
    PKeyWriter(Writer& writer, std::uint64_t fingerprint)
        : writer_(writer),
          fabric_(writer.fabric()),
          settings_(*writer.plan().settings),
          fingerprint_(fingerprint),
          plan_(fabric_, settings_),
          ledger_(fabric_) {}

    Task run(std::vector<PortRef> ports, Action before_change) {
        std::erase_if(ports, [&](PortRef port) { return faces_known_host(port) && !choose_enforcement(port); });
        for (const PortRef port : ports)
            if (!fabric_[port].written.pkeys_known && (fabric_.is_end_port(port) || carries_data(port))) read(port);
        co_await writer_.done();
        std::erase_if(ports, [&](PortRef port) { return !writer_.is_sound(port); });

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
            writer_.context().log(Level::info, "changing the P_Keys of {} of the running ports, first {}",
                                  changed.size(), fabric_.name(changed.front()));
        co_await writer_.done();
        for (const auto& [port, goal] : goals) {
            if (!writer_.is_sound(port)) continue;
            fabric_[port].written.pkeys_known ? move(port, goal) : overwrite(port, *goal);
        }
        co_await writer_.done();
        for (const auto& [port, goal] : goals) finish(port);
        if (complaints_ > kMostPortsNamed)
            writer_.context().log(Level::warning, "{} more P_Key tables are not as the partitions ask",
                                  complaints_ - kMostPortsNamed);
    }

private:
    bool faces_known_host(PortRef port) const { return !fabric_.is_end_port(port) && fabric_[port].peer; }

    bool carries_data(PortRef port) const {
        return port.number == 0 ? fabric_.is_running(port) : fabric_[port].state() > PortState::init;
    }

    void complain(PortRef port, const std::string& problem) {
        if (++complaints_ <= kMostPortsNamed)
            writer_.context().log(Level::warning, "{} {}", fabric_.name(port), problem);
    }

    /// Returns whether this switch port needs a table.
    bool choose_enforcement(PortRef ref) {
        Port& port = fabric_[ref];
        const Attribute& caps = fabric_[ref.node].switch_info;
        const unsigned slots = pkey_slots(fabric_, ref);
        Enforcement mode = settings_.no_partition_enforcement || slots == 0 ? Enforcement::off : settings_.part_enforce;
        if (const std::size_t count = plan_.keys_of(port.peer).size(); mode != Enforcement::off && count > slots) {
            complain(ref, fmt::format("does not enforce partitions: it has room for {} P_Keys, and {} has {}", slots,
                                      fabric_.name(port.peer), count));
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

    /// A switch port follows the policy, and not what the host behind it claims to hold.
    PKeyTable table_for(PortRef port) {
        const bool is_end = fabric_.is_end_port(port);
        if (!is_end && !fabric_[port].peer) {
            const PKeys& held = *fabric_[port].pkeys;
            const std::optional<PKeys> allowed = plan_.keys_behind(port, *writer_.plan().known_hosts);
            return ledger_.share(allowed ? without_revoked(held, *allowed) : held);
        }
        const PKeys& keys = plan_.keys_of(is_end ? port : fabric_[port].peer);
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
        Port& port = fabric_[ref];
        if (*port.pkeys == *goal) return;
        const PKeys step = next_pkey_step(*port.pkeys, *goal);
        unsigned index = 0;
        while (pkey_at(step, index) == pkey_at(*port.pkeys, index)) ++index;
        // A Set whose answer is lost may have been carried out.
        port.written.pkeys_known = false;
        port.written.pkeys = 0;
        send(ref, step, index / kPKeysPerBlock, [=, this] {
            fabric_[ref].written.pkeys_known = true;
            if (*fabric_[ref].pkeys == step) move(ref, goal);
        });
    }

    /// Nothing depends on the table of an idle switch port, so it is not read first.
    void overwrite(PortRef port, const PKeys& goal) {
        fabric_[port].pkeys = nullptr;
        const unsigned blocks = pkey_blocks(fabric_, port);
        for (unsigned block = 0; block < blocks; ++block) send(port, goal, block, [] {});
    }

    void finish(PortRef ref) {
        Port& port = fabric_[ref];
        if (!writer_.is_sound(ref)) return;
        port.written.pkeys_known = true;
        port.written.pkeys = fingerprint_;
    }

    Writer& writer_;
    Fabric& fabric_;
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

std::uint32_t pkey_modifier(const Fabric& fabric, PortRef port, unsigned block) {
    return (fabric[port.node].is_switch() ? unsigned{port.number} << 16 : 0) | block;
}

unsigned pkey_blocks(const Fabric& fabric, PortRef port) {
    return (pkey_slots(fabric, port) + kPKeysPerBlock - 1) / kPKeysPerBlock;
}

Attribute pkey_block(const PKeys& table, unsigned block) {
    Attribute data;
    for (unsigned slot = 0; slot < kPKeysPerBlock; ++slot) {
        const std::uint16_t key = pkey_at(table, block * kPKeysPerBlock + slot);
        if (key != 0) pkey_slot(slot).write(data.bytes, key);
    }
    return data;
}

Task read_pkeys(SweepContext context, std::vector<PortRef> ports) {
    Fabric& fabric = context.fabric;
    PKeyLedger ledger(fabric);
    Batch batch(context.smps);
    for (const PortRef port : ports) {
        if (fabric[port].written.pkeys_known) continue;
        ledger.read(port, [&](std::uint32_t modifier, Writer::OnDone on_answer) {
            batch.get(target_of(fabric, port), SmpAttribute::pkey_table, modifier,
                      [on_answer = std::move(on_answer)](const Reply& reply) {
                          if (reply.ok()) on_answer(reply.data);
                      });
        });
    }
    co_await batch.done();
    for (const PortRef port : ports)
        if (!fabric[port].written.pkeys_known) fabric[port].pkeys = nullptr;
}

Task write_pkeys(Writer& writer, Action before_change) {
    const Fabric& fabric = writer.fabric();
    const std::uint64_t fingerprint = pkey_fingerprint(*writer.plan().settings);
    std::vector<PortRef> outdated;
    for (const PortRef end_port : fabric.end_ports()) {
        const PortRef peer = fabric[end_port].peer;
        for (const PortRef port : {end_port, peer && fabric[peer.node].is_switch() ? peer : PortRef{}})
            if (port && fabric[port].written.pkeys != fingerprint && writer.is_sound(port)) outdated.push_back(port);
    }
    // A host that cannot be asked who it is must still lose the keys that were taken from it.
    for (const PortRef port : blind_ports(fabric))
        if (enforces_partitions(fabric, port) && fabric[port].written.pkeys != fingerprint && writer.is_sound(port))
            outdated.push_back(port);
    if (outdated.empty()) co_return;
    PKeyWriter pkeys(writer, fingerprint);
    co_await pkeys.run(std::move(outdated), std::move(before_change));
}

}  // namespace weft
