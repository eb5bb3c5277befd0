#include "routing/repair/draft.hpp"

namespace weft::repair {

using Bytes = std::vector<std::uint8_t>;

Draft::Draft(std::vector<routing::Row> rows, std::uint32_t lid_limit) : rows_(std::move(rows)), owned_(rows_.size()) {
    for (std::uint32_t id = 0; id < rows_.size(); ++id)
        if (!rows_[id] || rows_[id]->size() != lid_limit) own(id).resize(lid_limit, WEFT_NO_PORT);
}

Bytes& Draft::own(std::uint32_t id) {
    if (!owned_[id]) {
        auto copy = rows_[id] ? std::make_shared<Bytes>(*rows_[id]) : std::make_shared<Bytes>();
        owned_[id] = copy.get();
        rows_[id] = std::move(copy);
    }
    return *owned_[id];
}

void Draft::set(std::uint32_t id, std::uint16_t lid, std::uint8_t port) {
    if (this->port(id, lid) != port) own(id)[lid] = port;
}

void Draft::clear(std::uint16_t lid) {
    for (std::uint32_t id = 0; id < rows_.size(); ++id) set(id, lid, WEFT_NO_PORT);
}

}  // namespace weft::repair
