#pragma once

#include <string>

#include "events/event.hpp"

namespace weft {

/// Keeps a second weftd off a port. The kernel lets go of it however the process ends.
class PortLock {
public:
    /// Throws an Error if another process holds it. A file that cannot be made is only worth a warning, since
    /// the port itself admits one manager.
    PortLock(const std::string& path, std::string_view port_name, EventSink& log);
    PortLock(const PortLock&) = delete;
    PortLock& operator=(const PortLock&) = delete;
    ~PortLock();

private:
    int descriptor_;
};

}  // namespace weft
