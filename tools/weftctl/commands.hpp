// The commands. Each has a row in main.cpp, and returns the exit status.
#pragma once

#include "tools/weftctl/options.hpp"

namespace weft::ctl {

int status_command(const Options& options);
int nodes_command(const Options& options);
int path_command(const Options& options);
int sweep_command(const Options& options);
int handover_command(const Options& options);
int reroute_command(const Options& options);
int links_command(const Options& options);
int errors_command(const Options& options);
int drains_command(const Options& options);
int managers_command(const Options& options);
int groups_command(const Options& options);
int partitions_command(const Options& options);
int events_command(const Options& options);
int doctor_command(const Options& options);
int who_uses_command(const Options& options);
int contention_command(const Options& options);
int what_if_command(const Options& options);
int diff_command(const Options& options);
int drain_command(const Options& options);
int undrain_command(const Options& options);
int port_command(const Options& options);
int partition_command(const Options& options);
int missing_command(const Options& options);
int forget_command(const Options& options);
int jobs_command(const Options& options);
int job_command(const Options& options);
int export_command(const Options& options);
int capture_command(const Options& options);
int route_command(const Options& options);
int check_config_command(const Options& options);

}  // namespace weft::ctl
