#pragma once

#include "routing/model/tables.hpp"

namespace weft::routing {

/// Earlier tables by today's switch numbers.
class History {
public:
    /// `earlier` may be null, and so may its rows.
    History(const Network& today, const Tables* earlier);
    History(const History&) = delete;
    History& operator=(const History&) = delete;

    /// Null unless the earlier tables are that engine's.
    const weft_previous* for_engine(const std::string& name) const {
        return earlier_ && earlier_->engine == name ? &abi_ : nullptr;
    }
    void share_unchanged_rows(Tables& tables) const;

private:
    Row old_row(const std::vector<Row>& rows, std::size_t number) const;
    void share_unchanged(std::vector<Row>& rows, const std::vector<Row>& old_rows) const;

    const Tables* earlier_;
    std::vector<std::size_t> old_numbers_;
    std::vector<const std::uint8_t*> lfts_;
    std::vector<const std::uint8_t*> path_sls_;
    weft_previous abi_{};
};

}  // namespace weft::routing
