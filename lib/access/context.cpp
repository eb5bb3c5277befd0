#include "access/context.hpp"

#include "plan/m_key_plan.hpp"

namespace weft {
namespace {

using KeyCandidates = std::vector<std::optional<std::uint64_t>>;

std::vector<std::uint64_t> distinct(const KeyCandidates& keys) {
    std::vector<std::uint64_t> result;
    // A port without a key takes any, so 0 is only worth trying if there is nothing else.
    for (const auto& key : keys)
        if (key && *key != 0 && std::ranges::count(result, *key) == 0) result.push_back(*key);
    return result.empty() ? std::vector<std::uint64_t>{0} : result;
}

}  // namespace

void report_drift(EventSink& events, std::string_view table, Place place) {
    events.emit(event::kDrift.on(place), "{} has changed behind our back; writing it again", table);
}

std::vector<std::uint64_t> SweepContext::keys_behind(PortRef port) const {
    const PortRef peer = fabric[port].peer;
    const Port& near = fabric[fabric.end_port_of(port)];
    const bool looks_up = settings->m_key_lookup;
    KeyCandidates candidates{peer ? fabric[fabric.end_port_of(peer)].m_key : 0};
    if (looks_up) candidates.push_back(keys.key_behind(near.guid, port.number));
    // Whoever is there sees the key, so it must be neither a seed nor the own key of another port.
    if (!settings->m_key_per_port) {
        candidates.emplace_back(settings->m_key);
        // After a change of key, a device that was moved most likely has what its new neighbour had.
        if (looks_up) candidates.emplace_back(near.m_key);
    }
    if (looks_up && settings->m_key_per_port && protection_level_of(*settings) >= 2) {
        // A change of keys may have reached the port that was there, and it answers no other key.
        const auto& neighbours = keys.records()->neighbours;
        if (const auto last = neighbours.find({near.guid, port.number}); last != neighbours.end())
            std::ranges::copy(all_keys_of(last->second.first), std::back_inserter(candidates));
    }
    if (looks_up && !peer)
        for (const KeySeed& seed : keys.records()->seeds)
            if (!seed.is_per_port) candidates.emplace_back(seed.m_key);
    return distinct(candidates);
}

std::vector<std::uint64_t> SweepContext::keys_of(Guid port_guid) const {
    return distinct(
        {settings->m_key_lookup ? keys.key_of(port_guid) : std::nullopt, seed_of(*settings).key_for(port_guid)});
}

std::vector<std::uint64_t> SweepContext::all_keys_of(Guid port_guid) const {
    const std::vector<std::uint64_t> likeliest = keys_of(port_guid);
    KeyCandidates candidates(likeliest.begin(), likeliest.end());
    if (settings->m_key_lookup)
        for (const KeySeed& seed : keys.records()->seeds) candidates.emplace_back(seed.key_for(port_guid));
    return distinct(candidates);
}

}  // namespace weft
