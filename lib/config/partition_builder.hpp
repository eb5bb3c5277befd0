// What partitions.conf and the `partitions` of weft.yaml share: the meaning of their words.
#pragma once

#include <map>

#include "config/policy_text.hpp"
#include "policy/partitions.hpp"

namespace weft::config {

/// Takes definitions word by word. Each call throws an Error with the line and cause.
class PartitionBuilder {
public:
    /// Nothing for a flag without `=`.
    using FlagValue = std::optional<std::string_view>;

    explicit PartitionBuilder(Warnings& warnings) : remarks_(warnings) {}

    /// Starts a definition. The name may be empty.
    void define(const Line& line, std::string_view name, FlagValue pkey);
    /// Comes before the definition's groups and members. Returns false if there is no such flag.
    bool flag(const Line& line, std::string_view name, FlagValue value);
    /// `GUID` or `KEYWORD`, with or without `=MEMBERSHIP`.
    void member(const Line& line, std::string_view text);
    void group(const Line& line, std::string_view mgid);
    /// Of the last group. Returns false if there is no such flag.
    bool group_flag(const Line& line, std::string_view name, FlagValue value);

    /// Null if nothing was defined.
    std::shared_ptr<const policy::Partitions> finish();
    Remarks& remarks() { return remarks_; }

private:
    struct GroupFlags {
        Line line;
        policy::Group group;
        std::optional<std::uint32_t> qkey;
        /// A bit for each. One that is given replaces those inherited.
        unsigned scopes = 1U << 2;
        bool gives_scope = false;
        bool gives_sl = false;
    };
    struct Definition {
        std::string name;
        std::optional<std::uint16_t> pkey;
        GroupFlags flags;
        bool has_ipoib = false;
        bool at_index_0 = false;
        policy::Membership membership = policy::Membership::limited;
        std::vector<GroupFlags> groups;
        std::vector<policy::Member> members;
    };

    void count(const Line& line, std::string_view word);
    bool set(GroupFlags& flags, const Line& line, std::string_view name, FlagValue value);
    policy::Membership membership(const Line& line, std::string_view word);
    void choose_pkeys();
    void add_groups(const Definition& definition, policy::Partition& partition);
    void add_group(GroupFlags flags, policy::Partition& partition);

    Remarks remarks_;
    std::vector<Definition> definitions_;
    std::map<Gid, policy::Group> groups_;
    std::size_t words_ = 0;
};

/// As in OpenSM any beginning of a keyword stands for it. The whole word may also have another letter case.
bool is_keyword(std::string_view word, std::string_view keyword);

}  // namespace weft::config
