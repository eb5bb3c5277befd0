#include "access/context.hpp"

namespace weft {
namespace {

std::vector<std::uint64_t> distinct(std::initializer_list<std::optional<std::uint64_t>> keys) {
    std::vector<std::uint64_t> result;
    // A port without a key takes any, so 0 is only worth trying if there is nothing else.
    for (const auto& key : keys)
        if (key && *key != 0 && std::ranges::count(result, *key) == 0) result.push_back(*key);
    return result.empty() ? std::vector<std::uint64_t>{0} : result;
}

}  // namespace

void report_drift(EventSink& events, std::string_view table) {
    events.emit(event::kDrift, "{} has changed behind our back; writing it again", table);
}

std::vector<std::uint64_t> SweepContext::keys_behind(PortRef port) const {
    const PortRef peer = fabric[port].peer;
    const Port& near = fabric[fabric.end_port_of(port)];
    if (!settings->m_key_lookup) return distinct({peer ? fabric[fabric.end_port_of(peer)].m_key : 0, settings->m_key});
    // After a change of key, a device that was moved most likely has what its new neighbour had.
    return distinct({peer ? fabric[fabric.end_port_of(peer)].m_key : 0, keys.key_behind(near.guid, port.number),
                     settings->m_key, near.m_key});
}

std::vector<std::uint64_t> SweepContext::keys_of(Guid port_guid) const {
    return distinct({settings->m_key_lookup ? keys.key_of(port_guid) : std::nullopt, settings->m_key});
}

}  // namespace weft
