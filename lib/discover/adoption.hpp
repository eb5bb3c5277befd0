#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "policy/steering.hpp"

namespace weft {

/// Gives a master that has no partition policy the one that it finds on the fabric, so that it opens nothing up.
class Adoption {
public:
    struct Background {
        /// What was adopted before, or null.
        std::shared_ptr<const policy::Partitions> earlier;
        const policy::Steering& orders;
        /// The broadcast groups that hosts had joined under the last master.
        std::vector<policy::Group> groups;
        /// Nothing has been written since we became master.
        bool is_takeover = false;
        /// We have stood by for the last master, so `earlier` is what it had set a short while ago.
        bool has_stood_by = false;
    };

    Adoption(SweepContext& context, Background background) : context_(context), background_(std::move(background)) {}

    /// Reads the P_Keys of running ports. Those that cannot be read are added to `failures`, and then nothing is
    /// adopted.
    Task run(std::vector<Failure>& failures);
    /// Null if the policy stays as it is.
    const std::shared_ptr<const policy::Partitions>& policy() const { return policy_; }

private:
    Task adopt_first(std::vector<Failure>& failures);
    Task adopt_again(std::vector<Failure>& failures);
    void sort_ports();
    policy::Partitions adopted(const policy::Partitions* earlier) const;
    Task read(std::vector<PortRef> ports, std::vector<Failure>& failures);
    bool follows_another_manager() const;

    SweepContext& context_;
    Background background_;
    /// The end ports whose keys are adopted, and those that become limited members of the default partition.
    std::vector<PortRef> running_;
    std::vector<PortRef> idle_;
    /// Those whose virtual ports are to be adopted.
    std::vector<PortRef> carriers_;
    std::shared_ptr<const policy::Partitions> policy_;
};

/// What the operator must know while these adopted partitions are in force.
std::string adoption_problem(const policy::Partitions& partitions);

}  // namespace weft
