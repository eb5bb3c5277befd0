#include "state/lid_memory.hpp"

#include <map>

namespace weft {
namespace {

constexpr auto kFileName = "guid2lid";

std::optional<std::pair<Guid, LidRange>> parse_record(std::string_view text) {
    const auto words = split(text);
    if (words.size() != 3) return std::nullopt;
    const auto guid = parse_number(words[0], 16);
    const auto first = parse_number(words[1]);
    const auto last = parse_number(words[2]);
    if (!guid || !first || !last || *first == 0 || *last < *first || *last > kMaxUnicastLid) return std::nullopt;
    return std::pair{*guid, LidRange{static_cast<Lid>(*first), static_cast<std::uint16_t>(*last - *first + 1)}};
}

/// Records of other ports stay: another instance may be managing another subnet from the same directory.
/// Only those go that have a LID which was `freed`, and are not `known`.
std::string merge(const TextFile& file, const LidMap& assigned, const LidMap& known, const std::set<Lid>& freed) {
    std::map<Guid, LidRange> records(assigned.begin(), assigned.end());
    for (const Line& line : file.lines_without_comments()) {
        const auto record = parse_record(line.text);
        if (record && (!freed.contains(record->second.first) || known.contains(record->first))) records.insert(*record);
    }
    std::string text;
    // OpenSM needs the empty line after each record.
    for (const auto& [guid, range] : records)
        text += fmt::format("{:#018x} {:#06x} {:#06x}\n\n", guid, range.first, range.first + range.count - 1);
    return text;
}

}  // namespace

LidMemory::LidMemory(const Files& files, Store& store, EventSink& events) : store_(store) {
    LidMap lids;
    try {
        const TextFile file = files.read(kFileName);
        std::vector<Line> damaged;
        for (const Line& line : file.lines_without_comments()) {
            if (const auto record = parse_record(line.text))
                lids[record->first] = record->second;
            else
                damaged.push_back(line);
        }
        if (!damaged.empty())
            events.emit(event::kStorageProblem, "{}; skipped {} such lines",
                        damaged[0].message("{} is not a port GUID with a first and last LID", quote(damaged[0].text)),
                        damaged.size());
    } catch (const Error& error) {
        events.emit(event::kStorageProblem, "cannot read the remembered LIDs, so ports keep those they have: {}",
                    error.what());
    }
    lids_ = std::make_shared<const LidMap>(std::move(lids));
}

void LidMemory::remember(const LidMap& assigned) {
    const auto has_all = [&](const LidMap& known) {
        return std::ranges::all_of(assigned, [&](const LidMap::value_type& port) {
            const auto found = known.find(port.first);
            return found != known.end() && found->second == port.second;
        });
    };
    const auto with_assigned = [&](LidMap known) {
        for (const auto& [guid, range] : assigned) known[guid] = range;
        return std::make_shared<const LidMap>(std::move(known));
    };
    if (has_all(*assigned_)) return;
    assigned_ = with_assigned(*assigned_);
    if (has_all(*lids_)) return;
    lids_ = with_assigned(*lids_);
    save();
}

void LidMemory::forget(const std::vector<Guid>& ports) {
    if (ports.empty()) return;
    LidMap lids = *lids_;
    LidMap assigned = *assigned_;
    for (const Guid guid : ports) {
        if (const auto record = lids.extract(guid)) freed_.insert(record.mapped().first);
        assigned.erase(guid);
    }
    lids_ = std::make_shared<const LidMap>(std::move(lids));
    assigned_ = std::make_shared<const LidMap>(std::move(assigned));
    save();
}

void LidMemory::save() {
    store_.save(kFileName, [own = assigned_, known = lids_, freed = freed_](const TextFile& file) {
        return merge(file, *own, *known, freed);
    });
}

}  // namespace weft
