// Takes switches onto adaptive routing and off it. Either way they keep their static ports, and no entry gets a group
// here, so no packet takes a turn that it could not take before.
#pragma once

#include "program/adaptive_trials.hpp"
#include "program/lft_writer.hpp"

namespace weft {

class AdaptiveSwitches {
public:
    AdaptiveSwitches(Writer& writer, LftWriter& lfts) : writer_(writer), fabric_(writer.fabric()), lfts_(lfts) {}

    /// Those that the plan leaves static, and those that another manager has left in a mode that Weft does not use.
    Task take_off_others();
    /// The switches must have their tops. One that does not do what is expected is put back, and stays static.
    Task switch_on();
    /// For those that were on already. An SL may be added only when each host has been told of it, or has its routes
    /// pinned.
    enum class Sls { no_more, as_set };
    Task follow_settings(Sls sls);
    /// Otherwise some switch cannot hold the plan's groups, and the model says so.
    bool are_as_planned() const { return are_as_planned_; }

private:
    /// 0 for a switch that is to be static.
    unsigned planned_capacity(NodeId id) const;
    std::vector<NodeId> writable_switches(const std::function<bool(NodeId)>& is_wanted);
    Task take_off(NodeId id);
    Task write_standard_lft(NodeId id, TrialSmps& smps);
    /// A switch that changes over follows all of its other table at once, and old entries there could close a loop.
    /// If it has any, this lowers its top below them and returns true. Both give the switch up if it does not follow.
    TaskFor<bool> hide_stale_entries(NodeId id, TrialSmps& smps, LaidOutLft wanted);
    Task replace_hidden_entries(NodeId id, TrialSmps& smps, LaidOutLft wanted);
    Task set_top(NodeId id, TrialSmps& smps, unsigned top);
    Task check_that_sets_take(NodeId id, TrialSmps& smps);
    void give_up(NodeId id, SmpAttribute attribute, const Reply& reply);
    void refuse(NodeId id, std::string cause);
    Task change(NodeId id);
    Attribute next_ar_info(NodeId id, Sls sls) const;
    Task update(NodeId id, Sls sls);
    /// These return what the switch did that was not expected, or nothing.
    TaskFor<std::string> enable(NodeId id, TrialSmps& smps);
    TaskFor<std::string> set_ar_info(NodeId id, TrialSmps& smps, Attribute wanted);
    TaskFor<std::string> fill(NodeId id, TrialSmps& smps, bool is_filled);
    TaskFor<std::string> try_groups(NodeId id, TrialSmps& smps);
    Task back_out(NodeId id, std::string answer);

    Writer& writer_;
    const Fabric& fabric_;
    LftWriter& lfts_;
    bool are_as_planned_ = true;
    /// The running switches that dropped packets between the Set of ARInfo and those of their entries.
    std::size_t refilled_ = 0;
};

}  // namespace weft
