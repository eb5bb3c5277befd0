// The plugin ABI for engines written in C++. An engine is one function, which refuses a fabric by throwing:
//
//     void route(const Graph&, const Options&, const Previous&, Result&);
//     WEFT_ENGINE("name", route)
//
// Most engines only say which links may be taken (next_hops.hpp), and leave the choice to the balancer.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "routing/graph/graph.hpp"

namespace weft::routing {

constexpr std::uint32_t kLeaveAll = WEFT_LEAVE_PORTS | WEFT_LEAVE_CABLES | WEFT_LEAVE_BALANCE;

class Options {
public:
    explicit Options(const weft_options& options) : items_(options.items, options.count) {}

    /// Null if it is not set.
    const weft_option* find(std::string_view key) const;
    /// The GUIDs in the file that `key` names, if any.
    std::span<const std::uint64_t> guids(std::string_view key) const;

private:
    std::span<const weft_option> items_;
};

/// What this engine last produced. Whatever there was none of is empty.
class Previous {
public:
    explicit Previous(const weft_previous* previous) : abi_(previous ? *previous : weft_previous{}) {}

    std::span<const std::uint8_t> lft(SwitchId id) const { return row(abi_.lfts, id); }
    std::span<const std::uint8_t> path_sls(SwitchId id) const { return row(abi_.path_sls, id); }
    std::span<const std::uint8_t> memo() const { return {abi_.memo, abi_.memo_size}; }

private:
    std::span<const std::uint8_t> row(const std::uint8_t* const* rows, SwitchId id) const {
        return rows && rows[id] ? std::span(rows[id], abi_.lid_limit) : std::span<const std::uint8_t>();
    }

    weft_previous abi_;
};

// NOLINTBEGIN(readability-make-member-function-const): the setters change the result through a reference.
/// See `weft_routing`. Only routes to different LIDs may be set from several threads at once.
class Result {
public:
    Result(const Graph& graph, weft_routing& routing) : graph_(graph), abi_(routing) {}

    std::span<std::uint8_t> lft(SwitchId id) { return {abi_.lfts[id], graph_.lid_limit}; }
    /// WEFT_NONE where the packet is delivered or dropped.
    LinkId next_link(SwitchId at, unsigned lid) const { return graph_.link_at(at, abi_.lfts[at][lid]); }
    /// Sets every switch's entry for one of the LIDs of `to`.
    void set_routes(const weft_endpoint& to, const InTree& tree, unsigned lid_offset = 0);
    /// The same for several ports with complete trees, which touches each table only once.
    void set_routes(std::span<const weft_endpoint* const> to, std::span<const InTree> trees);
    void get_routes(const weft_endpoint& to, InTree& tree, unsigned lid_offset = 0) const;

    std::span<std::uint8_t> path_sls(SwitchId source) { return {abi_.path_sls(abi_.host, source), graph_.lid_limit}; }
    void set_vl_maps(std::span<const std::uint8_t> port_classes, std::span<const weft_vl_map> maps,
                     std::uint32_t class_count) {
        abi_.set_vl_maps(abi_.host, port_classes.data(), maps.data(), class_count);
    }
    void set_multicast_tree(const InTree& tree) { std::ranges::copy(tree, abi_.multicast_parent); }
    void add_root(SwitchId root) { abi_.add_root(abi_.host, root); }
    void place_switch(SwitchId id, const std::string& place) { abi_.place_switch(abi_.host, id, place.c_str()); }
    void explain(const std::string& text) { abi_.explain(abi_.host, text.c_str()); }
    void remember(std::span<const std::uint8_t> memo) { abi_.remember(abi_.host, memo.data(), memo.size()); }
    /// Unless this is called, all is left to the host that does not go against the operator's hints.
    void leave_to_host(std::uint32_t changes);
    /// The links that `at` may choose among for the hosts of `to`. A host without adaptive routing is not told.
    void set_group(SwitchId at, SwitchId to, std::span<const LinkId> links);

private:
    const Graph& graph_;
    weft_routing& abi_;
};
// NOLINTEND(readability-make-member-function-const)

using RouteFunction = void(const Graph&, const Options&, const Previous&, Result&);
using CheckFunction = void(const Options&);

/// These two turn an exception into the ABI's status and cause.
int call_route(RouteFunction* route, const weft_fabric& fabric, const weft_options& options,
               const weft_previous* previous, weft_routing& routing);
int call_check(CheckFunction* check, const weft_options& options, std::span<char> cause);

template <RouteFunction* kRoute, CheckFunction* kCheck = nullptr>
constexpr weft_engine describe_engine(const char* name) {
    return {WEFT_ABI_VERSION,
            sizeof(weft_engine),
            name,
            [](const weft_fabric* fabric, const weft_options* options, const weft_previous* previous,
               weft_routing* routing) { return call_route(kRoute, *fabric, *options, previous, *routing); },
            [](const weft_options* options, char* cause, std::size_t size) {
                return call_check(kCheck, *options, {cause, size});
            },
            1};
}

}  // namespace weft::routing

/// WEFT_ENGINE(name, route) or WEFT_ENGINE(name, route, check), outside any namespace.
#define WEFT_ENGINE(name, ...)                                                               \
    const weft_engine* weft_engine_entry() {                                                 \
        static const weft_engine engine = weft::routing::describe_engine<__VA_ARGS__>(name); \
        return &engine;                                                                      \
    }
