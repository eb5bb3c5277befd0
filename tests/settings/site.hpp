// These tests give a key a value other than its default, as a site would, and judge by what the devices hold or what
// goes over the wire. Most also run with the default, which shows that the key made the difference.
#pragma once

#include "base/temporary_directory.hpp"
#include "config/configuration.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {

/// The settings from these lines of an opensm.conf. Throws on a warning too, so that a mistyped key fails its test.
inline Settings configured(const std::string& lines) {
    const TemporaryDirectory folder;
    const std::string file = folder.write("opensm.conf",
                                          "partition_config_file (null)\nqos_policy_file (null)\n"
                                          "prefix_routes_file (null)\ntorus_config (null)\n"
                                          "plugin_directory " WEFT_PLUGIN_DIR "\n" +
                                              lines + "\n");
    config::Configuration loaded = config::load({.config_file = file}, {});
    if (!loaded.warnings.empty()) fail("{}", loaded.warnings.front());
    return std::move(loaded.settings);
}

inline void reload_with(Lab& lab, ManagerHost& sm, const std::string& lines) {
    sm.settings = configured(lines);
    sm.reload();
    lab.run_until_quiet();
}

enum class Given { at_start, by_reload };
inline constexpr std::array kBothWays{Given::at_start, Given::by_reload};

/// Brings the fabric up with `lines` in force. `base` is in force all along.
inline ManagerHost& bring_up_with(Lab& lab, Given given, const std::string& lines, const std::string& base = "") {
    const std::string all = base + "\n" + lines;
    ManagerHost& sm = lab.bring_up(configured(given == Given::at_start ? all : base));
    if (given == Given::by_reload) reload_with(lab, sm, all);
    return sm;
}

/// Records the requests of one class from now on. It takes the network's filter.
class WireTap {
public:
    struct Request {
        Time at;
        PortRef to;
        Mad mad;
    };

    WireTap(Lab& lab, MadClass mad_class) : lab_(lab) {
        lab.network.filter([this, mad_class](PortRef, PortRef to, Mad& mad) {
            if (mad.mad_class() != mad_class || mad.is_response()) return true;
            requests.push_back({lab_.clock.now(), to, mad});
            return !drops;
        });
    }
    WireTap(const WireTap&) = delete;
    WireTap& operator=(const WireTap&) = delete;
    ~WireTap() { lab_.network.filter({}); }

    template <typename Id>
    std::vector<Request> sent_to(std::string_view name, Id attribute) const {
        std::vector<Request> found;
        for (const Request& request : requests)
            if (request.to.node == lab_.node(name) && request.mad.attribute_id() == static_cast<unsigned>(attribute))
                found.push_back(request);
        return found;
    }
    /// With `drops`, this is how many devices the manager asks at once: it stops before the first timeout.
    std::size_t devices_in_first_burst() const {
        std::set<NodeId> devices;
        for (const Request& request : requests)
            if (request.at < requests.front().at + 100ms) devices.insert(request.to.node);
        return devices.size();
    }

    std::vector<Request> requests;
    bool drops = false;

private:
    Lab& lab_;
};

}  // namespace weft
