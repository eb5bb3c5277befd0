#pragma once

#include "manager/hardware_log.hpp"
#include "manager/role.hpp"

namespace weft {

/// Keeps the record of the hardware that has been seen in step with the snapshots, off the loop. A standby that has a
/// copy of its master's record leaves it alone.
class HardwareWatch {
public:
    HardwareWatch(const Services& services, Action on_change);

    /// A sweep has ended, in any role.
    void note_sweep();
    /// See `Order::places`. The state has changed when this returns.
    void forget(const std::vector<Place>& places);
    bool idle() const { return !is_working_; }
    /// The names of the cables between switches that are missing, by their lower end.
    std::map<Place, std::string> lost_links() const;

private:
    /// All that the next record follows from.
    struct Look {
        std::shared_ptr<const Hardware> hardware;
        std::shared_ptr<const Snapshot> snapshot;
        std::shared_ptr<const policy::Partitions> partitions;
        /// By port GUID, the names of the managers that have shared the state and do not answer.
        std::map<Guid, std::string> absent_managers;

        bool operator==(const Look&) const = default;
    };
    struct Work;

    bool keeps_record() const;
    Look look() const;
    void conclude(Work& work);

    const Services& services_;
    Action on_change_;
    HardwareLog log_;
    /// With the record that came of it. Empty while another manager keeps the record.
    Look last_;
    bool is_working_ = false;
    /// `lost_links` is asked far more often than the record changes.
    mutable std::weak_ptr<const Hardware> listed_;
    mutable std::vector<Place> lost_trunks_;
    std::shared_ptr<void> alive_ = std::make_shared<char>();
};

}  // namespace weft
