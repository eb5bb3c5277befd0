#include "history/history_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>

#include "base/text.hpp"

namespace weft::history {
namespace {

int open_or_create(const std::string& path) {
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0640);
    if (descriptor < 0) fail("{}", std::generic_category().message(errno));
    return descriptor;
}

}  // namespace

/// The lock is on a file of its own, since closing any descriptor of the database would drop SQLite's locks.
bool HistoryFile::try_lock(const std::string& path) {
    const int descriptor = open_or_create(path + ".lock");
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        ::close(descriptor);
        return false;
    }
    lock_ = descriptor;
    const std::unique_lock lock(readers_);
    path_ = path;
    return true;
}

void HistoryFile::claim() {
    std::error_code reported_by_open;
    std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), reported_by_open);
    for (const std::string& path : earlier_)
        if (!is_absent(path) && try_lock(path)) return;
    if (!try_lock(path_)) fail("another daemon is using it");
}

Database& HistoryFile::database() {
    if (database_) return *database_;
    if (lock_ < 0) claim();
    const std::unique_lock lock(readers_);
    is_readable_ = false;
    // SQLite would let everybody read a new file, and would open one that we may not write without a word.
    ::close(open_or_create(path_));
    database_ = open_for_writing(path_);
    is_readable_ = true;
    return *database_;
}

bool HistoryFile::is_gone() const { return database_ && is_absent(path_); }

void HistoryFile::release() {
    database_.reset();
    if (lock_ >= 0) ::close(lock_);
    lock_ = -1;
}

std::string HistoryFile::set_aside() {
    const std::unique_lock lock(readers_);
    is_readable_ = false;
    looks_damaged_ = false;
    database_.reset();
    std::string aside = path_ + ".damaged";
    std::error_code absent;
    std::filesystem::remove(aside + "-wal", absent);
    std::filesystem::rename(path_ + "-wal", aside + "-wal", absent);
    std::filesystem::remove(path_ + "-shm", absent);
    std::filesystem::rename(path_, aside);
    return aside;
}

void HistoryFile::check_readers() {
    if (looks_damaged_) throw Damaged("a query could not read it");
}

void HistoryFile::read(const std::function<void(const Database&)>& work) {
    const std::shared_lock lock(readers_);
    if (!is_readable_) fail("the history in {} is not open; see weftctl status", path_);
    try {
        Database database = open_for_reading(path_);
        database.exec("BEGIN");
        work(database);
    } catch (const std::exception& failure) {
        if (shows_damage(failure)) looks_damaged_ = true;
        fail("cannot read the history in {}: {}", path_, printable(failure.what()));
    }
}

}  // namespace weft::history
