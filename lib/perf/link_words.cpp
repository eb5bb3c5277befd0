#include "perf/link_words.hpp"

#include <numeric>

#include "base/text.hpp"

namespace weft::perf {
namespace {

/// Empty unless the two switches are neighbours on a grid.
std::string direction_towards(const routing::Tables& tables, Guid from, Guid to) {
    constexpr std::string_view kAxes = "xyzwabcdefghijk";
    if (!tables.roots.empty() || !tables.places.contains(from) || !tables.places.contains(to)) return {};
    const auto here = split(tables.places.at(from), ",");
    const auto there = split(tables.places.at(to), ",");
    for (std::size_t axis = 0; axis < std::min({here.size(), there.size(), kAxes.size()}); ++axis) {
        const std::uint64_t a = parse_number(here[axis]).value_or(0);
        const std::uint64_t b = parse_number(there[axis]).value_or(0);
        // Across the dateline, the way forward leads to a lower coordinate.
        if (a != b) return {b == a + 1 || a > b + 1 ? '+' : '-', kAxes[axis]};
    }
    return {};
}

}  // namespace

std::string end_name(const Snapshot& snapshot, PortRef port) {
    const Fabric& fabric = snapshot.fabric();
    const PortRef peer = fabric[port].peer;
    const std::string direction =
        peer && snapshot.tables()
            ? direction_towards(*snapshot.tables(), fabric[port.node].guid, fabric[peer.node].guid)
            : "";
    return direction.empty() ? fabric.name(port)
                             : fmt::format("{} {} ({})", fabric[port.node].name(), direction, port.number);
}

std::string link_name(const Snapshot& snapshot, PortRef port) {
    const PortRef peer = snapshot.fabric()[port].peer;
    return end_name(snapshot, port) + (peer ? " <-> " + end_name(snapshot, peer) : "");
}

std::string errors_text(const Counts& counts, Duration length) {
    std::vector<std::string> parts;
    for (unsigned i = 0; i < kErrorCounters; ++i)
        if (counts.at(i) > 0) parts.push_back(fmt::format("{} {}", counts.at(i), kCounters.at(i).words));
    if (length == Duration{}) return join(parts, ", ") + " from before the first reading";
    const double seconds = in_seconds(length);
    return fmt::format("{} in {:.0f} {}", join(parts, ", "), seconds < 120 ? seconds : seconds / 60,
                       seconds < 120 ? "s" : "min");
}

std::vector<LinkErrors> errors_by_link(const Fabric& fabric, const Round& round) {
    std::map<PortRef, LinkErrors> links;
    for (const auto& [place, counts] : round.errors) {
        const PortRef port{fabric.find(place.first), place.second};
        if (!port || port.number > fabric[port.node].port_count()) continue;
        LinkErrors& link = links[fabric[port].peer ? std::min(port, fabric[port].peer) : port];
        if (severity_of(counts) > severity_of(link.counts)) link.port = port;
        add_link_end(link.counts, counts);
    }
    std::vector<LinkErrors> result;
    result.reserve(links.size());
    for (const auto& [end, link] : links) result.push_back(link);
    std::ranges::stable_sort(result, std::greater(), [](const LinkErrors& link) { return severity_of(link.counts); });
    return result;
}

}  // namespace weft::perf
