#pragma once

#include <deque>

#include "sa/registry.hpp"
#include "sa/sender.hpp"

namespace weft::sa {

/// Sends notices to their subscribers, paced: a rack that boots makes a notice per host for every subscriber.
class Reporter {
public:
    Reporter(Scheduler& scheduler, Sender& sender, EventSink& events)
        : sender_(sender), events_(events), pace_(scheduler) {}

    void announce(const View& view, const Subscriptions& subscriptions, const Event& event);
    /// A device's trap.
    void forward(const View& view, const Subscriptions& subscriptions, const Attribute& trap);
    /// Takes the answer to a Report, or its timeout.
    void receive(const Message& message, Subscriptions& subscriptions);

private:
    struct Report {
        Guid port;
        Address to;
        std::shared_ptr<const Notice> notice;
    };

    void distribute(const View& view, const Subscriptions& subscriptions, const Notice& notice, const EndPort& subject);
    void send_some();

    Sender& sender_;
    EventSink& events_;
    std::deque<Report> waiting_;
    /// By TID, the subscriber's port and QP.
    std::map<std::uint32_t, std::pair<Guid, std::uint32_t>> unanswered_;
    std::uint32_t next_tid_ = 1;
    Timer pace_;
};

}  // namespace weft::sa
