#include "state/key_memory.hpp"

namespace weft {
namespace {

constexpr auto kKeyFile = "guid2mkey";
constexpr auto kNeighbourFile = "neighbors";
constexpr auto kSeedFile = "weft-m-key-seeds";
constexpr std::size_t kMostSeeds = 8;
constexpr std::uint64_t kKeyRecordsFormat = 1;

/// Nothing unless the line has just `count` numbers.
std::optional<std::vector<std::uint64_t>> numbers_on(const Line& line, std::size_t count) {
    std::vector<std::uint64_t> numbers;
    const auto words = split(line.text, " \t:");
    for (const std::string_view word : words)
        if (const auto number = parse_number(word)) numbers.push_back(*number);
    if (words.size() != count || numbers.size() != count) return std::nullopt;
    return numbers;
}

void add_seed(std::vector<KeySeed>& seeds, const KeySeed& seed) {
    if (seed.m_key != 0 && seeds.size() < kMostSeeds && std::ranges::count(seeds, seed) == 0) seeds.push_back(seed);
}

// Each of these three adds a line's record unless there is one already, and returns false for a damaged line.

bool read_key(const Line& line, KeyRecords& records) {
    const auto n = numbers_on(line, 2);
    if (n) records.keys.emplace(n->at(0), n->at(1));
    return n.has_value();
}

bool read_neighbour(const Line& line, KeyRecords& records) {
    const auto n = numbers_on(line, 4);
    if (n) records.neighbours.insert({{n->at(0), n->at(1) & 0xff}, {n->at(2), n->at(3) & 0xff}});
    return n.has_value();
}

bool read_seed(const Line& line, KeyRecords& records) {
    const auto n = numbers_on(line, 2);
    if (!n || n->at(1) > 1) return false;
    add_seed(records.seeds, {n->at(0), n->at(1) == 1});
    return true;
}

using KeyLineReader = bool (*)(const Line&, KeyRecords&);

/// Returns the number of the first damaged line, or 0.
int read_key_lines(std::span<const Line> lines, KeyLineReader read, KeyRecords& records) {
    int first_damaged = 0;
    for (const Line& line : lines)
        if (!read(line, records) && first_damaged == 0) first_damaged = line.number;
    return first_damaged;
}

std::string keys_text(const KeyRecords& records) {
    std::string text;
    for (const auto& [guid, key] : records.keys) text += fmt::format("{:#018x} {:#018x}\n\n", guid, key);
    return text;
}

std::string neighbours_text(const KeyRecords& records) {
    std::string text;
    for (const auto& [near, far] : records.neighbours)
        text += fmt::format("{:#018x}:{} {:#018x}:{}\n\n", near.first, near.second, far.first, far.second);
    return text;
}

std::string seeds_text(const KeyRecords& records) {
    std::string text;
    for (const KeySeed& seed : records.seeds) text += fmt::format("{:#018x} {:d}\n", seed.m_key, seed.is_per_port);
    return text;
}

template <typename Map>
bool has_entries(const Map& all, const Map& some) {
    return std::ranges::all_of(some, [&](const auto& entry) {
        const auto found = all.find(entry.first);
        return found != all.end() && found->second == entry.second;
    });
}

void overwrite_ports(KeyRecords& records, const KeyRecords& news) {
    for (const auto& [guid, key] : news.keys) records.keys[guid] = key;
    for (const auto& [near, far] : news.neighbours) records.neighbours[near] = far;
}

bool has_any_key(const KeyRecords& records) {
    return !records.seeds.empty() ||
           std::ranges::any_of(records.keys, [](const auto& entry) { return entry.second != 0; });
}

}  // namespace

/// A line with the format and three counts, the three lists, and a last line that shows that nothing is cut off.
std::string encode_key_records(const KeyRecords& records) {
    return fmt::format("{} {} {} {}\n{}{}{}end\n", kKeyRecordsFormat, records.keys.size(), records.neighbours.size(),
                       records.seeds.size(), keys_text(records), neighbours_text(records), seeds_text(records));
}

KeyRecords decode_key_records(const TextFile& file) {
    const std::vector<Line> lines = file.lines_without_comments();
    if (lines.size() < 2 || lines.back().text != "end") fail("{}: the M_Keys are cut short", file.name);
    const auto head = numbers_on(lines.front(), 4);
    if (!head || head->front() != kKeyRecordsFormat)
        fail("{}: the M_Keys are damaged, or of a later format", file.name);
    KeyRecords records;
    std::span<const Line> rest = std::span(lines).subspan(1, lines.size() - 2);
    const std::array<KeyLineReader, 3> readers{read_key, read_neighbour, read_seed};
    for (std::size_t list = 0; list < readers.size(); ++list) {
        const std::uint64_t count = head->at(list + 1);
        if (count > rest.size()) fail("{}: some M_Keys are missing", file.name);
        const int damaged = read_key_lines(rest.first(count), readers.at(list), records);
        if (damaged != 0) fail("{}:{}: damaged record", file.name, damaged);
        rest = rest.subspan(count);
    }
    if (!rest.empty()) fail("{}:{}: more records than announced", file.name, rest.front().number);
    return records;
}

std::optional<std::uint64_t> held_m_key(const HeldPort& port) {
    const std::uint64_t shown = port.info.wide(IB_PORT_MKEY_F);
    const bool is_hidden = shown == 0 && port.info[IB_PORT_MKEY_PROT_BITS_F] == 1 && port.m_key != 0;
    if (!port.known || is_hidden) return std::nullopt;
    return shown;
}

KeyMemory::KeyMemory(const Files& files, Store& store, EventSink& events) : store_(store) {
    KeyRecords stored;
    const auto load = [&](const char* name, KeyLineReader read) {
        try {
            const TextFile file = files.read(name);
            // The line is not shown: it may hold a key.
            if (const int line = read_key_lines(file.lines_without_comments(), read, stored))
                events.emit(event::kStorageProblem, "{}:{}: damaged record, skipped", file.name, line);
        } catch (const Error& error) {
            events.emit(event::kStorageProblem, "cannot read the remembered M_Keys, so only m_key is tried: {}",
                        error.what());
        }
    };
    load(kKeyFile, read_key);
    load(kNeighbourFile, read_neighbour);
    load(kSeedFile, read_seed);
    has_seen_keys_ = has_any_key(stored);
    records_ = std::make_shared<const KeyRecords>(std::move(stored));
}

std::optional<std::uint64_t> KeyMemory::key_of(Guid port_guid) const {
    const auto found = records_->keys.find(port_guid);
    return found == records_->keys.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> KeyMemory::key_behind(Guid port_guid, std::uint8_t number) const {
    const auto found = records_->neighbours.find({port_guid, number});
    return found == records_->neighbours.end() ? std::nullopt : key_of(found->second.first);
}

bool KeyMemory::remember(const Fabric& fabric, const KeySeed& seed, const std::vector<NodeId>& nodes) {
    const std::vector<PortRef> end_ports = fabric.end_ports(nodes);
    const auto has_key = [&](PortRef port) { return held_m_key(fabric[port]).value_or(0) != 0; };
    if (!has_seen_keys_ && seed.m_key == 0 && std::ranges::none_of(end_ports, has_key)) return false;
    has_seen_keys_ = true;

    KeyRecords news;
    bool is_change_done = !end_ports.empty() && nodes.size() == fabric.nodes.size();
    for (const PortRef port : end_ports) {
        const std::optional<std::uint64_t> held = held_m_key(fabric[port]);
        const std::uint64_t wanted = seed.key_for(fabric[port].guid);
        is_change_done &= held == wanted;
        // A port without a key takes any, so its record can name the one that it is about to get.
        if (held) news.keys[fabric[port].guid] = *held != 0 ? *held : wanted;
    }
    const auto end_of = [&](PortRef port) {
        return KeyRecords::End{fabric[fabric.end_port_of(port)].guid, port.number};
    };
    for (const NodeId node : nodes)
        for (const PortRef port : fabric.linked_ports(node)) news.neighbours[end_of(port)] = end_of(fabric[port].peer);
    add_seed(news.seeds, seed);
    // Each former common key costs a timeout at every silent device. A former seed is tried only on ports that answer.
    for (const KeySeed& former : records_->seeds)
        if (former.is_per_port || !is_change_done) add_seed(news.seeds, former);
    return merge(news);
}

void KeyMemory::take(const KeyRecords& records) {
    if (!has_seen_keys_ && !has_any_key(records)) return;
    has_seen_keys_ = true;
    KeyRecords news{records.keys, records.neighbours, {}};
    for (const KeySeed& seed : records.seeds) add_seed(news.seeds, seed);
    for (const KeySeed& seed : records_->seeds) add_seed(news.seeds, seed);
    merge(news);
}

bool KeyMemory::merge(const KeyRecords& news) {
    overwrite_ports(own_, news);
    const bool has_new_ports =
        !has_entries(records_->keys, news.keys) || !has_entries(records_->neighbours, news.neighbours);
    const bool has_new_seeds = news.seeds != records_->seeds;
    if (!has_new_ports && !has_new_seeds) return false;

    const auto is_on_disk = [&](const KeySeed& seed) { return std::ranges::count(records_->seeds, seed) > 0; };
    has_stored_seeds_ = has_stored_seeds() && std::ranges::all_of(news.seeds, is_on_disk);
    std::vector<KeySeed> former = records_->seeds;
    KeyRecords all = *records_;
    overwrite_ports(all, news);
    all.seeds = news.seeds;
    records_ = std::make_shared<const KeyRecords>(std::move(all));
    if (has_new_seeds) save_seeds(std::move(former));
    if (has_new_ports) save_ports();
    return true;
}

bool KeyMemory::has_stored_seeds() {
    has_stored_seeds_ |= !store_.is_busy() && store_.error().empty();
    return has_stored_seeds_;
}

/// Records of other ports stay, as in `guid2lid`.
void KeyMemory::save_ports() {
    const auto own = std::make_shared<const KeyRecords>(own_);
    store_.save(kKeyFile, [own](const TextFile& file) {
        KeyRecords all{own->keys, {}, {}};
        read_key_lines(file.lines_without_comments(), read_key, all);
        return keys_text(all);
    });
    store_.save(kNeighbourFile, [own](const TextFile& file) {
        KeyRecords all{{}, own->neighbours, {}};
        read_key_lines(file.lines_without_comments(), read_neighbour, all);
        return neighbours_text(all);
    });
}

/// Seeds that another instance has added since we read the file stay.
void KeyMemory::save_seeds(std::vector<KeySeed> known) {
    store_.save(kSeedFile, [own = records_->seeds, known = std::move(known)](const TextFile& file) {
        KeyRecords stored;
        read_key_lines(file.lines_without_comments(), read_seed, stored);
        KeyRecords all{{}, {}, own};
        for (const KeySeed& seed : stored.seeds)
            if (std::ranges::count(known, seed) == 0) add_seed(all.seeds, seed);
        return seeds_text(all);
    });
}

}  // namespace weft
