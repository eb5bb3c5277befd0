#pragma once

#include <deque>
#include <map>

#include "transport/set_permit.hpp"
#include "transport/transport.hpp"

namespace weft {

/// Transactions with the devices' general services, such as congestion control. These travel by LID on data VLs,
/// and take no place in the SMP windows. Use it on the loop only.
class GmpClient {
public:
    /// Gets null if no answer came.
    using OnAnswer = std::function<void(const Mad* answer)>;

    GmpClient(Transport& transport, Scheduler& scheduler) : transport_(transport), scheduler_(scheduler) {}

    /// For the Sets of congestion control and of counters. Without a gate all are granted.
    void set_gate(SetGate gate) { gate_ = std::move(gate); }
    /// The caller limits how many are under way. `on_answer` is called later, unless `abandon` comes first.
    void ask(const Address& to, Mad request, Patience patience, OnAnswer on_answer);
    /// Takes a response or a timeout notice.
    void receive(const Message& message);
    void abandon() { flights_.clear(); }
    bool idle() const { return flights_.empty(); }

private:
    struct Flight {
        explicit Flight(Scheduler& scheduler) : deadline(scheduler) {}

        Timer deadline;
        MadClass mad_class = MadClass::performance;
        OnAnswer on_answer;
    };

    void send(std::uint32_t tid, const Address& to, const Mad& request, Patience patience);
    void land(std::uint32_t tid, const Mad* answer);

    Transport& transport_;
    Scheduler& scheduler_;
    SetGate gate_;
    std::map<std::uint32_t, Flight> flights_;
    std::uint32_t next_tid_ = 1;
};

}  // namespace weft
