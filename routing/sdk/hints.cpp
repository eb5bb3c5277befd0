#include "routing/sdk/hints.hpp"

#include <random>

#include "routing/graph/distances.hpp"
#include "routing/sdk/hint_lines.hpp"

namespace weft::routing {
namespace {

/// By link.
struct LinkHints {
    std::vector<std::uint32_t> weights;
    std::vector<bool> uncounted;
    std::vector<std::uint64_t> rank;
    std::vector<std::uint64_t> scattered_rank;
    /// By target switch.
    std::vector<bool> keeps_order;
};

template <typename Take>
bool for_each_hinted_switch(const Graph& graph, const Options& options, std::string_view key, Take take) {
    const std::vector<HintLine> lines = read_hints(options, key);
    for (const HintLine& line : lines)
        if (const SwitchId id = graph.find_switch(line.guid); id != WEFT_NONE) take(id, line.numbers);
    return !lines.empty();
}

/// Returns whether there is any hint.
bool gather_hints(const Graph& graph, const Options& options, LinkHints& hints) {
    constexpr std::uint64_t kUnlisted = 256;
    const bool shifts = is_switched_on(options, "port_shifting");
    for (const LinkId link : graph.link_ids()) {
        const weft_switch& from = graph.switches[graph.links[link].from];
        hints.rank.push_back(kUnlisted +
                             (link - from.first_link + (shifts ? graph.links[link].from : 0)) % from.link_count);
    }
    bool has_any = shifts;
    has_any |= for_each_hinted_switch(graph, options, "hop_weights_file", [&](SwitchId id, const auto& numbers) {
        if (const LinkId link = graph.link_at(id, numbers[0]); link != WEFT_NONE) hints.weights[link] = numbers[1];
    });
    has_any |= for_each_hinted_switch(graph, options, "port_prof_ignore_file", [&](SwitchId id, const auto& numbers) {
        if (const LinkId link = graph.link_at(id, numbers[0]); link != WEFT_NONE) hints.uncounted[link] = true;
    });
    has_any |= for_each_hinted_switch(graph, options, "port_search_ordering_file", [&](SwitchId id, const auto& ports) {
        for (std::size_t place = 0; place < ports.size(); ++place)
            if (const LinkId link = graph.link_at(id, ports[place]); link != WEFT_NONE) hints.rank[link] = place;
    });
    hints.scattered_rank = hints.rank;
    const weft_option* scatter = options.find("scatter_ports");
    if (!scatter) return has_any;
    std::mt19937_64 random(parse_number(scatter->value).value_or(0));
    std::ranges::generate(hints.scattered_rank, random);
    if (is_switched_on(options, "guid_routing_order_no_scatter"))
        for (const weft_endpoint& endpoint : graph.endpoints)
            if (std::ranges::count(options.guids("guid_routing_order_file"), endpoint.guid) > 0)
                hints.keeps_order[endpoint.attached_to] = true;
    return true;
}

NextHops with_hints(const Graph& graph, const LinkHints& hints, const NextHops& plain) {
    NextHops hops(graph, plain.target());
    const auto& rank = hints.keeps_order[plain.target()] ? hints.rank : hints.scattered_rank;
    std::vector<std::uint64_t> weights(graph.switches.size());
    // A link whose load is not counted always looks idle.
    const auto cost_of = [&](Hop hop) {
        return std::pair{hints.weights[hop.link] + weights[hop.to], !hints.uncounted[hop.link]};
    };
    std::vector<Hop> chosen;
    for (const SwitchId id : plain.order()) {
        chosen.assign(plain.from(id).begin(), plain.from(id).end());
        const auto least = cost_of(std::ranges::min(chosen, {}, cost_of));
        std::erase_if(chosen, [&](Hop hop) { return cost_of(hop) != least; });
        std::ranges::sort(chosen, {}, [&](Hop hop) { return rank[hop.link]; });
        weights[id] = least.first;
        hops.add(id, chosen);
    }
    return hops;
}

}  // namespace

std::optional<TextFile> file_of(const Options& options, std::string_view key) {
    const weft_option* option = options.find(key);
    if (!option || !option->file_text) return std::nullopt;
    return TextFile{option->value, option->file_text};
}

std::vector<HintLine> read_hints(const Options& options, std::string_view key) {
    const auto file = file_of(options, key);
    if (!file) return {};
    const HintFormat& format = *find_hint_format(key);
    std::vector<HintLine> hints;
    for (const Line& line : file->lines_without_comments()) {
        auto numbers = format.numbers_in(line.text);
        if (!numbers) line.fail("expected a switch's GUID and {}", format.expected);
        // The host has read the GUID that starts each line.
        hints.push_back({options.guids(key)[hints.size()], std::move(*numbers)});
    }
    return hints;
}

void check_hints(const Options& options) {
    for (const HintFormat& format : hint_formats()) read_hints(options, format.key);
}

NextHopRule follow_hints(const Graph& graph, const Options& options, NextHopRule rule) {
    LinkHints hints{std::vector<std::uint32_t>(graph.links.size(), 1),
                    std::vector<bool>(graph.links.size()),
                    {},
                    {},
                    std::vector<bool>(graph.switches.size())};
    if (!gather_hints(graph, options, hints)) return rule;
    return [&graph, hints = std::move(hints), rule = std::move(rule)](SwitchId target) {
        return with_hints(graph, hints, rule(target));
    };
}

Orientation follow_ids(const Options& options, Orientation orientation) {
    const Graph& graph = orientation.graph();
    std::vector<std::uint64_t> ids;
    for (const weft_switch& entry : graph.switches) ids.push_back(entry.guid);
    if (!for_each_hinted_switch(graph, options, "ids_guid_file",
                                [&](SwitchId id, const auto& numbers) { ids[id] = numbers[0]; }))
        return orientation;
    const auto levels = distances_from(graph, orientation.roots());
    std::vector<SwitchId> top_down = orientation.top_down();
    std::ranges::sort(top_down, {}, [&](SwitchId id) { return std::tuple{levels[id], ids[id], id}; });
    return {graph, std::move(top_down)};
}

bool steers_routes(const Options& options) {
    constexpr std::array kKeys{"hop_weights_file", "port_prof_ignore_file", "guid_routing_order_file", "cn_guid_file",
                               "io_guid_file"};
    return std::ranges::any_of(kKeys, [&](const char* key) { return options.find(key) != nullptr; });
}

bool is_switched_on(const Options& options, std::string_view key) { return options.find(key) != nullptr; }

}  // namespace weft::routing
