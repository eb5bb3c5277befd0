#include "state/key_memory.hpp"

namespace weft {
namespace {

constexpr auto kKeyFile = "guid2mkey";
constexpr auto kNeighbourFile = "neighbors";

/// Calls `take` for each line of `count` numbers, and returns the number of the first other line, or 0.
template <typename Take>
int read_records(const TextFile& file, std::size_t count, Take take) {
    int first_damaged = 0;
    for (const Line& line : file.lines_without_comments()) {
        std::vector<std::uint64_t> numbers;
        const auto words = split(line.text, " \t:");
        for (const std::string_view word : words)
            if (const auto number = parse_number(word)) numbers.push_back(*number);
        if (words.size() == count && numbers.size() == count)
            take(numbers);
        else if (first_damaged == 0)
            first_damaged = line.number;
    }
    return first_damaged;
}

int read_keys(const TextFile& file, std::map<Guid, std::uint64_t>& keys) {
    return read_records(file, 2, [&](const auto& numbers) { keys.emplace(numbers[0], numbers[1]); });
}

template <typename Neighbours>
int read_neighbours(const TextFile& file, Neighbours& neighbours) {
    return read_records(file, 4, [&](const auto& n) { neighbours.insert({{n[0], n[1] & 0xff}, {n[2], n[3] & 0xff}}); });
}

}  // namespace

KeyMemory::KeyMemory(const Files& files, Store& store, EventSink& events) : store_(store) {
    const auto load = [&](const char* name, auto read) {
        try {
            const TextFile file = files.read(name);
            // The line is not shown: it may hold a key.
            if (const int line = read(file))
                events.emit(event::kStorageProblem, "{}:{}: damaged record, skipped", file.name, line);
        } catch (const Error& error) {
            events.emit(event::kStorageProblem, "cannot read the remembered M_Keys, so only m_key is tried: {}",
                        error.what());
        }
    };
    load(kKeyFile, [&](const TextFile& file) { return read_keys(file, keys_); });
    load(kNeighbourFile, [&](const TextFile& file) { return read_neighbours(file, neighbours_); });
    has_seen_keys_ = std::ranges::any_of(keys_, [](const auto& entry) { return entry.second != 0; });
}

std::optional<std::uint64_t> KeyMemory::key_of(Guid port_guid) const {
    const auto found = keys_.find(port_guid);
    return found == keys_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> KeyMemory::key_behind(Guid port_guid, std::uint8_t number) const {
    const auto found = neighbours_.find({port_guid, number});
    return found == neighbours_.end() ? std::nullopt : key_of(found->second.first);
}

void KeyMemory::remember(const Fabric& fabric) {
    const std::vector<PortRef> end_ports = fabric.end_ports();
    has_seen_keys_ |= std::ranges::any_of(end_ports, [&](PortRef port) { return fabric[port].m_key != 0; });
    if (!has_seen_keys_) return;
    bool is_news = false;
    const auto note = [&](auto& all, auto& own, const auto& key, const auto& value) {
        is_news |= all[key] != value;
        all[key] = value;
        own[key] = value;
    };
    const auto end_of = [&](PortRef port) { return End{fabric[fabric.end_port_of(port)].guid, port.number}; };
    for (const PortRef port : end_ports) note(keys_, own_keys_, fabric[port].guid, fabric[port].m_key);
    for (NodeId node = 0; node < fabric.nodes.size(); ++node)
        for (const PortRef port : fabric.linked_ports(node))
            note(neighbours_, own_neighbours_, end_of(port), end_of(fabric[port].peer));
    if (is_news) save();
}

/// Records of other ports stay, as in `guid2lid`.
void KeyMemory::save() {
    store_.save(kKeyFile, [own = own_keys_](const TextFile& file) {
        auto all = own;
        read_keys(file, all);
        std::string text;
        for (const auto& [guid, key] : all) text += fmt::format("{:#018x} {:#018x}\n\n", guid, key);
        return text;
    });
    store_.save(kNeighbourFile, [own = own_neighbours_](const TextFile& file) {
        auto all = own;
        read_neighbours(file, all);
        std::string text;
        for (const auto& [near, far] : all)
            text += fmt::format("{:#018x}:{} {:#018x}:{}\n\n", near.first, near.second, far.first, far.second);
        return text;
    });
}

}  // namespace weft
