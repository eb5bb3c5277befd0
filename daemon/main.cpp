#include <csignal>
#include <cstdio>

#include "config/writer.hpp"
#include "daemon/backend.hpp"
#include "daemon/daemon.hpp"
#include "daemon/dry_run.hpp"

int main(int argc, char** argv) {
    constexpr int kBadUsage = 2;
    int failure = kBadUsage;
    try {
        auto command_line = weft::config::parse_command_line({argv + 1, argv + argc});
        if (command_line.help || command_line.version) {
            std::fputs(command_line.help ? weft::config::usage().c_str() : "Weft " WEFT_VERSION "\n", stdout);
            return 0;
        }
        if (command_line.list_keys) {
            std::fputs(weft::config::compatibility_table().c_str(), stdout);
            return 0;
        }
        failure = 1;
        weft::prepare_replay(command_line);
        if (command_line.create_config) {
            const weft::config::Given given = weft::config::load_given(command_line);
            for (const std::string& warning : given.warnings)
                std::fprintf(stderr, "weftd: warning: %s\n", warning.c_str());
            weft::config::write_configuration(given, *command_line.create_config);
            return 0;
        }
        if (command_line.dry_run) return weft::dry_run(command_line, weft::config::load(command_line));
        // The subnet must not lose its manager because a reader of our output went away.
        std::signal(SIGPIPE, SIG_IGN);
        // Nor because a file has reached a limit on its size.
        std::signal(SIGXFSZ, SIG_IGN);
        return weft::run_daemon(command_line);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "weftd: %s\n", error.what());
        return failure;
    }
}
