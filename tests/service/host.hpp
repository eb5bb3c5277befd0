#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <list>

#include "base/temporary_directory.hpp"
#include "control/places.hpp"
#include "tests/service/process.hpp"
#include "tests/support/catch.hpp"

namespace weft {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* kFabric = "fat-tree:leaves=4,spines=2";

inline Words operator+(Words a, const Words& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

/// A host of its own: the programs are given nothing that leads out of the directory.
class Host : public TemporaryDirectory {
public:
    std::string cache = path() + "/cache";
    std::string config = write("weft.yaml", "partition_config_file: ~\nprefix_routes_file: ~\n");
    Words environment;

    Process& start(const Words& command) {
        const Words own{"OSM_CACHE_DIR=" + cache, "TMPDIR=" + path(), "OSM_TMP_DIR=" + path()};
        return processes_.emplace_back(command, environment + own, path() + "/" + std::to_string(processes_.size()));
    }
    Process& simulate(const Words& flags = {}) {
        return start(Words{WEFT_DAEMON, "-F", config, "--simulate", kFabric} + flags);
    }
    Process& bring_up(const Words& flags = {}) {
        Process& daemon = simulate(flags);
        const bool is_up = daemon.says("SUBNET UP");
        INFO(daemon.out() << daemon.err());
        REQUIRE(is_up);
        return daemon;
    }
    Process& start_on_stand_in_device(const Words& more_environment = {}) {
        environment = environment + more_environment +
                      Words{"LD_PRELOAD=" WEFT_STAND_IN_UMAD, "ASAN_OPTIONS=verify_asan_link_order=0"};
        return start({WEFT_DAEMON, "-F", config, "-f", "stdout"});
    }
    Process& ctl(const Words& arguments) {
        Process& program = start(Words{WEFT_CTL} + arguments);
        program.exit_status();
        return program;
    }
    Json ask(const Words& arguments) {
        Process& program = ctl(arguments + Words{"--json"});
        INFO(program.err());
        REQUIRE(program.exit_status() == 0);
        return Json::parse(program.out());
    }
    Socket play_systemd() {
        environment.push_back("NOTIFY_SOCKET=" + path() + "/notify");
        return Socket::bound_to(path() + "/notify");
    }
    std::string socket_path() const { return control::Places{{}, cache + "/simulation"}.socket_paths().at(0); }

private:
    std::list<Process> processes_;
};

inline void check_refusal(Process& program, const std::string& cause) {
    CHECK(program.exit_status() > 0);
    const std::string message = program.err();
    CHECK_THAT(message, contains(cause));
    CHECK(std::ranges::count(message, '\n') == 1);
    CHECK_THAT(program.out(), !contains("DISCOVERING"));
}

}  // namespace weft
