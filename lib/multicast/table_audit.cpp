// The multicast part of the reading back: see discover/audit.hpp.
#include "multicast/table_bits.hpp"
#include "multicast/table_writer.hpp"

namespace weft::multicast {

Task TableWriter::read_back(std::set<Guid> switches, bool whole, std::set<Guid>& drifted) {
    constexpr std::size_t kMostPiecesPerSwitch = 48;
    Batch batch(context_.smps);
    for (const Guid guid : switches) {
        const auto found = known_.find(guid);
        if (found == known_.end()) continue;
        Known& known = found->second;
        const std::size_t count =
            whole ? known.held.pieces.size() : std::min(known.held.pieces.size(), kMostPiecesPerSwitch);
        read_back_next(batch, guid, known.next_read_back, count, drifted);
        known.next_read_back += count;
    }
    co_await batch.done();
}

/// The model may change between two replies, so the switch is looked up for each piece.
void TableWriter::read_back_next(Batch& batch, Guid guid, std::size_t piece, std::size_t left,
                                 std::set<Guid>& drifted) {
    const NodeId id = context_.fabric.find(guid);
    if (left == 0 || id == kNoNode || !known_.contains(guid) || context_.quarantine.is_frozen({guid, 0})) return;
    const MulticastTable& held = known_.at(guid).held;
    if (held.pieces.empty()) return;
    piece %= held.pieces.size();
    batch.get(target_of(context_.fabric, {id, 0}), SmpAttribute::mft, held.modifier(piece),
              [=, this, &batch, &drifted, asked_at = replies_, name = context_.fabric[id].name()](const Reply& reply) {
                  if (!reply.answered) return;
                  if (reply.ok() && has_drifted(guid, piece, reply.data, asked_at) && drifted.insert(guid).second)
                      report_drift(context_.events, "the multicast table of switch " + name, {guid, 0});
                  read_back_next(batch, guid, piece + 1, left - 1, drifted);
              });
}

/// Compares what a Get has found, and has the piece mended if it differs.
bool TableWriter::has_drifted(Guid guid, std::size_t piece, const Attribute& found, std::uint64_t asked_at) {
    const NodeId id = context_.fabric.find(guid);
    if (id == kNoNode || !known_.contains(guid) || to_forget_.contains(guid)) return false;
    Known& known = known_.at(guid);
    // A pass that has read or written the piece since we asked knows better, and a doubtful one is written anyway.
    if (piece >= known.seen_at.size() || known.seen_at[piece] > asked_at || known.doubtful.contains(piece))
        return false;
    if (have_same_ports(found, known.held.pieces[piece], piece, context_.fabric[id].port_count())) return false;
    known.hold(piece, found);
    is_pruned_ = false;
    found_drift_ = true;
    kick();
    return true;
}

}  // namespace weft::multicast
