// What a rehearsal would have written, in an operator's words.
#include <set>

#include "access/forwarding_blocks.hpp"
#include "base/text.hpp"
#include "dry_run/dry_run_transport.hpp"
#include "mad/adaptive.hpp"

namespace weft {
namespace {

class WriteReport {
public:
    WriteReport(const DryRunTransport& transport, const Snapshot& outcome)
        : transport_(transport), outcome_(outcome), fabric_(outcome.fabric()) {}

    void add(const DryRunTransport::Slot& slot, const DryRunTransport::Write& write) {
        const auto& [device, attribute, modifier] = slot;
        const PortRef at{fabric_.find(device.first), device.second};
        if (!at) return;
        if (attribute == SmpAttribute::port_info)
            return add_port({at.node, static_cast<std::uint8_t>(modifier)}, write);
        if (attribute == SmpAttribute::switch_info)
            return note(fabric_[at.node].name(), changed_fields(write, IB_SW_FIRST_F, IB_SW_LAST_F));
        if (write.before == write.after) return;
        if (attribute == SmpAttribute::lft || attribute == SmpAttribute::ar_lft) count_routes(slot, write);
        if (attribute == SmpAttribute::pkey_table && !fabric_[at.node].is_switch()) repartitioned_.insert(at);
        ++tables_[attribute][at.node];
    }

    std::string text(std::size_t most_lines) {
        std::string text = fmt::format(
            "LIDs: {} change, {} are new\nRoutes to hosts: {} table entries move, {} are new\n"
            "P_Keys: {} hosts get another table\nLinks: {} ports restart, {} are made Active\n"
            "ClientReregister: {} hosts\n",
            changed_lids_, new_lids_, moved_routes_, new_routes_, repartitioned_.size(), restarts_, activations_,
            reregistrations_);
        for (const auto& [attribute, blocks] : tables_) {
            text += fmt::format("{}: written on {} devices\n", attribute_name(attribute), blocks.size());
            for (const auto& [node, count] : blocks)
                lines_.push_back(
                    fmt::format("{}: {} Sets of {}", fabric_[node].name(), count, attribute_name(attribute)));
        }
        std::ranges::sort(lines_);
        for (std::size_t i = 0; i < std::min(lines_.size(), most_lines); ++i) text += "  " + lines_[i] + "\n";
        if (lines_.size() > most_lines)
            text += fmt::format("  and {} more; -v shows all\n", lines_.size() - most_lines);
        return text;
    }

private:
    static std::vector<std::string> changed_fields(const DryRunTransport::Write& write, int first, int last) {
        const Attribute before = write.before.value_or(Attribute{});
        std::vector<std::string> changes;
        for (int number = first; number < last; ++number) {
            const auto field = static_cast<MAD_FIELDS>(number);
            if (field == IB_PORT_MKEY_F || field == IB_PORT_GID_PREFIX_F) {
                if (before.wide(field) != write.after.wide(field)) changes.emplace_back(mad_field_name(field));
            } else if (field != IB_SW_STATE_CHANGE_F && before[field] != write.after[field]) {
                changes.push_back(fmt::format("{} {} -> {}", mad_field_name(field), before[field], write.after[field]));
            }
        }
        return changes;
    }

    void note(const std::string& place, const std::vector<std::string>& changes) {
        if (!changes.empty()) lines_.push_back(place + ": " + join(changes, ", "));
    }

    void add_port(PortRef port, const DryRunTransport::Write& write) {
        const Attribute before = write.before.value_or(Attribute{});
        if (before[IB_PORT_LID_F] != write.after[IB_PORT_LID_F]) ++(before[IB_PORT_LID_F] ? changed_lids_ : new_lids_);
        reregistrations_ += write.asks_to_reregister;
        restarts_ += write.restarts_link;
        activations_ += state_of(before) != PortState::active && state_of(write.after) == PortState::active;
        note(fabric_.name(port), changed_fields(write, IB_PORT_FIRST_F, IB_PORT_LAST_F));
    }

    /// From the adaptive LFT if that was read, since it then was the one in force.
    std::uint8_t port_before(Place device, unsigned lid) const {
        for (const auto& [layout, size] :
             {std::pair{SmpAttribute::ar_lft, kLidsPerAdaptiveBlock}, {SmpAttribute::lft, kLidsPerBlock}})
            if (const Attribute* block = transport_.as_read({device, layout, lid / size}))
                return static_port(layout, *block, lid % size);
        return kNoPort;
    }

    void count_routes(const DryRunTransport::Slot& slot, const DryRunTransport::Write& write) {
        const auto& [device, layout, block] = slot;
        // A switch that changes its mode may get both tables, of which one stays in force.
        const bool is_adaptive = fabric_[fabric_.find(device.first)].groups != nullptr;
        if (is_adaptive != (layout == SmpAttribute::ar_lft)) return;
        const unsigned size = is_adaptive ? kLidsPerAdaptiveBlock : kLidsPerBlock;
        for (unsigned i = 0; i < size; ++i) {
            const PortRef to = outcome_.by_lid(block * size + i);
            const std::uint8_t before = port_before(device, block * size + i);
            if (to && to.number != 0 && before != static_port(layout, write.after, i))
                ++(before == kNoPort ? new_routes_ : moved_routes_);
        }
    }

    const DryRunTransport& transport_;
    const Snapshot& outcome_;
    const Fabric& fabric_;
    std::vector<std::string> lines_;
    std::map<SmpAttribute, std::map<NodeId, unsigned>> tables_;
    std::set<PortRef> repartitioned_;
    std::size_t changed_lids_ = 0;
    std::size_t new_lids_ = 0;
    std::size_t moved_routes_ = 0;
    std::size_t new_routes_ = 0;
    std::size_t restarts_ = 0;
    std::size_t activations_ = 0;
    std::size_t reregistrations_ = 0;
};

}  // namespace

std::string describe_writes(const DryRunTransport& transport, const Snapshot& outcome, std::size_t most_lines) {
    WriteReport report(transport, outcome);
    for (const auto& [slot, write] : transport.writes()) report.add(slot, write);
    return report.text(most_lines);
}

}  // namespace weft
