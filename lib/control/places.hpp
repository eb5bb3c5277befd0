// Where a daemon keeps its state, lock and socket, so that weftd and weftctl agree.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::control {

struct Places {
    std::string state_directory;
    std::string runtime_directory;
    /// The directory is in a place where others could have made it, and must be ours alone.
    bool must_be_private = false;

    static Places of_real_daemon();
    static Places of_simulation();

    std::string socket_path(std::uint64_t port_guid) const;
    std::string lock_path(std::uint64_t port_guid) const;
    /// In order of GUID. Some may be stale.
    std::vector<std::string> socket_paths() const;
    /// Throws an Error if a private directory exists and is not ours alone.
    void check_owner() const;
    /// Creates the runtime directory if it can; what then fails to open in it says why.
    void prepare() const;
};

/// A name for a Unix socket that fits in a sockaddr_un however long its directory's path is.
class SocketName {
public:
    explicit SocketName(const std::string& path);
    SocketName(const SocketName&) = delete;
    SocketName& operator=(const SocketName&) = delete;
    ~SocketName();

    /// Valid while this object lives.
    const std::string& text() const { return text_; }

private:
    int directory_ = -1;
    std::string text_;
};

}  // namespace weft::control
