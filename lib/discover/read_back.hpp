// Reads the devices' tables back: a share after each periodic sweep, and all of them on demand.
//
// It works only between sweeps, in slices. A sweep ends the slice that is under way, so no repair waits for it. What
// was still unanswered goes to the back of the queue, where it holds nothing else up.
#pragma once

#include <deque>

#include "access/scope.hpp"
#include "discover/audit.hpp"
#include "multicast/table_writer.hpp"

namespace weft {

class ReadBack {
public:
    /// The model now knows of this drift, and a sweep must mend it.
    using OnDrift = std::function<void(const std::vector<Drift>&)>;

    ReadBack(SweepContext& context, OnDrift on_drift) : context_(context), on_drift_(std::move(on_drift)) {}

    /// The next devices and LFT blocks in turn: a lap takes 360 calls at most. The devices are added to `scope` too.
    void add_share(Scope& scope);
    void add_everything();

    /// `plan` may be null. It and `multicast` must last until the next `pause`.
    void resume(const Plan* plan, multicast::TableWriter& multicast);
    void pause();
    /// If sweeps have left it no time for long, reads for a moment. It must be paused.
    Task take_turn_if_starved(const Plan* plan, multicast::TableWriter& multicast);
    bool idle() const { return !task_.running(); }

private:
    enum class Table { pkeys, lft, mft, part_of_mft, sl2vl, arbitration };
    struct Reading {
        Table table;
        Guid node;
        /// The first LFT block, or the lap of the SL2VL maps.
        unsigned first = 0;
        unsigned blocks = 0;
        /// How often it has kept a slice waiting that a sweep ended.
        unsigned delays = 0;

        bool is_mft() const { return table == Table::mft || table == Table::part_of_mft; }
    };

    Task read_all(const Plan* plan, multicast::TableWriter& multicast);
    Task read_slice(const Plan* plan, multicast::TableWriter& multicast);
    void queue_everything(const Plan* plan);
    void ask(const Reading& reading, const Plan* plan);
    void review();
    void report_drift_found();

    SweepContext& context_;
    OnDrift on_drift_;
    std::deque<Reading> queue_;
    Audit::Findings findings_;
    std::set<Guid> drifted_mfts_;
    /// Under way.
    std::vector<Reading> slice_;
    std::optional<Audit> audit_;
    Time slice_started_{};
    bool wants_everything_ = false;
    /// While everything is being read: how many tables have differed.
    std::optional<std::size_t> differences_;
    Time last_turn_{};
    Time last_report_{};
    std::size_t next_device_ = 0;
    std::size_t next_block_ = 0;
    Task task_;
};

}  // namespace weft
