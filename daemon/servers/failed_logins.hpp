#pragma once

#include <chrono>
#include <map>
#include <string>

namespace weft {

/// Shuts out an address that keeps guessing. It counts by address and not by user, so that a stranger cannot shut a
/// user out. A good login forgives nothing, or one user could guess another's password in between.
class FailedLogins {
public:
    using Moment = std::chrono::steady_clock::time_point;

    static constexpr unsigned kMostFailures = 5;
    /// An address is forgotten this long after its last failure.
    static constexpr std::chrono::seconds kMemory{60};
    static constexpr std::size_t kMostAddresses = 4096;

    /// Returns the number of this address's failures.
    unsigned note(const std::string& address, Moment now);
    bool shuts_out(const std::string& address, Moment now) const;

private:
    struct Failures {
        unsigned count = 0;
        Moment last;
    };
    std::map<std::string, Failures> by_network_;
};

}  // namespace weft
