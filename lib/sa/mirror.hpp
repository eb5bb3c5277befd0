#pragma once

#include "events/event.hpp"
#include "sa/sender.hpp"
#include "state/registrations.hpp"

namespace weft::sa {

/// Where a standby asks.
struct MasterAddress {
    Address address;
    std::uint64_t sa_key = 0;

    bool operator==(const MasterAddress&) const = default;
};

/// A standby's copy of the master's registrations. It uses trusted table queries, which any master answers.
class Mirror {
public:
    /// Gets nothing if a round has failed.
    using OnCopy = std::function<void(std::optional<Registrations>)>;

    Mirror(Scheduler& scheduler, Sender& sender, EventSink& events, OnCopy on_copy)
        : sender_(sender), events_(events), on_copy_(std::move(on_copy)), timer_(scheduler) {}

    /// Nothing stops it.
    void follow(const std::optional<MasterAddress>& master);
    /// Takes a response or a timeout notice.
    void receive(const Message& message);

private:
    void ask();
    void fail_round();
    void start_round(Duration delay);

    Sender& sender_;
    EventSink& events_;
    OnCopy on_copy_;
    std::optional<MasterAddress> master_;
    Registrations copy_;
    std::size_t table_ = 0;
    std::size_t bytes_ = 0;
    unsigned failures_ = 0;
    /// Of the query under way, or 0.
    std::uint32_t tid_ = 0;
    std::uint32_t queries_ = 0;
    Timer timer_;
};

}  // namespace weft::sa
