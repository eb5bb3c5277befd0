#include "manager/virtual_watch.hpp"

#include "base/text.hpp"
#include "manager/virtual_examination.hpp"
#include "model/hosted_ports.hpp"

namespace weft {
namespace {

constexpr auto kGatheringTime = 100ms;
/// As in the read-back.
constexpr std::size_t kPollsPerVirtualLap = 360;
/// After so many, whatever may be running on a port that has never answered loses its routes and P_Keys.
constexpr unsigned kFailuresOfUnreadPort = 3;

bool has_starting_ports(const Virtualization& found) {
    return !found.waiting.empty() || (found.own && found.own->state == PortState::init);
}

}  // namespace

Task VirtualWatch::observe(Delta& delta) {
    follow_settings();
    if (mode_ == Mode::leave) co_return;
    if (may_have_new_ports_ || (!delta.only_lost_cables() && !delta.only_virtual_ports())) {
        may_have_new_ports_ = true;
        drop_lost_ports(delta);
        // Others have made these links Active, so the plan must know what is running on them.
        std::vector<PortRef> ports = add_new_ports();
        if (mode_ != Mode::run) co_return;
        for (const PortRef port : ports) delta.virtual_ports.insert(context_.place(port));
        co_await look_at_virtual_ports(context_, std::move(ports), nullptr);
    }
    take_news(delta);
}

VirtualWatch::Mode VirtualWatch::configured_mode() const {
    const Settings& settings = *context_.settings;
    if (settings.runs_virtual_ports()) return Mode::run;
    return settings.virtual_ports && settings.virt_enabled == 1 ? Mode::disable : Mode::leave;
}

void VirtualWatch::follow_settings() {
    const Mode mode = configured_mode();
    if (mode == mode_) return;
    mode_ = mode;
    readers_.clear();
    readings_ = 0;
    news_.clear();
    while (!hosts_.all().empty()) hosts_.remove(Place(hosts_.all().begin()->first));
    for (const PortRef port : context_.fabric.end_ports()) context_.held[port].virtualization = nullptr;
    may_have_new_ports_ = mode != Mode::leave;
}

void VirtualWatch::drop_lost_ports(Delta& delta) {
    const Fabric& fabric = context_.fabric;
    std::vector<Place> lost;
    for (const auto& [place, host] : hosts_.all()) {
        const PortRef port = fabric.port_at(place);
        if (!port || !offers_virtual_ports(fabric, port) || fabric[port].guid != host->guid) lost.push_back(place);
    }
    for (const Place& place : lost) {
        hosts_.remove(place);
        news_.erase(place);
        const PortRef port = fabric.port_at(place);
        if (!port || !fabric[port].virtualization) continue;
        context_.held[port].virtualization = nullptr;
        delta.virtual_ports.insert(place);
    }
}

std::vector<PortRef> VirtualWatch::add_new_ports() {
    std::vector<PortRef> ports = carrier_ports(context_.fabric);
    std::erase_if(ports, [&](PortRef port) { return hosts_.all().contains(context_.place(port)); });
    for (const PortRef port : ports) {
        hosts_.add(port);
        newcomers_.push_back(context_.place(port));
    }
    return ports;
}

void VirtualWatch::resume() {
    if (may_have_new_ports_) add_new_ports();
    may_have_new_ports_ = false;
    for (const Place& place : std::exchange(newcomers_, {}))
        if (const auto host = hosts_.find(place)) hosts_.request(*host, {});
}

void VirtualWatch::take_news(Delta& delta) {
    gathering_.stop();
    for (const auto& [place, news] : std::exchange(news_, {})) {
        const auto host = hosts_.find(place);
        const PortRef port = context_.fabric.port_at(place);
        if (!host || !port) continue;
        if (context_.fabric[port].virtualization != news.base) {
            hosts_.request(*host, news.scope);
            continue;
        }
        if (news.base) report_changes(*host, port, *news.found);
        context_.held[port].virtualization = news.found;
        host->set_up_for = 0;
        delta.virtual_ports.insert(place);
    }
}

void VirtualWatch::report_changes(VirtualHost& host, PortRef port, const Virtualization& found) const {
    const Fabric& fabric = context_.fabric;
    for (const VirtualPort& before : fabric[port].virtualization->ports) {
        const VirtualPort* now = found.find(before.index);
        const auto title = [&] { return title_of(fabric, {port, &before}); };
        if (!now || now->guid != before.guid || now->state != PortState::active) {
            context_.events.emit(event::kVirtualPort.on(host.place, {before.guid, 0}), "{} is down", title());
            host.before_drift.erase(before.index);
            continue;
        }
        if (now->lid != before.lid) report_drift(context_.events, "the LID of " + title(), host.place);
        if (!before.pkeys || !now->pkeys || *before.pkeys == *now->pkeys) continue;
        report_drift(context_.events, "the P_Key table of " + title(), host.place);
        host.before_drift.emplace(before.index, before.pkeys);
    }
}

void VirtualWatch::poll() {
    const auto& all = hosts_.all();
    for (const auto& [place, host] : all)
        if (host->is_refused && host->refused_until <= context_.scheduler.now()) hosts_.forgive(*host);
    if (mode_ != Mode::run || all.empty()) return;
    for (const auto& [place, host] : all) hosts_.request(*host, {});
    for (std::size_t count = 0; count * kPollsPerVirtualLap < all.size(); ++count) {
        auto next = all.upper_bound(last_share_);
        if (next == all.end()) next = all.begin();
        last_share_ = next->first;
        hosts_.request(*next->second, {VirtualDepth::everything});
    }
}

void VirtualWatch::read_everything() {
    for (const auto& [place, host] : hosts_.all()) hosts_.request(*host, {VirtualDepth::everything});
}

void VirtualWatch::note_trap(const Place& place, std::optional<std::uint16_t> index) {
    const auto host = hosts_.find(place);
    if (!host || mode_ != Mode::run) return;
    VirtualScope scope{VirtualDepth::starting};
    if (index && *index <= kHighestVirtualIndex) scope.indexes.insert(*index);
    hosts_.request_sparingly(*host, scope);
}

void VirtualWatch::start_readers() {
    readers_.remove_if([](const Task& reader) { return !reader.running(); });
    while (readers_.size() < ports_in_process(*context_.settings)) {
        readers_.push_back(read_due_ports());
        readers_.back().start();
        if (!readers_.back().running()) return;
    }
}

Task VirtualWatch::read_due_ports() {
    while (const VirtualHosts::Host host = hosts_.take_due()) {
        VirtualScope scope = *std::exchange(host->wanted, std::nullopt);
        ++readings_;
        co_await read(*host, std::move(scope));
        --readings_;
        hosts_.end_reading(*host);
    }
    if (readings_ == 0 && !news_.empty()) ask_for_sweep();
}

Task VirtualWatch::read(VirtualHost& host, VirtualScope scope) {
    const PortRef port = context_.fabric.port_at(host.place);
    if (!port || configured_mode() != mode_) co_return;
    News news{context_.fabric[port].virtualization, nullptr, scope};
    std::shared_ptr<const Virtualization> earlier = news.base;
    if (const auto pending = news_.find(host.place); pending != news_.end() && pending->second.base == news.base) {
        earlier = pending->second.found;
        news.scope.add(pending->second.scope);
    }
    VirtualExamination examination(context_, hosts_, host, earlier);
    news.found = co_await examination.run(std::move(scope));
    if (hosts_.find(host.place).get() == &host) note_reading(host, std::move(news));
}

void VirtualWatch::note_reading(VirtualHost& host, News news) {
    const bool has_failed = !news.found;
    const bool is_known_bad = host.is_refused || host.failures >= kFailuresOfUnreadPort;
    if (has_failed && !news.base && is_known_bad) news.found = std::make_shared<const Virtualization>();
    const bool awaits_retrial = host.refusals > 0 && mode_ == Mode::run && !has_failed && !news.found->is_enabled();
    if (!has_failed && !awaits_retrial && (!host.is_unfinished || mode_ != Mode::run)) hosts_.note_success(host);
    if (has_failed && host.wanted) host.wanted->add(news.scope);
    const bool has_work = news.found && has_starting_ports(*news.found);
    if (!has_failed && !has_work && host.is_on_probation && !host.is_refused) {
        host.is_on_probation = false;
        hosts_.trial().pass(VirtualTrial::Change::enabling);
    }
    const bool is_news = news.found && (!news.base || *news.found != *news.base || host.is_unfinished);
    // The sweep ends the turn of a port that has work for it.
    if (!is_news || mode_ != Mode::run || (!has_work && !host.is_unfinished)) hosts_.trial().leave(host.place);
    if (!has_failed) news_.erase(host.place);
    if (!is_news || mode_ != Mode::run) return;
    if (news_.empty()) gathering_.start(kGatheringTime, [this] { ask_for_sweep(); });
    news_[host.place] = std::move(news);
}

void VirtualWatch::ask_for_sweep() {
    gathering_.stop();
    if (!news_.empty()) services_.queue.request({});
}

bool VirtualWatch::idle() const { return readings_ == 0 && news_.empty() && !hosts_.has_due(); }

}  // namespace weft
