#include "config/qos_blocks.hpp"

#include <algorithm>
#include <array>

namespace weft::config {
namespace {

struct BlockKind {
    std::string_view name;
    std::string_view parent;
    bool has_fields = false;
};

constexpr std::array<BlockKind, 12> kBlockKinds{{{"port-groups", ""},
                                                 {"port-group", "port-groups", true},
                                                 {"qos-levels", ""},
                                                 {"qos-level", "qos-levels", true},
                                                 {"qos-match-rules", ""},
                                                 {"qos-match-rule", "qos-match-rules", true},
                                                 {"qos-ulps", "", true},
                                                 {"qos-setup", ""},
                                                 {"vlarb-tables", "qos-setup"},
                                                 {"vlarb-scope", "vlarb-tables", true},
                                                 {"sl2vl-tables", "qos-setup"},
                                                 {"sl2vl-scope", "sl2vl-tables", true}}};

const BlockKind* block_kind(std::string_view word) {
    const auto* found = std::ranges::find(kBlockKinds, word, &BlockKind::name);
    return found == kBlockKinds.end() ? nullptr : found;
}

/// The first `letter` that is not between double quotes, or the end.
std::size_t find_unquoted(std::string_view text, char letter) {
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        quoted ^= text[i] == '"';
        if (text[i] == letter && !quoted) return i;
    }
    return text.size();
}

class BlockReader {
public:
    void take(Line line) {
        line.text = trim(line.text.substr(0, find_unquoted(line.text, '#')));
        while (!line.text.empty()) {
            const std::string word = lower_case(line.text.substr(0, line.text.find_first_of(" \t")));
            if (word.starts_with("end-") && block_kind(word.substr(4)))
                close(line, word);
            else if (const BlockKind* kind = block_kind(word))
                open(line, *kind);
            else
                return field(line);
            line.text = trim(line.text.substr(word.size()));
        }
    }

    std::vector<QosBlock> finish() {
        if (!open_.empty()) open_.back().second.fail("this {0} has no end-{0}", inside());
        return std::move(blocks_);
    }

private:
    std::string_view inside() const { return open_.empty() ? "" : open_.back().first->name; }

    void open(const Line& line, const BlockKind& kind) {
        if (!open_.empty() && kind.parent != inside()) line.fail("expected end-{} before {}", inside(), kind.name);
        if (kind.parent != inside()) line.fail("{0} belongs between {1} and end-{1}", kind.name, kind.parent);
        open_.emplace_back(&kind, line);
        if (kind.has_fields) blocks_.push_back({line, kind.name});
    }

    void close(const Line& line, const std::string& word) {
        if (open_.empty()) line.fail("{} ends nothing", word);
        if (word.substr(4) != inside()) line.fail("expected end-{}, not {}", inside(), word);
        open_.pop_back();
    }

    void field(const Line& line) {
        if (open_.empty())
            line.fail("expected port-groups, qos-levels, qos-match-rules, qos-ulps or qos-setup, not {}",
                      quote(line.text));
        if (!open_.back().first->has_fields)
            line.fail("expected a block of {0} or end-{0}, not {1}", inside(), quote(line.text));
        const std::string ending = fmt::format("end-{}", inside());
        const std::size_t last_word = line.text.find_last_of(" \t") + 1;
        const bool ends = lower_case(line.text.substr(last_word)) == ending;
        const std::string_view text = ends ? trim(line.text.substr(0, last_word)) : line.text;

        std::vector<QosField>& fields = blocks_.back().fields;
        const std::size_t colon = find_unquoted(text, ':');
        if (colon < text.size())
            fields.push_back(
                {line, lower_case(trim(text.substr(0, colon))), std::string(trim(text.substr(colon + 1)))});
        else if (!fields.empty() && (fields.back().value.empty() || fields.back().value.ends_with(',')))
            fields.back().value += text;
        else
            line.fail("expected 'field: value' or {}, not {}", ending, quote(text));
        if (ends) open_.pop_back();
    }

    std::vector<std::pair<const BlockKind*, Line>> open_;
    std::vector<QosBlock> blocks_;
};

}  // namespace

std::vector<QosBlock> read_qos_blocks(const TextFile& file) {
    BlockReader reader;
    for (const Line& line : file.lines()) reader.take(line);
    return reader.finish();
}

std::vector<std::string> qos_items(const QosField& field) {
    if (std::ranges::count(field.value, '"') % 2 != 0) field.line.fail("a '\"' is not closed");
    std::vector<std::string> items;
    for (std::string_view rest = field.value; !rest.empty();) {
        const std::size_t end = find_unquoted(rest, ',');
        std::string item(rest.substr(0, end));
        std::erase(item, '"');
        if (!trim(item).empty()) items.emplace_back(trim(item));
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    // An empty list would test nothing, and so match every path.
    if (items.empty()) field.line.fail("{} needs a value", quote(field.name));
    return items;
}

}  // namespace weft::config
