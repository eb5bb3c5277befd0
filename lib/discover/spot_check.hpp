// Whether a standby's last look at the subnet still holds well enough to elect a master by it, and to serve from it.
// It takes one SMP for each end port and one for each LFT, which is a tenth of what a new master reads.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"

namespace weft {

class SpotCheck {
public:
    /// The model is the last look, with the LFTs that were copied from the master.
    explicit SpotCheck(SweepContext context) : context_(std::move(context)), fabric_(context_.fabric) {}

    /// Brings the PortInfo of the end ports up to date, and with it the list of managers. Returns what speaks against
    /// relying on the model, or nothing.
    TaskFor<std::string> run();
    /// The end ports that answered with the LID that they had, and that name one of the known managers.
    std::vector<PortRef> confirmed() const { return {confirmed_.begin(), confirmed_.end()}; }

private:
    Task drop_unplugged_managers();
    Task read_end_ports(std::vector<PortRef> ports);
    Task sample_lfts();
    void sample_lft(Batch& batch, NodeId id, unsigned turn);
    void note_end_port(PortRef ref, const Attribute& info);

    SweepContext context_;
    const Fabric& fabric_;
    std::vector<PortRef> managers_;
    std::set<Lid> manager_lids_;
    std::set<PortRef> confirmed_;
    std::string objection_;
};

}  // namespace weft
