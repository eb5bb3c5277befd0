#pragma once

#include "sa/view.hpp"

namespace weft::sa {

/// The GUIDs that ports hold beside their own, as virtual functions do.
class Aliases {
public:
    /// The end port that has this GUID as its own or as an alias.
    const EndPort* find(const EndPorts& ports, Guid guid) const {
        if (const EndPort* port = ports.by_guid(guid)) return port;
        const auto found = owners_.find(guid);
        return found == owners_.end() ? nullptr : ports.by_guid(found->second);
    }
    /// Slot 0 is the port's own GUID. 0 for an empty slot.
    Guid at(Guid port, unsigned slot) const {
        const auto found = slots_.find(port);
        return slot == 0 ? port : found != slots_.end() && slot < found->second.size() ? found->second[slot] : 0;
    }
    /// `alias` is 0, or in use nowhere.
    void set(Guid port, unsigned slot, Guid alias) {
        std::vector<Guid>& slots = slots_[port];
        slots.resize(std::max<std::size_t>(slots.size(), slot + 1));
        owners_.erase(slots[slot]);
        slots[slot] = alias;
        if (alias != 0) owners_[alias] = port;
        while (!slots.empty() && slots.back() == 0) slots.pop_back();
        if (slots.empty()) slots_.erase(port);
    }
    /// By port GUID. The first slot of each is unused.
    const std::map<Guid, std::vector<Guid>>& all() const { return slots_; }

private:
    std::map<Guid, std::vector<Guid>> slots_;
    std::unordered_map<Guid, Guid> owners_;
};

}  // namespace weft::sa
