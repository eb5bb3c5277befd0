// The subcommands. Each has a file of its own and a row in main.cpp, reads its own flags, and returns the exit status.
#pragma once

#include <string>
#include <vector>

namespace weft::ctl {

/// The command line without the program's and the subcommand's names.
using Arguments = std::vector<std::string>;

int status_command(const Arguments& arguments);
int nodes_command(const Arguments& arguments);
int path_command(const Arguments& arguments);
int sweep_command(const Arguments& arguments);
int reroute_command(const Arguments& arguments);
int check_config_command(const Arguments& arguments);

}  // namespace weft::ctl
