// Subnet administration. Requests are answered on the thread that receives them, from the latest snapshot, so
// neither a sweep nor routing delays a reply.
#pragma once

#include <atomic>
#include <mutex>

#include "sa/query.hpp"
#include "transport/transport.hpp"

namespace weft::sa {

class Server {
public:
    explicit Server(Transport& transport) : transport_(transport) {}

    /// Without a snapshot, requests are answered Busy.
    void serve(View view);
    /// Only the master answers.
    void stop();
    /// May be called on any thread.
    void receive(const Message& message);

    std::uint64_t requests() const { return requests_; }
    std::uint64_t malformed() const { return malformed_; }

private:
    Transport& transport_;
    std::mutex mutex_;
    View view_;
    std::atomic<std::uint64_t> requests_ = 0;
    std::atomic<std::uint64_t> malformed_ = 0;
};

}  // namespace weft::sa
