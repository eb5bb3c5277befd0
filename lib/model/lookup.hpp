#pragma once

#include <string_view>

#include "model/hosted_ports.hpp"

namespace weft {

/// The other end of a port's cable, or GUID 0 if it has none.
Place peer_place(const Fabric& fabric, PortRef port);
/// The node of a port, and that at the other end of its cable.
std::vector<Guid> guids_of_link(const Fabric& fabric, PortRef port);
/// By custom it is the name of the machine. It is in lower case, for comparing.
std::string first_word(std::string_view node_name);

/// The node that an operator means by a description, its first word, a node or port GUID, or a LID.
/// Throws an Error that lists the candidates if there is none or several.
NodeId find_node(const Fabric& fabric, std::string_view text);

/// The same for a port that has a LID. `NAME:2` picks one port of several.
PortRef find_end_port(const Fabric& fabric, std::string_view text);

/// `NAME:PORT`, for any port.
std::optional<PortRef> find_numbered_port(const Fabric& fabric, std::string_view text);

/// The virtual port that an operator means by its GUID, its own LID, its description or the first word of that.
/// Nothing if there is none, or if the text names a node: a guest must not take a host's place by its description.
/// Throws an Error if there are several.
std::optional<HostedPort> find_virtual_port(const Fabric& fabric, std::string_view text);

/// `find_end_port` for a long list, without a pass over the fabric for each item.
class EndPortIndex {
public:
    explicit EndPortIndex(const Fabric& fabric);

    PortRef find(std::string_view text) const;

private:
    void add_name(const std::string& name, NodeId node);

    const Fabric& fabric_;
    /// The nodes that a text in lower case, or a number, may stand for.
    std::unordered_multimap<std::string, NodeId> by_text_;
    std::unordered_multimap<std::uint64_t, NodeId> by_number_;
};

}  // namespace weft
