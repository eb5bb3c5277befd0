#include "state/manager_memory.hpp"

#include "state/stored_json.hpp"

namespace weft {
namespace {

constexpr int kManagerFormat = 1;
constexpr std::size_t kMostMasters = 16;

std::vector<Guid> parse_masters(const nlohmann::json& json) {
    std::vector<Guid> masters;
    for (const nlohmann::json& guid : stored_list(json, "stood_by_for")) masters.push_back(stored_guid(guid));
    return masters;
}

}  // namespace

ManagerMemory::ManagerMemory(Store& store, EventSink& events, Guid local_port)
    : store_(store), events_(events), name_(fmt::format("weft-managers-{:016x}.json", local_port)) {
    try {
        if (store_.has(name_)) masters_ = parse_stored(store_.read(name_), kManagerFormat, parse_masters);
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem,
                     "cannot read which masters we have stood by for, so all count as strangers: {}", error.what());
    }
}

bool ManagerMemory::contains(Guid port_guid) const { return std::ranges::count(masters_, port_guid) > 0; }

void ManagerMemory::remember(Guid port_guid) {
    if (contains(port_guid)) return;
    if (masters_.size() >= kMostMasters) masters_.erase(masters_.begin());
    masters_.push_back(port_guid);
    save();
}

void ManagerMemory::forget(Guid port_guid) {
    if (std::erase(masters_, port_guid) > 0) save();
}

void ManagerMemory::save() {
    nlohmann::ordered_json json{{"format", kManagerFormat}, {"stood_by_for", nlohmann::json::array()}};
    for (const Guid master : masters_) json["stood_by_for"].push_back(guid_text(master));
    try {
        store_.update(name_, [text = json.dump(1) + "\n"](const TextFile&) { return text; });
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem, "cannot store which masters we have stood by for: {}", error.what());
    }
}

}  // namespace weft
