#pragma once

#include <sys/socket.h>

#include <future>
#include <map>

#include "control/commands.hpp"

namespace weft {

/// Names the users at the control socket. Use it on one thread, and not on the loop.
class LocalCallers {
public:
    control::Caller identify(const ucred& peer);

private:
    /// Empty if it is not known in time.
    std::string name_of(uid_t user);

    std::map<uid_t, std::shared_future<std::string>> names_;
};

}  // namespace weft
