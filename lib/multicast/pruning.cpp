// Whether the masks have left the old tree, and what is done about switches that keep them from it.
#include "multicast/table_bits.hpp"
#include "multicast/table_writer.hpp"

namespace weft::multicast {
namespace {
constexpr auto kPruningPoll = 100us;
/// What one switch may cost a repair. It is no limit on the pruning of a large fabric as a whole.
constexpr auto kLongestDelay = 2s;
/// An SMP that takes no longer than this is not held against its switch, however many a large table needs.
constexpr Duration kUsualReply = 20ms;
}  // namespace

/// A table that has not been read may have any port.
PortSet TableWriter::possible_ports(const Tree::Switch& entry) const {
    const auto found = known_.find(entry.guid);
    if (found == known_.end() || !found->second.is_read || to_forget_.contains(entry.guid)) return entry.up;
    const Known& known = found->second;
    if (!known.ports) known.ports = ports_of(known.held);
    return *known.ports;
}

void TableWriter::keep_branches_to_members() {
    Tree& tree = newest_tree();
    const auto has_unproved_branch = [&](const Tree::Switch& entry) {
        return (possible_ports(entry) & entry.harmless & ~entry.kept).any();
    };
    if (std::ranges::none_of(tree.switches(), has_unproved_branch)) return;
    for (const Lid mlid : membership_.in_use())
        for (const Tree::Mask& mask : tree.masks(membership_.of(mlid))) tree.keep(mask);
}

/// A switch that cannot be pruned would pass packets on over links that are off the tree, so it must not get any.
/// That may leave a frozen neighbour off the tree in turn.
void TableWriter::fence_frozen_switches() {
    Tree& tree = newest_tree();
    for (bool is_news = true; is_news;) {
        is_news = false;
        for (std::uint32_t number = 0; number < tree.switches().size(); ++number) {
            const Tree::Switch& entry = tree.switches()[number];
            if (is_frozen(entry) && (possible_ports(entry) & entry.running & ~entry.harmless).any())
                is_news |= tree.cut_off(number);
        }
        must_prune_ |= is_news;
        is_planned_ &= !is_news;
    }
}

bool TableWriter::is_within_tree() const {
    return std::ranges::all_of(newest_tree().switches(), [&](const Tree::Switch& entry) {
        return is_frozen(entry) || (possible_ports(entry) & entry.up & ~entry.kept).none();
    });
}

std::vector<Place> TableWriter::exits() const {
    std::vector<Place> result;
    for (const Tree::Switch& entry : newest_tree().switches()) {
        const PortSet ports = is_frozen(entry) ? possible_ports(entry) & entry.running : entry.proved;
        for (unsigned port = 1; port <= entry.port_count; ++port)
            if (ports[port]) result.emplace_back(entry.guid, port);
    }
    return result;
}

std::map<Guid, PortSet> TableWriter::frozen_masks() const {
    std::map<Guid, PortSet> masks;
    for (const auto& [guid, known] : known_)
        if (context_.quarantine.is_frozen({guid, 0}) && known.is_read && !to_forget_.contains(guid))
            masks.emplace(guid, ports_of(known.held));
    return masks;
}

void TableWriter::withhold(const std::vector<Place>& exits) {
    if (exits.empty()) return;
    for (const Place& exit : exits) newest_tree().close(exit);
    const Node& first = context_.fabric[context_.fabric.find(exits.front().first)];
    context_.events.emit(event::kRouting.at(Level::warning).about(first.guid),
                         "holding back multicast on {} ports, among them {} port {}, as it could deadlock with the "
                         "tables that a frozen switch keeps; reset that switch if this lasts",
                         exits.size(), first.name(), exits.front().second);
    is_pruned_ = is_within_tree();
    must_prune_ = true;
    is_planned_ = false;
    kick();
}

Task TableWriter::await_pruning(bool& succeeded) {
    is_awaited_ = true;
    while (!is_pruned_ && failed_passes_ == 0) {
        Pause pause(context_.scheduler, kPruningPoll);
        co_await pause;
    }
    is_awaited_ = false;
    succeeded = is_pruned_;
}

void TableWriter::note_delay(std::uint32_t switch_number, Known& known, Time asked) {
    const Guid guid = tree_->switches()[switch_number].guid;
    if (is_awaited_) known.delay += std::max(context_.scheduler.now() - asked - kUsualReply, Duration{});
    if (known.delay > kLongestDelay && !has_failed(guid))
        failures_.push_back({{guid, 0}, SmpAttribute::mft, 0, "it is so slow that routes are kept waiting"});
}

}  // namespace weft::multicast
