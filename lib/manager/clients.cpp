#include "manager/clients.hpp"

#include "mad/registrations.hpp"
#include "plan/port_plan.hpp"

namespace weft {
namespace {

/// The records come from a file or from another manager, so they may hold anything.
std::vector<policy::Group> broadcast_groups_in(const Registrations& registrations) {
    using namespace member_record;
    std::map<Gid, policy::Group> groups;
    for (const Bytes& record : registrations.members) {
        if (record.size() < kSize) continue;
        const Gid mgid = kMgid.read(record);
        if (mgid != Gid::broadcast(mgid.pkey(), mgid.scope()) || groups.contains(mgid)) continue;
        policy::Group group{mgid, mgid.pkey()};
        group.qkey = kQKey.read(record);
        group.flow_label = kFlowLabel.read(record);
        group.mtu = kMtu.value.read(record);
        group.rate = kRate.value.read(record);
        group.sl = kSl.read(record);
        group.traffic_class = kTrafficClass.read(record);
        group.scope = mgid.scope();
        if (group.mtu >= 1 && group.mtu <= 5 && rate_code_mbps(group.rate) != 0) groups.emplace(mgid, group);
    }
    std::vector<policy::Group> result;
    result.reserve(groups.size());
    for (const auto& [mgid, group] : groups) result.push_back(group);
    return result;
}

}  // namespace

Clients::Clients(SweepContext& context, Transport& transport, Scheduler& administration, State& state, Hooks hooks,
                 std::optional<Registrations> inherited)
    : context_(context),
      hooks_(std::move(hooks)),
      state_(state),
      recalled_(inherited ? StoredRegistrations{std::move(*inherited)} : state.take_registrations()),
      broadcast_groups_(broadcast_groups_in(recalled_.registrations)),
      server_(transport, administration, remote_log_,
              {[this](sa::Changes changes) {
                   on_loop([this, changes = std::move(changes)]() mutable { apply(std::move(changes)); });
               },
               [this](Registrations records) {
                   on_loop([this, records = std::move(records)]() mutable { this->store(std::move(records), false); });
               },
               [this] { on_loop(hooks_.tried_to_copy); }},
              recalled_.registrations) {
    // The next start must not take these for complete, should we be killed.
    if (recalled_.is_complete) state_.remember_registrations({recalled_.registrations});
    recalled_.registrations = {};
}

void Clients::on_loop(Action action) {
    context_.scheduler.post([alive = std::weak_ptr(alive_), action = std::move(action)] {
        if (!alive.expired()) action();
    });
}

void Clients::RemoteLog::write(const Event& event) {
    clients_.on_loop([&events = clients_.context_.events, event] {
        if (events.wants(event.kind.level)) events.write(event);
    });
}

void Clients::start_term() {
    former_clients_.stop();
    term_ =
        std::make_unique<Term>(context_, multicast::TableWriter::Hooks{hooks_.failed, [this] { on_tables_written(); }});
}

void Clients::serve(std::shared_ptr<const Snapshot> snapshot, std::vector<sa::KnownManager> managers) {
    if (!snapshot && term_ && term_->view.snapshot) stand_by();
    if (!term_) start_term();
    if (snapshot) recalled_.is_complete = false;
    term_->view = {snapshot, context_.settings, std::move(managers), term_->view.multicast_tables,
                   term_->view.multicast_tops};
    server_.serve(term_->view);
    term_->aliases.follow(std::move(snapshot));
}

void Clients::serve_from_copy(std::shared_ptr<const Snapshot> snapshot, std::vector<sa::KnownManager> managers) {
    if (!term_) start_term();
    recalled_.is_complete = false;
    term_->view = {std::move(snapshot), context_.settings, std::move(managers)};
    term_->view.is_unchecked = true;
    server_.serve(term_->view);
}

void Clients::update(std::vector<sa::KnownManager> managers) {
    if (term_->view.managers == managers) return;
    term_->view.managers = std::move(managers);
    server_.serve(term_->view);
}

void Clients::suspend() {
    if (!term_) return serve(nullptr);
    term_->multicast.suspend();
    term_->aliases.follow(nullptr);
}

void Clients::retire() {
    if (!term_) return;
    if (term_->view.snapshot) former_clients_.start(*term_->view.snapshot);
    stand_by();
}

void Clients::stand_by(Lid master) {
    std::optional<sa::MasterAddress> address;
    if (master != 0) {
        const Port& own = context_.fabric[context_.fabric.local];
        const std::uint8_t sl = own.info[IB_PORT_SMSL_F];
        address = {{master, 1, sl, 0, sa::default_pkey_index(own)}, context_.settings->sa_key};
        recalled_.is_complete = false;
    }
    term_.reset();
    term_number_ = server_.stop(address);
}

void Clients::inherit(Registrations registrations) {
    broadcast_groups_ = broadcast_groups_in(registrations);
    recalled_.is_complete = false;
    server_.inherit(std::move(registrations));
}

void Clients::finish() {
    if (auto records = server_.registrations()) store(std::move(*records), true);
}

void Clients::store(Registrations registrations, bool is_last) {
    if (!term_) broadcast_groups_ = broadcast_groups_in(registrations);
    if (term_) registrations_ = std::make_shared<const Registrations>(registrations);
    state_.remember_registrations({std::move(registrations), is_last});
    if (term_ && !is_last) hooks_.records_changed();
}

void Clients::note_unknown_hosts(Lid sm_lid, const std::vector<NodeId>& among) {
    const Snapshot* served = term_->view.snapshot.get();
    const Fabric& fabric = context_.fabric;
    // Only a switch can show that no other manager has had our port meanwhile.
    const auto is_marked = [&] {
        return std::ranges::any_of(fabric.nodes, &Node::is_switch) &&
               std::ranges::none_of(fabric.nodes, &Node::has_foreign_lft);
    };
    if (!served && !is_marked()) recalled_.is_complete = false;
    if (recalled_.is_complete) {
        checks_strangers_ = true;
        return;
    }
    for (const PortRef ref : fabric.end_ports(among)) {
        const Port& port = fabric[ref];
        // One that names another manager is told in the Set that changes that.
        const bool names_us = port.info[IB_PORT_SMLID_F] == sm_lid;
        if (port.written.port_info == 0 && names_us && can_reregister(fabric, ref) &&
            !(served && served->by_guid(port.guid)))
            term_->unknown_hosts.push_back(context_.place(ref));
    }
}

Task Clients::write_multicast_top(const Plan& plan) {
    co_await term_->tops.write(context_, plan, term_->multicast.membership().blocks());
    std::map<Guid, std::uint16_t> tops;
    for (const Node& node : context_.fabric.nodes)
        if (node.is_switch()) tops.emplace(node.guid, node.switch_info[IB_SW_MCAST_FDB_TOP_F]);
    if (!term_ || (term_->view.multicast_tops && *term_->view.multicast_tops == tops)) co_return;
    term_->view.multicast_tops = std::make_shared<const decltype(tops)>(std::move(tops));
    server_.serve(term_->view);
}

void Clients::apply(sa::Changes changes) {
    if (!term_ || changes.term != term_number_) return;
    term_->multicast.update(std::move(changes.attachments));
    term_->aliases.update(std::move(changes.aliases));
    reregister({changes.must_rejoin.begin(), changes.must_rejoin.end()});
    if (needs_sweep()) hooks_.need_sweep();
}

void Clients::on_tables_written() {
    term_->view.multicast_tables = std::make_shared<const MulticastTables>(term_->multicast.tables());
    server_.serve(term_->view);
    hooks_.records_changed();
    // Somebody else must have served these since we stopped.
    if (checks_strangers_) reregister(term_->multicast.membership().strangers());
    checks_strangers_ = false;
}

void Clients::reregister(const std::vector<Guid>& ports) {
    const std::shared_ptr<const Snapshot>& snapshot = term_->view.snapshot;
    std::set<Place> places;
    for (const Guid guid : ports)
        if (const EndPort* port = snapshot ? snapshot->end_port_table().by_guid(guid) : nullptr)
            places.insert(snapshot->fabric().place(port->physical));
    hooks_.reregister({places.begin(), places.end()});
}

}  // namespace weft
