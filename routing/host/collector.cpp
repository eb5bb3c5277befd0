#include "routing/host/collector.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kLongestExplanation = 1000;
constexpr unsigned kHighestVl = 15;

Collector& self(void* host) { return *static_cast<Collector*>(host); }

Row share(std::vector<std::uint8_t>& row) { return std::make_shared<const std::vector<std::uint8_t>>(std::move(row)); }

/// One more than the highest port of a row. The increment makes WEFT_NO_PORT the lowest, and the fixed length lets
/// the compiler use vector instructions.
unsigned ports_needed(std::span<const std::uint8_t> row) {
    constexpr std::size_t kAtOnce = 64;
    std::uint8_t most = 0;
    for (; row.size() >= kAtOnce; row = row.subspan(kAtOnce))
        for (const std::uint8_t port : row.first<kAtOnce>()) most = std::max<std::uint8_t>(most, port + 1);
    for (const std::uint8_t port : row) most = std::max<std::uint8_t>(most, port + 1);
    return most;
}

}  // namespace

Collector::Collector(std::shared_ptr<const Network> network)
    : tables_{std::move(network)}, network_(*tables_.network), lfts_(network_.switches.size()) {
    // Most of the time here goes to page faults.
    tbb::parallel_for_each(lfts_, [&](auto& row) { row.assign(network_.lid_limit, WEFT_NO_PORT); });
    for (auto& row : lfts_) lft_pointers_.push_back(row.data());
    tables_.multicast_parent.assign(lfts_.size(), WEFT_NONE);
    abi_.size = sizeof abi_;
    abi_.host = this;
    abi_.lfts = lft_pointers_.data();
    abi_.multicast_parent = tables_.multicast_parent.data();
    abi_.path_sls = [](void* host, std::uint32_t source) { return self(host).path_sls(source); };
    abi_.set_vl_maps = [](void* host, const std::uint8_t* classes, const weft_vl_map* maps, std::uint32_t count) {
        self(host).set_vl_maps(classes, maps, count);
    };
    abi_.add_root = [](void* host, std::uint32_t root) { self(host).tables_.roots.push_back(root); };
    abi_.explain = [](void* host, const char* text) {
        self(host).tables_.explanation = printable(std::string_view(text ? text : "").substr(0, kLongestExplanation));
    };
    abi_.place_switch = [](void* host, std::uint32_t id, const char* place) {
        if (const auto& switches = self(host).network_.switches; id < switches.size() && place)
            self(host).tables_.places[switches[id].guid] =
                printable(std::string_view(place).substr(0, kLongestExplanation));
    };
    abi_.leave_to_host = [](void* host, std::uint32_t changes) { self(host).tables_.left_to_host = changes; };
    abi_.set_group = [](void* host, std::uint32_t at, std::uint32_t to, const std::uint8_t* ports,
                        std::uint32_t count) { self(host).set_group(at, to, ports, count); };
    abi_.remember = [](void* host, const std::uint8_t* memo, std::size_t size) {
        self(host).tables_.memo.assign(memo, memo + (memo ? size : 0));
    };
}

std::uint8_t* Collector::path_sls(std::uint32_t source_switch) {
    if (source_switch >= lfts_.size())
        misuse_ = fmt::format("it set path SLs for switch {}, which does not exist", source_switch);
    path_sls_.resize(lfts_.size() + 1);
    auto& row = path_sls_[std::min<std::size_t>(source_switch, lfts_.size())];
    row.resize(network_.lid_limit);
    return row.data();
}

void Collector::set_vl_maps(const std::uint8_t* port_classes, const weft_vl_map* maps, std::uint32_t class_count) {
    if (class_count == 0 || class_count > WEFT_PORT_CLASSES) {
        misuse_ = fmt::format("it has {} port classes; the range is 1 to {}", class_count, WEFT_PORT_CLASSES);
    } else if (!maps || (!port_classes && !network_.links.empty())) {
        misuse_ = "it passed a null pointer to set_vl_maps";
    } else {
        tables_.class_count = class_count;
        tables_.port_classes.assign(port_classes, port_classes + network_.links.size());
        tables_.vl_maps.assign(maps, maps + class_count * class_count);
    }
}

void Collector::set_group(std::uint32_t at, std::uint32_t to, const std::uint8_t* ports, std::uint32_t port_count) {
    if (std::max(at, to) >= lfts_.size()) {
        misuse_ = fmt::format("it set a group with switch {}, which does not exist", std::max(at, to));
        return;
    }
    const weft_switch& node = network_.switches[at];
    if (at == to) {
        misuse_ = fmt::format("it gave {} a group for its own hosts", node.name);
    } else if (port_count > node.port_count) {
        misuse_ = fmt::format("it gave {} a group of {} ports, which is more than it has", node.name, port_count);
    } else if (!ports && port_count > 0) {
        misuse_ = "it passed a null pointer to set_group";
    } else {
        const auto links = std::span(network_.links).subspan(node.first_link, node.link_count);
        PortSet group;
        for (const std::uint8_t port : std::span(ports, port_count)) {
            if (!std::ranges::binary_search(links, port, {}, &weft_link::port))
                misuse_ = fmt::format("it put {} port {} into a group, and that leads to no switch", node.name, port);
            group.set(port);
        }
        groups_.ports[node.guid][network_.switches[to].guid] = group;
    }
}

void Collector::check_ports() const {
    for (std::size_t number = 0; number < lfts_.size(); ++number) {
        const weft_switch& node = network_.switches[number];
        const auto& row = lfts_[number];
        if (ports_needed(row) <= node.port_count + 1) continue;
        const auto bad =
            std::ranges::find_if(row, [&](unsigned port) { return port > node.port_count && port != WEFT_NO_PORT; });
        if (bad != row.end())
            fail("it sends LID {} to {} port {}, which does not exist", bad - row.begin(), node.name, *bad);
    }
}

void Collector::check_lanes() const {
    for (const auto& row : path_sls_)
        for (const unsigned sl : row)
            if (sl >= WEFT_SLS) fail("it uses SL {}, which does not exist", sl);
    for (const unsigned port_class : tables_.port_classes)
        if (port_class >= tables_.class_count) fail("it uses port class {}, for which it has no maps", port_class);
    for (const weft_vl_map& map : tables_.vl_maps)
        for (const unsigned vl : map.vl)
            if (vl > kHighestVl) fail("it uses VL {}, which does not exist", vl);
}

void Collector::check_roots() const {
    for (const std::uint32_t root : tables_.roots)
        if (root >= lfts_.size()) fail("it names switch {} as a root, which does not exist", root);
}

void Collector::check_multicast_tree() const {
    const auto& parents = tables_.multicast_parent;
    std::vector<std::uint32_t> first_reached_from(parents.size(), WEFT_NONE);
    for (std::uint32_t start = 0; start < parents.size(); ++start) {
        std::uint32_t at = start;
        for (; parents[at] != WEFT_NONE && first_reached_from[at] == WEFT_NONE; at = network_.links[parents[at]].to) {
            if (parents[at] >= network_.links.size() || network_.links[parents[at]].from != at)
                fail("its multicast tree leaves {} by a link that does not start there", network_.switches[at].name);
            first_reached_from[at] = start;
        }
        if (first_reached_from[at] == start)
            fail("its multicast tree has a cycle through {}", network_.switches[at].name);
    }
}

/// The proof follows only the LIDs of ports, but a host can send to any from 1 on.
void Collector::clear_unused_lids() {
    std::vector<bool> is_used(network_.lid_limit);
    for (const weft_endpoint& endpoint : network_.endpoints)
        std::fill_n(is_used.begin() + endpoint.lid, endpoint.lid_count, true);
    std::vector<std::uint16_t> unused;
    for (std::uint32_t lid = 1; lid < network_.lid_limit; ++lid)
        if (!is_used[lid]) unused.push_back(lid);
    tbb::parallel_for_each(lfts_, [&](auto& row) {
        std::uint8_t* const entries = row.data();
        for (const std::uint16_t lid : unused) entries[lid] = WEFT_NO_PORT;
    });
}

Tables Collector::finish() && {
    if (!misuse_.empty()) throw Error(misuse_);
    check_ports();
    check_lanes();
    check_roots();
    check_multicast_tree();
    clear_unused_lids();
    for (auto& row : lfts_) tables_.lfts.push_back(share(row));
    if (!path_sls_.empty()) path_sls_.pop_back();
    for (auto& row : path_sls_) tables_.path_sls.push_back(row.empty() ? nullptr : share(row));
    if (!groups_.ports.empty()) tables_.proposed_groups = std::make_shared<const ProposedGroups>(std::move(groups_));
    return std::move(tables_);
}

}  // namespace weft::routing
