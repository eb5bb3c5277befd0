#pragma once

#include <atomic>
#include <functional>
#include <shared_mutex>

#include "history/database.hpp"

namespace weft::history {

/// Which file the history is in. One thread writes it, and any may read it. Every call may block.
class HistoryFile {
public:
    /// It takes the first of `earlier` that exists and is not in use, and otherwise `path`.
    HistoryFile(std::string path, std::vector<std::string> earlier)
        : path_(std::move(path)), earlier_(std::move(earlier)) {}
    HistoryFile(const HistoryFile&) = delete;
    HistoryFile& operator=(const HistoryFile&) = delete;
    ~HistoryFile() { release(); }

    /// These are for the writer. This one opens the file if need be, and throws if it cannot.
    Database& database();
    const std::string& path() const { return path_; }
    /// It is open, but somebody has removed it.
    bool is_gone() const;
    /// Another daemon may then take it.
    void release();
    /// Makes way for a new file, and returns the new name of the old one. It replaces one that was set aside before.
    std::string set_aside();
    /// Throws Damaged if a reader has found that.
    void check_readers();

    /// Runs `work` on a connection of its own, which sees one state of the file. Throws an Error.
    void read(const std::function<void(const Database&)>& work);

private:
    void claim();
    bool try_lock(const std::string& path);

    std::string path_;
    const std::vector<std::string> earlier_;
    int lock_ = -1;
    std::unique_ptr<Database> database_;
    /// Readers hold it, so that the file is not replaced under them. It guards `path_` and `is_readable_`.
    std::shared_mutex readers_;
    bool is_readable_ = false;
    std::atomic<bool> looks_damaged_ = false;
};

}  // namespace weft::history
