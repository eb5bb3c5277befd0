#include "manager/manager.hpp"

#include "discover/adoption.hpp"
#include "events/summariser.hpp"
#include "manager/handover.hpp"
#include "manager/hardware_watch.hpp"
#include "manager/job_queue.hpp"
#include "manager/master.hpp"
#include "manager/order_queue.hpp"
#include "manager/sm_port.hpp"
#include "manager/smp_limits.hpp"
#include "manager/spare_ports.hpp"
#include "manager/standby.hpp"
#include "manager/subnet_state.hpp"
#include "manager/sweeper.hpp"
#include "manager/traps.hpp"
#include "plan/adaptive_plan.hpp"
#include "plan/router_settings.hpp"

namespace weft {

/// Makes the parts, and connects them.
class Manager::Core {
public:
    Core(Environment environment, Settings settings) : outside_(std::move(environment)) {
        auto engines = load_engines(settings);
        policy_.configure(std::move(settings), std::move(engines));
        port_.open();
        events_.emit(event::kSmState, "Entering DISCOVERING state");
        if (policy_.settings()->sm_inactive) election_.deactivate();
    }
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core() { port_.close(); }

private:
    friend class Manager;

    void follow_policy() {
        const Settings& settings = *policy_.settings();
        smps_.set_limits(smp_limits_of(settings));
        observer_.context().settings = policy_.settings();
        replication_.follow_settings();
        sweeper_.set_interval(std::chrono::seconds(settings.sweep_interval));
    }

    void check_whole_fabric() {
        if (Master* master = sweeper_.master()) {
            master->read_back().add_everything();
            master->virtual_ports().read_everything();
            clients_.read_aliases_back();
        }
        queue_.request(Depth::everything, {Reason::election});
    }

    void receive_smp(const Message& message) {
        const Mad mad = Mad::from(message.mad);
        if (mad.method() == Method::trap_repress) return;
        if (message.timed_out || mad.is_response()) return smps_.receive(message);
        if (message.mad.size() < kMadSize || !mad.is_smp() || !mad.has_known_version()) return smps_.count_malformed();
        if (mad.method() == Method::trap) return traps_.receive(message.from, mad);
        if (mad.method() != Method::get && mad.method() != Method::set) return smps_.count_malformed();
        if (mad.smp_attribute() == SmpAttribute::sm_info) sweeper_.pause_watch().note_request(mad);
        if (mad.smp_attribute() == SmpAttribute::sm_info) return election_.receive(message.from, mad);
        outside_.transport.send(message.from, mad.smp_response(status::kUnsupported, {}).bytes, {});
    }

    /// On any thread.
    void receive_general(const Message& message) {
        if (!Mad::from(message.mad).is_device_service()) return clients_.administration().receive(message);
        outside_.scheduler.post([this, message, alive = std::weak_ptr(alive_)] {
            if (!alive.expired()) gmps_.receive(message);
        });
    }

    SmPort::Hooks port_hooks() {
        return {.smp = [this](const Message& message) { receive_smp(message); },
                .general = [this](const Message& message) { receive_general(message); },
                .opened =
                    [this] {
                        local_port_ = outside_.transport.local_port();
                        election_.keep_quiet(false);
                        clients_.administration().set_open(true);
                        sweeper_.resume();
                    },
                .closing = [this] { clients_.administration().set_open(false); },
                .lost = [this] { sweeper_.suspend(); },
                // From another port, their directed routes would lead to other devices.
                .left = [this] { smps_.fail_all(); }};
    }

    SparePorts::Hooks spare_hooks() {
        return {.move_to = [this](const LocalPort& port) { port_.move_to(*outside_.ports, port); },
                .link_down = [this] { queue_.request({}); },
                .gave_up = [this] { start_over(); }};
    }

    Clients::Hooks client_hooks() {
        return {.need_sweep = [this] { queue_.request({}); },
                .failed =
                    [this](const std::vector<Failure>& failures) {
                        if (Master* master = sweeper_.master())
                            master->note_multicast_failures(failures, sweeper_.is_sweeping());
                    },
                .reregister = [this](const std::vector<Place>& ports) { reregistration_.add(ports); },
                .tried_to_copy = [this] { election_.caught_up(); },
                .records_changed = [this] { notify(); }};
    }

    Sweeper::Hooks sweeper_hooks() {
        return {
            .started = [this] { ++sweeps_.started; },
            .ended =
                [this] {
                    swept_ = outside_.scheduler.date();
                    hardware_.note_sweep();
                    sharing_.note_sweep();
                    sweeps_.ended = sweeps_.started;
                    wake_orders();
                },
            .changed = [this] { notify(); },
            .observed = [this](const Delta& delta) { return subnet_state_.follow(observer_.context().fabric, delta); },
            .replace_port = [this] { return spares_.replace() && is_master(); }};
    }

    SubnetState::Hooks subnet_hooks() {
        return {.take = [this](const SharedState& other) { sharing_.take(other); },
                .forget =
                    [this] {
                        sharing_.forget_subnet();
                        start_over();
                    }};
    }

    void start_over() {
        election_.resign();
        publisher_.withdraw();
        queue_.request({Reason::restart});
        notify();
    }

    replication::Hooks replication_hooks() {
        return {
            .own_port = [this] { return outside_.transport.local_port().guid; },
            .leader = [this] { return election_.leader(); },
            .trusts = [this](Guid guid) { return election_.trusts(guid); },
            .election_term = [this] { return is_master() ? std::optional(election_.term()) : std::nullopt; },
            .take_decisions =
                [this](Guid from, const SharedState& copy) {
                    sharing_.take_decisions(from, copy);
                    notify();
                },
            .take_records =
                [this](const SharedState& copy) {
                    sharing_.take_records(copy);
                    notify();
                },
            .take_withdrawals = [this](Guid from, const Orders& orders) { sharing_.take_withdrawals(from, orders); },
            .drop_foreign_state = [this] { sharing_.drop_foreign_state(); },
            .take_over = [this](Guid from, bool stays) { return election_.take_over(from, stays); },
            .changed =
                [this] {
                    wake_orders();
                    if (Standby* standby = sweeper_.standby()) standby->note_copy();
                }};
    }

    void wake_orders() {
        orders_.note_change();
        jobs_.note_change();
    }

    void note_stored() {
        wake_orders();
        replication_.note_stored();
    }

    bool is_master() const { return election_.state() == SmState::master; }

    void notify() {
        spares_.follow(publisher_.snapshot());
        wake_orders();
        if (outside_.on_change) outside_.on_change();
    }

    std::vector<Problem> problems() const;
    std::string summary(std::size_t problems) const;
    Status status() const;
    Status live_status() const {
        Status live = status();
        if (const Master* master = sweeper_.master()) live.snapshot = master->live_snapshot();
        return live;
    }

    Environment outside_;
    LocalPort local_port_ = outside_.transport.local_port();
    Summariser events_{outside_.events, outside_.scheduler};
    State state_{outside_.files, local_port_.guid, outside_.scheduler, events_, [this] { note_stored(); }};
    LivePolicy policy_{state_, events_, {[this] { follow_policy(); }, [this] { return is_master(); }}};
    SmpClient smps_{outside_.transport, outside_.scheduler};
    GmpClient gmps_{outside_.transport, outside_.scheduler};
    SweepQueue queue_{[this](const Scope& scope) { sweeper_.note_request(scope); }};
    Observer observer_{local_port_,
                       smps_,
                       outside_.scheduler,
                       state_,
                       events_,
                       queue_,
                       {[this] { return election_.may_write(); }, [this] { check_whole_fabric(); }}};
    replication::Replication replication_{observer_.context(), state_, replication_hooks()};
    Election election_{
        observer_.context(),
        outside_.transport,
        state_,
        replication_,
        {[this] { queue_.request({Reason::restart}); }, [this] { queue_.request(Depth::poll, {Reason::election}); }}};
    Reregistration reregistration_{observer_.context(),
                                   [this] { return !sweeper_.is_sweeping() && election_.may_write(); }};
    Clients clients_{observer_.context(), outside_.transport,           outside_.administration, state_,
                     client_hooks(),      std::move(outside_.inherited)};
    PartitionWatch partitions_{observer_.context(), state_, policy_, election_, clients_};
    Publisher publisher_{local_port_, observer_.context(), election_, clients_};
    Sharing sharing_{observer_.context(), state_, policy_, election_, clients_, replication_, queue_};
    SubnetState subnet_state_{outside_.files, local_port_.guid, state_, outside_.scheduler, events_, subnet_hooks()};
    const Services services_{observer_.context(),
                             queue_,
                             observer_,
                             election_,
                             state_,
                             policy_,
                             partitions_,
                             clients_,
                             publisher_,
                             reregistration_,
                             gmps_,
                             replication_,
                             sharing_,
                             [this] { return problems(); },
                             [this] { notify(); }};
    Traps traps_{services_, outside_.transport, [this](const Place& place, std::optional<std::uint16_t> index) {
                     if (Master* master = sweeper_.master()) master->virtual_ports().note_trap(place, index);
                 }};
    HardwareWatch hardware_{services_, [this] { notify(); }};
    std::optional<WallTime> swept_;
    Sweeper sweeper_{services_, sweeper_hooks()};
    SweepCount sweeps_;
    OrderQueue orders_{
        services_,
        sweeps_,
        {[this] { return live_status(); }, [this] { return !sweeper_.master() || sweeper_.master()->is_plan_due(); },
         [this](const std::vector<Place>& places) { hardware_.forget(places); }}};
    JobQueue jobs_{services_, sweeps_, [this] { return status(); }, [this] { notify(); }};
    Handover handover_{services_, [this] { return !sweeper_.is_sweeping() && queue_.empty() && orders_.idle(); }};
    SmPort port_{outside_.transport, outside_.scheduler, events_, port_hooks()};
    SparePorts spares_{outside_.ports, observer_.context(), spare_hooks()};
    /// Posted actions die with us.
    std::shared_ptr<void> alive_ = std::make_shared<char>();
};

std::vector<Problem> Manager::Core::problems() const {
    std::vector<Problem> all = observer_.context().quarantine.problems();
    if (const Master* master = sweeper_.master()) {
        std::ranges::copy(master->planner().problems(), std::back_inserter(all));
        std::ranges::copy(master->virtual_ports().hosts().problems(), std::back_inserter(all));
        std::ranges::copy(adaptive_problems(observer_.context().fabric, *policy_.settings()), std::back_inserter(all));
    }
    std::ranges::copy(election_.problems(), std::back_inserter(all));
    std::ranges::copy(replication_.problems(), std::back_inserter(all));
    if (const Master* master = sweeper_.master())
        all.emplace_back(FindingCode("m_keys_held_back"), master->m_keys().problem());
    all.emplace_back(FindingCode("own_link_unusable"), observer_.obstacle());
    all.push_back(observer_.drift().problem());
    const policy::Partitions& partitions = *policy_.settings()->partitions;
    if (election_.state() != SmState::standby && partitions.is_adopted)
        all.emplace_back(FindingCode("partitions_adopted"), adoption_problem(partitions));
    if (election_.state() == SmState::standby && sweeper_.standby())
        all.emplace_back(FindingCode("partitions_differ"), sweeper_.standby()->partition_mismatch());
    if (!state_.store().error().empty())
        all.emplace_back(FindingCode("storage_problem"), "cannot store the state: " + state_.store().error());
    std::erase_if(all, [](const Problem& problem) { return problem.text.empty(); });
    return all;
}

std::string Manager::Core::summary(std::size_t problems) const {
    const LocalPort& port = local_port_;
    if (observer_.has_found_planes()) return "changing nothing: planes are unsupported";
    if (!observer_.obstacle().empty())
        return fmt::format("waiting for the device at {} port {} to answer", port.device, port.number);
    if (!observer_.has_link()) return fmt::format("waiting for a link on {} port {}", port.device, port.number);
    if (election_.state() == SmState::not_active)
        return "not active: sm_inactive is set, or the master has disabled it";
    if (election_.state() == SmState::discovering) return "discovering";
    if (election_.state() == SmState::standby) return "standby";
    if (!election_.may_write()) return "master, waiting for a second master to hand over";
    return sweeper_.master() ? sweeper_.master()->summary(problems) : "master, configuring";
}

Status Manager::Core::status() const {
    const sa::Server& administration = clients_.administration();
    Status status{.port = outside_.transport.local_port(),
                  .state = election_.state(),
                  .priority = election_.priority(),
                  .has_link = observer_.has_link(),
                  .smps = smps_.counters(),
                  .traps = traps_.count(),
                  .sa_requests = administration.requests(),
                  .peers = election_.peers(),
                  .problems = problems(),
                  .snapshot = publisher_.snapshot(),
                  .sa_latencies = administration.latencies(),
                  .settings = policy_.public_settings(),
                  .steering = state_.steering(),
                  .lost_links = hardware_.lost_links(),
                  .obstacle = observer_.obstacle(),
                  .known_hosts = state_.hosts(),
                  .held = observer_.context().quarantine.avoided(),
                  .routing = state_.routing(),
                  .is_storing = state_.store().is_busy(),
                  .unstored = state_.store().error()};
    status.version = state_.version().text();
    if (is_master()) status.changes_behind = 0;
    if (const replication::Partner* master = replication_.followed())
        status.changes_behind = state_.version().changes_behind(master->standing()->version);
    status.time = outside_.scheduler.date();
    status.swept = swept_;
    status.hardware = state_.hardware();
    status.jobs = state_.jobs();
    status.exposures = policy_.exposures();
    status.summary = summary(status.problems.size());
    status.smps.malformed += administration.malformed();
    sweeper_.describe(status);
    if (const Master* master = sweeper_.master(); master && master->planner().plan())
        status.job_routes = master->planner().plan()->job_routes;
    const auto registrations = clients_.records().registrations;
    if (registrations && election_.state() == SmState::master)
        status.members = {registrations, &registrations->members};
    return status;
}

Manager::Manager(Environment environment, Settings settings)
    : core_(std::make_unique<Core>(std::move(environment), std::move(settings))) {}

Manager::~Manager() = default;

void Manager::reload(Settings settings, std::shared_ptr<const routing::Router> engines) {
    core_->policy_.configure(std::move(settings), std::move(engines));
    core_->election_.rejoin();
    sweep();
}

void Manager::sweep() {
    core_->queue_.note(Reason::heavy);
    core_->observer_.drift().clear();
    core_->check_whole_fabric();
}

void Manager::reroute() { core_->queue_.request(Depth::poll, {Reason::heavy, Reason::reroute}); }

void Manager::submit(OrderRequest order) {
    if (order.is_about_job) return core_->jobs_.submit(std::move(order));
    core_->orders_.submit(std::move(order));
}

void Manager::record(const Event& event) { core_->outside_.events.write(event); }

void Manager::hand_over(HandoverRequest request) { core_->handover_.start(std::move(request)); }

std::future<std::string> Manager::finish() {
    core_->orders_.abandon();
    core_->jobs_.abandon();
    core_->clients_.finish();
    return core_->state_.store().flush();
}

Status Manager::status() const { return core_->status(); }

Records Manager::records() const {
    Records records = core_->clients_.records();
    records.settings = core_->policy_.settings();
    const Master* master = core_->sweeper_.master();
    if (master && master->is_subnet_up()) records.snapshot = core_->publisher_.snapshot();
    return records;
}

bool Manager::idle() const {
    return core_->sweeper_.idle() && core_->orders_.idle() && core_->jobs_.idle() && core_->reregistration_.idle() &&
           core_->clients_.idle() && core_->gmps_.idle() && core_->replication_.idle() && core_->handover_.idle() &&
           core_->spares_.idle() && core_->hardware_.idle();
}

}  // namespace weft
