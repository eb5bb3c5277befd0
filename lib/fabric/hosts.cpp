#include "fabric/hosts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "fabric/lookup.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostListedHosts = kMaxUnicastLid;
constexpr std::size_t kLongestHostName = 255;

void check_host_count(std::uint64_t count) {
    if (count > kMostListedHosts) fail("a list may name {} hosts at most", kMostListedHosts);
}

/// What stands between the brackets.
std::vector<std::string> expand_ranges(std::string_view ranges) {
    std::vector<std::string> numbers;
    for (const std::string_view range : split(ranges, ", ")) {
        const std::size_t dash = range.find('-');
        const std::string_view low = range.substr(0, dash);
        const auto first = parse_number(low, 10);
        const auto last = dash == std::string_view::npos ? first : parse_number(range.substr(dash + 1), 10);
        if (!first || !last || *first > *last || low.size() > 20) fail("{} is not a range such as 01-16", quote(range));
        check_host_count(*last - *first);
        for (std::uint64_t step = 0; step <= *last - *first; ++step)
            numbers.push_back(fmt::format("{:0{}}", *first + step, low.size()));
        check_host_count(numbers.size());
    }
    if (numbers.empty()) fail("nothing stands between [ and ]");
    return numbers;
}

}  // namespace

std::vector<PortRef> host_ports(const Fabric& fabric) {
    std::vector<PortRef> ports = fabric.end_ports();
    std::erase_if(ports,
                  [&](PortRef port) { return fabric[port.node].is_switch() || fabric.is_aggregation_node(port); });
    return ports;
}

std::string host_name(const Node& node) {
    const std::string name = node.name();
    const std::string word = name.substr(0, name.find(' '));
    const bool is_plain = std::ranges::all_of(word, [](unsigned char letter) {
        return std::isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
    });
    const bool is_unset = node.mapped_name.empty() &&
                          (trim(node.description).empty() || name.find("Mellanox Technologies") != std::string::npos);
    return is_plain && !is_unset ? word : "";
}

std::vector<std::string> expand_hostlist(std::string_view list) {
    std::vector<std::string> names;
    std::vector<std::string> open{""};
    for (std::size_t at = 0; at <= list.size();) {
        const std::size_t end = std::min(list.find_first_of(",[\r\n", at), list.size());
        if (open.back().size() + end - at > kLongestHostName)
            fail("a host's name may have {} letters at most", kLongestHostName);
        for (std::string& name : open) name += list.substr(at, end - at);
        at = end + 1;
        if (end == list.size() || list[end] != '[') {
            for (const std::string& name : std::exchange(open, {""}))
                if (!trim(name).empty()) names.emplace_back(trim(name));
            continue;
        }
        const std::size_t close = list.find(']', at);
        if (close == std::string_view::npos) fail("{} lacks a ]", quote(list));
        const std::vector<std::string> numbers = expand_ranges(list.substr(at, close - at));
        check_host_count(names.size() + open.size() * numbers.size());
        for (const std::string& stem : std::exchange(open, {}))
            for (const std::string& number : numbers) open.push_back(stem + number);
        at = close + 1;
    }
    return names;
}

std::vector<std::vector<PortRef>> find_hosts(const Fabric& fabric, std::string_view list) {
    std::map<std::string, std::vector<PortRef>> by_name;
    for (const PortRef port : host_ports(fabric)) {
        const std::string name = lower_case(host_name(fabric[port.node]));
        by_name[name].push_back(port);
        if (const std::size_t dot = name.find('.'); dot != std::string::npos)
            by_name[name.substr(0, dot)].push_back(port);
    }
    std::vector<std::vector<PortRef>> hosts;
    std::set<PortRef> taken;
    for (const std::string& name : expand_hostlist(list)) {
        // A host must not get another's place by taking its GUID or LID for a name.
        const bool is_number =
            parse_number(name, name.size() >= 16 || lower_case(name).starts_with("0x") ? 16 : 10).has_value();
        const auto found = is_number ? by_name.end() : by_name.find(lower_case(name));
        std::vector<PortRef> ports = found != by_name.end() ? found->second : std::vector{find_end_port(fabric, name)};
        std::erase_if(ports, [&](PortRef port) { return !taken.insert(port).second; });
        std::ranges::sort(ports, {}, [&](PortRef port) { return std::pair{fabric[port.node].name(), port.number}; });
        if (!ports.empty()) hosts.push_back(std::move(ports));
    }
    if (hosts.empty()) fail("the list of hosts is empty");
    return hosts;
}

}  // namespace weft
