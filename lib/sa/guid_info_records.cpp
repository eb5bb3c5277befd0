// GUIDInfoRecord: alias GUIDs.
#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

constexpr std::array<std::uint16_t, 12> kGuidInfoRecordWidths{16, 8, 8, 32, 64, 64, 64, 64, 64, 64, 64, 64};

unsigned guid_capacity(const Query& query, const EndPort& port) {
    return std::max(query.fabric()[port.physical].info[IB_PORT_GUID_CAP_F], 1U);
}

/// The slots that a Set or Delete names.
struct NamedSlots {
    std::uint16_t status = status::kOk;
    const EndPort* port = nullptr;
    std::vector<unsigned> slots;
};

NamedSlots named_slots(const Query& query) {
    using namespace guid_info_record;
    if (!query.has(kLid) || !query.has(kBlock)) return {status::kMissingComponents};
    const std::vector<const EndPort*> ports = query.visible_ports(kLid);
    if (ports.empty()) return {status::kNoRecords};
    // Whoever can give a port another's address can take that other's traffic.
    if (ports.front() != &query.requester && (!query.trusted || query.requester.virtual_port)) return {status::kDenied};
    NamedSlots named{status::kOk, ports.front()};
    const unsigned first = query[kBlock] * kGuidsPerBlock;
    if (first >= guid_capacity(query, *named.port)) return {status::kNoRecords};
    for (unsigned index = 0; index < kGuidsPerBlock; ++index) {
        if (!query.has(slot(index))) continue;
        if (first + index == 0) return {status::kInvalidRequest};
        if (first + index < guid_capacity(query, *named.port)) named.slots.push_back(first + index);
    }
    return named;
}

/// What a proxy has joined does not count, or any host could keep another from changing its aliases.
bool is_in_a_group(const Registry& registry, Guid port, Guid alias) {
    const auto found = registry.groups.by_port().find(port);
    return found != registry.groups.by_port().end() && std::ranges::any_of(found->second, [&](const auto& membership) {
               const auto& [mgid, guid] = membership;
               return guid == alias && !registry.groups.find(mgid)->members.at(guid).is_proxy();
           });
}

}  // namespace

std::array<std::uint8_t, guid_info_record::kSize> make_guid_info_record(const EndPort& port, unsigned block,
                                                                        const Aliases& aliases) {
    std::array<std::uint8_t, guid_info_record::kSize> record{};
    guid_info_record::kLid.write(record, port.lids.first);
    guid_info_record::kBlock.write(record, block);
    for (unsigned index = 0; index < kGuidsPerBlock; ++index)
        guid_info_record::slot(index).write(record, aliases.at(port.guid, block * kGuidsPerBlock + index));
    return record;
}

/// A table leaves out the blocks that are empty, unless it is of one port.
Answer guid_info_records(const Query& query) {
    using namespace guid_info_record;
    Answer answer(kSize);
    for (const EndPort* port : query.visible_ports(kLid)) {
        const auto held = query.aliases.all().find(port->guid);
        const std::size_t used = held == query.aliases.all().end() ? 1 : held->second.size();
        for (unsigned block = 0; block * kGuidsPerBlock < (query.has(kLid) ? guid_capacity(query, *port) : used);
             ++block) {
            const auto record = make_guid_info_record(*port, block, query.aliases);
            if (query.matches(record, kGuidInfoRecordWidths, query.mask & ~kLid.mask())) answer.add(record);
        }
    }
    return answer;
}

/// A slot that cannot be set stays as it was, which the reply shows.
Answer set_aliases(const Query& query, Registry& registry) {
    const NamedSlots named = named_slots(query);
    if (named.status != status::kOk) return Answer::refusal(named.status);
    const Guid port = named.port->guid;
    for (const unsigned slot : named.slots) {
        const Guid held = registry.aliases()->at(port, slot);
        Guid wanted = query[guid_info_record::slot(slot % kGuidsPerBlock)];
        if (wanted == 0) wanted = held != 0 ? held : registry.generate_alias(query.view);
        if (registry.aliases()->find(query.end_ports(), wanted) || is_in_a_group(registry, port, held)) continue;
        registry.set_alias(port, slot, wanted);
    }
    return Answer::of(make_guid_info_record(*named.port, query[guid_info_record::kBlock], *registry.aliases()));
}

Answer delete_aliases(const Query& query, Registry& registry) {
    const NamedSlots named = named_slots(query);
    if (named.status != status::kOk) return Answer::refusal(named.status);
    const Guid port = named.port->guid;
    for (const unsigned slot : named.slots)
        if (is_in_a_group(registry, port, registry.aliases()->at(port, slot))) return Answer::refusal(status::kDenied);
    for (const unsigned slot : named.slots) registry.set_alias(port, slot, 0);
    return Answer::of(make_guid_info_record(*named.port, query[guid_info_record::kBlock], *registry.aliases()));
}

}  // namespace weft::sa
