#include "daemon/daemon.hpp"

#include <boost/asio/signal_set.hpp>

#include "config/configuration.hpp"
#include "control/places.hpp"
#include "daemon/backend.hpp"
#include "daemon/background.hpp"
#include "daemon/history_keeper.hpp"
#include "daemon/notifier.hpp"
#include "daemon/ports/port_history.hpp"
#include "daemon/ports/port_lock.hpp"
#include "daemon/ports/port_watch.hpp"
#include "daemon/ports/umad_host.hpp"
#include "daemon/reloader.hpp"
#include "daemon/servers/console.hpp"
#include "daemon/servers/control_server.hpp"
#include "daemon/servers/http_listener.hpp"
#include "daemon/servers/ufm_listener.hpp"
#include "history/naming.hpp"
#include "logging/daemon_log.hpp"
#include "manager/manager.hpp"
#include "model/virtual_ports.hpp"
#include "opensm/dump_files.hpp"
#include "realtime/asio_scheduler.hpp"
#include "realtime/scheduler_thread.hpp"

namespace weft {
namespace {

/// A host may never let its virtual ports start.
constexpr auto kWaitForVirtualPorts = 30s;

bool awaits_virtual_ports(const Status& status) {
    if (!status.snapshot || !status.settings->runs_virtual_ports()) return false;
    const Fabric& fabric = status.snapshot->fabric();
    return std::ranges::any_of(carrier_ports(fabric), [&](PortRef port) {
        const auto& held = fabric[port].virtualization;
        return !held || !held->is_enabled() || !held->waiting.empty();
    });
}

/// A routing or an answer that takes longer is abandoned.
constexpr Duration kPatienceAtExit = 500ms;
constexpr Duration kPatienceWithDisk = 10s;
constexpr Duration kPatienceWithHistory = 3s;

class Daemon {
public:
    Daemon(const config::CommandLine& command_line, config::Configuration configuration)
        : command_line_(command_line),
          configuration_(std::move(configuration)),
          log_(configuration_.settings, !command_line.simulate),
          places_(command_line.simulate ? control::Places::of_simulation() : control::Places::of_real_daemon()),
          files_(places_.state_directory) {}

    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;
    ~Daemon() { administration_->stop(); }

    int run(const Action& on_started) {
        try {
            start();
            // Going to the background closes standard error.
            if (configuration_.settings.daemon) log_.flush();
            on_started();
            io_.run();
        } catch (const std::exception& error) {
            if (log_.is_file()) log_.emit(event::kDaemon.at(Level::error), "{}", error.what());
            throw;
        }
        shut_down();
        return exit_status_;
    }

private:
    void start() {
        const std::vector<HostPort> ports = command_line_.simulate ? std::vector<HostPort>{} : list_host_ports();
        const Guid last_choice = history_.last_choice(ports);
        if (command_line_.simulate)
            take_simulated_port();
        else
            take_port(choose_port(ports, named_ports_, named_ports_.empty() ? last_choice : 0));
        if (command_line_.pidfile) pid_file_.emplace(*command_line_.pidfile);
        report_configuration();
        open_ufm_listener();
        start_manager();
        keep_history(ports);
        open_control_socket();
        open_console();
        open_listener();
        if (!command_line_.simulate) watch_ports(ports, last_choice);
        await_signal();
        notifier_.ready(manager_->status().summary);
    }

    void take_simulated_port() {
        transport_ = make_transport(command_line_.simulate, named_ports_, scheduler_);
        lock_port(transport_->local_port());
    }

    void take_port(const LocalPort& port) {
        lock_port(port);
        transport_ = local_ports_ = nullptr;
        host_.emplace(
            port.guid, [this] { return port_watch_ ? port_watch_->eligible() : std::vector<LocalPort>{}; }, places_,
            scheduler_, log_);
        transport_ = local_ports_ = std::make_shared<LocalPorts>(*host_, port);
    }

    void lock_port(const LocalPort& port) {
        places_.prepare();
        lock_.emplace(places_.lock_path(port.guid), port, log_);
        log_.emit(event::kDaemon, "Weft {} on {} port {} ({:#018x})", WEFT_VERSION, port.device, port.number,
                  port.guid);
    }

    /// The manager has seen a subnet from this port.
    void settle_on(Guid port) {
        settled_port_ = port;
        port_watch_->stop_choosing();
        const auto error = std::make_shared<std::string>();
        const auto write = [port, error, ports = port_watch_->ports(), history = history_,
                            is_named = !named_ports_.empty()]() mutable {
            try {
                if (is_named)
                    history.note_fixed(port);
                else
                    history.note_choice(port, ports);
            } catch (const Error& cause) {
                *error = cause.what();
            }
        };
        scheduler_.offload(WorkQueue::storage, write, [this, error] {
            if (!error->empty()) log_.emit(event::kStorageProblem, "cannot store the choice of port: {}", *error);
        });
    }

    void start_manager() {
        const LocalPort port = transport_->local_port();
        // Posted, because the manager may report a change from inside its constructor.
        const Action on_change = [this] {
            scheduler_.post([this] {
                const Status now = status();
                keeper_->record(now);
                follow_manager(now);
            });
        };
        // The simulator lives on the main loop, and only there may anything be sent to it.
        Scheduler& administration = command_line_.simulate ? scheduler_ : administration_->scheduler();
        manager_.emplace(Environment{*transport_, scheduler_, administration, log_, files_, on_change,
                                     read_sa_db(configuration_.settings, places_.state_directory, port.guid, log_),
                                     local_ports_.get()},
                         with_overrides(configuration_.settings));
    }

    void keep_history(const std::vector<HostPort>& ports) {
        using Kind = history::Owner::Kind;
        history::Owner owner{Kind::names_its_ports, transport_->local_port().guid, named_ports_};
        if (command_line_.simulate) {
            owner.kind = Kind::simulated;
        } else if (named_ports_.empty()) {
            owner.kind = Kind::takes_any_port;
            for (const HostPort& each : ports) owner.ports.push_back(each.port.guid);
        }
        keeper_.emplace(history::options_for(owner, configuration_.settings, places_.state_directory), log_, scheduler_,
                        [this] { return status(); });
        keeper_->record(status());
    }

    void watch_ports(const std::vector<HostPort>& ports, Guid last_choice) {
        std::function<void(Guid)> on_better;
        if (named_ports_.size() != 1) on_better = [this](Guid guid) { move_to(guid); };
        const Guid own = transport_->local_port().guid;
        port_watch_.emplace(scheduler_, ports, named_ports_, own, own == last_choice, std::move(on_better));
    }

    /// Only before the manager has seen a subnet.
    void move_to(Guid guid) {
        const LocalPort left = transport_->local_port();
        log_.emit(event::kLocalPort, "leaving {} port {}, which has no link, for one that has", left.device,
                  left.number);
        stop_manager();
        administration_.emplace(scheduler_);
        take_port(choose_port(port_watch_->ports(), {guid}));
        start_manager();
        open_control_socket();
    }

    void report_configuration() {
        if (configuration_.file)
            log_.emit(event::kConfiguration, "configuration read from {}", *configuration_.file);
        else
            log_.emit(event::kConfiguration, "no configuration file; using the defaults");
        for (const std::string& warning : configuration_.warnings) log_.announce(event::kConfigurationProblem, warning);
    }

    void open_control_socket() {
        const std::string path = places_.socket_path(transport_->local_port().guid);
        try {
            if (control_)
                control_->move_to(path);
            else
                control_.emplace(
                    io_, path, [this] { return status(); }, [this]() -> Manager& { return *manager_; });
            log_.emit(event::kDetail, "control socket: {}", path);
        } catch (const Error& error) {
            log_.announce(event::kConfigurationProblem,
                          fmt::format("{}; weftctl will not reach this daemon", error.what()));
        }
    }

    void open_console() {
        const Settings& settings = configuration_.settings;
        if (settings.console == ConsoleMode::off) return;
        try {
            console_.emplace(
                io_, settings.console, settings.console_port,
                Console::Hooks{[this] { return status(); }, [this] { return with_overrides(configuration_.settings); },
                               [this](const ConsoleAnswer& answer) {
                                   if (answer.work) answer.work(*manager_, [](const std::string&) {});
                                   override_settings(answer.overrides);
                               }});
            if (settings.console == ConsoleMode::loopback)
                log_.emit(event::kConfiguration, "console on loopback port {}", console_->port());
        } catch (const Error& error) {
            log_.announce(event::kConfigurationProblem, error.what());
        }
    }

    void open_listener() {
        if (configuration_.settings.http_listen.empty()) return;
        try {
            listener_.emplace(configuration_.settings, scheduler_, [this] { return status(); });
            log_.emit(event::kConfiguration, "map and metrics on {}", listener_->url());
        } catch (const Error& error) {
            log_.announce(event::kConfigurationProblem, error.what());
        }
    }

    /// It reads files, so it comes before the manager.
    void open_ufm_listener() {
        if (configuration_.settings.ufm_listen.empty()) return;
        try {
            ufm_.emplace(configuration_.settings, scheduler_, log_,
                         ufm::Listener::Hooks{[this] { return status(); }, [this]() -> Manager& { return *manager_; }});
            log_.emit(event::kConfiguration, "UFM's REST API on {}", ufm_->url());
        } catch (const Error& error) {
            log_.announce(event::kConfigurationProblem, fmt::format("{}; UFM's REST API is not served", error.what()));
        }
    }

    Status status() const {
        Status status = manager_->status();
        if (!reloader_.problem().empty()) status.problems.emplace_back(reloader_.problem());
        if (port_watch_) std::ranges::copy(port_watch_->problems(status), std::back_inserter(status.problems));
        if (const auto interval = overrides_.find("sweep_interval"); interval != overrides_.end() && interval->second)
            status.problems.emplace_back(
                "the console has turned sweeping off, so faults are not repaired; type sweep on there, or restart "
                "weftd");
        if (keeper_) keeper_->describe(status);
        status.events = log_.events();
        status.log_lines_dropped = log_.lines_dropped();
        return status;
    }

    Settings with_overrides(Settings settings) const {
        for (const auto& [key, value] : overrides_)
            if (value) config::find_option(key)->value.set(settings, *value);
        return settings;
    }

    void override_settings(const std::vector<Override>& changes) {
        for (const auto& [key, value] : changes) {
            overrides_[key] = value;
            log_.emit(event::kConfiguration, "the console has set {} to {}", key, value.value_or("what is configured"));
        }
        if (changes.empty()) return;
        log_.follow(with_overrides(configuration_.settings));
        try {
            if (changes.front().first != "log_flags" && !is_leaving_)
                manager_->reload(with_overrides(configuration_.settings), nullptr);
        } catch (const Error& error) {
            log_.emit(event::kConfigurationProblem.at(Level::error), "{}; keeping the old settings", error.what());
        }
    }

    void follow_manager(const Status& status) {
        notifier_.status(status.summary);
        dumps_.offer(manager_->records());
        if (port_watch_ && status.snapshot && status.port.guid != settled_port_) settle_on(status.port.guid);
        if (!command_line_.once || status.state != SmState::master || !status.settled) return;
        // Virtual ports are set up after the sweep, and the end of that need not change the status.
        if (!last_moment_) last_moment_ = scheduler_.now() + kWaitForVirtualPorts;
        const bool has_work = status.settings->virtual_ports && (!manager_->idle() || awaits_virtual_ports(status));
        if (has_work && scheduler_.now() < *last_moment_)
            look_again_.start(20ms, [this] { follow_manager(manager_->status()); });
        else
            stop(status.subnet_up ? 0 : 1);
    }

    void await_signal() {
        signals_.async_wait([this](const boost::system::error_code& cancelled, int signal) {
            if (cancelled) return;
            if (signal == SIGHUP || signal == SIGCONT)
                reload();
            else if (signal == SIGUSR1)
                log_.reopen();
            else
                leave();
            await_signal();
        });
    }

    /// A reload would bring a leaving manager back into the election, and systemd follows SIGTERM with SIGCONT.
    void reload() {
        if (is_leaving_) return;
        notifier_.reloading();
        if (ufm_) ufm_->reload_certificate();
        reloader_.start(configuration_.settings);
    }

    /// Throws an Error if the manager refuses it.
    void take_configuration(config::Configuration fresh, std::shared_ptr<const routing::Router> engines) {
        if (is_leaving_) return;
        manager_->reload(with_overrides(fresh.settings), std::move(engines));
        configuration_ = std::move(fresh);
        log_.follow(with_overrides(configuration_.settings));
        report_configuration();
        notifier_.ready(manager_->status().summary);
    }

    void keep_configuration(const std::string& cause) {
        if (is_leaving_) return;
        log_.announce(event::kConfigurationProblem.at(Level::error), cause + "; keeping the old settings");
        manager_->sweep();  // Scripts send SIGHUP to get one.
        notifier_.ready(manager_->status().summary);
    }

    /// A master first hands over to a standby. A second signal does not wait for that.
    void leave() {
        if (is_leaving_ || manager_->status().state != SmState::master) return stop(0);
        is_leaving_ = true;
        notifier_.stopping();
        const auto answer = [this](const HandoverOutcome& outcome) {
            if (outcome.heir != 0 && !outcome.refusal.empty()) log_.emit(event::kOtherManager, "{}", outcome.refusal);
            stop(0);
        };
        manager_->hand_over({.is_leaving = true, .answer = answer});
    }

    void stop(int exit_status) {
        exit_status_ = exit_status;
        io_.stop();
    }

    /// Gives the port up before it waits for the disk. False if that does not answer.
    bool stop_manager() {
        administration_->stop();
        std::future<std::string> stored = manager_->finish();
        dumps_.offer(manager_->records());
        manager_.reset();
        transport_->close();
        const bool has_disk = stored.wait_for(kPatienceWithDisk) == std::future_status::ready;
        const std::string error = has_disk ? stored.get() : "the disk does not answer";
        if (!error.empty()) log_.emit(event::kStorageProblem, "cannot store the latest state: {}", error);
        return has_disk;
    }

    void shut_down() {
        notifier_.stopping();
        console_.reset();
        keeper_->stop();
        const bool has_disk = stop_manager();
        const bool has_answered = !control_ || control_->finish(kPatienceAtExit);
        if (has_disk) dumps_.finish();
        log_.emit(event::kDaemon, "Exiting SM");
        const bool has_history = keeper_->finish(has_disk ? kPatienceWithHistory : kPatienceAtExit);
        if (!has_history)
            log_.emit(event::kStorageProblem, "cannot store the latest history: the disk does not answer");
        pid_file_.reset();
        // Neither an engine nor an answer can be interrupted, and what they are working out is of no use now.
        if (!has_disk || !has_history || !has_answered || reloader_.is_busy() ||
            (listener_ && !listener_->finish(kPatienceAtExit / 2)) || (ufm_ && !ufm_->finish(kPatienceAtExit / 2)) ||
            !scheduler_.finish_work(kPatienceAtExit)) {
            log_.flush();
            std::_Exit(exit_status_);
        }
    }

    const config::CommandLine& command_line_;
    boost::asio::io_context io_{1};
    /// Caught from the start, so that one that arrives early waits for the loop.
    struct Signals : boost::asio::signal_set {
        explicit Signals(boost::asio::io_context& io) : boost::asio::signal_set(io) {
            for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGCONT, SIGUSR1}) add(signal);
        }
    } signals_{io_};
    config::Configuration configuration_;
    DaemonLog log_;
    control::Places places_;
    DirectoryFiles files_;
    PortHistory history_{places_.state_directory};
    const std::vector<Guid> named_ports_ = named_ports(configuration_.settings);
    Guid settled_port_ = 0;
    /// A simulation must not replace the real dumps.
    DumpFiles dumps_{command_line_.simulate ? places_.state_directory : usual_dump_directory(), log_};
    AsioScheduler scheduler_{io_};
    /// Each manager gets a new one, so that none of its predecessor's actions run.
    std::optional<SchedulerThread> administration_{std::in_place, scheduler_};
    Notifier notifier_{scheduler_};
    /// Both are for `--once`.
    Timer look_again_{scheduler_};
    std::optional<Time> last_moment_;
    Reloader reloader_{
        command_line_,
        configuration_.file,
        scheduler_,
        {std::bind_front(&Daemon::take_configuration, this), std::bind_front(&Daemon::keep_configuration, this)}};
    std::optional<PortLock> lock_;
    std::optional<PidFile> pid_file_;
    std::optional<UmadHost> host_;
    /// The transport again, unless it is simulated.
    std::shared_ptr<LocalPorts> local_ports_;
    std::shared_ptr<Transport> transport_;
    std::optional<Manager> manager_;
    std::optional<PortWatch> port_watch_;
    std::optional<HistoryKeeper> keeper_;
    std::optional<ControlServer> control_;
    std::optional<Console> console_;
    std::optional<http::Listener> listener_;
    std::optional<ufm::Listener> ufm_;
    std::map<std::string, std::optional<std::string>> overrides_;
    bool is_leaving_ = false;
    int exit_status_ = 0;
};

}  // namespace

int run_daemon(const config::CommandLine& command_line) {
    config::Configuration configuration = config::load(command_line);
    // A unit of Type=forking passes -B, and waits for the fork.
    const config::Assignment* flag = config::last_assignment(command_line.assignments, "daemon");
    std::optional<Detachment> detachment;
    if (configuration.settings.daemon && (flag ? std::getenv("NOTIFY_SOCKET") == nullptr : !is_supervised()))
        detachment.emplace();
    return Daemon(command_line, std::move(configuration)).run([&] {
        if (detachment) detachment->report_started();
    });
}

}  // namespace weft
