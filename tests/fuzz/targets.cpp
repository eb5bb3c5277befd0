#include "tests/fuzz/targets.hpp"

#include <nlohmann/json.hpp>

#include "config/readers.hpp"
#include "model/hosts.hpp"
#include "opensm/sa_dump.hpp"
#include "plan/pkey_plan.hpp"
#include "plan/policy_plan.hpp"
#include "plugins/file/hop_matrix.hpp"
#include "plugins/file/lft_dump.hpp"
#include "plugins/torus-2QoS/torus_config.hpp"
#include "policy/qos_policy.hpp"
#include "routing/sdk/hints.hpp"
#include "state/host_memory.hpp"
#include "state/key_memory.hpp"
#include "state/lid_memory.hpp"
#include "state/manager_memory.hpp"
#include "state/partition_memory.hpp"
#include "state/registration_memory.hpp"
#include "state/routing_memory.hpp"
#include "state/steering_memory.hpp"
#include "tests/fuzz/mads.hpp"
#include "topology/captured_fabric.hpp"
#include "topology/description.hpp"
#include "topology/generators.hpp"
#include "topology/ibnetdiscover.hpp"
#include "topology/topology.hpp"

namespace weft::fuzz {
namespace {

void require(bool holds, std::string_view claim) {
    if (!holds) throw std::logic_error("untrue: " + printable(claim));
}

void require_printable(std::string_view message) {
    if (printable(message) != message) require(false, fmt::format("this is printable: {}", message));
}

/// As from `read_text_file`, which lets no NUL through.
TextFile file_of(const std::string& input) {
    if (input.find('\0') != std::string::npos) fail("not plain text");
    return {"input", input};
}

/// The store of a manager in which one file holds the input, and its log.
class OneFile final : public Store, public EventSink {
public:
    OneFile(std::string_view prefix, const std::string& input) : prefix_(prefix), file_(file_of(input)) {}

    TextFile read(const std::string& name) const override { return name.starts_with(prefix_) ? file_ : TextFile{}; }
    bool has(const std::string& name) const override { return name.starts_with(prefix_); }
    void update(const std::string& name, const Edit& edit) override {
        std::string text = edit(read(name));
        if (name.starts_with(prefix_)) file_.text = std::move(text);
    }
    bool wants(Level /*level*/) const override { return true; }
    void write(const Event& event) override {
        require_printable(event.text);
        has_warned_ = true;
    }
    void refuse_if_warned() const {
        if (has_warned_) fail("damaged");
    }

private:
    std::string_view prefix_;
    TextFile file_;
    bool has_warned_ = false;
};

const Fabric& small_fabric() {
    static const Fabric fabric = load_topology("fat-tree:leaves=1,spines=0,hosts=2");
    return fabric;
}

/// What a manager does with a policy that it has read.
void use_policy(Settings settings) {
    OneFile disk("weft-partitions", "");
    const auto given = settings.partitions;
    PartitionMemory(disk, disk, 1).remember(given);
    try {
        settings.partitions = PartitionMemory(disk, disk, 1).choose(nullptr);
    } catch (const Error& error) {
        require(false, fmt::format("stored partitions can be read: {}", error.what()));
    }
    require(!given || std::ranges::equal(given->all, settings.partitions->all,
                                         [](const policy::Partition& a, const policy::Partition& b) {
                                             return std::tie(a.pkey, a.sl, a.groups, a.members) ==
                                                    std::tie(b.pkey, b.sl, b.groups, b.members);
                                         }),
            "partitions come back from the store as they were");
    settings.qos = true;
    settle_policy(settings, disk);
    const Fabric& fabric = small_fabric();
    PKeyPlan plan(fabric, settings);
    const EndPorts ports(fabric);
    for (const PortRef port : fabric.end_ports()) {
        require(!place_pkeys(plan.keys_of(port), {}, 8, true).empty(), "every port has a P_Key");
        if (!settings.qos_policy) continue;
        const policy::QosLevel& level =
            settings.qos_policy->match(fabric, {ports.of(fabric.local), ports.of(port), 0x10001, 7, 0x8001});
        require(policy_sls(settings) >> level.sl.value_or(0) & 1, "the proof is told of every SL");
    }
}

/// The files that the settings name are not opened.
template <config::Assignments (*Read)(const TextFile&, config::Warnings&)>
void take_settings(const std::string& input) {
    config::Warnings warnings;
    Settings settings;
    for (const config::Assignment& assignment : Read(file_of(input), warnings)) {
        const config::Value& value = assignment.option->value;
        if (value.set) value.set(settings, assignment.value);
        if (value.show) value.show(settings);
        if (assignment.partitions) use_policy({.partitions = assignment.partitions});
    }
    std::ranges::for_each(warnings, require_printable);
}

void take_partitions(const std::string& input) {
    config::Warnings warnings;
    use_policy({.partitions = config::read_partitions_conf(file_of(input), warnings)});
    std::ranges::for_each(warnings, require_printable);
}

void take_qos_policy(const std::string& input) {
    config::Warnings warnings;
    use_policy({.qos_policy = config::read_qos_policy(file_of(input), warnings)});
    std::ranges::for_each(warnings, require_printable);
}

template <auto Read>
void take_file(const std::string& input) {
    Read(file_of(input));
}

void take_generator(const std::string& input) {
    if (!generate_topology(file_of(input).text)) fail("no such generator");
}

void take_guid2lid(const std::string& input) {
    OneFile disk("guid2lid", input);
    LidMemory(disk, disk).remember({{1, {1, 1}}});
    disk.refuse_if_warned();
}

void take_keys(std::string_view name, const std::string& input) {
    OneFile disk(name, input);
    Fabric fabric = small_fabric();
    fabric[fabric.local].m_key = 1;
    KeyMemory(disk, disk).remember(fabric);
    disk.refuse_if_warned();
}

void take_stored_routing(const std::string& input) {
    OneFile disk("weft-routing", input);
    const RoutingMemory memory(disk, disk, 1);
    disk.refuse_if_warned();
}

void take_hints(const std::string& input) {
    const std::vector<std::uint64_t> guids = config::read_guid_list(file_of(input));
    const weft_option option{"port_search_ordering_file", "input", input.c_str(), guids.data(), guids.size()};
    routing::check_hints(routing::Options({sizeof(weft_options), &option, 1}));
}

void take_stored_clients(const std::string& input) {
    OneFile disk("weft-clients", input);
    RegistrationMemory(disk, disk, 1).recall();
    disk.refuse_if_warned();
}

void take_stored_partitions(const std::string& input) {
    OneFile disk("weft-partitions", input);
    use_policy({.partitions = PartitionMemory(disk, disk, 1).choose(nullptr)});
}

void take_stored_steering(const std::string& input) {
    const OneFile disk("weft-steering", input);
    use_policy({.partitions = std::make_shared<const policy::Partitions>(
                    recall_steering(disk, 1).applied_to(policy::Partitions::open()))});
}

template <typename Memory>
void take_stored(std::string_view prefix, const std::string& input) {
    OneFile disk(prefix, input);
    const Memory memory(disk, disk, 1);
    disk.refuse_if_warned();
}

}  // namespace

std::span<const Target> targets() {
    static const std::vector<Target> table{
        {"opensm-conf", take_settings<config::read_opensm_conf>},
        {"weft-yaml", take_settings<config::read_weft_yaml>},
        {"partitions", take_partitions},
        {"qos-policy", take_qos_policy},
        {"prefix-routes", take_file<config::read_prefix_routes>},
        {"guid-list", take_file<config::read_guid_list>},
        {"ibnetdiscover", take_file<read_ibnetdiscover>},
        {"topology-yaml", take_file<read_description>},
        {"generator", take_generator},
        {"torus-conf", take_file<routing::parse_torus_config>},
        {"lft-dump", take_file<routing::read_lft_dump>},
        {"guid2lid", take_guid2lid},
        {"guid2mkey", [](const std::string& input) { take_keys("guid2mkey", input); }},
        {"neighbors", [](const std::string& input) { take_keys("neighbors", input); }},
        {"stored-routing", take_stored_routing},
        {"stored-partitions", take_stored_partitions},
        {"stored-clients", take_stored_clients},
        {"stored-steering", take_stored_steering},
        {"stored-hosts", [](const std::string& input) { take_stored<HostMemory>("weft-hosts", input); }},
        {"stored-managers", [](const std::string& input) { take_stored<ManagerMemory>("weft-managers", input); }},
        {"hostlist", [](const std::string& input) { expand_hostlist(input); }},
        {"capture", [](const std::string& input) { captured_fabric(parse_capture(file_of(input)), "input"); }},
        {"node-names", take_file<config::read_node_names>},
        {"hop-matrix", take_file<routing::read_hop_matrix>},
        {"hints", take_hints},
        {"sa-dump", take_file<dump::read_sa_dump>},
        {"mad-requests", take_requests},
        {"mad-answers", take_answers},
    };
    return table;
}

bool accepts(const Target& target, const std::string& input) {
    try {
        target.take(input);
        return true;
    } catch (const Error& error) {
        require_printable(error.what());
        return false;
    }
}

}  // namespace weft::fuzz
