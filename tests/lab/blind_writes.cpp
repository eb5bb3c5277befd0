#include "tests/lab/blind_writes.hpp"

#include "sim/attributes.hpp"

namespace weft {

std::vector<Lid> changed_lids(const sim::ServedSmp& smp) {
    const SmpAttribute attribute = smp.request.smp_attribute();
    const std::uint32_t modifier = smp.request.modifier();
    const unsigned mft_block = modifier % (1U << sim::kMftPositionShift);
    std::vector<Lid> lids;
    for (unsigned byte = 0; byte < smp.after.bytes.size(); ++byte) {
        if (smp.before.bytes.at(byte) == smp.after.bytes.at(byte)) continue;
        if (attribute == SmpAttribute::lft) lids.push_back(modifier * kLidsPerBlock + byte);
        if (attribute == SmpAttribute::ar_lft && (lids.empty() || lids.back() != modifier * 16 + byte / 4))
            lids.push_back(modifier * 16 + byte / 4);
        if (attribute == SmpAttribute::mft)
            lids.push_back(kFirstMulticastLid + mft_block * kMlidsPerBlock + byte * 8 / kPortsPerMask);
    }
    return lids;
}

void BlindWrites::note(const sim::ServedSmp& smp, bool is_disputed) {
    const Block block{smp.entry.node, smp.request.smp_attribute(), smp.request.modifier()};
    Time& newest = newest_[block];
    const bool is_late = smp.sent_at < newest;
    newest = std::max(newest, smp.sent_at);
    if (!is_late && !is_disputed) disputed_.erase(block);
    if (!is_late && smp.is_set()) late_.erase(block);
    if (smp.before == smp.after || (!is_late && !is_disputed)) return;
    saw_late_set_ |= is_late;
    Change& change = is_late ? late_[block] : disputed_[block];
    change.writer = smp.sender;
    for (const Lid lid : changed_lids(smp)) change.lids.insert(lid);
}

void BlindWrites::forget(NodeId node) {
    const auto is_on_node = [node](const auto& entry) { return entry.first.node == node; };
    std::erase_if(late_, is_on_node);
    std::erase_if(disputed_, is_on_node);
}

void BlindWrites::omit(const Block& block, const Change& change, Traffic& traffic) {
    traffic.without_lids.insert(change.lids.begin(), change.lids.end());
    const bool steers_any_lid = block.attribute == SmpAttribute::sl2vl || block.attribute == SmpAttribute::ar_info ||
                                block.attribute == SmpAttribute::ar_groups;
    if (steers_any_lid) traffic.without_switches.insert(block.node);
}

void BlindWrites::omit_late(Traffic& traffic) const {
    for (const auto& [block, change] : late_) omit(block, change, traffic);
}

void BlindWrites::omit_foreign(PortRef manager, Traffic& traffic) const {
    for (const auto& [block, change] : disputed_)
        if (change.writer != manager) omit(block, change, traffic);
}

}  // namespace weft
