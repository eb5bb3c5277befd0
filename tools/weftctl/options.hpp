#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/usage_error.hpp"

namespace weft::ctl {

using Arguments = std::vector<std::string>;

/// What the command line says. main.cpp lists the flags that each command takes, and checks the number of operands.
struct Options {
    /// For check-config, these are weftd's flags.
    Arguments operands;
    /// How long to wait for the daemon to accept the connection, and again for its answer.
    std::chrono::seconds patience{};

    std::optional<std::string> guid;
    std::optional<std::string> socket;
    std::optional<std::string> topology;
    std::optional<std::string> config;
    std::optional<std::string> engine;
    std::optional<std::string> html;
    std::optional<std::string> hosts;
    std::optional<std::string> with;
    std::optional<std::string> pattern;
    std::optional<std::string> pkey;
    std::optional<std::string> mtu;
    std::optional<std::string> rate;
    std::optional<std::string> sl;
    std::optional<std::string> since;
    std::optional<std::string> until;
    std::optional<std::string> at;
    std::optional<std::string> route;
    std::optional<std::string> block_size;
    Arguments fail;
    Arguments kinds;

    bool help = false;
    bool version = false;
    bool json = false;
    bool simulation = false;
    bool follow = false;
    bool problems = false;
    bool compare = false;
    bool force = false;
    bool all = false;
    bool ipoib = false;
    bool limited = false;
    bool index0 = false;
    bool exact = false;
    bool block = false;
    bool yaml = false;
};

}  // namespace weft::ctl
