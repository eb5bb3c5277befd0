#pragma once

#include "access/context.hpp"
#include "access/table_blocks.hpp"
#include "base/task.hpp"

namespace weft {

/// Puts the blocks that devices send into the model.
class PKeyLedger {
public:
    explicit PKeyLedger(const SweepContext& context) : fabric_(context.fabric), held_(context.held) {}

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
        held_[port].pkeys = share(table);
    }

    /// `get(modifier, on_answer)` asks for one block. The port's table counts as known once all have come.
    template <typename Get>
    void read(PortRef port, const Get& get) {
        held_[port].pkeys = nullptr;
        const unsigned blocks = pkey_blocks(fabric_, port);
        const auto missing = std::make_shared<unsigned>(blocks);
        for (unsigned block = 0; block < blocks; ++block)
            get(pkey_modifier(fabric_, port, block), [=, this](const Attribute& data) {
                if (data != Attribute{} || !fabric_[port].pkeys) note(port, block, data);
                if (--*missing == 0) held_[port].written.pkeys_known = true;
            });
    }

    const PKeyTable& share(const PKeys& table) {
        PKeyTable& shared = tables_[table];
        if (!shared) shared = std::make_shared<const PKeys>(table);
        return shared;
    }

private:
    const Fabric& fabric_;
    Held held_;
    std::map<PKeys, PKeyTable> tables_;
};

/// Fills in `Port::pkeys` of these ports where it is unknown. It stays null for a port that does not answer.
Task read_pkeys(SweepContext context, std::vector<PortRef> ports);

}  // namespace weft
