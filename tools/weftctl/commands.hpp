// The subcommands. Each has a row in main.cpp, reads its own flags, and returns the exit status.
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
int links_command(const Arguments& arguments);
int errors_command(const Arguments& arguments);
int drains_command(const Arguments& arguments);
int managers_command(const Arguments& arguments);
int groups_command(const Arguments& arguments);
int partitions_command(const Arguments& arguments);
int events_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int who_uses_command(const Arguments& arguments);
int contention_command(const Arguments& arguments);
int what_if_command(const Arguments& arguments);
int diff_command(const Arguments& arguments);
int drain_command(const Arguments& arguments);
int undrain_command(const Arguments& arguments);
int port_command(const Arguments& arguments);
int partition_command(const Arguments& arguments);
int export_command(const Arguments& arguments);
int capture_command(const Arguments& arguments);
int check_config_command(const Arguments& arguments);

}  // namespace weft::ctl
