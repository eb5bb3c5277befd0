// The subcommands that set the manager to work.
#include "tools/weftctl/client.hpp"

namespace weft::ctl {
namespace {

int give_order(const char* name, const Arguments& arguments) {
    const ParsedArguments parsed(arguments, kClientFlags);
    parsed.operands(0, name);
    ask_and_print(parsed, {{"command", name}},
                  [](const Json&) { std::puts("Started; the log says SUBNET UP when it is done."); });
    return 0;
}

}  // namespace

int sweep_command(const Arguments& arguments) { return give_order("sweep", arguments); }
int reroute_command(const Arguments& arguments) { return give_order("reroute", arguments); }

}  // namespace weft::ctl
