#include "state/codec.hpp"

#include "model/hardware.hpp"
#include "policy/jobs.hpp"
#include "state/formats.hpp"

namespace weft {
namespace {

constexpr int kFormat = 1;

template <typename Record>
constexpr const char* kStem = nullptr;
template <>
constexpr const char* kStem<KnownHosts> = "hosts";
template <>
constexpr const char* kStem<Hardware> = "hardware";
template <>
constexpr const char* kStem<policy::Jobs> = "jobs";
template <>
constexpr const char* kStem<ManagerRecords> = "managers";
template <>
constexpr const char* kStem<KnownManagers> = "managers";
template <>
constexpr const char* kStem<policy::Partitions> = "partitions";
template <>
constexpr const char* kStem<policy::Steering> = "steering";
template <>
constexpr const char* kStem<Orders> = "steering";
template <>
constexpr const char* kStem<HeldLinks> = "held";
template <>
constexpr const char* kStem<LidMap> = "lids";
template <>
constexpr const char* kStem<StoredRegistrations> = "clients";
template <>
constexpr const char* kStem<RoutingRecord> = "routing";
template <>
constexpr const char* kStem<SubnetRecord> = "subnet";

/// The parser takes any depth, but copying or printing its result would overflow the stack.
void refuse_deep_nesting(std::string_view text) {
    constexpr int kDeepest = 32;
    int depth = 0;
    bool is_in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '\\') ++at;
        if (letter == '"') is_in_string = !is_in_string;
        if (is_in_string) continue;
        if (letter == '[' || letter == '{') ++depth;
        if (letter == ']' || letter == '}') --depth;
        if (depth > kDeepest) fail("it is nested more than {} deep", kDeepest);
    }
}

}  // namespace

template <typename Record>
std::string Codec<Record>::file_name(Guid local_port) {
    return fmt::format("weft-{}-{:016x}.json", kStem<Record>, local_port);
}

template <typename Record>
Record Codec<Record>::decode(const TextFile& file) try {
    if (file.text.empty()) fail("it is empty");
    refuse_deep_nesting(file.text);
    const auto json = nlohmann::json::parse(file.text);
    const auto format = stored_number<int>(json, "format", 0xffff);
    if (format != kFormat) fail("format {} is from a later release", format);
    Record record;
    read_fields(json, record);
    return record;
} catch (const nlohmann::json::exception& error) {
    fail("{}: {}", file.name, printable(error.what()));
} catch (const Error& error) {
    fail("{}: {}", file.name, error.what());
}

template <typename Record>
std::string Codec<Record>::encode(const Record& record) {
    StoredJson json{{"format", kFormat}};
    write_fields(record, json);
    return json.dump(1, ' ', false, StoredJson::error_handler_t::replace) + "\n";
}

template struct Codec<KnownHosts>;
template struct Codec<Hardware>;
template struct Codec<policy::Jobs>;
template struct Codec<ManagerRecords>;
template struct Codec<KnownManagers>;
template struct Codec<policy::Partitions>;
template struct Codec<policy::Steering>;
template struct Codec<Orders>;
template struct Codec<HeldLinks>;
template struct Codec<LidMap>;
template struct Codec<StoredRegistrations>;
template struct Codec<RoutingRecord>;
template struct Codec<SubnetRecord>;

}  // namespace weft
