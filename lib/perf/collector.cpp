#include "perf/collector.hpp"

namespace weft::perf {
namespace {

/// Their answers share a descriptor with the SA's requests, and must never queue up before those.
constexpr unsigned kMostVisits = 64;

Counts narrow_counts(const Data& data, bool has_wait) {
    Counts counts{};
    for (unsigned i = 0; i < kCounters.size(); ++i)
        counts.at(i) = i != kWait || has_wait ? data[kCounters.at(i).field] : 0;
    return counts;
}

Data about_port(std::uint8_t port) {
    Data data;
    data.set(IB_PC_PORT_SELECT_F, port);
    return data;
}

}  // namespace

void Collector::follow(std::shared_ptr<const Snapshot> snapshot, std::shared_ptr<const Settings> settings) {
    const bool is_retimed = settings_ && settings_->perfmgr_sweep_time_s != settings->perfmgr_sweep_time_s;
    if (settings_ && (settings_->perfmgr_query_cpi != settings->perfmgr_query_cpi ||
                      settings_->perfmgr_redir != settings->perfmgr_redir))
        agents_are_stale_ = true;
    snapshot_ = std::move(snapshot);
    settings_ = std::move(settings);
    if (!settings_->perfmgr) {
        next_round_.stop();
        readings_ = nullptr;
    } else if (!visited_ && (!next_round_.running() || is_retimed)) {
        next_round_.start(0s, [this] { start_round(); });
    }
}

void Collector::start_round() {
    if (agents_are_stale_) agents_.clear();
    agents_are_stale_ = false;
    visited_ = snapshot_;
    next_ = 0;
    silent_ = 0;
    visit_more();
}

void Collector::visit_more() {
    const Fabric& fabric = visited_->fabric();
    const unsigned wanted = settings_->perfmgr_max_outstanding_queries;
    const unsigned window = wanted == 0 ? kMostVisits : std::min(wanted, kMostVisits);
    while (visits_ < window && next_ < visited_->end_ports().size() && settings_->perfmgr) {
        const PortRef port = visited_->end_ports()[next_++];
        const bool is_ignored = fabric.is_aggregation_node(port) ||
                                (settings_->perfmgr_ignore_cas && fabric[port.node].type == NodeType::adapter);
        const std::optional<Address> address = is_ignored ? std::nullopt : visited_->services_of(port);
        if (!address) continue;
        const auto visit = std::make_shared<Visit>(Visit{fabric[port.node].guid, fabric[port].guid, *address});
        visit->ports = choose_ports(port);
        if (visit->ports.empty()) continue;
        ++visits_;
        read_next(visit);
    }
    if (visits_ == 0) end_round();
}

/// A port that has lost its link is read once more, or its last errors would be dated at the link's return.
std::vector<std::uint8_t> Collector::choose_ports(PortRef agent) {
    if (agent.number != 0) return {agent.number};
    const Fabric& fabric = visited_->fabric();
    std::vector<std::uint8_t> linked;
    for (const PortRef port : fabric.linked_ports(agent.node)) linked.push_back(port.number);
    const std::vector<std::uint8_t> before = std::exchange(agents_[fabric[agent].guid].linked, linked);
    std::vector<std::uint8_t> ports;
    std::ranges::set_union(linked, before, std::back_inserter(ports));
    return ports;
}

void Collector::end_round() {
    visited_ = nullptr;
    if (!settings_->perfmgr) return;
    const Fabric& fabric = snapshot_->fabric();
    const auto readings = totals_.close_round(scheduler_.now(), silent_, [&](Place place) {
        return !settings_->perfmgr_rm_nodes || fabric.find(place.first) != kNoNode;
    });
    readings->time = scheduler_.date();
    readings_ = readings;
    std::erase_if(agents_, [&](const auto& entry) { return !snapshot_->by_guid(entry.first); });
    next_round_.start(std::chrono::seconds(settings_->perfmgr_sweep_time_s), [this] { start_round(); });
    on_round_();
}

void Collector::read_next(const VisitPtr& visit) {
    if (visit->ports.empty()) return leave(false);
    if (agents_[visit->port_guid].is_known || !settings_->perfmgr_query_cpi) return read_port(visit);
    ask(visit, Method::get, CLASS_PORT_INFO, {}, [this, visit](const Data* info) {
        Agent& agent = agents_[visit->port_guid];
        const unsigned capabilities = info ? (*info)[IB_CPI_CAPMASK_F] : 0;
        agent.is_known = true;
        agent.has_wait = capabilities & kHasXmitWait;
        if (capabilities & kHasWideCounters)
            agent.wide = (*info)[IB_CPI_CAPMASK2_F] & kHasAllWide ? kAllCounters : kDataCounters;
        read_port(visit);
    });
}

void Collector::read_port(const VisitPtr& visit) {
    const Data question = about_port(visit->ports.back());
    ask(visit, Method::get, IB_GSI_PORT_COUNTERS, question, [=, this](const Data* narrow) {
        if (!narrow) {
            visit->ports.pop_back();
            return read_next(visit);
        }
        const Counts counts = narrow_counts(*narrow, agents_[visit->port_guid].has_wait);
        if (agents_[visit->port_guid].wide == 0) return record(visit, counts, 0);
        ask(visit, Method::get, IB_GSI_PORT_COUNTERS_EXT, question, [=, this](const Data* extended) {
            std::uint32_t& wide = agents_[visit->port_guid].wide;
            if (!extended) wide = 0;
            Counts all = counts;
            for (unsigned i = 0; i < kCounters.size(); ++i)
                if (wide >> i & 1) all.at(i) = extended->wide(kCounters.at(i).wide_field);
            record(visit, all, wide);
        });
    });
}

void Collector::record(const VisitPtr& visit, const Counts& shown, std::uint32_t wide) {
    const Place place{visit->node, visit->ports.back()};
    visit->ports.pop_back();
    const std::uint32_t selected = totals_.note(place, shown, wide, scheduler_.now());
    if (selected == 0) return read_next(visit);
    Data clearing = about_port(place.second);
    clearing.set(IB_PC_COUNTER_SELECT_F, selected & 0xffff);
    clearing.set(IB_PC_COUNTER_SELECT2_F, selected >> 16);
    ask(visit, Method::set, IB_GSI_PORT_COUNTERS, clearing, [=, this](const Data* after) {
        if (after) totals_.note_cleared(place, selected, narrow_counts(*after, true));
        read_next(visit);
    });
}

void Collector::ask(const VisitPtr& visit, Method method, unsigned attribute, const Data& data, const OnData& on_data,
                    bool may_redirect) {
    Mad request = Mad::request(MadClass::performance, method, attribute);
    put_data(request, data);
    const Patience patience{std::chrono::milliseconds(settings_->transaction_timeout), settings_->transaction_retries};
    gmps_.ask(agents_[visit->port_guid].redirected.value_or(visit->address), request, patience,
              [=, this](const Mad* answer) {
                  if (!answer) {
                      // It may have been replaced, or have moved its agent.
                      agents_.erase(visit->port_guid);
                      return leave(true);
                  }
                  if (answer->status() & status::kBusy) return leave(true);
                  const Data shown = data_of(*answer);
                  if (answer->status() != kRedirect || !may_redirect || !settings_->perfmgr_redir)
                      return on_data(answer->status() == status::kOk ? &shown : nullptr);
                  Address elsewhere = visit->address;
                  if (const Lid lid = shown[IB_CPI_REDIRECT_LID_F]; lid != 0 && lid <= kMaxUnicastLid)
                      elsewhere.lid = lid;
                  elsewhere.sl = shown[IB_CPI_REDIRECT_SL_F];
                  elsewhere.qp = std::max(shown[IB_CPI_REDIRECT_QP_F], 1U);
                  agents_[visit->port_guid].redirected = elsewhere;
                  ask(visit, method, attribute, data, on_data, false);
              });
}

void Collector::leave(bool was_silent) {
    silent_ += was_silent;
    --visits_;
    visit_more();
}

}  // namespace weft::perf
