#pragma once

#include "config/exposures.hpp"
#include "manager/order.hpp"
#include "state/state.hpp"

namespace weft {

/// The settings in force: the configured ones, with the partitions that were stored or adopted where they have none,
/// and the operators' orders on top.
class LivePolicy {
public:
    struct Hooks {
        /// Called whenever there are new settings, from the first `configure` on.
        Action changed;
        std::function<bool()> is_master;
    };

    LivePolicy(State& state, EventSink& events, Hooks hooks)
        : state_(state), events_(events), hooks_(std::move(hooks)) {}

    /// A null `router` keeps the engines. Throws an Error, and changes nothing, if there are no partitions to use.
    void configure(Settings settings, std::shared_ptr<const routing::Router> router);
    /// Only while none are configured.
    void adopt(const State::PartitionsPtr& partitions);
    /// The state has taken in another manager's orders or partitions.
    void follow_state();
    /// We have become master, so the configured partitions are those in force.
    void begin_term();
    /// For a drain, its end, or a change to a partition.
    void steer(const Order& order, bool is_master);
    /// Makes another manager's removals, by P_Key, our own orders.
    void withdraw(const std::map<std::uint16_t, policy::PartitionEdit>& edits);
    /// Forgets the revocations that the ports of `snapshot` have taken.
    void note_programmed(const Snapshot& snapshot);

    const std::shared_ptr<const Settings>& settings() const { return settings_; }
    /// With every key set to 0.
    const std::shared_ptr<const Settings>& public_settings() const { return public_settings_; }
    const std::shared_ptr<const routing::Router>& router() const { return router_; }
    const std::vector<Exposure>& exposures() const { return exposures_; }
    bool has_configured_partitions() const { return configured_.partitions != nullptr; }
    /// How the configured partitions differ from those that were copied from the master, or empty.
    std::string difference_from_master() const;

private:
    void apply(const State::PartitionsPtr& partitions, const policy::Steering& steering,
               const std::vector<OrderSubject>& ordered = {});
    void report_hidden_partitions();

    State& state_;
    EventSink& events_;
    Hooks hooks_;
    Settings configured_;
    std::shared_ptr<const routing::Router> router_;
    std::shared_ptr<const Settings> settings_;
    std::shared_ptr<const Settings> public_settings_;
    /// Those that the orders were last put on top of.
    State::PartitionsPtr base_;
    std::vector<Exposure> exposures_;
};

}  // namespace weft
