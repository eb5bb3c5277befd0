// Subnet administration. It has a scheduler of its own and answers from the latest view, so that neither a sweep nor
// routing delays a reply, and no client delays a repair. Large tables are made on that scheduler's worker.
// Linux takes any status for a final error and asks again only after silence, so a request that cannot be answered
// yet is held, or else dropped.
//
// Requesters, path ends and members are EndPorts. The SA goes to the physical port only for cabling and link
// properties.
#pragma once

#include <atomic>

#include "sa/fair_queue.hpp"
#include "sa/latencies.hpp"
#include "sa/mirror.hpp"
#include "sa/query.hpp"
#include "sa/refusal_log.hpp"
#include "sa/reporter.hpp"
#include "sa/table_budget.hpp"
#include "sa/trust.hpp"

namespace weft::sa {

/// What the devices must be told.
struct Changes {
    /// How often `stop` had been called when these changes were made. A later call voids them.
    std::uint64_t term = 0;
    Attachments attachments;
    /// By port GUID, its aliases by slot.
    std::map<Guid, std::vector<Guid>> aliases;
    std::set<Guid> must_rejoin;
};

/// Its methods may be called on any thread, unless they say otherwise.
class Server {
public:
    static constexpr std::size_t kMostWaitingPerPort = 1024;
    static constexpr std::size_t kMostWaiting = 100'000;
    static constexpr std::size_t kMostTablesWaitingPerPort = 64;

    /// Called on the server's scheduler, as the log is.
    struct Hooks {
        std::function<void(Changes)> changed;
        std::function<void(Registrations)> store;
        Action tried_to_copy;
    };

    Server(Transport& transport, Scheduler& scheduler, EventSink& events, Hooks hooks, Registrations stored,
           TableBudget budget = TableBudget());

    /// Without a snapshot, requests are held.
    void serve(View view);
    /// The devices are about to change, and hosts may notice first. Until the next snapshot, but not for long, a
    /// request is held rather than refused.
    void expect_snapshot();
    /// We have handed over. Queries are answered from the last view until `fall_silent` or `serve`, also after `stop`.
    /// Sets and Deletes get no answer, so that their senders try again.
    void retire();
    void fall_silent();
    /// Only the master answers. A standby copies from `master`. Returns the term that follows.
    std::uint64_t stop(std::optional<MasterAddress> master = {});
    /// What the next registry is to start from.
    void inherit(Registrations registrations);
    /// Nothing is sent while the transport is not open.
    void set_open(bool is_open) { sender_.set_open(is_open); }
    void receive(const Message& message);
    /// Passes a device's trap on to subscribers.
    void forward(const Attribute& trap);
    /// Only while the scheduler is not running. Nothing unless we are master.
    std::optional<Registrations> registrations() const;

    std::uint64_t requests() const { return requests_; }
    std::uint64_t malformed() const { return malformed_; }
    Latencies latencies() const {
        const std::scoped_lock lock(mutex_);
        return latencies_;
    }
    bool idle() const { return chores_ == 0; }

private:
    /// What threads hand to the scheduler.
    struct Inbox {
        FairQueue quick{kMostWaitingPerPort, kMostWaiting};
        FairQueue large{kMostTablesWaitingPerPort, kMostWaiting};
        /// The latest, which the scheduler may not have taken up yet.
        std::shared_ptr<const View> view = std::make_shared<const View>();
        std::uint64_t term = 0;
        bool is_draining = false;
    };

    void post(Action action);
    void admit(const Request& request);
    /// These three need the lock.
    void post_view(View view);
    void enqueue(const Request& request);
    void start_draining();
    void drain();
    void hold(const Request& request);
    void release_held();
    void switch_to_view(std::shared_ptr<const View> view, std::uint64_t term);
    void watch_awaited_ports();
    void answer(const Request& request);
    void answer_large();
    std::optional<Query> query_for(const Request& request, const Aliases& aliases);
    bool may_be_outdated(const Query& query) const;
    void reply(const Request& request, const Query& query, const Bytes& bytes);
    void report_changes();
    void flush_changes();

    Scheduler& scheduler_;
    EventSink& events_;
    Hooks hooks_;
    Sender sender_;
    std::atomic<std::uint64_t> requests_ = 0;
    std::atomic<std::uint64_t> malformed_ = 0;
    std::atomic<unsigned> chores_ = 0;
    mutable std::mutex mutex_;
    Latencies latencies_;
    Inbox inbox_;

    // The scheduler's alone.
    std::shared_ptr<const View> view_ = inbox_.view;
    std::uint64_t term_ = 0;
    /// What the next registry starts from.
    Registrations inherited_;
    std::optional<Registry> registry_;
    std::optional<Reporter> reporter_;
    Mirror mirror_;
    RefusalLog refusals_;
    DropLog drops_{events_};
    TableBudget budget_;
    bool is_making_table_ = false;
    /// Tried again with the next snapshot, or after a while.
    FairQueue held_{kMostWaitingPerPort, kMostWaiting};
    Time expects_snapshot_until_{};
    Timer retry_;
    Timer flush_;
    Timer store_;
    Timer await_;
    /// Posted actions die with us.
    std::shared_ptr<void> alive_ = std::make_shared<char>();
};

}  // namespace weft::sa
