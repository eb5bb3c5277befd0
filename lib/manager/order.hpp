#pragma once

#include "manager/status.hpp"

namespace weft {

namespace policy {
struct Job;
}

/// A change that an operator asks of a running manager.
struct Order {
    enum class Kind { drain, undrain, disable_port, enable_port, edit_partition, forget, start_job, end_job };

    Kind kind = Kind::drain;
    /// For a port, the switch's end comes first. What is to be forgotten is a cable by one end, or a node by port 0.
    std::vector<Place> places;
    /// The places or the partition, for the log.
    std::string subject;
    /// A drain that stays even if the routing cannot honour it: it was forced, or has been given before.
    bool is_kept = false;
    std::uint16_t pkey = 0;
    policy::PartitionEdit edit;
    /// Without its times. Of one that ends, only the ID counts.
    std::shared_ptr<const policy::Job> job;
};

struct OrderOutcome {
    /// Why the order has not been carried out, or has been undone. Empty otherwise.
    std::string refusal;
    /// Otherwise the order is only stored, for when this manager becomes master.
    bool is_master = false;
    /// The wait has ended while the manager was still at work on it.
    bool is_unfinished = false;
    /// What the devices do not hold yet: one sentence each. The manager goes on trying.
    std::vector<std::string> failures;
    /// Why a restart would undo the order, or empty.
    std::string unstored;
    /// The names of the other managers that do not have it on disk.
    std::vector<std::string> not_copied_to;
};

/// An order before its turn. The first two run off the loop, on the live model.
struct OrderRequest {
    /// Throws an Error to refuse it. It may be called more than once.
    std::function<Order(const Status&)> check;
    /// For `OrderOutcome::failures`.
    std::function<std::vector<std::string>(const Order&, const Status&)> find_failures;
    /// Called once, on the loop, unless the manager is destroyed without `finish`.
    std::function<void(const OrderOutcome&)> answer;
    /// Starts and ends of jobs have a queue of their own.
    bool is_about_job = false;
};

struct HandoverOutcome {
    /// Why the subnet has not been handed over, or empty.
    std::string refusal;
    Guid heir = 0;
    std::string name;
};

struct HandoverRequest {
    /// The port GUID of a standby, or 0 for the best.
    Guid heir = 0;
    /// This manager is about to stop, so the priorities decide again from then on.
    bool is_leaving = false;
    /// Called once, on the loop, unless the manager is destroyed first.
    std::function<void(const HandoverOutcome&)> answer;
};

}  // namespace weft
