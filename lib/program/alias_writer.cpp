#include "program/alias_writer.hpp"

#include "access/directed_routes.hpp"

namespace weft {

void AliasWriter::update(GuidTables&& changes) {
    for (auto& [guid, wanted] : changes) {
        ports_[guid].wanted = std::move(wanted);
        due_.insert(guid);
    }
    write_next();
}

void AliasWriter::follow(std::shared_ptr<const Snapshot> snapshot) {
    snapshot_ = std::move(snapshot);
    for (const auto& [guid, slots] : ports_) due_.insert(guid);
    write_next();
}

void AliasWriter::read_back() {
    for (const auto& [guid, slots] : ports_) {
        const PortRef port = snapshot_ ? snapshot_->by_guid(guid) : PortRef{};
        for (std::size_t first = 0; port && first < slots.written.size(); first += kGuidsPerBlock)
            batch_.get(target_of(snapshot_->fabric(), port), SmpAttribute::guid_info, first / kGuidsPerBlock,
                       [this, guid = guid, first](const Reply& reply) {
                           if (!reply.ok()) return;
                           for (unsigned i = 0; i < kGuidsPerBlock; ++i)
                               ports_[guid].written[first + i] = BitField{i * 64, 64}.read(reply.data.bytes);
                           due_.insert(guid);
                           write_next();
                       });
    }
}

void AliasWriter::write_next() {
    while (!is_writing_ && snapshot_ && !due_.empty()) {
        const Guid guid = *due_.begin();
        const PortRef port = snapshot_->by_guid(guid);
        auto& [wanted, written] = ports_[guid];
        const std::size_t blocks = (std::max(wanted.size(), written.size()) + kGuidsPerBlock - 1) / kGuidsPerBlock;
        for (std::vector<Guid>* slots : {&wanted, &written}) {
            slots->resize(std::max<std::size_t>(blocks, 1) * kGuidsPerBlock);
            slots->front() = guid;
        }
        const std::size_t slot = std::ranges::mismatch(wanted, written).in1 - wanted.begin();
        if (!port || slot == wanted.size()) {
            due_.erase(guid);
            continue;
        }
        const std::size_t first = slot - slot % kGuidsPerBlock;
        const std::vector<Guid> block(wanted.begin() + first, wanted.begin() + first + kGuidsPerBlock);
        Attribute data;
        for (unsigned i = 0; i < kGuidsPerBlock; ++i) BitField{i * 64, 64}.write(data.bytes, block[i]);
        is_writing_ = true;
        batch_.set(target_of(snapshot_->fabric(), port), SmpAttribute::guid_info, slot / kGuidsPerBlock, data,
                   [=, this, name = snapshot_->fabric().name(port)](const Reply& reply) {
                       is_writing_ = false;
                       if (reply.ok()) {
                           std::ranges::copy(block, ports_[guid].written.begin() + first);
                       } else {
                           context_.events.emit(event::kUnsupportedSetting.about(guid),
                                                "{} does not take its alias GUIDs ({}); weftctl sweep tries again",
                                                name, reply.problem());
                           due_.erase(guid);
                       }
                       write_next();
                   });
    }
}

}  // namespace weft
