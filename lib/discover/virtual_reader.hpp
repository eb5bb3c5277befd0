// Reads the virtual ports of an adapter's port with Gets alone, and checks that the answers fit our layouts.
#pragma once

#include "access/port_line.hpp"
#include "model/virtual_ports.hpp"

namespace weft {

/// Which of the virtual ports that were known are read again. Each depth includes those before it.
enum class VirtualDepth {
    /// Those whose state has changed.
    states,
    /// Those in Init, which may have been replaced.
    starting,
    /// Those with another VPortInfo.
    identities,
    everything,
};

struct VirtualScope {
    VirtualDepth depth = VirtualDepth::states;
    /// These in any case.
    std::set<std::uint16_t> indexes;

    void add(const VirtualScope& more) {
        depth = std::max(depth, more.depth);
        indexes.insert(more.indexes.begin(), more.indexes.end());
    }
};

/// Each step returns whether all is well, and otherwise leaves a `problem`.
class VirtualReader {
public:
    /// `earlier` may be null.
    VirtualReader(PortLine& line, Guid port_guid, std::shared_ptr<const Virtualization> earlier)
        : line_(line), port_guid_(port_guid), earlier_(std::move(earlier)) {}

    TaskFor<bool> read_info();
    /// Whether the modifier selects a virtual port as we expect. A port that is switched off need not tell.
    TaskFor<bool> probe();
    /// After `read_info`. Only those that were in service, and still have their GUID and LID, stay in it.
    TaskFor<bool> read_ports(VirtualScope scope);

    const Virtualization& found() const { return found_; }
    /// It follows the port's name.
    const std::string& problem() const { return problem_; }

private:
    bool complain(std::string problem);
    bool is_ok(const Reply& reply, SmpAttribute attribute, unsigned index);
    TaskFor<bool> read_port(unsigned index, PortState state, const VirtualScope& scope);
    TaskFor<bool> has_changed_state(unsigned index, PortState state, Reply answer);
    TaskFor<bool> read_details(VirtualPort& port);
    void add(VirtualPort port);

    PortLine& line_;
    Guid port_guid_;
    std::shared_ptr<const Virtualization> earlier_;
    Virtualization found_;
    std::string problem_;
};

/// What VPortInfo tells of a virtual port. Any state but Init and Active counts as Down.
VirtualPort virtual_port_in(const Attribute& info, unsigned index);

/// Fills in `HeldPort::virtualization` of those `ports` that answer promptly. Of what `earlier` has, which may be null,
/// only the identities are read again.
Task look_at_virtual_ports(const SweepContext& context, std::vector<PortRef> ports, const Fabric* earlier);

}  // namespace weft
