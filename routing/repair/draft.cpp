#include "routing/repair/draft.hpp"

#include <tbb/parallel_for.h>

namespace weft::repair {

using Bytes = std::vector<std::uint8_t>;

Draft::Draft(std::vector<routing::Row> rows, std::uint32_t lid_limit)
    : rows_(std::move(rows)), entries_(rows_.size()), owned_(rows_.size()), changed_lids_(lid_limit) {
    for (std::uint32_t id = 0; id < rows_.size(); ++id) {
        if (!rows_[id] || rows_[id]->size() != lid_limit) own(id, lid_limit);
        entries_[id] = rows_[id]->data();
    }
}

void Draft::own(std::uint32_t id, std::size_t length) {
    auto copy = rows_[id] ? std::make_shared<Bytes>(*rows_[id]) : std::make_shared<Bytes>();
    copy->resize(length, WEFT_NO_PORT);
    owned_[id] = copy->data();
    entries_[id] = copy->data();
    rows_[id] = std::move(copy);
}

void Draft::set(std::uint32_t id, std::uint16_t lid, std::uint8_t port) {
    if (this->port(id, lid) == port) return;
    if (!owned_[id]) own(id, rows_[id]->size());
    owned_[id][lid] = port;
    changed_lids_[lid] = true;
}

void Draft::own_all() {
    tbb::parallel_for(std::size_t{0}, rows_.size(), [this](std::size_t id) {
        if (!owned_[id]) own(id, rows_[id]->size());
    });
}

void Draft::clear(std::uint16_t lid) {
    for (std::uint32_t id = 0; id < rows_.size(); ++id) set(id, lid, WEFT_NO_PORT);
}

}  // namespace weft::repair
