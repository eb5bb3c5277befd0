#include "tools/weft-sim/commands.hpp"

#include "base/text.hpp"
#include "tools/weft-sim/directory.hpp"
#include "tools/weft-sim/programs.hpp"
#include "tools/weft-sim/protocol.hpp"

namespace weft::sim {

int send_command(const std::string& name, const Words& words) {
    const Options options = parse_command(name, words);
    const std::string directory = options.directory.value_or(environment(kDirectoryVariable));
    if (directory.empty()) throw UsageError(fmt::format("name the simulation with --dir or {}", kDirectoryVariable));
    const int connection = simulation_socket(directory, connect);
    if (connection < 0) fail("no simulation is running in {}: {}", directory, std::strerror(errno));

    Words request{name, std::filesystem::current_path()};
    request.insert(request.end(), words.begin(), words.end());
    const Reply reply = call(connection, Operation::command, 0, pack(request));
    if (reply.error != 0) throw Error(reply.payload.empty() ? "the simulation has ended" : reply.payload);
    if (name == "exec") {
        const Words place = unpack(reply.payload);
        exec_program({options.command, place.at(0), place.at(1), place.at(2)});
    }
    if (name == "stop") await_simulation_end(directory);
    close_descriptor(connection);
    std::fputs(reply.payload.c_str(), stdout);
    return 0;
}

}  // namespace weft::sim
