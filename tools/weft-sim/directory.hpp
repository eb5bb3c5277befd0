#pragma once

#include <filesystem>
#include <optional>

namespace weft::sim {

/// Holds a simulation's socket, sysfs, and its managers' state and logs.
class PrivateDirectory {
public:
    /// A directory that the user names is kept. Throws if another simulation is using it.
    explicit PrivateDirectory(const std::optional<std::string>& named);
    PrivateDirectory(const PrivateDirectory&) = delete;
    PrivateDirectory& operator=(const PrivateDirectory&) = delete;
    ~PrivateDirectory();

    const std::filesystem::path& path() const { return path_; }
    bool is_kept() const { return is_kept_; }

private:
    void remove_live_files() const;

    std::filesystem::path path_;
    bool is_kept_;
    int lock_ = -1;
};

/// Returns once no simulation is using the directory.
void await_simulation_end(const std::filesystem::path& directory);

}  // namespace weft::sim
