#include "topology/description.hpp"

#include <map>
#include <set>

#include "topology/builder.hpp"
#include "topology/features.hpp"
#include "yaml/document.hpp"

namespace weft {
namespace {

using yaml::reject;

/// yaml-cpp takes some 600 bytes for each, before any can be looked at. A tree of 43,904 hosts has 440,000.
constexpr std::size_t kMostValues = 500'000;

template <typename Step>
auto blame(const YAML::Node& place, Step step) {
    try {
        return step();
    } catch (const Error& error) {
        reject(place, error.what());
    }
}

const std::string& scalar(const YAML::Node& node, std::string_view what) {
    if (!node.IsScalar()) reject(node, fmt::format("expected {}", what));
    return node.Scalar();
}

/// A mapping whose keys have been checked. A key without a value counts as absent.
class Fields {
public:
    Fields(const YAML::Node& node, const std::vector<std::string>& keys) {
        if (!node.IsMap()) reject(node, "expected a mapping with keys among " + join(keys, ", "));
        for (const auto& entry : node) {
            const std::string key = lower_case(scalar(entry.first, "a key"));
            if (std::ranges::find(keys, key) == keys.end())
                reject(entry.first, fmt::format("unknown key {}; use {}", quote(key), join(keys, ", ")));
            if (!values_.emplace(key, entry.second).second) reject(entry.first, key + " is given twice");
        }
    }

    const YAML::Node* find(const std::string& key) const {
        const auto found = values_.find(key);
        return found == values_.end() || found->second.IsNull() ? nullptr : &found->second;
    }
    std::vector<YAML::Node> list(const std::string& key) const {
        const YAML::Node* node = find(key);
        if (!node) return {};
        if (!node->IsSequence()) reject(*node, key + " must be a list");
        return {node->begin(), node->end()};
    }
    unsigned number(const std::string& key, unsigned fallback, unsigned least, unsigned most) const {
        const YAML::Node* node = find(key);
        if (!node) return fallback;
        const std::string& text = scalar(*node, "a number");
        const auto value = parse_number(text, lower_case(text).starts_with("0x") ? 16 : 10);
        if (!value || *value < least || *value > most)
            reject(*node, fmt::format("{} must be a number from {} to {}, not {}", key, least, most, quote(text)));
        return *value;
    }
    bool flag(const std::string& key, bool fallback) const {
        const YAML::Node* node = find(key);
        if (!node) return fallback;
        const std::string text = lower_case(scalar(*node, "true or false"));
        if (text != "1" && text != "true" && text != "0" && text != "false")
            reject(*node, fmt::format("{} must be true, false, 1 or 0, not {}", key, quote(text)));
        return text == "1" || text == "true";
    }
    Guid guid() const {
        const YAML::Node* node = find("guid");
        if (!node) return 0;
        const Guid value = parse_number(scalar(*node, "a GUID"), 16).value_or(0);
        if (value == 0) reject(*node, quote(node->Scalar()) + " is not a GUID; give up to 16 hexadecimal digits");
        return value;
    }
    std::optional<LinkRate> rate() const {
        const YAML::Node* node = find("rate");
        if (!node) return std::nullopt;
        return blame(*node, [&] { return rate_named(scalar(*node, "a rate such as 4xHDR")); });
    }

private:
    std::map<std::string, YAML::Node> values_;
};

void read_limits(const Fields& fields, DeviceSpec& spec) {
    spec.mtu = fields.number("mtu", spec.mtu, 256, 4096);
    spec.vls = fields.number("vls", spec.vls, 1, 15);
}

void read_features(const Fields& fields, Features& features) {
    if (fields.find("vports")) features.vports = fields.number("vports", 0, 0, kMostVirtualPortsPerPort);
    features.adaptive = fields.flag("adaptive", features.adaptive);
    features.groups = fields.number("ar_groups", features.groups, 1, kMostGroups);
}

struct End {
    NodeId node;
    std::optional<std::uint8_t> port;
};

struct Link {
    YAML::Node place;
    End a;
    End b;
    std::optional<LinkRate> rate;
};

struct Preset {
    NodeId node;
    Lid lid;
    unsigned lmc;
};

class Reader {
public:
    explicit Reader(const YAML::Node& root)
        : root_(root),
          top_(root, {"switches", "hosts", "routers", "links", "manager", "rate", "mtu", "vls", "vports", "adaptive",
                      "ar_groups"}),
          builder_(top_.rate().value_or(kDefaultRate)) {}

    Fabric run() {
        read_limits(top_, usual_);
        read_features(top_, usual_features_);
        for (const YAML::Node& item : top_.list("switches")) add_device(item, NodeType::switch_node);
        for (const YAML::Node& item : top_.list("hosts")) add_device(item, NodeType::adapter);
        for (const YAML::Node& item : top_.list("routers")) add_device(item, NodeType::router);
        add_links();
        for (const auto& [node, lid, lmc] : presets_) builder_.set_lid(builder_.first_end_port(node), lid, lmc);
        if (const YAML::Node* manager = top_.find("manager")) place_manager(*manager);
        return blame(root_, [&] {
            Fabric fabric = builder_.finish();
            add_features(fabric, features_);
            return fabric;
        });
    }

private:
    void add_device(const YAML::Node& item, NodeType type) {
        DeviceSpec spec = usual_;
        spec.type = type;
        features_.push_back(usual_features_);
        if (item.IsMap())
            read_device(item, spec);
        else
            spec.description = scalar(item, "a name");
        if (!by_name_.emplace(spec.description, builder_.cabling().nodes.size()).second)
            reject(item, "two devices are named " + quote(spec.description));
        blame(item, [&] { builder_.add(spec); });
    }

    void read_device(const YAML::Node& item, DeviceSpec& spec) {
        std::vector<std::string> keys{"name", "ports", "guid", "lid", "lmc", "mtu", "vls"};
        if (spec.type == NodeType::switch_node) keys.insert(keys.end(), {"lft_capacity", "adaptive", "ar_groups"});
        if (spec.type == NodeType::adapter) keys.insert(keys.end(), {"vports", "adaptive"});
        const Fields fields(item, keys);
        const YAML::Node* name = fields.find("name");
        if (!name) reject(item, "a device needs a name");
        spec.description = scalar(*name, "a name");
        spec.ports = fields.number("ports", 0, 1, kMostPortsPerDevice);
        spec.guid = fields.guid();
        spec.lft_capacity = fields.number("lft_capacity", kFullLftCapacity, 0, kFullLftCapacity);
        read_limits(fields, spec);
        read_features(fields, features_.back());
        presets_.push_back({static_cast<NodeId>(builder_.cabling().nodes.size()),
                            static_cast<Lid>(fields.number("lid", 0, 0, kPermissiveLid)),
                            fields.number("lmc", 0, 0, 7)});
    }

    End read_end(const YAML::Node& place) const {
        const std::string& text = scalar(place, "NAME or NAME:PORT, with no blank after the colon");
        if (const auto whole = by_name_.find(text); whole != by_name_.end()) return {whole->second};
        const std::size_t colon = text.rfind(':');
        const auto named = by_name_.find(text.substr(0, colon));
        if (named == by_name_.end()) reject(place, "no device is named " + quote(text.substr(0, colon)));
        const auto port = parse_number(text.substr(colon + 1), 10);
        if (!port || *port > kMostPortsPerDevice)
            reject(place, fmt::format("{} does not end in a port number up to {}", quote(text), kMostPortsPerDevice));
        return {named->second, static_cast<std::uint8_t>(*port)};
    }

    Link read_link(const YAML::Node& item) const {
        std::vector<YAML::Node> ends;
        std::optional<LinkRate> rate;
        if (item.IsMap()) {
            const Fields fields(item, {"ends", "rate"});
            ends = fields.list("ends");
            rate = fields.rate();
        } else if (item.IsSequence()) {
            ends = {item.begin(), item.end()};
        }
        if (ends.size() != 2) reject(item, "a link needs two ends, as in [leaf0:1, node0]");
        return {item, read_end(ends[0]), read_end(ends[1]), rate};
    }

    /// An end without a number takes the lowest port that no link names.
    PortRef settle(End end) {
        PortRef port{end.node, end.port.value_or(0)};
        if (end.port) return port;
        do port = builder_.free_port(end.node, port.number);
        while (!taken_.insert(port).second);
        return port;
    }

    void add_links() {
        std::vector<Link> links;
        for (const YAML::Node& item : top_.list("links")) {
            const Link& link = links.emplace_back(read_link(item));
            for (const End& end : {link.a, link.b})
                if (end.port) taken_.insert({end.node, *end.port});
        }
        for (const Link& link : links) {
            blame(link.place, [&] {
                const PortRef a = settle(link.a);
                builder_.connect(a, settle(link.b), link.rate);
            });
        }
    }

    void place_manager(const YAML::Node& place) {
        const End end = read_end(place);
        const PortRef port = end.port ? PortRef{end.node, *end.port} : builder_.first_end_port(end.node);
        blame(place, [&] { builder_.set_local(port); });
    }

    YAML::Node root_;
    Fields top_;
    FabricBuilder builder_;
    DeviceSpec usual_;
    Features usual_features_;
    /// By node.
    std::vector<Features> features_;
    std::map<std::string, NodeId> by_name_;
    std::set<PortRef> taken_;
    std::vector<Preset> presets_;
};

/// Counts the signs that start a value or a pair, wherever they stand.
void check_value_count(const TextFile& file) {
    std::size_t values = 0;
    for (std::size_t at = 0; at < file.text.size(); ++at) {
        const char sign = file.text[at];
        const bool stands_alone = static_cast<unsigned char>(file.text[at + 1]) <= ' ';
        if (sign == ',' || sign == '[' || sign == '{' || (sign == '-' && stands_alone)) ++values;
        if ((sign == ':' || sign == '?') && stands_alone) values += 2;
    }
    if (values > kMostValues)
        fail("{}: more keys and values than the limit of {}; use a dump or a generator for so large a fabric",
             file.name, kMostValues);
}

}  // namespace

Fabric read_description(const TextFile& file) {
    check_value_count(file);
    return yaml::Document(file).read([](const YAML::Node& root) { return Reader(root).run(); });
}

}  // namespace weft
