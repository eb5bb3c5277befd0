#pragma once

#include <mutex>

#include "transport/transport.hpp"

namespace weft::sa {

/// Sends the SA's MADs, except while the loop closes and reopens the transport.
class Sender {
public:
    explicit Sender(Transport& transport) : transport_(transport) {}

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
