// The multicast part of the periodic reading back: see sweep/audit.hpp.
#include "multicast/table_writer.hpp"
#include "sweep/audit.hpp"

namespace weft::multicast {

Task TableWriter::read_back(std::set<Guid> switches) {
    constexpr std::size_t kMostPiecesPerSwitch = 48;
    if (!tree_ || next_tree_ || !idle()) co_return;
    std::set<Guid> drifted;
    Batch batch(context_.smps);
    for (const Guid guid : switches) {
        const NodeId id = context_.fabric.find(guid);
        if (id == kNoNode || !known_.contains(guid) || context_.quarantine.is_frozen({guid, 0})) continue;
        Known& known = known_.at(guid);
        for (std::size_t left = std::min(known.held.pieces.size(), kMostPiecesPerSwitch); left > 0; --left) {
            const std::size_t piece = known.next_read_back++ % known.held.pieces.size();
            batch.get(target_of(context_.fabric, {id, 0}), SmpAttribute::mft, known.held.modifier(piece),
                      [&, guid, piece, asked_after = passes_](const Reply& reply) {
                          // A pass that has begun since may have written this piece.
                          if (passes_ != asked_after || !reply.ok() || reply.data == known.held.pieces[piece]) return;
                          known.held.pieces[piece] = reply.data;
                          known.shown = nullptr;
                          known.is_settled = is_pruned_ = false;
                          drifted.insert(guid);
                      });
        }
    }
    co_await batch.done();
    for (const Guid guid : drifted)
        report_drift(context_.log,
                     "the multicast table of switch " + context_.fabric[context_.fabric.find(guid)].name());
    if (!drifted.empty()) kick();
}

}  // namespace weft::multicast
