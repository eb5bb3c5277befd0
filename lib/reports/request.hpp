// What the commands share: reading a request, and naming things in an answer.
#pragma once

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "history/reader.hpp"
#include "reports/reports.hpp"
#include "reports/times.hpp"

namespace weft {
struct HostedPort;
}

namespace weft::control {

/// Reports name the model of `RouteSpread` by this wherever their figures come from it.
constexpr const char* kSpreadModel = "even spreading";

struct Request {
    const Json& fields;
    const Status& status;

    /// Each throws an Error if what it returns is missing.
    std::string text(const char* name) const;
    const Snapshot& subnet() const;
    /// The same, for a manager that knows the routes.
    const Snapshot& routed_subnet() const;
    const history::Reader& history() const;

    /// A time as `parse_end_time` takes it, or a number. Nothing if the field is absent.
    std::optional<WallTime> moment(const char* name) const;
    /// From "since" and "until". An end that is not given is open.
    history::Period period() const;
    bool has_period() const { return fields.contains("since") || fields.contains("until"); }
    /// A whole number from 1 to `most`, which may be given as text.
    unsigned count_or(const char* name, unsigned otherwise, unsigned most) const;

    std::string text_or(const char* name, const char* otherwise) const {
        return fields.contains(name) ? text(name) : otherwise;
    }
    bool flag(const char* name) const {
        return fields.contains(name) && (fields[name] == true || fields[name] == "true");
    }
};

/// `NODE:PORT`, an adapter with one cable, or for a whole switch its port 0.
PortRef find_link_or_switch(const Fabric& fabric, std::string_view text);
/// What to type for that port, quoted for a shell.
std::string operand_for(const Fabric& fabric, PortRef port);
/// The node, or the virtual port with its host. The GUID if the port is absent.
std::string port_owner(const Snapshot& snapshot, Guid guid);
/// "a, b, c and 12 more"
std::string some_names(const Fabric& fabric, const std::vector<PortRef>& ports);

const char* word_for(SmState state);
const char* word_for(PortState state);
const char* word_for(NodeType type);
/// An object copies all its members each time that it grows, which matters in a list of thousands.
Json object_with_room(std::size_t members);
/// A node's name and GUID, and the port's number.
Json named_place(Place place, const std::string& name);
Json link_end(const Fabric& fabric, PortRef port);
Json virtual_port_report(const Fabric& fabric, const HostedPort& hosted);
/// Each cable once, by the end on a switch if it has one.
std::vector<PortRef> cables_of(const Fabric& fabric);

}  // namespace weft::control
