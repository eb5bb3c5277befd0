#include "tests/lab/held_masks.hpp"

#include "sim/attributes.hpp"

namespace weft {
namespace {
unsigned mask_in(const Attribute& piece, unsigned entry) {
    return BitField{entry * kPortsPerMask, kPortsPerMask}.read(piece.bytes);
}
}  // namespace

void HeldMasks::see(NodeId node, const Mad& mad) {
    // A switch loses its LID and its masks together.
    if (fabric_[node].is_switch() && fabric_[node].ports[0].lid() == 0) held_.erase(node);
    if (mad.is_smp() && mad.method() == Method::set && mad.smp_attribute() == SmpAttribute::mft)
        arrived_[node][mad.modifier()] = mad.smp_data();
}

void HeldMasks::commit(NodeId node, std::uint32_t modifier) { held_[node][modifier] = arrived_.at(node).at(modifier); }

std::set<Lid> HeldMasks::mlids() const {
    std::set<Lid> result;
    for (const auto& [node, pieces] : held_) {
        for (const auto& [modifier, piece] : pieces) {
            const unsigned block = modifier % (1U << sim::kMftPositionShift);
            for (unsigned entry = 0; entry < kMlidsPerBlock; ++entry)
                if (mask_in(piece, entry) != 0) result.insert(kFirstMulticastLid + block * kMlidsPerBlock + entry);
        }
    }
    return result;
}

bool HeldMasks::forwards(PortRef out, Lid mlid) const {
    const unsigned top = fabric_[out.node].switch_info[IB_SW_MCAST_FDB_TOP_F];
    if ((top != 0 && mlid > top) || !held_.contains(out.node)) return false;
    const unsigned index = mlid - kFirstMulticastLid;
    const Pieces& pieces = held_.at(out.node);
    const auto piece = pieces.find(out.number / kPortsPerMask << sim::kMftPositionShift | index / kMlidsPerBlock);
    return piece != pieces.end() && mask_in(piece->second, index % kMlidsPerBlock) >> out.number % kPortsPerMask & 1;
}

}  // namespace weft
