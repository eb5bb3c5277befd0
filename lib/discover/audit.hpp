#pragma once

#include "access/context.hpp"
#include "plan/plan.hpp"

namespace weft {

/// Reads tables back, and compares them with the model. What differs is corrected or voided there as each answer
/// comes, so that the next plan writes it again, and so that an audit may be dropped at any moment. The cause may be
/// another manager or tool, a device that forgets, or a Set of ours that was overtaken by a newer one.
class Audit {
public:
    struct Findings {
        std::set<Drift> drift;
        /// Node GUIDs of the devices that did not answer.
        std::set<Guid> unread;
    };

    /// Nothing else may change the model while the audit lives.
    Audit(const SweepContext& context, Findings& findings)
        : context_(context), fabric_(context.fabric), findings_(findings), batch_(context.smps) {}

    /// Blocks are counted as those of the standard LFT, also on a switch that is on adaptive routing.
    void ask_lft(NodeId id, unsigned first_block, unsigned count);
    void ask_pkeys(NodeId id);
    void ask_reordered_sls(NodeId id);
    /// A switch has a map for each pair of ports. Each `lap` takes another input for every output.
    void ask_vl_maps(const Plan& plan, NodeId id, std::size_t lap);
    void ask_arbitration(const Plan& plan, NodeId id);
    Batch::Done done() const { return batch_.done(); }
    bool awaits(Guid node) const { return awaited_.contains(node) && awaited_.at(node) > 0; }

private:
    std::vector<PortRef> readable_ports(NodeId id) const;
    void ask_groups(NodeId id, unsigned first_block, unsigned count);
    /// Has the next plan read the switch's mode, groups and LFT again.
    void doubt_routes(NodeId id);
    void ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier,
             std::function<void(const Attribute&)> on_answer);
    /// Calls `on_drift` with the answer, if that does not show `believed`.
    void compare(PortRef port, SmpAttribute attribute, std::uint32_t modifier, const Attribute& believed,
                 std::function<void(const Attribute&)> on_drift);
    void note(PortRef port, std::string what) { findings_.drift.insert(context_.drift_at(port, std::move(what))); }

    const SweepContext& context_;
    const Fabric& fabric_;
    Findings& findings_;
    /// By node GUID, the answers that have yet to come.
    std::map<Guid, unsigned> awaited_;
    Batch batch_;
};

}  // namespace weft
