// The Sets to the virtual ports of one adapter's port. The first of each kind is read back together with what it must
// not have touched, and is undone unless it did what we expect.
#pragma once

#include "discover/virtual_reader.hpp"
#include "plan/pkey_plan.hpp"

namespace weft {

/// The kinds of Set that one device has been seen to carry out on a virtual port.
struct VirtualChecks {
    bool pkeys = false;
    bool activation = false;
};

/// Each step returns whether it has worked, and otherwise leaves a `problem`.
class VirtualWriter {
public:
    /// `pkey_blocks` is the size of the physical port's table.
    VirtualWriter(PortLine& line, VirtualChecks& checks, Place place, unsigned pkey_blocks)
        : line_(line), checks_(checks), place_(std::move(place)), pkey_blocks_(pkey_blocks) {}

    /// `info` is the port's VirtualizationInfo. This also clears VPortStateChange, on a device that does so for a 1.
    TaskFor<bool> switch_to(bool is_enabled, Attribute info);
    /// `port.pkeys` must be known, and is null after a failure.
    TaskFor<bool> write_pkeys(VirtualPort& port, PKeys goal);
    /// Gives it that LID, if it needs one, and makes it Active.
    TaskFor<bool> activate(VirtualPort& port, Lid lid);

    /// It follows the port's name.
    const std::string& problem() const { return problem_; }
    /// The device did not do what we expect, and the Set has been undone. Any other failure may pass.
    bool is_contrary() const { return is_contrary_; }

private:
    struct Change {
        SmpAttribute attribute;
        std::uint32_t modifier;
        Attribute wanted;
        Attribute undo;
        std::function<bool(const Attribute&)> is_shown;
        /// Null for the physical port.
        const VirtualPort* port = nullptr;
        /// For a device that refuses `wanted`.
        std::optional<Attribute> otherwise;
    };

    TaskFor<bool> make(Change change, bool is_checked);
    /// What a change must leave as it is.
    TaskFor<std::vector<std::uint64_t>> read_bystanders(const Change& change);
    TaskFor<bool> has_gone(const VirtualPort& port);

    PortLine& line_;
    VirtualChecks& checks_;
    Place place_;
    unsigned pkey_blocks_;
    std::string problem_;
    bool is_contrary_ = false;
};

}  // namespace weft
