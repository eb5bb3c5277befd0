#include "config/partitions_yaml.hpp"

#include "config/partition_builder.hpp"

namespace weft::config {
namespace {

class YamlPartitions {
public:
    YamlPartitions(const TextFile& file, Warnings& warnings) : file_(file), builder_(warnings) {}

    std::shared_ptr<const policy::Partitions> read(const YAML::Node& list) {
        if (!list.IsNull() && !list.IsSequence()) at(list).fail("partitions: expected a list");
        for (const YAML::Node& entry : list) partition(entry);
        return builder_.finish();
    }

private:
    using Fields = std::map<std::string, std::pair<Line, YAML::Node>>;

    Line at(const YAML::Node& node) const { return {file_.name, node.Mark().line + 1, {}}; }

    std::string_view plain(const YAML::Node& node) const {
        if (!node.IsScalar()) at(node).fail("expected a plain value");
        return trim(node.Scalar());
    }

    /// A single value is a list of one.
    static std::vector<YAML::Node> items(const YAML::Node& node) {
        if (node.IsSequence()) return {node.begin(), node.end()};
        return {node};
    }

    /// By their names in lower case, and without those that are unset.
    Fields fields_of(const YAML::Node& map, std::string_view example) const {
        constexpr std::size_t kMostFields = 32;
        constexpr std::size_t kLongestName = 32;
        if (!map.IsMap() || map.size() > kMostFields) at(map).fail("expected a map such as {}", example);
        Fields fields;
        for (const auto& entry : map) {
            const std::string name = lower_case(plain(entry.first).substr(0, kLongestName));
            if (!fields.try_emplace(name, at(entry.first), entry.second).second)
                at(entry.first).fail("{} is given twice", quote(name));
        }
        std::erase_if(fields, [](const auto& field) { return field.second.second.IsNull(); });
        return fields;
    }

    static std::vector<YAML::Node> take_list(Fields& fields, const char* name) {
        const auto field = fields.extract(name);
        return field ? items(field.mapped().second) : std::vector<YAML::Node>{};
    }

    PartitionBuilder::FlagValue take(Fields& fields, const char* name) const {
        const auto field = fields.extract(name);
        return field ? std::optional(plain(field.mapped().second)) : std::nullopt;
    }

    void flags(const Fields& fields, decltype(&PartitionBuilder::flag) set) {
        for (const auto& [name, field] : fields) {
            const auto& [line, value] = field;
            for (const YAML::Node& item : name == "scope" ? items(value) : std::vector{value})
                if (!(builder_.*set)(line, name, item.IsScalar() ? plain(item) : "a list or map"))
                    line.fail("unknown key {} in a partition", quote(name));
        }
    }

    void partition(const YAML::Node& entry) {
        Fields fields = fields_of(entry, "{name: Storage, pkey: 0x20, members: [ALL=full]}");
        const auto name = take(fields, "name");
        const auto pkey = take(fields, "pkey");
        const std::vector<YAML::Node> members = take_list(fields, "members");
        const std::vector<YAML::Node> groups = take_list(fields, "groups");
        if (!name && !pkey) at(entry).fail("a partition needs a name or a pkey");
        builder_.define(at(entry), name.value_or(""), pkey);
        flags(fields, &PartitionBuilder::flag);
        for (const YAML::Node& member : members) builder_.member(at(member), plain(member));
        for (const YAML::Node& group : groups) {
            Fields group_fields = fields_of(group, "{mgid: 'ff12:401b::1', sl: 1}");
            builder_.group(at(group), take(group_fields, "mgid").value_or(""));
            flags(group_fields, &PartitionBuilder::group_flag);
        }
    }

    const TextFile& file_;
    PartitionBuilder builder_;
};

}  // namespace

std::shared_ptr<const policy::Partitions> read_partitions_yaml(const TextFile& file, const YAML::Node& list,
                                                               Warnings& warnings) {
    return YamlPartitions(file, warnings).read(list);
}

}  // namespace weft::config
