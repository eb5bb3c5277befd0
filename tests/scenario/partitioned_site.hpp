#pragma once

#include "base/temporary_directory.hpp"
#include "config/configuration.hpp"
#include "plan/pkey_plan.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"

namespace weft {

/// A manager on node0 that reads its policy from files, in which `@node1` stands for that port's GUID.
struct PartitionedSite {
    explicit PartitionedSite(const std::string& topology = kTree) : lab(topology) {}

    void define(std::string text) const {
        for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@')) {
            const std::string name = text.substr(at + 1, text.find_first_of(" ,=;", at) - at - 1);
            text.replace(at, name.size() + 1, fmt::format("{:#x}", lab.fabric()[lab.end_port(name)].guid));
        }
        folder.write("partitions.conf", text);
    }
    void lose_file() const { std::filesystem::remove(folder.path() + "/partitions.conf"); }
    void read_settings() {
        std::vector<std::string> words{"-P", folder.path() + "/partitions.conf", "-Y", folder.path() + "/qos.conf"};
        words.insert(words.end(), flags.begin(), flags.end());
        Settings fresh = config::load(config::parse_command_line(words), {}).settings;
        fresh.routing = sm.settings.routing;
        sm.settings = fresh;
    }
    void start() {
        read_settings();
        sm.start();
        lab.run_until_quiet();
    }
    void reload() {
        read_settings();
        sm.reload();
        lab.run_until_quiet();
    }

    PortRef facing(std::string_view host) const { return lab.fabric()[lab.end_port(host)].peer; }
    PKeys table(PortRef port) const {
        PKeys keys = lab.network.pkeys(port);
        trim_pkeys(keys);
        return keys;
    }
    PKeys table(std::string_view name) const { return table(lab.end_port(name)); }
    std::string checks(PortRef port) const {
        const Attribute& info = lab.fabric()[port].info;
        return std::string(info[IB_PORT_PART_EN_INB_F] ? "in" : "") + (info[IB_PORT_PART_EN_OUTB_F] ? "out" : "");
    }
    /// Runs `check` after each Set to any device.
    void watch(const std::function<void()>& check) {
        lab.network.on_set([check](NodeId, SmpAttribute, std::uint32_t) { check(); });
    }

    TemporaryDirectory folder;
    std::vector<std::string> flags;
    Lab lab;
    ManagerHost& sm = lab.add_manager();
};

}  // namespace weft
