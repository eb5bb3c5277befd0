#pragma once

#include <string>

#include "events/event.hpp"
#include "transport/transport.hpp"

namespace weft {

/// Keeps a second weftd off a port. The kernel lets go of it however the process ends.
class PortLock {
public:
    /// Throws an Error if another process holds it. A file that cannot be made is only worth a warning, since
    /// the port itself admits one manager.
    PortLock(const std::string& path, const LocalPort& port, EventSink& log);
    PortLock(const PortLock&) = delete;
    PortLock& operator=(const PortLock&) = delete;
    ~PortLock();

private:
    int descriptor_;
};

}  // namespace weft
