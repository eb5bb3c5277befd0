#include "replication/replication.hpp"

#include "model/hardware.hpp"
#include "model/hosts.hpp"

namespace weft::replication {
namespace {

/// Each one can make us hold a copy of the state.
constexpr std::size_t kMostPartners = 16;
constexpr Duration kLongestMeeting = 3s;
constexpr Duration kLongestInheriting = 10s;

}  // namespace

Replication::Replication(SweepContext& context, State& state, Hooks hooks)
    : home_{context, state, std::move(hooks)},
      callee_(home_.key, [this](ByteView request) { return serve(request); }),
      wakeup_(context.scheduler) {
    state.watch([this] { note_change(); });
}

void Replication::follow_settings() {
    const Settings& settings = *home_.context.settings;
    const auto known = home_.state.partners().ports;
    for (const auto& [guid, name] : known)
        if (settings.excludes_manager(guid)) home_.state.forget_partner(guid);
    const Key key = shared_key(settings);
    if (key == home_.key) return;
    home_.key = key;
    callee_.start_anew();
    partners_.clear();
    wakeup_.wake();
}

Task Replication::await(std::function<bool()> is_over, Duration limit) {
    Timer deadline(home_.context.scheduler);
    deadline.start(limit, [this] { wakeup_.wake(); });
    while (!is_over() && deadline.running()) co_await wakeup_.sleep();
}

Task Replication::meet(std::vector<Sighting> managers) {
    std::erase_if(partners_,
                  [&](const auto& entry) { return std::ranges::count(managers, entry.first, &Sighting::guid) == 0; });
    // Strangers must not crowd out the managers that we know.
    std::stable_partition(managers.begin(), managers.end(),
                          [&](const Sighting& manager) { return home_.state.partners().contains(manager.guid); });
    std::vector<Guid> unknown;
    for (const Sighting& manager : std::span(managers).first(std::min(managers.size(), kMostPartners))) {
        const Guid guid = manager.guid;
        const auto on_progress = [this, guid](bool has_news) { note_progress(guid, has_news); };
        const auto [entry, is_new] = partners_.try_emplace(guid, home_, guid, on_progress);
        entry->second.locate(manager.name, manager.target);
        if (!manager.answers && !is_proven(guid)) continue;
        entry->second.greet_soon();
        if (manager.answers && !is_proven(guid) && (is_new || !home_.is_master())) unknown.push_back(guid);
    }
    const std::function<bool()> have_answered = [&] {
        return std::ranges::none_of(
            unknown, [&](Guid guid) { return partner(guid) && !is_proven(guid) && partner(guid)->is_greeting(); });
    };
    if (!unknown.empty()) co_await await(have_answered, kLongestMeeting);
}

Task Replication::begin_term(std::function<Heritage(Guid, const Standing&)> heritage_from) {
    home_.begun_term.reset();
    home_.inherited = {};
    std::vector<Guid> sources;
    for (auto& [guid, other] : partners_) {
        const Heritage heritage = other.standing() ? heritage_from(guid, *other.standing()) : Heritage::nothing;
        other.inherit(heritage);
        if (heritage != Heritage::nothing) sources.push_back(guid);
    }
    const std::function<bool()> have_given = [&] {
        return std::ranges::none_of(sources, [&](Guid guid) {
            // One that is still discovering serves us only once it has found us, so a failed try is not the end.
            const Partner* source = partner(guid);
            return is_proven(guid) && (source->is_busy() || (!source->is_copied() && source->obstacle().empty()));
        });
    };
    if (!sources.empty()) co_await await(have_given, kLongestInheriting);
    std::uint32_t highest = 0;
    for (auto& [guid, other] : partners_) {
        other.inherit(Heritage::nothing);
        if (other.standing()) highest = std::max(highest, other.standing()->version.term);
    }
    home_.begun_term = home_.hooks.election_term();
    home_.state.begin_term(highest);
}

std::optional<Attribute> Replication::answer(std::uint32_t modifier, const Attribute& request) {
    return callee_.answer(home_.hooks.own_port(), modifier, request);
}

Bytes Replication::serve(ByteView request) {
    Unpacker fields(request);
    const Call call{fields.take<std::uint8_t>()};
    const auto caller = fields.take<Guid>();
    if (call == Call::hand_over) {
        const bool has_taken = home_.hooks.take_over(caller, fields.take<std::uint8_t>() != 0);
        return answer_with(has_taken ? Verdict::done : Verdict::refused).bytes;
    }
    if (Partner* known = partner(caller)) return known->serve(call, fields);
    // It gets nothing else until the election has found it.
    if (call != Call::greet || home_.context.settings->excludes_manager(caller) || partners_.size() >= kMostPartners)
        return answer_with(Verdict::refused).bytes;
    return home_.standing(0).packed_after(answer_with(Verdict::done));
}

void Replication::note_change() {
    const State& state = home_.state;
    const bool has_new_decisions = counted_orders_ != state.orders() || counted_jobs_ != state.jobs() ||
                                   counted_partitions_ != state.partitions() || counted_term_ != state.version().term ||
                                   counted_managers_ != state.partners().ports;
    const bool has_new_dismissals =
        counted_hardware_ != state.hardware() &&
        (counted_hardware_ ? counted_hardware_->dismissed : Dismissals{}) != state.hardware()->dismissed;
    if (has_new_decisions || has_new_dismissals) ++home_.serial;
    counted_hardware_ = state.hardware();
    counted_orders_ = state.orders();
    counted_jobs_ = state.jobs();
    counted_partitions_ = state.partitions();
    counted_managers_ = state.partners().ports;
    counted_term_ = state.version().term;
    for (auto& [guid, other] : partners_)
        if (other.standing() && (home_.is_master() || guid == home_.hooks.leader())) other.greet_soon();
}

void Replication::note_progress(Guid guid, bool has_news) {
    wakeup_.wake();
    if (!has_news) return;
    const Partner& other = partners_.at(guid);
    // Standbys store nothing for each other, and must know each other on the day that one is master.
    const bool is_vouched_for = other.standing() && home_.context.settings->vouches_for_managers();
    if (is_vouched_for || other.has_stored(home_.serial)) home_.state.remember_partner(guid, other.name());
    forget_moved_managers();
    const bool all_have_orders = std::ranges::all_of(home_.state.partners().ports, [this](const auto& known) {
        return partner(known.first) && partner(known.first)->has_stored(home_.serial);
    });
    if (all_have_orders && home_.is_master() && tidied_serial_ != home_.serial) {
        home_.state.drop_removals();
        tidied_serial_ = home_.serial;
    }
    home_.hooks.changed();
}

/// A host's managers share a folder, so the one that runs there now has what the one on its other port had.
void Replication::forget_moved_managers() {
    auto absent = home_.state.partners().ports;
    std::erase_if(absent, [this](const auto& known) { return partner(known.first) != nullptr; });
    if (absent.empty()) return;
    const Fabric& fabric = home_.context.fabric;
    for (const PortRef port : fabric.end_ports()) {
        if (port != fabric.local && !is_proven(fabric[port].guid)) continue;
        const std::string host = host_name(fabric[port.node]);
        for (const auto& [guid, name] : absent)
            if (!host.empty() && name.starts_with(host + " ")) home_.state.forget_partner(guid);
    }
}

void Replication::note_stored() {
    for (auto& [guid, other] : partners_) other.note_stored();
}

Partner* Replication::partner(Guid guid) { return partners_.contains(guid) ? &partners_.at(guid) : nullptr; }

const Partner* Replication::followed() const {
    const Partner* leader = partner(home_.hooks.leader());
    return leader && leader->is_followed() ? leader : nullptr;
}

bool Replication::is_awaited(std::uint32_t serial) const {
    return std::ranges::any_of(partners_, [&](const auto& entry) {
        return entry.second.is_worth_waiting_for() && !entry.second.has_stored(serial);
    });
}

std::map<Guid, std::string> Replication::give_up_on(std::uint32_t serial) {
    std::map<Guid, std::string> lacking(home_.state.partners().ports.begin(), home_.state.partners().ports.end());
    for (auto& [guid, other] : partners_) {
        lacking.erase(guid);
        if (other.has_stored(serial)) continue;
        other.note_lapse();
        lacking[guid] = other.name();
    }
    return lacking;
}

std::vector<Problem> Replication::problems() const {
    std::vector<Problem> all;
    for (const auto& [guid, other] : partners_) {
        if (!other.obstacle().empty())
            all.push_back(
                {"state_not_shared",
                 fmt::format("no state is shared with the subnet manager on {}: {}", other.name(), other.obstacle()),
                 {guid}});
        if (other.has_untaken_orders())
            all.push_back(
                {"manager_untrusted",
                 fmt::format("the subnet manager on {} has orders that are not in force, perhaps removals, as this one "
                             "does not trust it; give both a "
                             "manager_secret_file, or name {} and your other managers in allowed_sm_guids",
                             other.name(), guid_text(guid)),
                 {guid}});
    }
    return all;
}

/// A greeting that brings nothing new is no work.
bool Replication::idle() const {
    return std::ranges::all_of(partners_, [this](const auto& entry) {
        const Partner& other = entry.second;
        const bool is_level = other.is_copied() && (!home_.is_master() || other.has_stored(home_.serial));
        return !other.is_busy() || !other.standing() || is_level;
    });
}

}  // namespace weft::replication
