#include "state/shared_state.hpp"

#include "model/hardware.hpp"
#include "policy/jobs.hpp"
#include "state/codec.hpp"

namespace weft {
namespace {

template <typename Record>
std::shared_ptr<const Record> load_part(const Files& files, Guid port) {
    const std::string name = Codec<Record>::file_name(port);
    return files.has(name) ? std::make_shared<const Record>(Codec<Record>::decode(files.read(name))) : nullptr;
}

/// For a record whose loss is no reason to give up the rest.
template <typename Record>
std::shared_ptr<const Record> load_part_if_sound(const Files& files, Guid port) try {
    return load_part<Record>(files, port);
} catch (const Error&) {
    return nullptr;
}

}  // namespace

SharedState load_shared_state(const Files& files, Guid port) {
    const auto managers = load_part<ManagerRecords>(files, port);
    const std::string partition_file = Codec<policy::Partitions>::file_name(port);
    const bool has_partitions = !files.read(partition_file).text.empty();
    return {.version = managers ? managers->version : StateVersion{},
            .orders = load_part<Orders>(files, port),
            .partitions = has_partitions ? load_part<policy::Partitions>(files, port) : nullptr,
            .hosts = load_part<KnownHosts>(files, port),
            .routing = load_part<RoutingRecord>(files, port),
            .registrations = load_part<StoredRegistrations>(files, port),
            .managers = managers ? std::make_shared<const KnownManagers>(managers->partners) : nullptr,
            .hardware = load_part_if_sound<Hardware>(files, port),
            .jobs = load_part_if_sound<policy::Jobs>(files, port),
            .former_masters = managers ? managers->former_masters : std::vector<Guid>{}};
}

}  // namespace weft
