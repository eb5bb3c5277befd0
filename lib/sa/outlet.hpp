#pragma once

#include <mutex>

#include "transport/transport.hpp"

namespace weft::sa {

/// The SA's way onto the wire. It is shut while the loop closes and reopens the transport.
class Outlet {
public:
    explicit Outlet(Transport& transport) : transport_(transport) {}

    void set_open(bool is_open) {
        const std::scoped_lock lock(mutex_);
        is_open_ = is_open;
    }
    /// Returns whether the kernel took it.
    bool send(const Address& to, ByteView mad, Patience patience = {}) {
        const std::scoped_lock lock(mutex_);
        return is_open_ && !transport_.send(to, mad, patience);
    }

private:
    Transport& transport_;
    std::mutex mutex_;
    bool is_open_ = false;
};

}  // namespace weft::sa
