// Directed-route transactions. VL15 has no flow control and a device's agent is slow, so there are two windows,
// one for the wire and one per device, and devices take turns to fill them. An SMP that is overdue is most
// likely lost, and gives up its place on the wire, so that silent devices do not hold the others back.
// Overdue or not, no more are under way than the kernel sends, since it would hold the rest past our deadlines.
#pragma once

#include <coroutine>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <unordered_map>

#include "transport/set_permit.hpp"
#include "transport/transport.hpp"

namespace weft {

struct SmpLimits {
    unsigned on_wire = 32;
    unsigned per_device = 2;
    Patience patience{200ms, 3};
    /// For each try of an SL2VL Set with a wildcard, if it is longer. Such a Set has its device to itself.
    std::chrono::milliseconds long_timeout{500};
};

struct Target {
    Route route;
    /// Requests with the same key share a window.
    std::uint64_t device = 0;
    std::uint64_t m_key = 0;
    /// Silence says nothing about the other requests in this window, which do not wait for it either.
    bool independent = false;
};

struct Reply {
    bool answered = false;
    std::uint16_t status = 0;
    Attribute data;

    bool ok() const { return answered && status == status::kOk; }
    /// What went wrong, for a message.
    std::string problem() const { return answered ? status_text(status) : "no answer"; }
};
using OnReply = std::function<void(const Reply&)>;

struct SmpCounters {
    std::uint64_t gets = 0;
    std::uint64_t sets = 0;
    std::uint64_t timeouts = 0;
    std::uint64_t malformed = 0;
};

class SmpClient {
public:
    SmpClient(Transport& transport, Scheduler& scheduler)
        : transport_(transport), scheduler_(scheduler), deadline_(scheduler) {}

    void set_limits(const SmpLimits& limits) { limits_ = limits; }
    /// For every Set but those of SMInfo, which are the election's own. Without a gate all are granted.
    void set_gate(SetGate gate) { gate_ = std::move(gate); }
    /// Puts the Sets that were pending to the gate again, in their order.
    void release_sets();
    /// Takes a response or a timeout notice.
    void receive(const Message& message);
    /// Ends every request as unanswered. Only while the transport refuses to send.
    void fail_all();
    void count_malformed() { ++counters_.malformed; }
    const SmpCounters& counters() const { return counters_; }

private:
    friend class Batch;

    struct Group {
        std::size_t outstanding = 0;
        std::coroutine_handle<> waiter;
        bool abandoned = false;
    };
    struct Device;
    struct Request {
        Target target;
        Method method;
        SmpAttribute attribute;
        std::uint32_t modifier;
        Attribute data;
        OnReply on_reply;
        /// Null once nobody waits for the reply.
        std::shared_ptr<Group> group;
        unsigned busy_replies = 0;
        /// The device against whose window it counts, if it does.
        Device* place = nullptr;
    };
    /// It is kept only while it has requests, waiting or under way.
    struct Device {
        std::uint64_t key = 0;
        std::list<Request> waiting;
        unsigned in_flight = 0;
        bool has_turn = false;
        /// What it was sent last takes it long.
        bool is_occupied = false;
        /// It has answered, and nothing of it has become overdue since.
        bool is_prompt = false;
    };
    struct Flight {
        Request request;
        Time deadline;
        /// `Time::max()` once that has passed.
        Time overdue_at;
        /// The device said Busy: the deadline is the time to ask again.
        bool resting = false;
    };

    void submit(Request request);
    void forget(const std::shared_ptr<Group>& group, std::uint64_t device);
    bool has_room(const Device& device) const;
    bool has_room_on_wire() const;
    void offer_turn(Device& device);
    void fill_windows();
    static bool is_slow(const Request& request);
    SetPermit permit_for(const Request& request) const;
    void launch(Request request, SetPermit permit);
    void repeat(Request request);
    void watch(Time deadline);
    void note_overdue();
    void expire();
    Request take_out(std::uint32_t tid);
    void vacate(Request& request);
    void land(std::uint32_t tid, const Reply& reply);
    static void complete(Request& request, const Reply& reply);

    Transport& transport_;
    Scheduler& scheduler_;
    SmpLimits limits_;
    SmpCounters counters_;
    SetGate gate_;
    /// They have no place in any window, so that Gets go on.
    std::list<Request> pending_sets_;
    std::unordered_map<std::uint64_t, Device> devices_;
    std::deque<Device*> turns_;
    std::map<std::uint32_t, Flight> flights_;
    std::size_t overdue_ = 0;
    std::uint32_t next_tid_ = 1;
    Timer deadline_;
    Time watched_{};
};

/// Requests that are awaited together: `co_await batch.done()`. Handlers may add more. When a device stays
/// silent, the batch's other requests to it fail at once. Destroying a batch drops what it has not yet heard.
class Batch {
public:
    explicit Batch(SmpClient& client) : client_(client) {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() { group_->abandoned = true; }

    void get(const Target& target, SmpAttribute attribute, std::uint32_t modifier, OnReply on_reply,
             const Attribute& data = {}) {
        client_.submit({target, Method::get, attribute, modifier, data, std::move(on_reply), group_});
    }
    void set(const Target& target, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
             OnReply on_reply) {
        client_.submit({target, Method::set, attribute, modifier, data, std::move(on_reply), group_});
    }
    /// Stops waiting for one device. Only for use in a handler of this batch.
    void forget(std::uint64_t device) { client_.forget(group_, device); }
    bool idle() const { return group_->outstanding == 0; }

    struct Done {
        SmpClient::Group* group;
        bool await_ready() const { return group->outstanding == 0; }
        void await_suspend(std::coroutine_handle<> waiter) const { group->waiter = waiter; }
        void await_resume() const {}
    };
    Done done() const { return {group_.get()}; }

private:
    SmpClient& client_;
    std::shared_ptr<SmpClient::Group> group_ = std::make_shared<SmpClient::Group>();
};

}  // namespace weft
