#include <csignal>
#include <cstdio>

#include "daemon/daemon.hpp"

int main(int argc, char** argv) {
    constexpr int kBadUsage = 2;
    int failure = kBadUsage;
    try {
        const auto command_line = weft::config::parse_command_line({argv + 1, argv + argc});
        if (command_line.help || command_line.version) {
            std::fputs(command_line.help ? weft::config::usage().c_str() : "Weft " WEFT_VERSION "\n", stdout);
            return 0;
        }
        failure = 1;
        // The subnet must not lose its manager because a reader of our output went away.
        std::signal(SIGPIPE, SIG_IGN);
        return weft::run_daemon(command_line);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "weftd: %s\n", error.what());
        return failure;
    }
}
