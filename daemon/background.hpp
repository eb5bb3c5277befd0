// Running without systemd, as init scripts expect.
#pragma once

#include <string>

namespace weft {

/// Whether systemd watches this very process, and would take a fork for its end.
bool is_supervised();

/// Forks, so make it before any thread. Only the daemon returns from the constructor. The process that was started
/// exits with 0 once `report_started` is called, or with 1 if the daemon ends first.
class Detachment {
public:
    Detachment();

    /// Also lets go of the terminal, which has shown any complaint up to now.
    void report_started() const;

private:
    int parent_ = -1;
};

/// Holds our process id for as long as it lives.
class PidFile {
public:
    explicit PidFile(std::string path);
    PidFile(const PidFile&) = delete;
    PidFile& operator=(const PidFile&) = delete;
    ~PidFile();

private:
    std::string path_;
};

}  // namespace weft
