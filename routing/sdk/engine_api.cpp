#include "routing/sdk/engine_api.hpp"

#include <algorithm>
#include <cstdio>

#include "routing/sdk/hints.hpp"

namespace weft::routing {

const weft_option* Options::find(std::string_view key) const {
    const auto found = std::ranges::find_if(items_, [&](const weft_option& item) { return item.key == key; });
    return found == items_.end() ? nullptr : &*found;
}

std::span<const std::uint64_t> Options::guids(std::string_view key) const {
    const weft_option* option = find(key);
    return option ? std::span(option->guids, option->guid_count) : std::span<const std::uint64_t>();
}

void Result::set_routes(const weft_endpoint& to, const InTree& tree, unsigned lid_offset) {
    // Copies, since the compiler must assume that a byte written to a table changes any member.
    const unsigned lid = to.lid + lid_offset;
    const auto links = graph_.links;
    std::uint8_t* const* row = abi_.lfts;
    for (const LinkId link : tree) (*row++)[lid] = link == WEFT_NONE ? WEFT_NO_PORT : links[link].port;
    abi_.lfts[to.attached_to][lid] = to.port;
}

void Result::set_routes(std::span<const weft_endpoint* const> to, std::span<const InTree> trees) {
    for (const SwitchId id : graph_.switch_ids()) {
        std::uint8_t* const row = abi_.lfts[id];
        for (std::size_t n = 0; n < to.size(); ++n)
            row[to[n]->lid] = id == to[n]->attached_to ? to[n]->port : graph_.port(trees[n][id]);
    }
}

void Result::get_routes(const weft_endpoint& to, InTree& tree, unsigned lid_offset) const {
    tree.resize(graph_.switches.size());
    for (const SwitchId id : graph_.switch_ids()) tree[id] = next_link(id, to.lid + lid_offset);
}

void Result::leave_to_host(std::uint32_t changes) {
    constexpr std::size_t kSizeWithCall = offsetof(weft_routing, leave_to_host) + sizeof(abi_.leave_to_host);
    if (abi_.size >= kSizeWithCall && abi_.leave_to_host) abi_.leave_to_host(abi_.host, changes);
}

void Result::set_group(SwitchId at, SwitchId to, std::span<const LinkId> links) {
    constexpr std::size_t kSizeWithCall = offsetof(weft_routing, set_group) + sizeof(abi_.set_group);
    if (abi_.size < kSizeWithCall || !abi_.set_group) return;
    std::vector<std::uint8_t> ports;
    for (const LinkId link : links) ports.push_back(graph_.port(link));
    abi_.set_group(abi_.host, at, to, ports.data(), ports.size());
}

int call_route(RouteFunction* route, const weft_fabric& fabric, const weft_options& options,
               const weft_previous* previous, weft_routing& routing) {
    try {
        const Graph graph(fabric);
        Result result(graph, routing);
        result.leave_to_host(steers_routes(Options(options)) ? kLeaveAll & ~WEFT_LEAVE_BALANCE : kLeaveAll);
        route(graph, Options(options), Previous(previous), result);
        return 0;
    } catch (const std::exception& refusal) {
        routing.explain(routing.host, refusal.what());
        return 1;
    }
}

int call_check(CheckFunction* check, const weft_options& options, std::span<char> cause) {
    try {
        check_hints(Options(options));
        if (check) check(Options(options));
        return 0;
    } catch (const std::exception& refusal) {
        std::snprintf(cause.data(), cause.size(), "%s", refusal.what());
        return 1;
    }
}

}  // namespace weft::routing
