#include "topology/dump_records.hpp"

namespace weft::dump {

Record& Dump::add(Record record) {
    if (const Record* first = find(record.id))
        fail("{} already has a record on line {}", quote(record.id), first->line.number);
    if (records.size() == kMostDevices) fail("more devices than the limit of {}", kMostDevices);
    by_id_.emplace(record.id, records.size());
    return records.emplace_back(std::move(record));
}

std::optional<NodeId> Dump::index_of(const std::string& id) const {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) return std::nullopt;
    return found->second;
}

Record* Dump::find(const std::string& id) {
    const auto index = index_of(id);
    return index ? &records[*index] : nullptr;
}

void Dump::list_port(Record& record, const PortLine& port) {
    if (!record.ports.insert_or_assign(port.here.port, port).second)
        warn(port.line, "port {} of {} is listed again, and this line counts", port.here.port, quote(record.id));
}

Dump::Flaw& Dump::flaw_of_kind(std::string_view kind) {
    const auto found = std::ranges::find(flaws_, kind, &Flaw::kind);
    return found != flaws_.end() ? *found : flaws_.emplace_back(Flaw{kind});
}

std::vector<std::string> Dump::warnings() const {
    std::vector<std::string> texts;
    texts.reserve(flaws_.size());
    for (const auto& [kind, message, count] : flaws_)
        texts.push_back(count == 1 ? message : fmt::format("{} (and {} more like it)", message, count - 1));
    return texts;
}

std::optional<Identity> identity_in(std::string_view id) {
    constexpr std::size_t kLength = 18;
    const auto guid = id.size() == kLength && id[1] == '-' ? parse_number(id.substr(2), 16) : std::nullopt;
    if (!guid) return std::nullopt;
    const int letter = std::toupper(static_cast<unsigned char>(id[0]));
    if (letter == 'S') return Identity{NodeType::switch_node, *guid};
    return Identity{letter == 'R' ? NodeType::router : NodeType::adapter, *guid};
}

TextFile as_plain_text(const TextFile& file) {
    constexpr std::string_view kNoBreakSpace = "\u00a0";
    constexpr std::string_view kEscape = "\x1b[";
    TextFile plain{file.name, {}};
    plain.text.reserve(file.text.size());
    for (std::string_view rest = file.text; !rest.empty();) {
        std::size_t length = 0;
        if (rest.starts_with(kNoBreakSpace)) {
            plain.text += ' ';
            length = kNoBreakSpace.size();
        } else if (rest.starts_with(kEscape)) {
            length = std::min(rest.find_first_not_of("0123456789;?", kEscape.size()), rest.size() - 1) + 1;
        } else {
            length = std::min(rest.find_first_of("\xc2\x1b", 1), rest.size());
            plain.text += rest.substr(0, length);
        }
        rest.remove_prefix(length);
    }
    return plain;
}

PortLine reversed(const PortLine& port, const std::string& owner_id) {
    return {port.line, port.there, owner_id, std::nullopt, port.here, port.rate, port.masks};
}

}  // namespace weft::dump
