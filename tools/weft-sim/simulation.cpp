#include "tools/weft-sim/simulation.hpp"

#include <boost/asio/signal_set.hpp>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/text.hpp"
#include "model/lookup.hpp"
#include "realtime/asio_scheduler.hpp"
#include "tools/weft-sim/adapter_socket.hpp"
#include "tools/weft-sim/commands.hpp"
#include "tools/weft-sim/directory.hpp"
#include "tools/weft-sim/faults.hpp"
#include "tools/weft-sim/managers.hpp"
#include "tools/weft-sim/readiness.hpp"
#include "tools/weft-sim/server.hpp"
#include "topology/topology.hpp"

namespace weft::sim {
namespace {

/// From asking a program to end until it is killed.
constexpr Duration kGrace = 5s;

/// Connections live in the io_context and use the network, which uses the io_context's timer. This ends them first.
struct Loop : boost::asio::io_context {
    Loop() : io_context(1) {}
    void drop_handlers() { shutdown(); }
};

/// The last host, which in a generated fabric is far from the manager.
NodeId usual_host(const Fabric& fabric, NodeId manager) {
    for (NodeId node = fabric.nodes.size(); node-- > 0;)
        if (node != manager && fabric[node].type == NodeType::adapter && !fabric.linked_ports(node).empty() &&
            !fabric.is_aggregation_node(fabric.linked_ports(node).front()))
            return node;
    return manager;
}

class Simulation {
public:
    Simulation(const Options& options, Fabric hardware)
        : options_(options),
          directory_(options.directory),
          network_(std::move(hardware), scheduler_, options.seed),
          manager_node_(node_or(options.manager_on, network_.fabric().local.node)),
          host_(node_or(options.on, usual_host(network_.fabric(), manager_node_))),
          server_(loop_, network_, directory_.path(),
                  [this](const Words& words, const Respond& respond) { obey(words, respond); }) {
        // OpenSM sends Down with each new MTU, and expects the link to be in Init for its next Set.
        for (NodeId node = 0; node < network_.fabric().nodes.size(); ++node)
            network_.behaviour(node).retrains_from_init = false;
    }
    ~Simulation() { loop_.drop_handlers(); }

    int run() {
        await_signal();
        Words manager = options_.manager_arguments;
        manager.insert(manager.begin(), options_.manager);
        if (manager[0] == "none") {
            begin();
        } else {
            readiness_.await(options_.timeout, [this](const auto& missing) {
                if (missing) return give_up(not_up(*missing));
                begin();
            });
            managers_.start(manager_node_, manager);
        }
        loop_.run();
        return exit_status_.value();
    }

private:
    NodeId node_or(const std::optional<std::string>& name, NodeId otherwise) const {
        return name ? find_node(network_.fabric(), *name) : otherwise;
    }

    Program program_on(NodeId node, const Words& words) const {
        return {words, directory_.path(), guid_text(network_.fabric()[node].guid), managers_.cache_directory(node)};
    }

    std::string not_up(const std::string& missing) const {
        return fmt::format("the subnet did not come up: {}{}", missing, managers_.last_words());
    }

    void begin() {
        if (exit_status_) return;
        has_begun_ = true;
        if (!options_.command.empty()) {
            command_ = spawn(program_on(host_, options_.command));
            return;
        }
        fmt::print("{}={}\n", kDirectoryVariable, directory_.path().string());
        std::fflush(stdout);
    }

    void give_up(const std::string& cause) {
        if (!exit_status_) fmt::print(stderr, "weft-sim: {}\n", cause);
        finish(kOwnFailure);
    }

    /// The fabric runs on while managers end, since they need their devices for that.
    void finish(int exit_status) {
        if (exit_status_) return;
        exit_status_ = exit_status;
        managers_.stop_all(directory_.is_kept() ? SIGTERM : SIGKILL);
        deadline_.start(managers_.any_running() ? kGrace : Duration{}, [this] { loop_.stop(); });
    }

    /// A command gets the signal and some time, and its status is ours.
    void interrupt(int signal, int exit_status) {
        if (command_ == 0) return finish(exit_status);
        kill(command_, signal);
        if (!deadline_.running()) deadline_.start(kGrace, [this] { kill(command_, SIGKILL); });
    }

    void await_signal() {
        signals_.async_wait([this](const boost::system::error_code& cancelled, int signal) {
            if (cancelled) return;
            if (signal == SIGCHLD)
                reap();
            else
                interrupt(signal, 128 + signal);
            await_signal();
        });
    }

    void reap() {
        for (;;) {
            int status = 0;
            const pid_t pid = waitpid(-1, &status, WNOHANG);
            if (pid <= 0) break;
            if (pid == command_) {
                command_ = 0;
                finish(exit_status_of(status));
                continue;
            }
            const auto complaint = managers_.reaped(pid, status);
            if (!complaint) continue;
            if (has_begun_)
                fmt::print(stderr, "weft-sim: {}\n", *complaint);
            else
                give_up(*complaint);
        }
        if (exit_status_ && !managers_.any_running()) loop_.stop();
    }

    void attach(NodeId node, const std::filesystem::path& socket, std::string_view index) {
        const auto vport = parse_number(index, 10);
        if (!vport || *vport > UINT16_MAX) fail("'{}' is not the index of a virtual port", index);
        if (!adapter_sockets_.try_emplace({node, *vport}, loop_, network_, node, socket, *vport).second)
            fail("{} has a socket already", network_.fabric()[node].name());
    }

    /// The words are the command's name, the sender's working directory, and the rest of its command line.
    void obey(const Words& words, const Respond& respond) {
        if (words.size() < 2) fail("a command is missing");
        const std::string& name = words[0];
        const Options options = parse_command(name, {words.begin() + 2, words.end()});
        const auto node = [&] { return find_node(network_.fabric(), options.operands.at(0)); };
        if (name == "exec") {
            const auto on = options.on;
            const Program place = program_on(on ? find_node(network_.fabric(), *on) : host_, {});
            return respond({0, pack({place.simulation_directory, place.node, place.cache_directory})});
        }
        if (name == "stop-manager" || name == "kill-manager")
            return managers_.stop(node(), name == "stop-manager" ? SIGTERM : SIGKILL, [respond] { respond({}); });
        if (name == "wait")
            return readiness_.await(options.timeout, [this, respond](const auto& missing) {
                respond(missing ? Reply{ETIMEDOUT, not_up(*missing)} : Reply{});
            });
        if (name == "status")
            return readiness_.await({}, [this, respond](const auto& missing) {
                respond({0, managers_.listing() + (missing ? "subnet not up: " + *missing : "subnet up") + "\n"});
            });
        if (name == "start-manager")
            managers_.start(node(), options.command.empty() ? Words{"weftd"} : options.command, words[1]);
        else if (name == "attach")
            attach(node(), std::filesystem::path(words[1]) / options.operands[1],
                   options.operands.size() > 2 ? options.operands[2] : "0");
        else if (name == "stop")
            interrupt(SIGTERM, 0);
        else
            return respond({0, faults_.apply(name, options.operands)});
        respond({});
    }

    const Options& options_;
    Loop loop_;
    /// Caught from the start, so that none leaves the directory behind.
    struct Signals : boost::asio::signal_set {
        explicit Signals(boost::asio::io_context& io) : boost::asio::signal_set(io) {
            for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGCHLD}) add(signal);
        }
    } signals_{loop_};
    PrivateDirectory directory_;
    Subreaper subreaper_;
    AsioScheduler scheduler_{loop_};
    Network network_;
    NodeId manager_node_;
    NodeId host_;
    Managers managers_{network_.fabric(), directory_.path()};
    Readiness readiness_{network_, scheduler_};
    Faults faults_{network_};
    Server server_;
    /// By node and virtual port.
    std::map<std::pair<NodeId, std::uint16_t>, AdapterSocket> adapter_sockets_;
    Timer deadline_{scheduler_};
    pid_t command_ = 0;
    bool has_begun_ = false;
    std::optional<int> exit_status_;
};

/// Each open device costs us three descriptors.
void allow_many_descriptors() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65'536));
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int simulate(const std::string& name, const Words& words) {
    const Options options = parse_command(name, words);
    preload_library();
    allow_many_descriptors();
    std::signal(SIGPIPE, SIG_IGN);
    return Simulation(options, load_topology(options.operands[0])).run();
}

}  // namespace weft::sim
