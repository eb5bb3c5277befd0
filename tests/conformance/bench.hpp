// What the production transport may expect of the kernel. The same program runs on Linux's ib_umad and on
// weft-sim's preload, so a rule that the imitation gets wrong fails on one of them.
// It runs on node0 of the tree that CMakeLists.txt names, after the manager on that node has stopped.
#pragma once

#include <condition_variable>
#include <deque>

#include "tests/conformance/peer.hpp"
#include "tests/support/catch.hpp"
#include "umad/umad_transport.hpp"

namespace weft::conformance {

/// For what must come. It only ends a hung test.
constexpr std::chrono::milliseconds kLong = 120s;
/// For what must not.
constexpr std::chrono::milliseconds kShort = 300ms;

inline std::uint64_t tid_of(const Message& message) { return Mad::from(message.mad).tid(); }

inline Message arrived(const std::optional<Message>& message) {
    REQUIRE(message);
    return *message;
}

class Mailbox {
public:
    void put(const Message& message) {
        const std::scoped_lock lock(mutex_);
        messages_.push_back(message);
        filled_.notify_one();
    }

    std::optional<Message> receive(std::chrono::milliseconds wait) {
        std::unique_lock lock(mutex_);
        if (!filled_.wait_for(lock, wait, [&] { return !messages_.empty(); })) return std::nullopt;
        Message message = std::move(messages_.front());
        messages_.pop_front();
        return message;
    }

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::deque<Message> messages_;
};

/// Runs what the transport posts at once, on the reader's thread. The transport asks for nothing else.
class DirectLoop final : public Scheduler {
public:
    void post(Action action) override { action(); }
    Time now() const override { std::abort(); }
    TimerId after(Duration /*delay*/, Action /*action*/) override { std::abort(); }
    void cancel(TimerId /*timer*/) override { std::abort(); }
    void offload(WorkQueue /*queue*/, Action /*work*/, Action /*done*/) override { std::abort(); }
};

/// The transport as a manager opens it, and another program on its port.
struct Bench {
    Bench() { open(); }

    void open() {
        transport.open(
            {[this](const Message& smp) { (Mad::from(smp.mad).method() == Method::trap ? traps : smps).put(smp); },
             [this](const Message& message) {
                 // Linux's own SA client asks for this whenever it likes.
                 if (Mad::from(message.mad).attribute_id() != CLASS_PORT_INFO) administration.put(message);
             }});
    }

    /// Apart from other SMPs, since they come at any time.
    Mailbox traps;
    Mailbox smps;
    Mailbox administration;
    DirectLoop loop;
    UmadTransport transport{port_under_test(), loop};
    Peer client;
};

}  // namespace weft::conformance
