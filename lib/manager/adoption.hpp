#pragma once

#include "base/task.hpp"
#include "policy/steering.hpp"
#include "sweep/context.hpp"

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
    };

    Adoption(SweepContext& context, Background background) : context_(context), background_(std::move(background)) {}

    /// Reads the P_Keys of running ports. Those that cannot be read are added to `failures`, and then nothing is
    /// adopted.
    Task run(std::vector<Failure>& failures);
    /// Null if the policy stays as it is.
    const std::shared_ptr<const policy::Partitions>& policy() const { return policy_; }

private:
    Task read(std::vector<PortRef> ports, std::vector<Failure>& failures);
    bool follows_another_manager() const;

    SweepContext& context_;
    Background background_;
    std::shared_ptr<const policy::Partitions> policy_;
};

/// What the operator must know while these adopted partitions are in force.
std::string adoption_problem(const policy::Partitions& partitions);

}  // namespace weft
