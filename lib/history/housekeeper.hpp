#pragma once

#include "history/database.hpp"
#include "history/limits.hpp"

namespace weft::history {

/// Keeps the file within its limits, in small steps, so that new records need not wait.
class Housekeeper {
public:
    /// The file stops growing while its disk has less than `keeps_free` bytes.
    Housekeeper(Database& database, std::uint64_t keeps_free) : database_(database), keeps_free_(keeps_free) {}

    void note_round() { may_thin_ = true; }
    /// False if there was nothing to do.
    bool step(const Limits& limits, Tick now);
    /// Empties the write-ahead log once that is long. Throws an Error if it cannot, and the files are over the limit.
    void checkpoint(const Limits& limits);
    /// Why the history is shorter than the limits allow, or empty.
    const std::string& problem() const { return problem_; }

private:
    bool make_room(const Limits& limits);
    std::uint64_t bytes_in(const char* pragma) const;
    bool is_disk_short() const;

    Database& database_;
    std::uint64_t keeps_free_;
    Limits limits_;
    std::optional<Tick> last_aged_;
    bool may_thin_ = true;
    /// The size that the file had when the disk ran short.
    std::optional<std::uint64_t> frozen_size_;
    std::string problem_;
};

}  // namespace weft::history
