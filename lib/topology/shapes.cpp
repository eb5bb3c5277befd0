#include "topology/shapes.hpp"

#include "base/text.hpp"
#include "topology/random_graph.hpp"

namespace weft::shapes {
namespace {

using Switches = std::vector<NodeId>;
constexpr unsigned kRadix = kMostPortsPerDevice;

std::string host_name(unsigned index) { return fmt::format("node{} mlx5_0", index); }

/// Numbers hosts across the whole fabric. They take a switch's lowest ports, so attach them before other cables.
class Hosts {
public:
    Hosts(FabricBuilder& builder, Parameters& parameters, unsigned usual)
        : builder_(builder), per_switch_(parameters.number("hosts", usual, 0, kRadix)) {}

    unsigned per_switch() const { return per_switch_; }
    void attach(const Switches& switches) {
        for (const NodeId owner : switches)
            for (unsigned i = 0; i < per_switch_; ++i) builder_.connect(owner, builder_.add_host(host_name(count_++)));
    }

private:
    FabricBuilder& builder_;
    unsigned per_switch_;
    unsigned count_ = 0;
};

Switches add_switches(FabricBuilder& builder, std::string_view prefix, unsigned count, unsigned first = 0,
                      unsigned ports = 0) {
    Switches result;
    for (unsigned i = 0; i < count; ++i)
        result.push_back(builder.add_switch(fmt::format("{}{}", prefix, first + i), ports));
    return result;
}

struct TreeSize {
    unsigned leaves;
    unsigned spines;
    unsigned trunk = 1;
};

/// A two-level tree, whose switches are numbered after those of `index` others. Returns the spines.
Switches add_tree(FabricBuilder& builder, Hosts& hosts, TreeSize size, unsigned index = 0) {
    const Switches leaves = add_switches(builder, "leaf", size.leaves, index * size.leaves);
    Switches spines = add_switches(builder, "spine", size.spines, index * size.spines);
    hosts.attach(leaves);
    for (const NodeId leaf : leaves)
        for (const NodeId spine : spines)
            for (unsigned i = 0; i < size.trunk; ++i) builder.connect(leaf, spine);
    return spines;
}

/// Puts `trunk` cables between each pair of groups. Within a group the switches take turns.
void join_groups(FabricBuilder& builder, const std::vector<Switches>& groups, unsigned trunk) {
    std::vector<unsigned> turns(groups.size());
    const auto next_of = [&](std::size_t group) { return groups[group][turns[group]++ % groups[group].size()]; };
    for (std::size_t a = 0; a < groups.size(); ++a)
        for (std::size_t b = a + 1; b < groups.size(); ++b)
            for (unsigned i = 0; i < trunk; ++i) builder.connect(next_of(a), next_of(b));
}

using Extents = std::vector<unsigned>;
constexpr unsigned kMostDimensions = 16;

Extents parse_extents(const std::string& text) {
    const std::string lower = lower_case(text);
    Extents extents;
    for (const std::string_view piece : split(lower, "x")) {
        const std::uint64_t extent = parse_number(trim(piece), 10).value_or(0);
        if (extent == 0 || extent > kMostDevices) fail("size must be like 6x6x8, not {}", quote(text));
        extents.push_back(extent);
    }
    if (std::ssize(extents) != std::ranges::count(lower, 'x') + 1) fail("size must be like 6x6x8, not {}", quote(text));
    if (extents.size() > kMostDimensions) fail("more dimensions than the limit of {}", kMostDimensions);
    return extents;
}

unsigned count_points(const Extents& extents) {
    std::uint64_t count = 1;
    for (const unsigned extent : extents) {
        count *= extent;
        if (count > kMostDevices) fail("more devices than the limit of {}", kMostDevices);
    }
    return count;
}

/// The last coordinate changes fastest.
std::string grid_name(const Extents& extents, unsigned index) {
    std::string suffix;
    for (auto extent = extents.rbegin(); extent != extents.rend(); index /= *extent++)
        suffix.insert(0, fmt::format("-{}", index % *extent));
    return "sw" + suffix;
}

/// A line of two has one neighbour, and needs ports for one direction only.
unsigned directions(unsigned extent) { return std::min(extent - 1, 2U); }

/// A port leads the same way on every switch, so those at the edge of a mesh stay empty.
void add_grid(FabricBuilder& builder, Parameters& parameters, const Extents& extents, bool wrap) {
    Hosts hosts(builder, parameters, 1);
    const unsigned trunk = parameters.number("trunk", 1, 1, kRadix);
    unsigned ports = hosts.per_switch();
    for (const unsigned extent : extents) ports += directions(extent) * trunk;
    Switches switches(count_points(extents));
    for (unsigned i = 0; i < switches.size(); ++i) switches[i] = builder.add_switch(grid_name(extents, i), ports);
    hosts.attach(switches);

    unsigned stride = switches.size();
    unsigned upward = hosts.per_switch() + 1;
    for (const unsigned extent : extents) {
        stride /= extent;
        const unsigned downward = extent > 2 ? upward + trunk : upward;
        for (unsigned from = 0; from < switches.size(); ++from) {
            const bool at_edge = from / stride % extent == extent - 1;
            if (at_edge && !(wrap && extent > 2)) continue;
            const unsigned to = at_edge ? from - (extent - 1) * stride : from + stride;
            for (unsigned i = 0; i < trunk; ++i)
                builder.connect({switches[from], static_cast<std::uint8_t>(upward + i)},
                                {switches[to], static_cast<std::uint8_t>(downward + i)});
        }
        upward += directions(extent) * trunk;
    }
}

}  // namespace

void pair(FabricBuilder& builder, Parameters& /*parameters*/) {
    const NodeId first = builder.add_host(host_name(0));
    builder.connect(first, builder.add_host(host_name(1)));
}

void fat_tree(FabricBuilder& builder, Parameters& parameters) {
    const TreeSize size{parameters.number("leaves", 36, 1, kRadix), parameters.number("spines", 18, 0, kRadix),
                        parameters.number("trunk", 1, 1, kRadix)};
    if (size.spines == 0 && size.leaves > 1) fail("spines=0 needs leaves=1, since only spines join leaves");
    Hosts hosts(builder, parameters, size.spines != 0 ? size.spines : 8);
    add_tree(builder, hosts, size);
}

void fat_tree3(FabricBuilder& builder, Parameters& parameters) {
    const unsigned radix = parameters.number("radix", 8, 2, kRadix);
    if (radix % 2) fail("radix must be even, not {}", radix);
    const unsigned half = radix / 2;
    const unsigned pods = parameters.number("pods", radix, 1, radix);
    Hosts hosts(builder, parameters, half);
    const Switches cores = add_switches(builder, "core", half * half);
    for (unsigned pod = 0; pod < pods; ++pod) {
        const Switches spines = add_tree(builder, hosts, {half, half}, pod);
        for (unsigned core = 0; core < cores.size(); ++core) builder.connect(spines[core / half], cores[core]);
    }
}

void islands(FabricBuilder& builder, Parameters& parameters) {
    const unsigned count = parameters.number("islands", 4, 1, kRadix);
    const TreeSize size{parameters.number("leaves", 8, 1, kRadix), parameters.number("spines", 4, 1, kRadix),
                        parameters.number("trunk", 1, 1, kRadix)};
    Hosts hosts(builder, parameters, size.spines);
    const unsigned uplinks = parameters.number("uplinks", 2, 1, kRadix);
    const Switches cores =
        add_switches(builder, "core", parameters.number("cores", size.spines, 1, size.spines * uplinks));
    for (unsigned island = 0; island < count; ++island) {
        const Switches spines = add_tree(builder, hosts, size, island);
        for (unsigned cable = 0; cable < size.spines * uplinks; ++cable)
            builder.connect(spines[cable / uplinks], cores[cable % cores.size()]);
    }
}

void mesh(FabricBuilder& builder, Parameters& parameters) {
    add_grid(builder, parameters, parse_extents(parameters.text("size").value_or("6x6x6")), /*wrap=*/false);
}

void torus(FabricBuilder& builder, Parameters& parameters) {
    add_grid(builder, parameters, parse_extents(parameters.text("size").value_or("5x5x5")), /*wrap=*/true);
}

void hypercube(FabricBuilder& builder, Parameters& parameters) {
    add_grid(builder, parameters, Extents(parameters.number("dimensions", 4, 1, kMostDimensions), 2), /*wrap=*/false);
}

void dragonfly(FabricBuilder& builder, Parameters& parameters) {
    std::vector<Switches> groups(parameters.number("groups", 9, 1, kMostDevices));
    const unsigned size = parameters.number("switches", 4, 1, kRadix);
    Hosts hosts(builder, parameters, 2);
    for (unsigned index = 0; index < groups.size(); ++index) {
        const Switches& group = groups[index] = add_switches(builder, fmt::format("sw-{}-", index), size);
        hosts.attach(group);
        for (unsigned a = 0; a < size; ++a)
            for (unsigned b = a + 1; b < size; ++b) builder.connect(group[a], group[b]);
    }
    join_groups(builder, groups, parameters.number("trunk", 1, 1, kRadix));
}

void dragonfly_plus(FabricBuilder& builder, Parameters& parameters) {
    std::vector<Switches> groups(parameters.number("groups", 5, 1, kMostDevices));
    const TreeSize size{parameters.number("leaves", 4, 1, kRadix), parameters.number("spines", 4, 1, kRadix)};
    Hosts hosts(builder, parameters, size.spines);
    for (unsigned index = 0; index < groups.size(); ++index) groups[index] = add_tree(builder, hosts, size, index);
    join_groups(builder, groups, parameters.number("trunk", size.spines, 1, kRadix));
}

void random(FabricBuilder& builder, Parameters& parameters) {
    const unsigned count = parameters.number("switches", 16, 3, kMostDevices);
    const unsigned degree = parameters.number("degree", std::min(4U, count - 1), 2, std::min(count - 1, kRadix));
    if (count * degree % 2) fail("switches or degree must be even, since a cable has two ends");
    Hosts hosts(builder, parameters, 1);
    const Switches switches = add_switches(builder, "sw", count, 0, hosts.per_switch() + degree);
    hosts.attach(switches);
    for (const auto& [a, b] : random_regular_graph(count, degree, parameters.seed()))
        builder.connect(switches[a], switches[b]);
}

}  // namespace weft::shapes
