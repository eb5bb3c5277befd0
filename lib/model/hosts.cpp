#include "model/hosts.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/text.hpp"
#include "model/lookup.hpp"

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

/// The names of one item of a list. What they all end with is kept apart, so that each name is copied only where it
/// multiplies.
class Expansion {
public:
    std::size_t size() const { return stems_.size(); }

    void append(std::string_view text) {
        check_length(text.size());
        ending_ += text;
    }
    void append_each(const std::vector<std::string>& numbers) {
        if (numbers.size() == 1) return append(numbers.front());
        check_length(std::ranges::max(numbers, {}, &std::string::size).size());
        for (std::string& stem : std::exchange(stems_, {})) {
            stem += ending_;
            for (const std::string& number : numbers) stems_.push_back(stem + number);
        }
        longest_stem_ = std::ranges::max(stems_, {}, &std::string::size).size();
        ending_.clear();
    }
    void move_to(std::vector<std::string>& names) {
        for (std::string& name : stems_) {
            name += ending_;
            if (!trim(name).empty()) names.emplace_back(trim(name));
        }
        *this = {};
    }

private:
    void check_length(std::size_t added) const {
        if (longest_stem_ + ending_.size() + added > kLongestHostName)
            fail("a host's name may have {} letters at most", kLongestHostName);
    }

    std::vector<std::string> stems_{""};
    std::size_t longest_stem_ = 0;
    std::string ending_;
};

/// A name as a stem and the number at its end.
struct NumberedName {
    explicit NumberedName(std::string_view name) : stem(name) {
        constexpr std::size_t kMostDigits = 9;
        const std::size_t last_letter = name.find_last_not_of("0123456789");
        if (last_letter == std::string_view::npos || name.size() - last_letter > kMostDigits + 1) return;
        stem = name.substr(0, last_letter + 1);
        digits = name.substr(last_letter + 1);
    }

    std::string_view stem;
    std::string_view digits;
};

/// What stands between the brackets. The first number of a range gives the width of all.
std::string compress_ranges(std::span<const NumberedName> names) {
    std::vector<std::string> ranges;
    while (!names.empty()) {
        const std::string_view low = names.front().digits;
        const std::uint64_t first = parse_number(low, 10).value_or(0);
        std::size_t count = 1;
        while (count < names.size() && names[count].digits == fmt::format("{:0{}}", first + count, low.size())) ++count;
        ranges.push_back(count == 1 ? std::string(low) : fmt::format("{}-{}", low, names[count - 1].digits));
        names = names.subspan(count);
    }
    return join(ranges, ",");
}

/// What a machine calls itself until it is given a name.
bool is_localhost(const std::string& name) {
    const std::string brief = lower_case(without_domain(name));
    return brief == "localhost" || brief == "localhost4" || brief == "localhost6";
}

std::string plain_first_word(const std::string& name) {
    const std::string word = name.substr(0, name.find(' '));
    const bool is_plain = std::ranges::all_of(word, [](unsigned char letter) {
        return std::isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
    });
    return is_plain && !is_localhost(word) ? word : "";
}

}  // namespace

std::string without_domain(const std::string& name) { return name.substr(0, name.find('.')); }

bool is_guid_or_lid(std::string_view item) {
    return parse_number(item, item.size() >= 16 || lower_case(item).starts_with("0x") ? 16 : 10).has_value();
}

std::vector<PortRef> host_ports(const Fabric& fabric) {
    std::vector<PortRef> ports = fabric.end_ports();
    std::erase_if(ports,
                  [&](PortRef port) { return fabric[port.node].is_switch() || fabric.is_aggregation_node(port); });
    return ports;
}

std::string host_name(const Node& node) {
    if (!node.mapped_name.empty()) return plain_first_word(node.name());
    return trim(node.description).empty() ? "" : host_name(node.name());
}

std::string host_name(const std::string& node_name) {
    return node_name.find("Mellanox Technologies") == std::string::npos ? plain_first_word(node_name) : "";
}

HostNames::HostNames(const Fabric& fabric, const std::vector<PortRef>& ports) {
    // By host name and the rest of the description, the system image GUID. The functions of one card share that.
    std::map<std::pair<std::string, std::string>, Guid> systems;
    for (const PortRef port : ports) {
        const Node& node = fabric[port.node];
        const std::string name = lower_case(host_name(node));
        // The node name map is the operator's own word.
        if (name.empty() || !node.mapped_name.empty()) continue;
        const std::string rest(trim(node.name().substr(name.size())));
        const Guid reported = node.info.wide(IB_NODE_SYSTEM_GUID_F);
        const Guid system = reported != 0 ? reported : node.guid;
        for (const std::string& form : {name, without_domain(name)})
            if (systems.try_emplace({form, rest}, system).first->second != system) shared_.insert(form);
    }
}

bool HostNames::is_shared(std::string_view name) const { return shared_.contains(lower_case(name)); }

std::string HostNames::full(const Node& node) const {
    const std::string name = host_name(node);
    return node.mapped_name.empty() && is_shared(name) ? "" : name;
}

std::string HostNames::brief(const Node& node) const {
    const std::string name = without_domain(host_name(node));
    return node.mapped_name.empty() && is_shared(name) ? "" : name;
}

std::vector<std::string> expand_hostlist(std::string_view list) {
    std::vector<std::string> names;
    Expansion item;
    for (std::size_t at = 0; at <= list.size();) {
        const std::size_t end = std::min(list.find_first_of(",[\r\n", at), list.size());
        item.append(list.substr(at, end - at));
        at = end + 1;
        if (end == list.size() || list[end] != '[') {
            item.move_to(names);
            check_host_count(names.size());
            continue;
        }
        const std::size_t close = list.find(']', at);
        if (close == std::string_view::npos) fail("{} lacks a ]", quote(list));
        const std::vector<std::string> numbers = expand_ranges(list.substr(at, close - at));
        check_host_count(names.size() + item.size() * numbers.size());
        item.append_each(numbers);
        at = close + 1;
    }
    return names;
}

std::string compress_hostlist(const std::vector<std::string>& names) {
    const std::vector<NumberedName> numbered(names.begin(), names.end());
    std::vector<std::string> items;
    for (std::span rest(numbered); !rest.empty();) {
        const NumberedName& first = rest.front();
        const auto continues = [&](const NumberedName& name) {
            return name.stem == first.stem && !name.digits.empty();
        };
        std::size_t count = 1;
        while (!first.digits.empty() && count < rest.size() && continues(rest[count])) ++count;
        if (count == 1)
            items.push_back(fmt::format("{}{}", first.stem, first.digits));
        else
            items.push_back(fmt::format("{}[{}]", first.stem, compress_ranges(rest.first(count))));
        rest = rest.subspan(count);
    }
    return join(items, ",");
}

std::vector<std::vector<PortRef>> find_hosts(const Fabric& fabric, std::string_view list) {
    const HostNames names(fabric);
    std::map<std::string, std::vector<PortRef>> by_name;
    for (const PortRef port : host_ports(fabric)) {
        by_name[lower_case(names.full(fabric[port.node]))].push_back(port);
        by_name[lower_case(names.brief(fabric[port.node]))].push_back(port);
    }
    std::optional<EndPortIndex> index;
    const auto ports_of = [&](const std::string& name) {
        const bool is_number = is_guid_or_lid(name);
        if (const auto found = by_name.find(lower_case(name)); !is_number && found != by_name.end())
            return found->second;
        if (!index) index.emplace(fabric);
        const PortRef port = index->find(name);
        if (!is_number && !fabric[port.node].is_switch() && (names.is_shared(name) || is_localhost(name)) &&
            name.find_first_of(" :") == std::string::npos)
            fail("{} is not the name of one machine; give its port GUID", quote(name));
        return std::vector{port};
    };
    std::vector<std::vector<PortRef>> hosts;
    std::set<PortRef> taken;
    for (const std::string& name : expand_hostlist(list)) {
        std::vector<PortRef> ports = ports_of(name);
        std::erase_if(ports, [&](PortRef port) { return !taken.insert(port).second; });
        std::ranges::sort(ports, {}, [&](PortRef port) { return std::pair{fabric[port.node].name(), port.number}; });
        if (!ports.empty()) hosts.push_back(std::move(ports));
    }
    if (hosts.empty()) fail("the list of hosts is empty");
    return hosts;
}

}  // namespace weft
