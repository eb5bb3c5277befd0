#pragma once

#include "tests/torture/site.hpp"

namespace weft::torture {

/// What goes wrong with cables, devices and managers.
class Faults {
public:
    explicit Faults(Site& site);

    /// Lets the wire lose, repeat, delay and reorder MADs, if the setting says so.
    void disturb_wire();
    void play_one();
    /// Mends all, apart from some hosts that stay off.
    void heal();

private:
    /// Returns what it struck, or nothing if it found nothing to strike.
    using Play = std::optional<std::string> (Faults::*)();
    struct Kind {
        const char* name;
        unsigned weight;
        Play play;
    };
    static const std::vector<Kind>& kinds();

    std::optional<std::string> cut_cable();
    std::optional<std::string> restore_some_cables();
    std::optional<std::string> restore_all_cables();
    std::optional<std::string> split();
    std::optional<std::string> reboot_switch();
    std::optional<std::string> reboot_host();
    std::optional<std::string> switch_host_off();
    std::optional<std::string> switch_host_on();
    std::optional<std::string> stop_manager();
    std::optional<std::string> start_manager();
    std::optional<std::string> start_stray();
    std::optional<std::string> stop_stray();
    std::optional<std::string> silence_device();
    std::optional<std::string> fail_sets();
    std::optional<std::string> fail_multicast_sets();
    std::optional<std::string> cure_devices();
    std::optional<std::string> restore_cables(double share);
    NodeId any_device();

    Site& site_;
    Dice& dice_;
    Lab& lab_;
    std::set<NodeId> sick_;
};

}  // namespace weft::torture
