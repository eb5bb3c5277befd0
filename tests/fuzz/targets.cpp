#include "tests/fuzz/targets.hpp"

#include <nlohmann/json.hpp>

#include "config/readers.hpp"
#include "credentials/users.hpp"
#include "model/hardware.hpp"
#include "model/hosts.hpp"
#include "opensm/sa_dump.hpp"
#include "plan/pkey_plan.hpp"
#include "plan/policy_plan.hpp"
#include "plugins/file/hop_matrix.hpp"
#include "plugins/file/lft_dump.hpp"
#include "plugins/torus-2QoS/torus_config.hpp"
#include "policy/jobs.hpp"
#include "policy/qos_policy.hpp"
#include "replication/state_image.hpp"
#include "routing/sdk/hints.hpp"
#include "sim/virtual_clock.hpp"
#include "state/registrations.hpp"
#include "state/routing_record.hpp"
#include "state/state.hpp"
#include "state/subnet_record.hpp"
#include "tests/fuzz/history.hpp"
#include "tests/fuzz/mads.hpp"
#include "tests/fuzz/ufm.hpp"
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
class OneFile final : public Files, public EventSink {
public:
    OneFile(std::string_view prefix, const std::string& input) : prefix_(prefix), file_(file_of(input)) {}

    TextFile read(const std::string& name) const override { return name.starts_with(prefix_) ? file_ : TextFile{}; }
    bool has(const std::string& name) const override { return name.starts_with(prefix_); }
    std::vector<std::string> names() const override { return {}; }
    void remove(const std::string& /*name*/) override {}
    void update(const std::string& name, const Edit& edit) override {
        std::string text = edit(read(name));
        if (name.starts_with(prefix_)) file_.text = std::move(text);
    }
    bool wants(Level /*level*/) const override { return true; }
    void write(const Event& event) override {
        require_printable(event.text);
        has_warned_ = true;
    }
    void use_state(const std::function<void(State&)>& use) {
        sim::VirtualClock clock;
        State state(*this, 1, clock, *this);
        use(state);
        state.store().flush();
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
    if (given) disk.use_state([&](State& state) { state.remember_partitions(given); });
    try {
        disk.use_state([&](const State& state) { settings.partitions = state.choose_partitions(nullptr); });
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
    disk.use_state([](State& state) { state.lids().remember({{1, {1, 1}}}); });
    disk.refuse_if_warned();
}

void take_keys(std::string_view name, const std::string& input) {
    OneFile disk(name, input);
    Fabric fabric = small_fabric();
    fabric[fabric.local].m_key = 1;
    disk.use_state([&](State& state) { state.keys().remember(fabric, {1}); });
    disk.refuse_if_warned();
}

void take_hints(const std::string& input) {
    const std::vector<std::uint64_t> guids = config::read_guid_list(file_of(input));
    const weft_option option{"port_search_ordering_file", "input", input.c_str(), guids.data(), guids.size()};
    routing::check_hints(routing::Options({sizeof(weft_options), &option, 1}));
}

void take_stored_partitions(const std::string& input) {
    OneFile disk("weft-partitions", input);
    disk.use_state([](const State& state) { use_policy({.partitions = state.choose_partitions(nullptr)}); });
}

void take_stored_steering(const std::string& input) {
    const Orders orders = Codec<Orders>::decode(file_of(input));
    const policy::Steering& steering = orders.steering;
    Orders other;
    other.change({.drained = {{1, 1}}}, 1);
    other.merge(Codec<Orders>::decode(file_of(Codec<Orders>::encode(orders))));
    use_policy(
        {.partitions = std::make_shared<const policy::Partitions>(steering.applied_to(policy::Partitions::open()))});
}

/// Random bytes would not pass a frame's checksum, so the input is also tried as the content of each small part.
void take_copy(const std::string& input) {
    const auto bytes = std::make_shared<const Bytes>(input.begin(), input.end());
    for (const char* part : {"version", "held", "lids-given", "keys", "lft/1"}) {
        replication::Image image = replication::StateEncoder().encode({}, replication::Stream::records);
        image[part] = bytes;
        const Bytes patch = replication::make_patch({}, image);
        require(*replication::apply_patch({}, patch).at(part) == *bytes, "a part arrives as it was sent");
        try {
            replication::Copy().patched(patch);
        } catch (const Error& error) {
            require_printable(error.what());
        }
    }
    replication::Copy().patched(*bytes);
}

template <typename Record>
void take_stored(const std::string& input) {
    const std::string text = Codec<Record>::encode(Codec<Record>::decode(file_of(input)));
    try {
        Codec<Record>::decode(file_of(text));
    } catch (const Error& error) {
        require(false, fmt::format("what was stored can be read: {}", error.what()));
    }
}

void take_stored_jobs(const std::string& input) {
    take_stored<policy::Jobs>(input);
    const policy::Jobs stored = Codec<policy::Jobs>::decode(file_of(input));
    policy::Jobs jobs;
    jobs.merge(stored);
    const std::uint64_t digest = jobs.digest();
    jobs.merge(stored);
    require(jobs.digest() == digest, "a second merge of the same jobs changes nothing");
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
        {"stored-routing", take_stored<RoutingRecord>},
        {"stored-partitions", take_stored_partitions},
        {"stored-clients", take_stored<StoredRegistrations>},
        {"stored-steering", take_stored_steering},
        {"stored-hosts", take_stored<KnownHosts>},
        {"stored-jobs", take_stored_jobs},
        {"stored-hardware", take_stored<Hardware>},
        {"stored-managers", take_stored<ManagerRecords>},
        {"stored-subnet", take_stored<SubnetRecord>},
        {"state-copy", take_copy},
        {"history-moment", take_moment},
        {"history-counters", take_counter_block},
        {"hostlist", [](const std::string& input) { expand_hostlist(input); }},
        {"capture", [](const std::string& input) { captured_fabric(parse_capture(file_of(input)), "input"); }},
        {"node-names", take_file<config::read_node_names>},
        {"hop-matrix", take_file<routing::read_hop_matrix>},
        {"hints", take_hints},
        {"sa-dump", take_file<dump::read_sa_dump>},
        {"mad-requests", take_requests},
        {"mad-answers", take_answers},
        {"mad-virtual-requests", take_virtual_requests},
        {"mad-vendor-answers", take_vendor_answers},
        {"ufm-request", take_ufm_request},
        {"ufm-users", [](const std::string& input) { const credentials::Users users(file_of(input)); }},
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
