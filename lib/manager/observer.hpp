#pragma once

#include "access/link_watch.hpp"
#include "access/retries.hpp"
#include "discover/discovery.hpp"
#include "discover/drift_watch.hpp"
#include "manager/sweep_queue.hpp"
#include "state/state.hpp"

namespace weft {

/// Owns the model, and what is known of the health of its devices. It alone lets discovery change the cabling. The
/// election needs the model before there is a role, so both roles share this.
class Observer {
public:
    struct Hooks {
        std::function<bool()> may_write;
        /// There is a sign of another writer.
        Action check_whole_fabric;
    };

    Observer(const LocalPort& port, SmpClient& smps, Scheduler& scheduler, State& state, EventSink& events,
             SweepQueue& queue, Hooks hooks);

    /// Reads what the queue asks for.
    TaskFor<Observation> observe();
    /// What we knew is worthless once somebody else has been in charge.
    void clear_model() { fabric_ = {}; }
    /// Takes an earlier model for the present one, until `clear_model`.
    void assume(Fabric fabric) { fabric_ = std::move(fabric); }
    /// Also what was held against devices.
    void forget();
    /// For a heavy sweep: all is tried again, but for links that flap.
    void release_devices();
    /// The kernel has taken our port away.
    void note_port_gone();

    SweepContext& context() { return context_; }
    const SweepContext& context() const { return context_; }
    Retries& retries() { return retries_; }
    LinkWatch& links() { return links_; }
    const LinkWatch& links() const { return links_; }
    DriftWatch& drift() { return drift_; }
    const DriftWatch& drift() const { return drift_; }
    /// As in the last `Observation`.
    bool has_link() const { return has_link_; }
    const std::string& obstacle() const { return obstacle_; }
    bool has_found_planes() const { return has_planes_; }

private:
    void note_own_link(const Observation& seen);

    const LocalPort& port_;
    SweepQueue& queue_;
    std::function<bool()> may_write_;
    Fabric fabric_;
    Quarantine quarantine_;
    SweepContext context_;
    Retries retries_;
    LinkWatch links_{context_};
    DriftWatch drift_;
    bool has_link_ = true;
    std::string obstacle_;
    bool has_planes_ = false;
};

}  // namespace weft
