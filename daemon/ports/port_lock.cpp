#include "daemon/ports/port_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "base/error.hpp"

namespace weft {

PortLock::PortLock(const std::string& path, const LocalPort& port, EventSink& log)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660)) {
    if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
    if (errno == EWOULDBLOCK) {
        close(descriptor_);
        fail("another weftd is running on {} port {} ({:#018x}): it holds {}", port.device, port.number, port.guid,
             path);
    }
    log.emit(event::kLocalPort.at(Level::warning), "cannot lock {}: {}; running without a lock", path,
             std::strerror(errno));
}

PortLock::~PortLock() {
    if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace weft
