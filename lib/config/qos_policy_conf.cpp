#include <map>

#include "config/policy_text.hpp"
#include "config/qos_blocks.hpp"
#include "config/readers.hpp"
#include "config/values.hpp"
#include "policy/partitions.hpp"
#include "policy/qos_policy.hpp"

namespace weft::config {
namespace {

using RangeList = std::vector<policy::Ranges::Range>;

/// Each path query may have to try them all.
constexpr std::size_t kMostQosRules = 4096;
constexpr std::uint64_t kAnyNumber = ~std::uint64_t{0};

/// Appends `a, b-c, ...`, each moved up by `base`.
void add_ranges(RangeList& ranges, const QosField& field, std::uint64_t most, std::uint64_t base = 0) {
    const auto number = [&](std::string_view text) {
        const auto guid = field.name.ends_with("guid") ? parse_guid(trim(text)) : std::nullopt;
        return guid ? *guid : number_at(field.line, field.name, trim(text), 0, most);
    };
    for (const std::string& item : qos_items(field)) {
        const std::size_t dash = item.find('-');
        const std::uint64_t first = number(item.substr(0, dash));
        const std::uint64_t last = dash == std::string::npos ? first : number(item.substr(dash + 1));
        ranges.emplace_back(base + std::min(first, last), base + std::max(first, last));
    }
}

void add_pkeys(RangeList& ranges, const QosField& field) {
    RangeList given;
    add_ranges(given, field, 0xffff);
    for (const auto& [first, last] : given) {
        if (first < kFullMember) ranges.emplace_back(first, std::min<std::uint64_t>(last, kFullMember - 1));
        if (last >= kFullMember)
            ranges.emplace_back(std::max<std::uint64_t>(first, kFullMember) - kFullMember, last - kFullMember);
    }
}

std::string qos_word(const QosField& field) {
    const std::vector<std::string> items = qos_items(field);
    if (items.size() > 1) field.line.fail("{}: expected one value, not {}", field.name, quote(field.value));
    return items.front();
}

template <typename Value, typename Given>
void set_once(std::optional<Value>& value, const QosField& field, Given given) {
    if (value) field.line.fail("{} is given twice", field.name);
    value = std::move(given);
}

void add_port_names(policy::PortGroup& group, const QosField& field) {
    for (const std::string& item : qos_items(field)) {
        const std::size_t mark = lower_case(item).rfind("/p");
        const auto number = mark == std::string::npos ? std::nullopt : parse_number(item.substr(mark + 2), 10);
        if (!number || *number > 254)
            field.line.fail("port-name: expected a node description and a port, such as 'node1 HCA-1/P1', not {}",
                            quote(item));
        group.port_names.emplace_back(trim(std::string_view(item).substr(0, mark)), *number);
    }
}

void add_node_types(policy::PortGroup& group, const QosField& field) {
    constexpr std::array<std::pair<std::string_view, NodeType>, 3> kTypes{
        {{"ca", NodeType::adapter}, {"switch", NodeType::switch_node}, {"router", NodeType::router}}};
    for (const std::string& item : qos_items(field)) {
        const std::string word = lower_case(item);
        unsigned types = 0;
        for (const auto& [name, type] : kTypes)
            if (word == name || word == "all") types |= 1U << static_cast<unsigned>(type);
        if (types == 0 && word != "self")
            field.line.fail("node-type: expected CA, SWITCH, ROUTER, ALL or SELF, not {}", quote(item));
        group.node_types |= types;
        group.has_manager |= word == "self";
    }
}

class QosPolicyReader {
public:
    QosPolicyReader(const TextFile& file, Warnings& warnings) : blocks_(read_qos_blocks(file)), remarks_(warnings) {}

    /// Blocks come in any order, but match rules go before ULP lines.
    policy::QosPolicy read(const Line& first_line) {
        each("port-group", &QosPolicyReader::port_group);
        each("qos-level", &QosPolicyReader::level);
        each("qos-match-rule", &QosPolicyReader::match_rule);
        each("qos-ulps", &QosPolicyReader::ulps);
        const auto scope =
            std::ranges::find_if(blocks_, [](const auto& block) { return block.kind.ends_with("scope"); });
        if (scope != blocks_.end())
            remarks_.add(scope->line, "qos-setup has no effect, as in OpenSM; use the qos_ keys of the configuration");
        if (!levels_.contains("default"))
            first_line.fail("the policy has no default: add a qos-level named DEFAULT, or 'default: 0' to qos-ulps");
        policy_.default_level = levels_.at("default");
        return std::move(policy_);
    }

private:
    /// By their names in lower case.
    using Index = std::map<std::string, std::size_t>;

    void each(std::string_view kind, void (QosPolicyReader::*take)(const QosBlock&)) {
        for (const QosBlock& block : blocks_)
            if (block.kind == kind) (this->*take)(block);
    }

    static void pass_over(const QosBlock& block, const QosField& field) {
        if (field.name != "use") field.line.fail("a {} has no field {}", block.kind, quote(field.name));
    }

    static void enter(Index& index, const QosBlock& block, const std::optional<std::string>& name, std::size_t number) {
        if (!name) block.line.fail("this {} has no name", block.kind);
        if (!index.emplace(lower_case(*name), number).second)
            block.line.fail("there is already a {} named {}", block.kind, quote(*name));
    }

    static std::size_t look_up(const Index& index, std::string_view kind, const Line& line, const std::string& name) {
        const auto found = index.find(lower_case(name));
        if (found == index.end()) line.fail("there is no {} named {}", kind, quote(name));
        return found->second;
    }

    void port_group(const QosBlock& block) {
        policy::PortGroup group{.place = block.line.place()};
        std::optional<std::string> name;
        RangeList guids;
        RangeList pkeys;
        for (const QosField& field : block.fields) {
            if (field.name == "name")
                set_once(name, field, qos_word(field));
            else if (field.name == "port-guid")
                add_ranges(guids, field, kAnyNumber);
            else if (field.name == "port-name")
                add_port_names(group, field);
            else if (field.name == "partition")
                std::ranges::move(qos_items(field), std::back_inserter(group.partition_names));
            else if (field.name == "pkey")
                add_pkeys(pkeys, field);
            else if (field.name == "node-type")
                add_node_types(group, field);
            else
                pass_over(block, field);
        }
        group.guids = policy::Ranges(std::move(guids));
        group.pkeys = policy::Ranges(std::move(pkeys));
        std::ranges::sort(group.port_names);
        enter(groups_, block, name, policy_.groups.size());
        policy_.groups.push_back(std::move(group));
    }

    void level(const QosBlock& block) {
        policy::QosLevel level{.place = block.line.place()};
        std::optional<std::string> name;
        RangeList pkeys;
        for (const QosField& field : block.fields) {
            if (field.name == "name")
                set_once(name, field, qos_word(field));
            else if (field.name == "sl")
                set_once(level.sl, field, number_at(field.line, field.name, qos_word(field), 0, 15));
            else if (field.name == "mtu-limit")
                set_once(level.mtu_limit, field, mtu_code_at(field.line, field.name, qos_word(field)));
            else if (field.name == "rate-limit")
                set_once(level.rate_limit, field, rate_code_at(field.line, field.name, qos_word(field)));
            else if (field.name == "packet-life")
                set_once(level.packet_life, field, number_at(field.line, field.name, qos_word(field), 0, 63));
            else if (field.name == "pkey")
                add_pkeys(pkeys, field);
            else if (field.name == "path-bits")
                remarks_.add(field.line, "path-bits has no effect, as in OpenSM");
            else
                pass_over(block, field);
        }
        const policy::Ranges merged(std::move(pkeys));
        level.pkeys.assign(merged.list().begin(), merged.list().end());
        enter(levels_, block, name, policy_.levels.size());
        level.name = name.value_or("");
        policy_.levels.push_back(std::move(level));
    }

    void add_groups(std::vector<std::size_t>& listed, const QosField& field) const {
        for (const std::string& name : qos_items(field))
            listed.push_back(look_up(groups_, "port-group", field.line, name));
    }

    void add_rule(const Line& line, policy::MatchRule rule) {
        if (policy_.rules.size() == kMostQosRules) line.fail("more than the limit of {} rules", kMostQosRules);
        rule.place = line.place();
        policy_.rules.push_back(std::move(rule));
    }

    void match_rule(const QosBlock& block) {
        policy::MatchRule rule;
        std::optional<std::size_t> level;
        RangeList classes;
        RangeList services;
        RangeList pkeys;
        for (const QosField& field : block.fields) {
            if (field.name == "qos-level-name")
                set_once(level, field, look_up(levels_, "qos-level", field.line, qos_word(field)));
            else if (field.name == "source" || field.name == "destination")
                add_groups(field.name == "source" ? rule.sources : rule.destinations, field);
            else if (field.name == "qos-class")
                add_ranges(classes, field, 0xfff);
            else if (field.name == "service-id")
                add_ranges(services, field, kAnyNumber);
            else if (field.name == "pkey")
                add_pkeys(pkeys, field);
            else
                pass_over(block, field);
        }
        if (!level) block.line.fail("this qos-match-rule has no qos-level-name");
        rule.level = *level;
        rule.qos_classes = policy::Ranges(std::move(classes));
        rule.service_ids = policy::Ranges(std::move(services));
        rule.pkeys = policy::Ranges(std::move(pkeys));
        add_rule(block.line, std::move(rule));
    }

    /// The test of a ULP line, whose selector is `protocol[, criterion ranges]`.
    policy::MatchRule ulp_rule(const QosField& selector) {
        const std::string_view text = selector.name;
        const std::size_t comma = std::min(text.find(','), text.size());
        const std::string_view protocol = trim(text.substr(0, comma));
        const std::string_view rest = trim(text.substr(std::min(comma + 1, text.size())));
        const std::string criterion(rest.substr(0, rest.find_first_of(" \t")));
        const QosField test{selector.line, criterion, std::string(rest.substr(criterion.size()))};
        const bool is_any = protocol == "any";
        const bool has_ports = protocol == "sdp" || protocol == "rds" || protocol == "iser";
        RangeList services;
        RangeList pkeys;
        policy::MatchRule rule;
        if (has_ports && rest.empty()) {
            const std::uint64_t well_known = protocol == "rds" ? 0x010648ca : 0x01060cbc;
            services = {protocol == "sdp" ? RangeList::value_type(0x10000, 0x1ffff)
                                          : std::pair(well_known, well_known)};
        } else if (has_ports && criterion == "port-num") {
            add_ranges(services, test, 0xffff, protocol == "sdp" ? 0x10000 : 0x01060000);
        } else if (is_any && criterion == "service-id") {
            add_ranges(services, test, kAnyNumber);
        } else if (protocol == "ipoib" && rest.empty()) {
            pkeys = {{policy::kDefaultPartition, policy::kDefaultPartition}};
        } else if ((is_any || protocol == "ipoib") && criterion == "pkey") {
            add_pkeys(pkeys, test);
        } else if (((is_any || protocol == "srp") && criterion == "target-port-guid") ||
                   (is_any && (criterion == "source-port-guid" || criterion == "source-target-port-guid"))) {
            RangeList guids;
            add_ranges(guids, test, kAnyNumber);
            if (criterion != "target-port-guid") rule.sources = {policy_.groups.size()};
            if (criterion != "source-port-guid") rule.destinations = {policy_.groups.size()};
            policy_.groups.push_back({.guids = policy::Ranges(std::move(guids)), .place = selector.line.place()});
        } else {
            selector.line.fail(
                "expected a selector such as 'default', 'ipoib, pkey 0x20' or 'any, service-id 0x6234', not {}",
                quote(text));
        }
        rule.service_ids = policy::Ranges(std::move(services));
        rule.pkeys = policy::Ranges(std::move(pkeys));
        return rule;
    }

    void ulps(const QosBlock& block) {
        for (const QosField& field : block.fields) {
            const std::uint8_t sl = number_at(field.line, "the SL", field.value, 0, 15);
            if (field.name != "default") {
                policy::MatchRule rule = ulp_rule(field);
                rule.level = policy_.levels.size();
                add_rule(field.line, std::move(rule));
            } else if (const auto [other, is_new] = levels_.emplace("default", policy_.levels.size()); !is_new) {
                remarks_.add(field.line, "this has no effect: {} gives the default",
                             policy_.levels[other->second].place);
                continue;
            }
            policy_.levels.push_back({.name = field.name, .sl = sl, .place = field.line.place()});
        }
    }

    std::vector<QosBlock> blocks_;
    Remarks remarks_;
    policy::QosPolicy policy_;
    Index groups_;
    Index levels_;
};

}  // namespace

std::shared_ptr<const policy::QosPolicy> read_qos_policy(const TextFile& file, Warnings& warnings) {
    const std::vector<Line> lines = file.lines_without_comments();
    if (lines.empty()) return nullptr;
    return std::make_shared<const policy::QosPolicy>(QosPolicyReader(file, warnings).read(lines.front()));
}

}  // namespace weft::config
