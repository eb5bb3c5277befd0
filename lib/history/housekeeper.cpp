#include "history/housekeeper.hpp"

#include <SQLiteCpp/Transaction.h>

#include <filesystem>

#include "base/text.hpp"
#include "history/thinning.hpp"
#include "history/trimming.hpp"

namespace weft::history {
namespace {

constexpr Tick kAgingInterval = std::chrono::hours(1);
constexpr std::uint64_t kSmallestHistory = 4 * kMebibyte;

/// Of the limit, this is for the write-ahead log, and as much again for what is written before room is made.
std::uint64_t margin_of(std::uint64_t size) { return std::min<std::uint64_t>(size / 8, 32 * kMebibyte); }

std::uint64_t size_of_file(const std::string& path) {
    std::error_code absent;
    const std::uint64_t size = std::filesystem::file_size(path, absent);
    return absent ? 0 : size;
}

template <typename Work>
bool in_transaction(Database& database, Work work) {
    SQLite::Transaction transaction(database);
    const bool result = work();
    transaction.commit();
    return result;
}

}  // namespace

bool Housekeeper::step(const Limits& limits, Tick now) {
    if (limits != limits_) {
        limits_ = limits;
        last_aged_.reset();
        may_thin_ = true;
    }
    if (!last_aged_ || now - *last_aged_ >= kAgingInterval) {
        last_aged_ = now;
        return in_transaction(database_, [&] {
            drop_before(database_, now - limits.age);
            return true;
        });
    }
    if (may_thin_) may_thin_ = in_transaction(database_, [&] { return thin_once(database_, limits.size); });
    return may_thin_ || make_room(limits);
}

bool Housekeeper::make_room(const Limits& limits) {
    const std::uint64_t file = bytes_in("PRAGMA page_count");
    const std::uint64_t unused = bytes_in("PRAGMA freelist_count");
    if (!is_disk_short())
        frozen_size_.reset();
    else if (!frozen_size_)
        frozen_size_ = std::max(file + margin_of(file), kSmallestHistory);
    const std::uint64_t size = std::min(limits.size, frozen_size_.value_or(limits.size));
    const std::uint64_t margin = margin_of(size);
    const bool is_over = file - unused > size - 2 * margin;
    if (is_over && in_transaction(database_, [&] { return drop_some(database_); })) return true;
    problem_.clear();
    if (size < limits.size)
        problem_ = fmt::format("the history stays at {} MiB, because its disk is nearly full", size / kMebibyte);
    else if (is_over)
        problem_ = "the history has no room for the past of this fabric; raise history_size_mb";
    // Some unused pages stay, as they will soon be needed again.
    if (unused == 0 || (unused <= margin / 4 && file <= size - margin)) return false;
    const std::uint64_t page = Sql(database_, "PRAGMA page_size").only_number();
    database_.exec(fmt::format("PRAGMA incremental_vacuum({})", margin / 4 / page + 1));
    return bytes_in("PRAGMA page_count") < file;
}

void Housekeeper::checkpoint(const Limits& limits) {
    const std::string& path = database_.getFilename();
    const std::uint64_t log = size_of_file(path + "-wal");
    const std::uint64_t file = size_of_file(path);
    const std::uint64_t longest = margin_of(std::min(limits.size, frozen_size_.value_or(limits.size))) / 4;
    if (log <= longest && file <= bytes_in("PRAGMA page_count")) return;
    const bool is_held = Sql(database_, "PRAGMA wal_checkpoint(TRUNCATE)").only_number() != 0;
    if (is_held && log > longest && file + log > limits.size) fail("a reader does not let go of it");
}

std::uint64_t Housekeeper::bytes_in(const char* pragma) const {
    return Sql(database_, pragma).only_number() * Sql(database_, "PRAGMA page_size").only_number();
}

/// It takes twice the room to start growing again, so that pages which we give back do not end the shortage.
bool Housekeeper::is_disk_short() const {
    std::error_code unknown;
    const std::uint64_t available = std::filesystem::space(database_.getFilename(), unknown).available;
    return !unknown && available / (frozen_size_ ? 2 : 1) < keeps_free_;
}

}  // namespace weft::history
