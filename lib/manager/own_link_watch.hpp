#pragma once

#include "manager/role.hpp"

namespace weft {

/// Has a sweep start when the master's own link has gone down or has bounced. No trap can reach us then, and no host
/// can reach the SA. The Gets stay inside our own adapter.
class OwnLinkWatch {
public:
    explicit OwnLinkWatch(const Services& services);

private:
    void poll();

    const Services& services_;
    Batch batch_;
    Timer timer_;
};

}  // namespace weft
