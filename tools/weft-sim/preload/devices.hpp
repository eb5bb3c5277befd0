// The program's side of simulated devices. It only forwards system calls: the kernel's rules are in the simulation.
// Failures are -1 and errno.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace weft::sim::preload {

/// Where a path of the RDMA subsystem is in the simulation; nothing for any other path.
/// It is empty, and so names no file, if there is no simulation to ask.
std::optional<std::string> simulated_path(const char* path);
/// Nothing unless the path is that of a umad or issm device.
std::optional<int> open_device(const char* path, int flags);
/// Whether this leads to an RDMA device of the host by another name, such as a link or a relative path.
bool is_real_device(int directory, const char* path);

bool is_device(int descriptor);
ssize_t read_device(int descriptor, void* buffer, std::size_t size);
ssize_t write_device(int descriptor, const void* buffer, std::size_t size);
int control_device(int descriptor, unsigned long request, void* structure);
void forget_device(int descriptor);

}  // namespace weft::sim::preload
