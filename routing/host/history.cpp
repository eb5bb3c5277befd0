#include "routing/host/history.hpp"

#include <algorithm>

namespace weft::routing {
namespace {

const std::uint8_t* data_of(const Row& row) { return row ? row->data() : nullptr; }

}  // namespace

History::History(const Network& today, const Tables* earlier) : earlier_(earlier) {
    if (!earlier) return;
    const auto& old_switches = earlier->network->switches;
    for (const weft_switch& node : today.switches) {
        const auto found = std::ranges::lower_bound(old_switches, node.guid, {}, &weft_switch::guid);
        const bool known = found != old_switches.end() && found->guid == node.guid;
        old_numbers_.push_back(known ? found - old_switches.begin() : WEFT_NONE);
        lfts_.push_back(data_of(old_row(earlier->lfts, old_numbers_.size() - 1)));
        path_sls_.push_back(data_of(old_row(earlier->path_sls, old_numbers_.size() - 1)));
    }
    abi_ = {sizeof abi_,          lfts_.data(),        path_sls_.data(), earlier->network->lid_limit,
            earlier->memo.data(), earlier->memo.size()};
}

void History::share_unchanged_rows(Tables& tables) const {
    if (!earlier_) return;
    share_unchanged(tables.lfts, earlier_->lfts);
    share_unchanged(tables.path_sls, earlier_->path_sls);
}

Row History::old_row(const std::vector<Row>& rows, std::size_t number) const {
    return old_numbers_[number] < rows.size() ? rows[old_numbers_[number]] : nullptr;
}

void History::share_unchanged(std::vector<Row>& rows, const std::vector<Row>& old_rows) const {
    for (std::size_t number = 0; number < rows.size(); ++number) {
        const Row old = old_row(old_rows, number);
        if (old && rows[number] && *old == *rows[number]) rows[number] = old;
    }
}

}  // namespace weft::routing
