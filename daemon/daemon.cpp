#include "daemon/daemon.hpp"

#include <boost/asio/signal_set.hpp>

#include "config/configuration.hpp"
#include "control/places.hpp"
#include "daemon/asio_scheduler.hpp"
#include "daemon/backend.hpp"
#include "daemon/background_store.hpp"
#include "daemon/control_server.hpp"
#include "daemon/daemon_log.hpp"
#include "daemon/notifier.hpp"
#include "daemon/port_lock.hpp"
#include "daemon/scheduler_thread.hpp"
#include "manager/manager.hpp"

namespace weft {
namespace {

/// Long enough for a state file to be written. A routing that takes longer is abandoned.
constexpr Duration kPatienceAtExit = 500ms;

class Daemon {
public:
    explicit Daemon(const config::CommandLine& command_line)
        : command_line_(command_line),
          configuration_(config::load(command_line)),
          log_(configuration_.settings.log_file, configuration_.settings.log_flags),
          places_(command_line.simulate ? control::Places::of_simulation() : control::Places::of_real_daemon()),
          store_(places_.state_directory, log_) {}

    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;
    ~Daemon() { administration_.stop(); }

    int run() {
        try {
            start();
            io_.run();
        } catch (const std::exception& error) {
            if (log_.is_file()) log_.write(Level::error, error.what());
            throw;
        }
        shut_down();
        return exit_status_;
    }

private:
    void start() {
        transport_ = make_transport(command_line_.simulate, configuration_.settings.guid, scheduler_);
        const LocalPort port = transport_->local_port();
        const std::string port_name = fmt::format("{} port {} ({:#018x})", port.device, port.number, port.guid);
        places_.prepare();
        lock_.emplace(places_.lock_path(port.guid), port_name, log_);
        log_(Level::milestone, "Weft {} on {}", WEFT_VERSION, port_name);
        report_configuration();

        // Posted, because the manager may report a change from inside its constructor.
        const Action on_change = [this] { scheduler_.post([this] { follow_manager(); }); };
        // The simulator lives on the main loop, and only there may anything be sent to it.
        Scheduler& administration = command_line_.simulate ? scheduler_ : administration_.scheduler();
        manager_.emplace(Surroundings{*transport_, scheduler_, administration, log_, store_, on_change},
                         configuration_.settings);
        open_control_socket(places_.socket_path(port.guid));
        await_signal();
        notifier_.ready(manager_->status().summary);
    }

    void report_configuration() {
        if (configuration_.file)
            log_(Level::info, "configuration read from {}", *configuration_.file);
        else
            log_(Level::info, "no configuration file; using the defaults");
        for (const std::string& warning : configuration_.warnings) log_.announce(Level::warning, warning);
    }

    void open_control_socket(const std::string& path) {
        try {
            control_.emplace(
                io_, path, [this] { return manager_->status(); },
                [this](control::Order order) {
                    if (order == control::Order::sweep) manager_->sweep();
                    if (order == control::Order::reroute) manager_->reroute();
                });
            log_(Level::verbose, "control socket: {}", path);
        } catch (const Error& error) {
            log_.announce(Level::warning, fmt::format("{}; weftctl will not reach this daemon", error.what()));
        }
    }

    void follow_manager() {
        const Status status = manager_->status();
        notifier_.status(status.summary);
        if (command_line_.once && status.state == SmState::master && status.settled) stop(status.subnet_up ? 0 : 1);
    }

    void await_signal() {
        signals_.async_wait([this](const boost::system::error_code& cancelled, int signal) {
            if (cancelled) return;
            if (signal == SIGHUP)
                reload();
            else if (signal == SIGUSR1)
                log_.reopen();
            else
                stop(0);
            await_signal();
        });
    }

    void reload() {
        notifier_.reloading();
        try {
            config::Configuration fresh = config::reload(command_line_, configuration_.settings);
            if (configuration_.file && !fresh.file) fail("{} has gone", *configuration_.file);
            manager_->reload(fresh.settings);
            configuration_ = std::move(fresh);
            log_.set_flags(configuration_.settings.log_flags);
            report_configuration();
        } catch (const Error& error) {
            log_.announce(Level::error, fmt::format("{}; keeping the old settings", error.what()));
            manager_->sweep();  // Scripts send SIGHUP to get one.
        }
        notifier_.ready(manager_->status().summary);
    }

    void stop(int exit_status) {
        exit_status_ = exit_status;
        io_.stop();
    }

    void shut_down() {
        notifier_.stopping();
        control_.reset();
        administration_.stop();
        manager_->finish();
        manager_.reset();
        transport_->close();
        store_.finish();
        log_(Level::milestone, "Exiting SM");
        // An engine cannot be interrupted, and what it is working out is of no use now.
        if (!scheduler_.finish_work(kPatienceAtExit)) std::_Exit(exit_status_);
    }

    const config::CommandLine& command_line_;
    boost::asio::io_context io_{1};
    /// Caught from the start, so that one that arrives early waits for the loop.
    struct Signals : boost::asio::signal_set {
        explicit Signals(boost::asio::io_context& io) : boost::asio::signal_set(io) {
            for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGUSR1}) add(signal);
        }
    } signals_{io_};
    config::Configuration configuration_;
    DaemonLog log_;
    control::Places places_;
    BackgroundStore store_;
    AsioScheduler scheduler_{io_};
    SchedulerThread administration_{scheduler_};
    Notifier notifier_{scheduler_};
    std::optional<PortLock> lock_;
    std::shared_ptr<Transport> transport_;
    std::optional<Manager> manager_;
    std::optional<ControlServer> control_;
    int exit_status_ = 0;
};

}  // namespace

int run_daemon(const config::CommandLine& command_line) { return Daemon(command_line).run(); }

}  // namespace weft
