// OpenSM's dump files, for the tools that read them. Each is a function of immutable `Records`, so it can be written
// on any thread.
#pragma once

#include <cstdio>

#include "opensm/records.hpp"

namespace weft::dump {

struct File {
    const char* name;
    void (*write)(std::FILE* out, const Records& records);
    /// It holds keys.
    bool is_private = false;
};

/// The files that the settings ask for, and whose content may differ from what `before` gave.
std::vector<File> files_due(const Records& records, const Records& before);

void write_subnet(std::FILE* out, const Records& records);
void write_lfts(std::FILE* out, const Records& records);
void write_fdbs(std::FILE* out, const Records& records);
void write_lid_matrix(std::FILE* out, const Records& records);
void write_multicast_fdbs(std::FILE* out, const Records& records);
void write_sl2vl(std::FILE* out, const Records& records);
void write_path_sls(std::FILE* out, const Records& records);
void write_roots(std::FILE* out, const Records& records);
void write_host_order(std::FILE* out, const Records& records);
void write_coordinates(std::FILE* out, const Records& records);

/// A node's name without the signs by which the formats delimit it.
std::string plain_name(const Node& node);
const char* type_name(const Node& node);

}  // namespace weft::dump
